"""A file under review as numbered rows, and the line that a quotation from it stands on.

A row is `12| text`, with `+` before it if a change adds the line. One that the change removes has
`-`, and its old number.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from moollm_committee.rules.citations import locate
from moollm_committee.text import one_line

GAP = "..."

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@(.*)")
_PREFIX = re.compile(r" *([-+]?) *(\d{1,9})\| ?")
_ROW_LENGTH = re.compile(r".{1,2000}")  # A longer line takes several rows, so that it can be split.


class Row(NamedTuple):
    mark: str
    number: int  # 0 for a row that is no line of the file.
    text: str


def numbered(text: str) -> str:
    """The listing of a whole file."""
    lines = text.removesuffix("\n").split("\n") if text else []
    return _written(Row("", n, line) for n, line in enumerate(lines, 1))


def from_patch(patch: str) -> str:
    """The listing of one file's unified diff."""
    return _written(_patch_rows(patch))


def place_of(quote: str, text: str, listing: str, near: int | None) -> dict[str, Any]:
    """The line of `text` that is quoted, and if several are alike, the one `near` that number.

    A removed line gives its `old_line` too. Its `line` is where it used to be in today's text.
    """
    rows, quoted = list(map(_row, listing.split("\n"))), list(map(_row, quote.split("\n")))
    near = quoted[0].number or near
    added = {row.number for row in rows if row.mark == "+"}

    def unlikeliness(place: dict[str, int]) -> tuple[int, bool, bool]:
        distance = abs(place.get("old_line", place["line"]) - near) if near else 0
        return (
            distance,
            ("old_line" in place) != (quoted[0].mark == "-"),
            place["line"] not in added,
        )

    for spelling in _spellings(quote, quoted):
        present = ({"line": start + 1} for start in _starts(spelling, text.split("\n")))
        if places := [*present, *_removed(spelling, rows)]:
            return {"found": True, **min(places, key=unlikeliness)}
    return {"found": False}


def without_numbers(quote: str) -> str:
    return "\n".join(_row(line).text for line in quote.split("\n"))


def _patch_rows(patch: str) -> Iterator[Row]:
    old = new = None
    for line in patch.removesuffix("\n").split("\n"):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            if max(old, new) > 1:
                yield Row("", 0, GAP + hunk[3])  # With the function that git says it is in.
        elif old is not None and new is not None and not line.startswith("\\"):
            mark = line[:1].strip()
            yield Row(mark, old if mark == "-" else new, line[1:])
            old, new = old + (mark != "+"), new + (mark != "-")


def _written(rows: Iterable[Row]) -> str:
    return "\n".join(
        f"{row.mark}{row.number}| {piece}" if row.number else piece
        for row in rows
        for piece in _ROW_LENGTH.findall(row.text) or [""]
    )


def _row(line: str) -> Row:
    prefix = _PREFIX.match(line)
    return Row(prefix[1], int(prefix[2]), line[prefix.end() :]) if prefix else Row("", 0, line)


def _spellings(quote: str, rows: Sequence[Row]) -> Iterable[str]:
    """A model may copy the numbers, both sides of a change, or the marks of an ordinary diff."""
    sides = ("\n".join(row.text for row in rows if row.mark != other) for other in "-+")
    unmarked = re.sub(r"(?m)^[-+]", "", quote)
    return dict.fromkeys(it.strip() for it in (quote, *sides, unmarked))


def _starts(quote: str, lines: Sequence[str]) -> list[int]:
    """The index of each line on which it begins. Whole lines count, however short code's are."""
    if not any(map(str.isalnum, quote)):
        return []
    wanted, plain = list(map(one_line, quote.split("\n"))), list(map(one_line, lines))
    starts = [
        n
        for n, line in enumerate(plain)
        if wanted[0] in line
        and (
            (passage := plain[n : n + len(wanted)]) == wanted
            or locate(quote, "\n".join(passage), ()).get("line") == 1
        )
    ]
    if not starts and (loosely := locate(quote, "\n".join(lines), ()))["found"]:
        return [loosely["line"] - 1]
    return starts


def _removed(quote: str, rows: Sequence[Row]) -> Iterator[dict[str, int]]:
    before = [n for n, row in enumerate(rows) if row.mark != "+"]
    for start in _starts(quote, [rows[n].text for n in before]):
        spanned = before[start : start + quote.count("\n") + 1]
        for at in [n for n in spanned if rows[n].mark == "-"][:1]:
            around = (*rows[at:], *reversed(rows[:at]), rows[at]._replace(mark=""))
            line = next(row.number for row in around if row.number and row.mark != "-")
            yield {"line": line, "old_line": rows[at].number}
