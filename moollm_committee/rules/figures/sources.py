"""Looks for a figure among the numbers that its sources hold."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from moollm_committee.rules.figures.claims import LIST_NUMBER, Figure
from moollm_committee.rules.figures.dates import Date, Day, without_dates
from moollm_committee.rules.figures.numerals import Numeral
from moollm_committee.rules.figures.quantities import Quantity, quantities
from moollm_committee.rules.figures.rounding import LOOSEST, Hedge, intervals
from moollm_committee.rules.figures.units import BARE, PERCENT, YEAR, Unit

_NOISE = 1e-12  # Of binary fractions, as a share of a value.
_IN_ANY_SCRIPT = set(range(13))  # As indexes and counts. A result that equals one is no echo.
_NO_YEAR = 0  # A source's date without one. A figure's has None, which fits any year.
_FRACTION = Unit("fraction")  # A bare number with decimals, which may be a percentage.

_NUMBERING = re.compile(rf"{LIST_NUMBER}|^ *\d+\|(?= |$)|\bhttps?://[^\s,|]+", re.M)
_SHEET = re.compile(r"^Row(?: \| [A-Z]{1,3})+\n(?:\d+ \|.*\n?)+", re.M)
_WITH_UNITS = re.compile(r"^(?>(?P<before>.*?) \| [Uu]nit(?= \||$)).*\n(?:.*\|.*\n?)+", re.M)
_CSV_HEADER = re.compile(r'[^\W\d]"?,"?[^\W\d]')


class SourceFigures:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._indexes: dict[int, _Index] = {}  # A source is read when it is first needed.

    def find(self, figure: Figure) -> tuple[int, int] | None:
        """The first source that holds `figure`, and the line there that fits it best.

        The ends of a range may come from different places. That of its first is given.
        """
        places = [self._place(part, figure.hedge) for part in figure.parts]
        return places[0] if all(places) else None

    def _place(self, part: Quantity | Date, hedge: Hedge) -> tuple[int, int] | None:
        if isinstance(part, Quantity):
            return self._first(lambda index: index.quantity(part, hedge))
        if place := self._first(lambda index: index.date(part.readings)):
            return place
        # A source often gives the year once, and then only days and months.
        year = Quantity(part.start, part.end, (Numeral(part.readings[0].year or 0),), unit=YEAR)
        yearless = [day._replace(year=_NO_YEAR) for day in part.readings]
        return self._place(year, hedge) and self._first(lambda index: index.date(yearless))

    def _first(self, offset_in: Callable[["_Index"], int | None]) -> tuple[int, int] | None:
        for number, text in enumerate(self._texts):
            if number not in self._indexes:
                self._indexes[number] = _Index(text)
            if (offset := offset_in(self._indexes[number])) is not None:
                return number, text.count("\n", 0, offset) + 1
        return None


def results_of(code: str, output: str) -> str:
    """`output`, with an ellipsis for each number that only repeats `code`, in whatever form."""
    readings = [*quantities(code), *quantities(code.replace(",", ";"))]  # `max(120,450)`
    typed = sorted({value for it in readings for value in (*it.values, it.numerals[0].value)})
    typed_dates = _Index(code)
    undated, dates = without_dates(output)
    echoes: list[Quantity | Date] = [
        *(it for it in dates if typed_dates.date(it.readings) is not None),
        *(it for it in _every_reading(undated) if _is_echo(it, typed)),
    ]
    kept = list(output)
    for it in echoes:
        for at in range(it.start, it.end):
            kept[at] = "…" if at == it.start else "\n" * (output[at] == "\n")
    return "".join(kept)


def _is_echo(it: Quantity, typed: Sequence[float]) -> bool:
    is_percent = it.unit.kind == PERCENT.kind
    if not (is_percent or it.unit.is_money) and _IN_ANY_SCRIPT.issuperset(it.values):
        return False
    scales = (*it.scales, 0.01) if is_percent else it.scales
    for value, step in it.numerals:
        slack = min(step / 2, value * LOOSEST)
        if _nearest(typed, value, value, value) or any(
            _nearest(typed, (value - slack) * scale, value * scale, (value + slack) * scale)
            for scale in scales
        ):
            return True
    return False


class _Index:
    """The numbers and dates of one text, each with the offset at which it first comes."""

    def __init__(self, text: str) -> None:
        text, dates = without_dates(_beside_units(_unnumbered(text)))
        self._offsets: defaultdict[Unit, dict[float, int]] = defaultdict(dict)
        for it in _every_reading(text):
            for value, step in it.numerals:
                for scale in it.scales:
                    self._offsets[it.unit].setdefault(value * scale, it.start)
                if step < 1 and not it.unit.kind:
                    self._offsets[_FRACTION].setdefault(value, it.start)
        self._days: dict[Day, int] = {}
        firsts = {day: date.start for date in reversed(dates) for day in date.readings}
        for (year, month, day), offset in sorted(firsts.items(), key=lambda it: it[1]):
            for its_year, its_day in product((year or _NO_YEAR, None), (day, None)):
                self._days.setdefault(Day(its_year, month, its_day), offset)
            if year:
                self._offsets[YEAR].setdefault(year, offset)
        self._values = {unit: sorted(values) for unit, values in self._offsets.items()}

    def date(self, readings: Sequence[Day]) -> int | None:
        return next((self._days[day] for day in readings if day in self._days), None)

    def quantity(self, it: Quantity, hedge: Hedge) -> int | None:
        """The nearest number that `it` can stand for. One with a unit beats one without."""
        matches = []
        for interval, (unit, values) in product(intervals(it, hedge), self._values.items()):
            for low, value, high in _as_written_in(unit, it.unit, *interval):
                for near in _nearest(values, low, value, high):
                    error = abs(near - value) / (value or 1)
                    matches.append((unit in (BARE, _FRACTION), error, self._offsets[unit][near]))
        return min(matches)[-1] if matches else None


def _nearest(values: Sequence[float], low: float, value: float, high: float) -> list[float]:
    """The neighbours of `value` among sorted `values`, if they are within the bounds."""
    at = bisect_left(values, value)
    neighbours = values[max(at - 1, 0) : at + 1]
    return [it for it in neighbours if low * (1 - _NOISE) <= it <= high * (1 + _NOISE)]


def _as_written_in(
    theirs: Unit, ours: Unit, low: float, value: float, high: float
) -> Iterator[tuple[float, float, float]]:
    """A figure's interval as a source would write it in that unit, if it could."""
    if YEAR in (ours, theirs):  # 2000 may be any number, but $2,000 is no rounding of 2024.
        yield value, value, value
    elif theirs == _FRACTION:
        if ours.kind == PERCENT.kind:
            yield low * ours.size / 100, value * ours.size / 100, high * ours.size / 100
    elif ours.fits(theirs):
        size = ours.size / theirs.size if ours.kind and theirs.kind else 1
        if size != 1:  # "3 years" is not 41 months.
            low, high = max(low, value * (1 - LOOSEST)), min(high, value * (1 + LOOSEST))
        yield low * size, value * size, high * size
        if ours == BARE and theirs.kind == PERCENT.kind and value < 2:  # 5% as 0.05, or as 1.05.
            share = value % 1 * 100
            yield share, share, share


