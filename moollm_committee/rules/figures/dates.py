"""Reads the dates in a text."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAMES = "January February March April May June July August September October November December"
_MONTHS = {name[:3].lower(): number for number, name in enumerate(_NAMES.split(), 1)}
_SPELLINGS = [it for name in _NAMES.split() for it in (name, name.upper(), rf"{name[:3]}\.?")]
_MONTH = rf"(?:{'|'.join(_SPELLINGS)}|Sept\.?)(?![A-Za-z])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![\w%]|[.,]\d{3}\b|\.\d)"
_YEAR = r"(?:1\d|20)\d\d(?!\d|[.,]\d{3}\b)"
_DATE = re.compile(
    r"(?=[\dADFJMNOS])(?<![\w.$€£])(?:"
    rf"{_YEAR}(?:[-/.](?:1[0-2]|0?[1-9])[-/.][0-3]?\d(?!\d)|-(?:1[0-2]|0[1-9])(?![-\w]))"
    r"|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d(?!\d)"
    rf"|{_DAY}(?: of |\.? |-){_MONTH}(?:(?:,? |-){_YEAR})?"
    rf"|(?=[A-Z]){_MONTH}(?: {_DAY})?(?:(?:,? | of |-){_YEAR})?)"
)


class Day(NamedTuple):
    year: int | None
    month: int
    day: int | None


class Date(NamedTuple):
    start: int
    end: int
    readings: tuple[Day, ...]  # `03/04/2025` has two.


def without_dates(text: str) -> tuple[str, list[Date]]:
    """`text` with its dates covered, so that their parts are not read as numbers, and the dates."""
    dates = []

    def cover(match: re.Match[str]) -> str:
        written = match[0].rstrip(".")
        if not (readings := _readings(written)):
            return match[0]
        dates.append(Date(match.start(), match.start() + len(written), readings))
        return "…" * len(match[0])

    return _DATE.sub(cover, text), dates


@lru_cache(maxsize=4096)  # A table repeats its dates.
def _readings(written: str) -> tuple[Day, ...]:
    numbers = [int(it) for it in re.findall(r"\d+", written)]
    year = next((it for it in numbers if it >= 1000), None)
    first, second, *_ = [*(it for it in numbers if it < 1000), None, None]
    if name := re.search(r"[A-Z]\w\w", written):
        return (Day(year, _MONTHS[name[0].lower()], first),)
    if year and not second and first == year % 100 + 1:
        return ()  # The season 2008-09.
    orders = [(first, second)] if numbers[0] == year else [(first, second), (second, first)]
    return tuple(Day(year, month, day) for month, day in orders if month and month <= 12)
