"""Looks for a figure among the numbers that its sources hold."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from moollm_committee.rules.figures.claims import LIST_NUMBER, Figure
from moollm_committee.rules.figures.dates import Date, Day, without_dates
from moollm_committee.rules.figures.quantities import Quantity, quantities
from moollm_committee.rules.figures.rounding import LOOSEST, Hedge, intervals
from moollm_committee.rules.figures.units import BARE, COUNT, PERCENT, YEAR, Unit

_NOISE = 1e-12  # Of binary fractions, as a share of a value.
_ANY_YEAR = 0
_FRACTION = Unit("fraction")  # A bare number with decimals, which may be a percentage.

_NUMBERING = re.compile(rf"{LIST_NUMBER}|^ *\d+\|(?= |$)|\bhttps?://[^\s,|]+", re.M)
_SHEET = re.compile(r"^Row(?: \| [A-Z]{1,3})+\n(?:\d+ \|.*\n?)+", re.M)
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
        for number, text in enumerate(self._texts):
            if number not in self._indexes:
                self._indexes[number] = _Index(text)
            index = self._indexes[number]
            offset = index.date(part) if isinstance(part, Date) else index.quantity(part, hedge)
            if offset is not None:
                return number, text.count("\n", 0, offset) + 1
        return None


def results_of(code: str, output: str) -> str:
    """`output`, with an ellipsis for each number that `code` only repeats, however it prints it."""
    typed = sorted(
        {
            value
            for text in (code, code.replace(",", ";"))
            for it in quantities(text)
            for value in (*it.values, *(numeral.value for numeral in it.numerals))
        }
    )
    undated, dates = without_dates(output)
    typed_dates = _Index(code)
    echoes: list[Quantity | Date] = [it for it in dates if typed_dates.date(it) is not None]
    echoes += [it for it in _every_reading(undated) if _is_echo(it, typed)]
    kept = list(output)
    for it in echoes:
        kept[it.start : it.end] = [
            "…",
            *("\n" * (c == "\n") for c in output[it.start + 1 : it.end]),
        ]
    return "".join(kept)


def _is_echo(it: Quantity, typed: Sequence[float]) -> bool:
    scales = (1, *it.scales, *((0.01,) if it.unit.kind == PERCENT.kind else ()))
    for value, step in it.numerals:
        slack = min(step / 2, value * LOOSEST) + value * _NOISE
        for scale in scales:
            at = bisect_left(typed, (value - slack) * scale)
            if at < len(typed) and typed[at] <= (value + slack) * scale:
                return True
    return False


class _Index:
    """The numbers and dates of one text, each with its offset."""

    def __init__(self, text: str) -> None:
        text, dates = without_dates(_unnumbered(text))
        self._days: dict[Day, int] = {}
        offsets: defaultdict[Unit, dict[float, int]] = defaultdict(dict)
        for it in _every_reading(text):
            for value in it.values:
                offsets[it.unit].setdefault(value, it.start)
            if not it.unit.kind and it.numerals[0].step < 1:
                offsets[_FRACTION].setdefault(it.numerals[0].value, it.start)
        for date in sorted(dates):
            for year, month, day in date.readings:
                for key in (
                    Day(year, month, day),
                    Day(year, month, None),
                    Day(_ANY_YEAR, month, day),
                ):
                    self._days.setdefault(key, date.start)
                if year:
                    offsets[YEAR].setdefault(year, date.start)
        self._offsets = dict(offsets)
        self._values = {unit: sorted(values) for unit, values in offsets.items()}

    def date(self, it: Date) -> int | None:
        """A source may leave the year out, or a figure may."""
        keys = [day._replace(year=day.year or _ANY_YEAR) for day in it.readings]
        keys += [day._replace(year=None) for day in it.readings if day.day]
        return next((self._days[key] for key in keys if key in self._days), None)

    def quantity(self, it: Quantity, hedge: Hedge) -> int | None:
        """The nearest number that `it` can stand for. One with its unit beats one without."""
        matches = []
        for interval in intervals(it, hedge):
            for unit, values in self._values.items():
                for low, value, high in _as_written_in(unit, it.unit, *interval):
                    at = bisect_left(values, value)
                    matches += [
                        (
                            unit.kind in ("", _FRACTION.kind),
                            abs(near - value) / (value or 1),
                            self._offsets[unit][near],
                        )
                        for near in values[max(at - 1, 0) : at + 1]
                        if low * (1 - _NOISE) <= near <= high * (1 + _NOISE)
                    ]
        return min(matches)[-1] if matches else None


def _as_written_in(
    theirs: Unit, ours: Unit, low: float, value: float, high: float
) -> Iterator[tuple[float, float, float]]:
    """A figure's interval as a source would write it in that unit, if it could."""
    if YEAR in (ours, theirs):  # 2000 may be a plain number, but $2,000 is no rounding of 2024.
        if theirs == YEAR or theirs in (BARE, COUNT):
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


def _unnumbered(text: str) -> str:
    """The numbers of a long file's lines or rows would be a source for any small figure."""

    def blank(match: re.Match[str]) -> str:
        return " " * len(match[0])

    text = _SHEET.sub(lambda sheet: re.sub(r"(?m)^\d+", blank, sheet[0]), text)
    return _NUMBERING.sub(blank, text)


def _every_reading(text: str) -> Iterator[Quantity]:
    """`36 949` may be two numbers, and so may `120,450` when it is a whole line of a CSV file."""
    is_csv = _CSV_HEADER.search(text, 0, 1000)
    for it in quantities(text):
        written = text[it.start : it.end]
        whole_line = text[it.start - 1 : it.start] == "\n" and text[it.end : it.end + 1] in "\r\n"
        if is_csv and whole_line and "," in written:
            cells = written.replace(",", ";")
        else:
            yield it
            cells = re.sub(r"(?<=\d) (?=\d)", ";", written) if it.unit == BARE else written
        if cells != written:
            for cell in quantities(cells):
                yield cell._replace(start=it.start + cell.start, end=it.start + cell.end)