# These two keep a text's length, so that an offset still leads to its line.


def _unnumbered(text: str) -> str:
    """The numbers of a long file's lines or rows would be a source for any small figure."""

    def blank(match: re.Match[str]) -> str:
        return " " * len(match[0])

    text = _SHEET.sub(lambda sheet: re.sub(r"(?m)^\d+", blank, sheet[0]), text)
    return _NUMBERING.sub(blank, text)


def _beside_units(text: str) -> str:
    """Under a heading `unit`, `1500 | events` becomes `1500 events`."""

    def join(table: re.Match[str]) -> str:
        before = rf"(?:[^|\n]*\|){{{table['before'].count('|')}}}"
        return re.sub(rf"(?m)^({before}[^|\n]*\d) \| (?=[a-z]+s\b)", r"  \1 ", table[0])

    return _WITH_UNITS.sub(join, text)


def _every_reading(text: str) -> Iterator[Quantity]:
    """`36 949` may be two numbers."""
    text = _in_cells(text)
    for it in quantities(text):
        yield it
        if " " in (written := text[it.start : it.end]) and it.unit == BARE:
            for cell in quantities(re.sub(r"(?<=\d) (?=\d)", ";", written)):
                yield cell._replace(start=it.start + cell.start, end=it.start + cell.end)


def _in_cells(text: str) -> str:
    """In a CSV row with no more cells than its header, `Q1,420,300` is three of them."""
    header = text.partition("\n")[0]
    if not _CSV_HEADER.search(header):
        return text

    def cut(row: str) -> tuple[str, int]:
        parts = row.split('"')  # Every second part is inside quotation marks.
        count = sum(part.count(",") for part in parts[::2])
        parts[::2] = [part.replace(",", ";") for part in parts[::2]]
        return '"'.join(parts), count

    cells, rows = cut(header)[1], ((row, *cut(row)) for row in text.split("\n"))
    return "\n".join(apart if count <= cells else row for row, apart, count in rows)
