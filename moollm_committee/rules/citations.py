"""Looks up a quoted passage in the file that it is said to come from."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, count, takewhile

from moollm_committee.record import Passage
from moollm_committee.text import fold, one_line

MIN_LETTERS = 8  # A shorter quote would turn up anywhere, and prove nothing.
MIN_PART_LETTERS = 3
MAX_ELIDED = 400  # An ellipsis shortens one passage. It does not join distant ones.

_PLAIN = str.maketrans('‘’‚‛“”„‟«»"‐‑‒–—−', "'''''''''''------")
_ELLIPSIS = re.compile(r"\[\.\.\.\]|\.{3,}|(?:\. ){2,}\.")
_BROKEN_WORD = re.compile(r"[^\W\d]-$")
_LINE_NUMBER = re.compile(r"^ *\d+\| ?", re.MULTILINE)
_PASSAGE_GAP = re.compile(r"\n|(?<=[.!?]) +(?=[A-Z])|(?<=[。！？])")


def locate(quote: str, text: str, pages: Sequence[int]) -> dict[str, bool | int]:
    """Where `quote` starts in `text`: its line or, given a PDF's page offsets, its page."""
    quote = _plain(quote)
    parts = [part for piece in _ELLIPSIS.split(quote) if (part := _trim(piece))]
    if sum(map(_letters, parts)) < MIN_LETTERS:
        return {"found": False}
    # The dots may also be the file's own, as in `tuple[int, ...]`.
    readings = [[_trim(quote)]]
    if min(map(_letters, parts)) >= MIN_PART_LETTERS:
        readings.append(parts)
    for hyphen in ("- ", "-", ""):
        flat, starts = _flatten(text, hyphen)
        for reading in readings:
            if (offset := _find(reading, flat)) is not None:
                return _place(bisect_right(starts, offset), text, pages)
    return {"found": False}


def locate_among(quote: str, read: Sequence[Passage]) -> dict[str, bool | int]:
    """As `locate`, in the passages of one file that a seat was shown with their line numbers."""
    for spelling in dict.fromkeys([quote, _LINE_NUMBER.sub("", quote)]):
        for passage in (*read, *_joined(read)):
            if (place := locate(spelling, passage.text, ()))["found"]:
                return place | {"line": passage.line + place["line"] - 1}
    return {"found": False}


def file_meant(written: str, names: Collection[str], folder: str | None) -> str:
    """One of `names`, if `written` is its end, or is that with a line or the `folder` it is in."""
    path = re.sub(r"(:\d+([-–]\d+)?|#L\d+)$", "", written.replace("\\", "/")).removeprefix("./")
    inside = f"/{path}".partition(f"/{folder}/")[2] if folder else ""
    if exact := next((it for it in (written, path, inside) if it in names), None):
        return exact
    near = [it for it in names if it.endswith(f"/{path}")]
    return near[0] if len(near) == 1 else written


def page_of(line: int, text: str, pages: Sequence[int]) -> int:
    return bisect_right(pages, sum(len(it) + 1 for it in text.split("\n")[: line - 1]))


def passages(text: str) -> list[str]:
    """Each line of `text`, or each sentence of a line, that is long enough to quote."""
    pieces = dict.fromkeys(one_line(piece) for piece in _PASSAGE_GAP.split(text))
    return [piece for piece in pieces if _letters(piece) >= MIN_LETTERS]


def _joined(read: Iterable[Passage]) -> Iterator[Passage]:
    """A quotation may run from one page on to the next, and pages may overlap."""
    lines = {
        number: (it.file, line)
        for it in read
        for number, line in enumerate(it.text.split("\n"), it.line)
    }
    for first in sorted(number for number in lines if number - 1 not in lines):
        run = takewhile(lines.__contains__, count(first))
        yield Passage(lines[first][0], first, "\n".join(lines[number][1] for number in run))


def _plain(text: str) -> str:
    return fold(text).translate(_PLAIN)


def _trim(part: str) -> str:
    """Without the marks that quoting adds. The point of `.5` is not one."""
    return part.lstrip(" '`「『").rstrip(" '`」』.。,")


def _letters(text: str) -> int:
    """A Chinese or Japanese character says about as much as two letters."""
    return sum(1 + (unicodedata.east_asian_width(c) == "W") for c in text if c.isalnum())


@lru_cache(maxsize=8)  # A run cites the same few files again and again.
def _plain_lines(text: str) -> list[str]:
    return [_plain(line) for line in text.split("\n")]


def _flatten(text: str, hyphen: str) -> tuple[str, list[int]]:
    """`text` as one plain line, and the offset in it of each original line.

    A hyphen that ends a line becomes `hyphen`, since it may be a dash, part of a compound, or
    only a typesetter's break.
    """
    lines = [_joinable(line, hyphen) for line in _plain_lines(text)]
    return "".join(lines), list(accumulate(map(len, lines[:-1]), initial=0))


def _joinable(line: str, hyphen: str) -> str:
    if _BROKEN_WORD.match(line[-2:]):
        return line[:-1] + hyphen
    # Scripts without spaces wrap anywhere.
    unspaced = hyphen == "" and line and unicodedata.east_asian_width(line[-1]) == "W"
    return line if unspaced or not line else line + " "


def _find(parts: list[str], flat: str) -> int | None:
    """The offset of a passage that holds all `parts`, in order and close together."""
    if not all(part in flat for part in parts):  # Far quicker than the patterns.
        return None
    spans = [match.span() for match in _whole_words(parts[-1]).finditer(flat)]
    for part in reversed(parts[:-1]):
        following = [start for start, _ in spans]
        spans = [
            match.span()
            for match in _whole_words(part).finditer(flat)
            if bisect_right(following, match.end() + MAX_ELIDED)
            > bisect_right(following, match.end() - 1)
        ]
    return spans[0][0] if spans else None


def _whole_words(part: str) -> re.Pattern[str]:
    """So that "safe" is not found in "unsafe", "can" in "can't", nor "15" in "15,000"."""
    before = r"(?<!\w)(?<!\d[.,])" if part[0].isdigit() else r"(?<!\w)"
    after = r"(?!\w|[.,]\d)" if part[-1].isdigit() else r"(?!\w|'t\b)"
    return re.compile(
        (before if _letters(part[0]) == 1 else "")
        + re.escape(part)
        + (after if _letters(part[-1]) == 1 else "")
    )


def _place(line: int, text: str, pages: Sequence[int]) -> dict[str, bool | int]:
    return {"found": True, **({"page": page_of(line, text, pages)} if pages else {"line": line})}
