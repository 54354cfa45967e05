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
    opens_range: bool = False  # It shares the next one's unit, as in `30–50%`.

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
_ABOUT_MONEY = "costs?|covers|dues|fees|gross|includes|means|net|revenues?|sales|savings|total"

_NUMBER = re.compile(rf"(?=[\d.])(?<![\d.]){DIGITS}|\b(?=[aefhnostAEFHNOST])(?ai:{SPELLED})")
_SIGN = re.compile(rf"(?<![A-Za-z])({any_of(SIGNS)})[ \xa0]?[-−(]?\Z")
_IN_A_NAME = re.compile(r"(?:[A-Za-z_]|[A-Za-z]\.)(?<!FY)\Z")
_GAP = r"[ \xa0\u2009\u202f-]?"
_END = r"(?![A-Za-zÀ-ž_\d²]|['’][a-z])"
_NOT_A_LABEL = r"(?! *[:=] *[-$\d]| +[$\d])"  # As in `total 949224 months 36`.
_SCALE = rf"(?P<scale>{any_of(SCALES)})(?:(?<=[万億亿])|{_END})"
_UNIT = rf"(?P<unit>{any_of(UNITS)})(?:(?<=[%％円元])|(?<=[€£$])(?!\d)|{_END}{_NOT_A_LABEL})"
_FILLER = "additional|business|calendar|consecutive|extra|full|further|more|straight|working"
_SUFFIX = re.compile(
    rf"(?:(?:{_GAP}|\n(?=[a-z]{{4}})){_SCALE})?(?:\+?{_GAP}(?:(?:{_FILLER}) )?{_UNIT})?", re.I
)
_NEXT_CELL = re.compile(
    rf'(?: \| |[,;\t])"?(?=[^\W\d]{{2}}|[%$€£])(?:{_SCALE})?(?: ?{_UNIT})?', re.I
)
_WORD = rf"(?!(?:{GRAMMAR}|{_ABOUT_MONEY}|[a-z]+ly)\b)[a-z]+"
_NOUN = re.compile(
    rf"\+?[ -](?:{_WORD} )??(?:(?={_WORD})[a-z]+[^\W\dsu]s|people|person|staff|children|men|women)"
    rf"\b{_NOT_A_LABEL}"
)
_PERIOD = re.compile(
    rf"(?: ?/ ?| (?:a|an|per|each|every) | (?=[a-z]+ly\b(?! [a-z])))({any_of(PERIODS)})\b"
    r"(?! ago| later| earlier)"
)
_LETTER = re.compile(r"[A-Za-z_]")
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
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        written = match[0]
        if written[0].isalpha():
            found = [(start, end, (from_words(written),))]
        elif "," in written and (_among_cells(text, start, end) or not from_digits(written)):
            cells = re.compile("[^,]+").finditer(text, start, end)
            found = [(*cell.span(), from_digits(cell[0])) for cell in cells]
        else:
            found = [(start, end, from_digits(written))]
        for start, end, numerals in found:
            if numerals and (it := _with_unit(text, start, end, numerals)):
                yield it


def _among_cells(text: str, start: int, end: int) -> bool:
    """In `north,120,450` the commas part the cells of a CSV file."""
    return text[start - 1 : start] == "," or bool(re.match(r',(?:[\w,]|"\w)', text[end : end + 3]))


def _with_unit(text: str, start: int, end: int, numerals: tuple[Numeral, ...]) -> Quantity | None:
    unit = BARE
    if sign := _SIGN.search(text, max(start - 6, 0), start):
        start, unit = sign.start(), SIGNS[sign[1]]
    elif _IN_A_NAME.search(text, max(start - 2, 0), start):
        return None
    like_a_year = (
        end - start == 4 and text[start:end].isdecimal() and 1500 <= numerals[0].value < 2100
    )
    suffix = _SUFFIX.match(text, end)
    assert suffix
    if _LETTER.match(text, suffix.end()) and text[suffix.end() - 1].isalnum():
        return None
    if like_a_year and suffix[0] == "s":
        return None  # A decade.
    end = suffix.end()
    if not suffix[0] and (cell := _NEXT_CELL.match(text, end)) and cell.lastgroup:
        suffix = cell
    if like_a_year and not suffix[0]:
        return Quantity(start, end, numerals, unit=YEAR)
    return Quantity(start, end, numerals, *_meaning(suffix, unit, numerals[-1].step >= 1))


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
    """The ends of `$3–5 million` or `2019–21`, each with what is written only on the other."""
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
    return it._replace(scales=(1, scale)) if it.unit == BARE or it.unit.is_money else it
