"""The words of a command line. People quote as they would in a shell, or not at all."""

import re

from moollm_committee.options import Options, declared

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


def addressed(text: str) -> tuple[str, str]:
    """Who `@maya, why?` is for, if anyone, and the words after the name."""
    name, words = first_word(text) if text.startswith("@") else ("", text)
    return name.strip("@,:"), unquoted(words)


def in_commands(remedy: str) -> str:
    """A remedy that was written for the command line, with commands in place of its flags."""
    return re.sub(r"--[a-z-]+", lambda flag: _COMMANDS.get(flag[0], flag[0]), remedy)
