"""Reads the numbers in a text, each with its scale and unit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from moollm_committee.rules.figures.numerals import (
    DIGITS,
    SPELLED,
    Numeral,
    from_digits,
    from_words,
)
from moollm_committee.rules.figures.units import (
    BARE,
    COUNT,
    PERIODS,
    SCALES,
    SIGNS,
    UNITS,
    YEAR,
    Unit,
    any_of,
)


class Quantity(NamedTuple):
    start: int
    end: int
    numerals: tuple[Numeral, ...]  # Each way to read it.
    scales: tuple[float, ...] = (1,)  # Likewise: `5m` is five million, or five metres.
    unit: Unit = BARE
    opens_range: bool = False  # It shares the next one's unit, as in `30-50%`.

    @property
    def values(self) -> list[float]:
        return [it.value * scale for it in self.numerals for scale in self.scales]


# Words that are neither a thing counted nor the name of something numbered.
GRAMMAR = (
    "a|about|across|after|against|all|almost|an|and|another|approximately|are|around|as|at|be"
    "|because|before|between|but|by|does|during|each|every|for|from|has|have|if|in|into|is|it|its"
    "|just|less|minus|nearly|of|on|only|or|our|out|over|per|plus|roughly|since|so|some|than|that"
    "|the|their|these|this|those|thus|times|to|under|unless|until|versus|vs|was|were|when|whereas"
    "|which|while|with|within|without"
)
_NOT_COUNTED = "costs?|covers|fees|gross|includes|means|net|points|revenues?|sales|savings|total"

_NUMBER = re.compile(rf"(?=[\d.])(?<![\d.]){DIGITS}|\b(?=[aefhnostAEFHNOST])(?ai:{SPELLED})")
_CELL = re.compile("[^,]+")
_NEXT_TO_A_CELL = re.compile(r',(?:[\w,]|"\w)')
_SIGN = re.compile(rf"(?<![A-Za-z])({any_of(SIGNS)})[ \xa0]?[-−(]?\Z")
_IN_A_NAME = re.compile(r"(?:[A-Za-z_]|[A-Za-z]\.)(?<!FY)\Z")
_NOTHING_MORE = re.compile(r"(?:[,;\t]| \| )[-\d…]|\r?\n[^a-z]")

_GAP = r"[ \xa0\u2009\u202f-]?"
_END = r"(?![A-Za-zÀ-ž_\d²]|['’][a-z])"
_SCALE = rf"(?P<scale>{any_of(SCALES)})(?:(?<=[万億亿])|{_END})"
_UNIT = rf"(?P<unit>{any_of(UNITS)})(?:(?<=[%％円元])|(?<=[€£$])(?!\d)|{_END})"
_NOT_A_LABEL = r"(?! [a-z]+(?: *[:=] *| +)[-$]?\d)"  # As in `total 949224 months 36`.
_NOT_TIMES = r"(?! [x×]|[x×] ?[$€£(\d])"
_FILLER = "additional|business|calendar|consecutive|extra|full|further|more|straight|working"
_SUFFIX = re.compile(
    rf"(?:(?:{_GAP}|\n(?=[a-z]{{4}})){_SCALE})?"
    rf"(?:{_NOT_A_LABEL}{_NOT_TIMES}\+?{_GAP}(?:(?:{_FILLER}) )?{_UNIT})?",
    re.I,
)
# In `17500 | month` and `17500 | year one`, the next cell is not the number's unit.
_NEXT_CELL = re.compile(
    rf'(?: \| |[,;\t])"?(?=[^\W\d]{{2}}|[%$€£])(?!(?:{any_of(PERIODS)})\b)'
    rf'(?:{_SCALE})?(?: ?{_UNIT}(?= \||[,;\t"/\r\n]|$| (?:per|a|once)\b))?',
    re.I,
)
_WORD = rf"(?!(?i:{GRAMMAR}|{_NOT_COUNTED}|[a-z]+ly)\b)"
_NOUN = re.compile(
    rf"{_NOT_A_LABEL}\+?[ -](?:{_WORD}[A-Za-z]+ )??"
    rf"(?:{_WORD}[a-z]+[^\W\dsu]s|people|person|staff|children|men|women)\b(?! *[:=] *\d)"
)
_PERIOD = re.compile(
    rf"(?: ?/ ?| (?:a|an|per|each|every) | (?=[a-z]+ly\b(?! [a-z])))({any_of(PERIODS)})\b"
    r"(?! ago| later| earlier)"
)
_LETTER = re.compile(r"(?!x[$€£(])[A-Za-z_]")
_RANGE = re.compile(r" ?[-–—] ?| to | or | and ")
_DECLARED_SCALE = re.compile(
    r"\bin (?P<word>thousand|million|billion|lakh|crore)s\b(?! of (?!dollars|euros|pounds|U))"
    r"|\((?:[$€£]|USD|EUR|GBP)? ?(?:(?P<short>k|mn?|bn|thousand|million|billion)s?|['’]?000s?)\)",
    re.I,
)
_TO_END_OF_TABLE = re.compile(r".*\n*(?:.+\n?)*")


def quantities(text: str) -> Iterator[Quantity]:
    """In order. Digits that are part of a name, such as `p99` or `3D`, are passed over."""
    declared = _declared_scales(text)
    last = None
    for it in _written(text):
        while declared and declared[-1][1] <= it.start:
            declared.pop()
        if declared and declared[-1][0] <= it.start and it.scales == (1,):
            it = _in_table(it, declared[-1][2])
        if last:
            if it.start - last.end <= len(" and ") and _RANGE.fullmatch(text, last.end, it.start):
                last, it = _as_range(text, last, it)
            yield last
        last = it
    if last:
        yield last


def _written(text: str) -> Iterator[Quantity]:
    for start, end, numerals in _numerals(text):
        if not numerals:
            continue
        plain = BARE
        if end - start == 4 and text[start:end].isdecimal() and 1500 <= numerals[0].value < 2100:
            plain = YEAR
        # A cell of plain digits. They are most of a large table, and worth a short cut.
        if text.endswith((",", "\n", "\t", "| "), 0, start) and _NOTHING_MORE.match(text, end):
            yield Quantity(start, end, numerals, (1,), plain)
        elif it := _with_unit(text, Quantity(start, end, numerals, (1,), plain)):
            yield it


def _numerals(text: str) -> Iterator[tuple[int, int, tuple[Numeral, ...]]]:
    for match in _NUMBER.finditer(text):
        written, (start, end) = match[0], match.span()
        if written[0].isalpha():
            yield start, end, (from_words(written),)
        elif "," in written and (_among_cells(text, start, end) or not from_digits(written)):
            for cell in _CELL.finditer(text, start, end):
                yield cell.start(), cell.end(), from_digits(cell[0])
        else:
            yield start, end, from_digits(written)


def _among_cells(text: str, start: int, end: int) -> bool:
    """In `north,120,450` the commas part the cells of a CSV file."""
    return text[start - 1 : start] == "," or bool(_NEXT_TO_A_CELL.match(text, end))


def _with_unit(text: str, it: Quantity) -> Quantity | None:
    """`it` with what is written around its digits, or None if they turn out to be no number."""
    if sign := _SIGN.search(text, max(it.start - 6, 0), it.start):
        it = it._replace(start=sign.start(), unit=SIGNS[sign[1]])
    elif _IN_A_NAME.search(text, max(it.start - 2, 0), it.start):
        return None
    suffix = _SUFFIX.match(text, it.end)
    assert suffix
    end = suffix.end()
    if _LETTER.match(text, end) and text[end - 1].isalnum():
        return None
    if not suffix[0] and (cell := _NEXT_CELL.match(text, end)) and cell.lastgroup:
        suffix = cell
    if it.unit == YEAR and suffix[0] == "s":
        return None  # The 1990s.
    scales, unit = _meaning(suffix, it.unit if sign else BARE, it.numerals[-1].step >= 1)
    if (scales, unit) == ((1,), BARE):
        unit = it.unit
    return Quantity(it.start, end, it.numerals, scales, unit)


def _meaning(suffix: re.Match[str], sign: Unit, whole: bool) -> tuple[tuple[float, ...], Unit]:
    """The scales and the unit that `suffix` and the words after it give a number."""
    text, end = suffix.string, suffix.end()
    scale = SCALES.get((suffix["scale"] or "").lower(), 1)
    unit = UNITS.get((suffix["unit"] or "").lower(), BARE)
    if sign != BARE and not unit.kind.startswith(sign.kind):
        unit = sign
    if unit == BARE and (whole or scale > 1) and (noun := _NOUN.match(text, end)):
        unit, end = COUNT, noun.end()
    if period := _PERIOD.match(text, end):
        unit = unit._replace(period=PERIODS[period[1]])
    doubtful = suffix.re is _NEXT_CELL or (suffix["scale"] in ("m", "b", "B") and not unit.is_money)
    return (scale, 1) if doubtful and scale > 1 else (scale,), unit


def _as_range(text: str, low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """The ends of `$3-5 million` or `2019-21`, each with what is written only on the other."""
    joint = text[low.end : high.start]
    first, second = low.numerals[0].value, high.numerals[0].value
    if joint == " and " and not text.endswith(("between ", "Between "), 0, low.start):
        return low, high
    if low.unit == YEAR:
        if len(joint) == 1 and high.end - high.start == 2 and first % 100 < second:
            year = Numeral(first - first % 100 + second)
            return low._replace(opens_range=True), high._replace(numerals=(year,), unit=YEAR)
        return low, high
    if high.unit == YEAR or not low.unit.fits(high.unit) or (joint[0] == " " and first >= second):
        return low, high
    unit = max(low.unit, high.unit, key=lambda it: (len(it.kind), it.period))
    scales = high.scales if low.scales == (1,) and first < second else low.scales
    if not text[low.end - 1].isdigit() and high.unit.kind:  # Each is complete.
        return low, high
    return low._replace(scales=scales, unit=unit, opens_range=True), high._replace(unit=unit)


def _declared_scales(text: str) -> list[tuple[int, int, float]]:
    """The span of each table that is "in thousands" or the like, and its scale, last first."""
    spans: list[tuple[int, int, float]] = []
    for note in _DECLARED_SCALE.finditer(text):
        if not spans or note.start() >= spans[-1][1]:
            table = _TO_END_OF_TABLE.match(text, note.start())
            assert table
            name = (note["word"] or note["short"] or "thousand").lower()
            spans.append((*table.span(), SCALES.get(name, 1)))
    return spans[::-1]


def _in_table(it: Quantity, scale: float) -> Quantity:
    """A table's scale may not apply to all of its columns."""
    return it._replace(scales=(1, scale)) if it.unit in (BARE, YEAR) or it.unit.is_money else it
