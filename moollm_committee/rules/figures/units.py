"""The currencies, scales and units that a number may be written with."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Unit(NamedTuple):
    kind: str = ""  # From the general to the particular, as in `money/dollar/US`.
    size: float = 1  # In the usual unit of its kind.
    period: str = ""  # Of a rate, such as so much a month.

    def fits(self, other: "Unit") -> bool:
        """Whether they may measure the same thing. What is left unsaid fits anything."""
        pairs = (self.kind, other.kind), (self.period, other.period)
        return all(ours.startswith(theirs) or theirs.startswith(ours) for ours, theirs in pairs)

    @property
    def is_money(self) -> bool:
        return self.kind.startswith("money")


BARE = Unit()
COUNT = Unit("count")  # Nouns are not told apart: 42 people are also 42 employees.
PERCENT = Unit("percent")
YEAR = Unit("year")

# A currency's signs and codes, which may come first, and then its names.
_CURRENCIES = {
    "dollar": ("$", "dollar, dollars"),
    "dollar/US": ("US$ USD USD$", "us dollars, u.s. dollars"),
    "dollar/Canada": ("C$ CA$ CAD", "canadian dollars"),
    "dollar/Australia": ("A$ AU$ AUD", "australian dollars"),
    "dollar/New Zealand": ("NZ$ NZD", "new zealand dollars"),
    "dollar/Singapore": ("S$ SGD", "singapore dollars"),
    "dollar/Hong Kong": ("HK$ HKD", "hong kong dollars"),
    "dollar/Mexico": ("MX$ MXN", "pesos"),
    "euro": ("€ EUR", "euro, euros"),
    "pound": ("£ GBP", "pounds, pounds sterling"),
    "yen": ("¥ ￥", "円, 元"),
    "yen/Japan": ("JPY", "yen"),
    "yen/China": ("CNY RMB", "yuan"),
    "rupee": ("₹ INR Rs Rs.", "rupees"),
    "franc": ("CHF", "francs, swiss francs"),
    "krone": ("kr", "kronor, kroner"),
    "krone/Sweden": ("SEK", "swedish kronor"),
    "krone/Norway": ("NOK", "norwegian kroner"),
    "krone/Denmark": ("DKK", "danish kroner"),
    "real": ("R$ BRL", "reais"),
    "rouble": ("₽ RUB", "roubles, rubles"),
    "won": ("₩ KRW", "korean won"),
    "zloty": ("zł PLN", "zloty"),
}
_MEASURES: dict[str, dict[float, str]] = {
    "percent": {
        1: "%, ％, percent, per cent, pct, pp, percentage point, percentage points",
        0.01: "bp, bps, basis point, basis points",
    },
    "multiple": {1: "x, ×, fold"},
    "time/months": {1: "mo, month, months", 12: "y, yr, yrs, year, years"},
    "time/seconds": {
        1e-9: "ns, nanoseconds",
        1e-6: "µs, μs, microseconds",
        1e-3: "ms, millisecond, milliseconds",
        1: "s, sec, secs, second, seconds",
        60: "min, mins, minute, minutes",
        3_600: "h, hr, hrs, hour, hours",
        86_400: "day, days",
        604_800: "wk, wks, week, weeks",
    },
    "data": {
        1: "byte, bytes",
        1e3: "kb, kib, kilobytes",
        1e6: "mb, mib, megabytes",
        1e9: "gb, gib, gigabyte, gigabytes",
        1e12: "tb, tib, terabyte, terabytes",
        1e15: "pb, petabytes",
    },
    "bandwidth": {1e3: "kbps", 1e6: "mbps", 1e9: "gbps"},
    "frequency": {1: "hz", 1e3: "khz", 1e6: "mhz", 1e9: "ghz"},
    "mass": {
        1e-6: "mg, milligrams",
        1e-3: "gram, grams",
        0.453_592: "lb, lbs",
        1: "kg, kilogram, kilograms, kilos",
        1e3: "ton, tons, tonne, tonnes",
    },
    "length": {
        1e-3: "mm, millimetres, millimeters",
        1e-2: "cm, centimetres, centimeters",
        0.0254: "inch, inches",
        0.3048: "ft, foot, feet",
        1: "metre, metres, meter, meters",
        1e3: "km, kilometre, kilometres, kilometer, kilometers",
        1_609.344: "mi, mile, miles",
    },
    "area": {
        0.092_903: "sq ft, square feet",
        1: "m², sq m, square metres, square meters",
        4_046.86: "acre, acres",
        1e4: "ha, hectare, hectares",
        1e6: "km², square kilometres, square kilometers",
    },
    "volume": {1e-3: "ml", 1: "litre, litres, liter, liters"},
    "speed": {1: "km/h, kph", 1.609_344: "mph"},
    "power": {1: "watts", 1e3: "kw, kilowatts", 1e6: "mw, megawatts", 1e9: "gw, gigawatts"},
    "energy": {1: "kwh", 1e3: "mwh", 1e6: "gwh", 1e9: "twh"},
    "degrees": {1: "°, degrees"},
    "degrees/C": {1: "°c, degrees celsius"},
    "degrees/F": {1: "°f, degrees fahrenheit"},
    "money": {0.01: "¢, cent, cents, pence"},
}
_SCALES = {
    1e3: "k thousand",
    1e4: "万",
    1e5: "lakh lakhs",
    1e6: "m mn mio million millions millionen",
    1e7: "cr crore crores",
    1e8: "億 亿",
    1e9: "b bn mrd billion billions milliarden",
    1e12: "tn trillion",
}

SIGNS = {
    sign: Unit(f"money/{kind}")
    for kind, (signs, _) in _CURRENCIES.items()
    for sign in signs.split()
}
UNITS = {sign.lower(): unit for sign, unit in SIGNS.items()}
UNITS |= {
    name: Unit(f"money/{kind}")
    for kind, (_, names) in _CURRENCIES.items()
    for name in names.split(", ")
}
UNITS |= {
    name: Unit(kind, size)
    for kind, sizes in _MEASURES.items()
    for size, names in sizes.items()
    for name in names.split(", ")
}
SCALES = {name: size for size, names in _SCALES.items() for name in names.split()}
PERIODS = {
    name: names.split()[0]
    for names in (
        "second sec s",
        "minute min",
        "hour hr h hourly",
        "day daily",
        "week wk weekly",
        "month mo monthly",
        "quarter quarterly",
        "year yr annum yearly annually",
    )
    for name in names.split()
}


def any_of(names: Iterable[str]) -> str:
    """A pattern for the longest of `names` that is there."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
