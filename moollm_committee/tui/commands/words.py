"""The words of a command line. People quote as they would in a shell, or not at all."""

import re
from collections.abc import Mapping
from itertools import islice

from moollm_committee.options import Options, declared
from moollm_committee.runs.seating import find_seat
from moollm_committee.specs.plan import Seat
from moollm_committee.text import identifier

_LONGEST_NAME = 8  # Words.

SETTABLE = {
    name: option
    for name, option in declared(Options).items()
    if option.command == "SET" and option.kind is not dict
}
"""The options that SET takes, besides a protocol's inputs."""

_COMMANDS = {option.flag: option.command for option in declared(Options).values()}
_COMMANDS |= {option.flag: f"SET {name.replace('_', '-')}" for name, option in SETTABLE.items()}


def unquoted(text: str) -> str:
    text = text.strip()
    quoted = re.fullmatch(r'"([^"]*)"|\'([^\']*)\'', text)
    return text[1:-1] if quoted else text


def split(text: str) -> list[str]:
    """Words, where quotes keep spaces. A backslash is a Windows path's, not an escape."""
    return [unquoted(word) for word in re.findall(r'"[^"]*"|\'[^\']*\'|\S+', text)]


def first_word(text: str) -> tuple[str, str]:
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return word, rest.strip()


def addressed(text: str, seats: Mapping[str, Seat]) -> tuple[str, str]:
    """The seat that `@Mary Ann, why?` is for, if any, and the words after its name."""
    if not text.startswith("@"):
        return "", unquoted(text)
    names = {*seats, *(identifier(seat.card.name) for seat in seats.values())}
    ends = [word.end() for word in islice(re.finditer(r"\S+", text), _LONGEST_NAME)]
    end = next((it for it in ends[::-1] if identifier(text[1:it]) in names), ends[0])
    name = text[1:end].rstrip(",:")
    return name and find_seat(name, seats), unquoted(text[end:])


def in_commands(remedy: str) -> str:
    """A remedy that was written for the command line, with commands in place of its flags."""
    return re.sub(r"--[a-z-]+", lambda flag: _COMMANDS.get(flag[0], flag[0]), remedy)
