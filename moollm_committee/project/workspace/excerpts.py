"""Cuts bounded passages out of a file's text."""

from bisect import bisect_right
from itertools import accumulate

from msgspec import Struct

from moollm_committee.errors import InputError
from moollm_committee.record import Passage
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import plural

READ_LINES = 200
READ_CHARACTERS = 8_000


class Excerpts(Struct, frozen=True):
    """A passage is whole lines, or else one part of a line that is too long to show."""

    passages: tuple[Passage, ...]
    note: str = ""  # For the model.


def read_lines(file: Attachment, first: int, last: int | None, column: int) -> Excerpts:
    if not file.text:
        return Excerpts((), "The file is empty.")
    lines = file.text.removesuffix("\n").split("\n")
    if first > len(lines):
        message = f"{file.name} has only {plural(len(lines), 'line')}."
        raise InputError(message, "Give a smaller start.")
    if last is not None and last < first:
        raise InputError("The end is before the start.", "Give the first line, then the last.")
    wanted = lines[first - 1 : last][:READ_LINES]
    start = sum(map(len, lines[: first - 1])) + first - 1
    if len(line := wanted[0]) > READ_CHARACTERS:  # In a shorter one, a column is a compiler's.
        skipped = min(column, len(line)) - 1
        start, text = start + skipped, line[skipped : skipped + READ_CHARACTERS]
        last, reached = first, skipped + len(text)
        note = f"Line {first} of {len(lines)}, characters {skipped + 1}-{reached} of {len(line)}"
        onward = f'path="{file.name}:{first}:{reached + 1}"' if reached < len(line) else ""
    else:
        sizes = accumulate(len(line) + 1 for line in wanted)
        fit = sum(size <= READ_CHARACTERS + 1 for size in sizes)
        text, last = "\n".join(wanted[:fit]), first + fit - 1
        note, onward = f"Lines {first}-{last} of {len(lines)}", ""
    if pages := pages_of(file, start, start + len(text)):
        note += f", on {pages}"
    if not onward and last < len(lines):
        onward = f"start={last + 1}"
    note += f". Go on with {onward}." if onward else "."
    return Excerpts((Passage(file.name, first, text),), note)


def around(text: str, start: int, end: int, room: int) -> tuple[int, int]:
    """At most `room` characters about a match: whole lines, or a part of its line if none fit."""
    end = min(end, start + room)
    low, high = _line_start(text, start), _line_end(text, end)
    if high - low > room:
        high = _line_end(text, start)
    if high - low > room:
        low = max(low, min(start - (room - (end - start)) // 2, high - room))
        return low, low + room
    earliest = low - (room - (high - low)) // 3  # What follows tends to say more.
    low = 0 if earliest <= 0 else text.index("\n", earliest - 1) + 1
    high = len(text) if low + room >= len(text) else text.rindex("\n", high, low + room + 1)
    while text.startswith("\n", low) and low < start:
        low += 1
    return low, low + len(text[low:high].rstrip("\n"))


def passage_at(file: Attachment, start: int, end: int) -> tuple[Passage, str]:
    """With a note, if its line's number does not say all about where it is."""
    text = file.text
    line = text.count("\n", 0, start) + 1
    place, facts = f"{file.name}:{line}", []
    if pages := pages_of(file, start, end):
        facts.append(f"is on {pages}")
    if (start, end) != (low := _line_start(text, start), _line_end(text, end)):
        facts.append(f'is part of a long line: read on with path="{place}:{start - low + 1}"')
    note = f"{place} {' and '.join(facts)}." if facts else ""
    return Passage(file.name, line, text[start:end]), note


def pages_of(file: Attachment, start: int, end: int) -> str:
    if not file.pages:
        return ""
    first, last = (bisect_right(file.pages, at) for at in (start, max(start, end - 1)))
    return f"page {first}" if first == last else f"pages {first}-{last}"


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    return found if (found := text.find("\n", at)) >= 0 else len(text)
