"""The value of a number in digits, in any country's style, or in English words."""

import re
from typing import NamedTuple

from moollm_committee.rules.figures.units import SCALES, any_of


class Numeral(NamedTuple):
    value: float
    step: float = 1  # What its last digit is worth.


_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS: dict[str, float] = {word: n for n, word in enumerate(f"{_ONES} {_TEENS}".split(), 1)}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_LARGE = "thousand|lakh|million|crore|billion|trillion"

_TO_99 = (
    rf"(?:(?:{any_of(_TENS.split())})(?:[- ](?:{any_of(_ONES.split())})\b)?|{any_of(_WORDS)})\b"
)
_TO_999 = (
    rf"(?:{_TO_99}|a(?= (?:hundred|dozen|{_LARGE})\b))(?: dozen| hundred(?: (?:and )?{_TO_99})?)?"
)
SPELLED = rf"(?:half )?{_TO_999}(?: (?:{_LARGE})\b(?: (?:and )?(?!a ){_TO_999})?)*"
_POWER = r"(?:[eE]| ?[x×] ?10\^)"
DIGITS = (
    r"(?:[1-9]\d{0,2}(?:[ \xa0\u2009\u202f]\d{3}(?!\d))+(?:[.,]\d+)?"
    r"|\d+(?:(?:[.,'’_]|\{,\})\d+)*|\.\d+)"  # Models also write TeX's `48{,}000`.
    rf"(?:{_POWER}[-+]?\d{{1,2}}\b)?"
)

_SPACING = str.maketrans("", "", " \xa0\u2009\u202f'’_{}")
_PLAIN = re.compile(r"\d+(?:\.(\d\d?|\d{4,}))?")
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_MOST_DIGITS = 40


def from_digits(written: str) -> tuple[Numeral, ...]:
    """Each way to read it: `48.000` has two, and a version such as `1.2.3` has none."""
    if len(written) > _MOST_DIGITS:
        return ()
    if match := _PLAIN.fullmatch(written):
        return (Numeral(float(written), 10.0 ** -len(match[1] or "")),)
    digits, _, exponent = re.sub(_POWER, "e", written.translate(_SPACING)).partition("e")
    plain = []
    if _WITH_POINT.fullmatch(digits):
        plain.append(digits.replace(",", ""))
    # Hardly anyone means one and a half by `1,500`.
    if (not plain or digits[-4:-3] == ".") and _WITH_COMMA.fullmatch(digits):
        plain.append(digits.replace(".", "").replace(",", "."))
    power = int(exponent or 0)
    return tuple(
        Numeral(float(f"{it}e{power}"), 10.0 ** (power - len(it.partition(".")[2]))) for it in plain
    )


def from_words(written: str) -> Numeral:
    words = re.findall(r"\w+", written.casefold())
    total = group = 0.0
    for word in words:
        if word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        elif word in ("hundred", "dozen"):
            group = (group or 1) * (100 if word == "hundred" else 12)
        else:
            group += _WORDS.get(word, 0)
    return Numeral((total + group) / (2 if words[0] == "half" else 1))
