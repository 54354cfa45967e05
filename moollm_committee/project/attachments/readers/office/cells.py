"""Writes a cell's value as its format means it, without rounding it as the format would."""

import re
from datetime import datetime

from moollm_committee.text import number, one_line

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_UNIT = re.compile(r'\[\$([^-\]]*)[^\]]*\]|"([^"]*)"|[_*].|\[[^\]]*\]|([$€£¥₹₩₽%])')


def shown(value: object, number_format: str = "") -> str:
    match value:
        case bool():
            return str(value).lower()
        case int() | float():
            return _with_unit(value, number_format)
        case datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)


def shown_number(value: float, number_format: str) -> str:
    """For a number that may stand for a date."""
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    return shown(from_excel(value) if is_date_format(number_format) else value, number_format)


def _with_unit(value: float, number_format: str) -> str:
    first, *others = number_format.split(";")  # For positive numbers, then for negative ones.
    pattern = _LITERAL.sub("", first)
    if "%" in pattern:
        return f"{_figures(value * 100)}%"
    if re.fullmatch("0+", pattern) and isinstance(value, int) and pattern == first:
        return str(value).zfill(len(pattern))  # A code, such as a postcode.
    unit = _unit(first)
    if others and unit not in _unit(others[0]):  # Words such as "Profit" and "Loss".
        return _figures(value)
    # A closing comma shows thousands, and then the unit is not that of the whole number.
    if not unit or re.search("[0#],+(?![0#,])", pattern):
        return _figures(value)
    if unit in "$€£¥₹₩₽":
        return f"{'-' * (value < 0)}{unit}{_figures(abs(value))}"
    return f"{_figures(value)}{'' if unit == '%' else ' '}{unit}"


def _unit(section: str) -> str:
    return one_line("".join(map("".join, _UNIT.findall(section))))


def _figures(value: float) -> str:
    """Without binary noise, and without losing the cents of a large sum."""
    return number(value, digits=15 if abs(value) >= 1e9 else 12)
