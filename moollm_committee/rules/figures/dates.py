"""Reads the dates in a text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAMES = "January February March April May June July August September October November December"
_MONTHS = {name[:3].lower(): number for number, name in enumerate(_NAMES.split(), 1)}
_SPELLINGS = [it for name in _NAMES.split() for it in (name, name.upper(), rf"{name[:3]}\.?")]
_MONTH = rf"(?P<month>{'|'.join(_SPELLINGS)}|Sept\.?)(?![A-Za-z])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![\w%]|[.,]\d)"
_YEAR = r"(?P<year>(?:1\d|20)\d\d)(?!\d|[.,]\d{3}\b)"
_STYLES = [
    re.compile(rf"(?=[\dADFJMNOS])(?<![\w.$€£]){style}")
    for style in (
        rf"{_YEAR}[-/.](?P<month>1[0-2]|0?[1-9])[-/.](?P<day>3[01]|[12]\d|0?[1-9])(?!\d)",
        r"(?P<day>[0-3]?\d)[-/.](?P<month>[0-3]?\d)[-/.](?P<year>(?:19|20)\d\d)(?!\d)",
        rf"(?<!\d,){_DAY}(?: of |\.? |-){_MONTH}(?:(?:,? |-){_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH}(?:,? | of |-){_YEAR}",
        rf"{_YEAR}-(?P<month>1[0-2]|0[1-9])(?![-\w])",
    )
]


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
        if not (readings := tuple(_readings(match))):
            return match[0]
        dates.append(Date(match.start(), match.start() + len(match[0].rstrip(".")), readings))
        return "…" * len(match[0])

    for style in _STYLES:
        text = style.sub(cover, text)
    return text, dates


def _readings(match: re.Match[str]) -> Iterator[Day]:
    year, day = (
        int(it) if (it := match.groupdict().get(part)) else None for part in ("year", "day")
    )
    month = _MONTHS.get(match["month"][:3].lower()) or int(match["month"])
    if (
        not day
        and 1 <= month <= 12
        and year
        and match["month"].isdecimal()
        and month == year % 100 + 1
    ):
        return  # The season 2008-09.
    if 1 <= month <= 12:
        yield Day(year, month, day)
    if (
        day
        and 1 <= day <= 12
        and match["month"].isdecimal()
        and match.start("day") == match.start()
    ):
        yield Day(year, day, month)
