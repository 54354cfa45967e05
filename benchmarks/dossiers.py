"""Invents sources full of figures, and sentences that restate those figures truly or falsely.

Nothing here comes from the code under test. Whether a sentence is true is decided by arithmetic
on the values, before any of them is written out.
"""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from random import Random
from typing import NamedTuple


class Fact(NamedTuple):
    value: Decimal
    unit: str  # A key of SPELLINGS.


class Sentence(NamedTuple):
    kind: str
    text: str
    fact: Fact  # What it says.


SPELLINGS = {
    "USD": ["${}", "${}", "US${}", "USD {}", "{} USD", "{} dollars"],
    "EUR": ["€{}", "{} €", "EUR {}", "{} euros"],
    "GBP": ["£{}", "GBP {}"],
    "INR": ["₹{}", "Rs {}", "{} rupees"],
    "JPY": ["¥{}", "{} yen"],
    "percent": ["{}%", "{}%", "{} %", "{} percent", "{} per cent"],
    "count": ["{} orders", "{} active users", "{} tickets", "{} people", "{} API calls"],
    "months": ["{} months"],
    "days": ["{} days", "{} calendar days"],
    "ms": ["{} ms", "{}ms", "{} milliseconds"],
    "GB": ["{} GB", "{}GB", "{} gigabytes"],
    "kg": ["{} kg", "{} kilograms"],
    "km": ["{} km", "{} kilometres"],
    "kWh": ["{} kWh"],
}
CURRENCIES = ["USD", "EUR", "GBP", "INR", "JPY"]
MEASURES = ["count", "months", "days", "ms", "GB", "kg", "km", "kWh"]
_MIX = ["USD"] * 5 + ["percent"] * 4 + ["count"] * 2 + CURRENCIES + MEASURES
_POWERS = {"percent": (0, 2), "months": (0.5, 1.9), "days": (0.5, 2.5), "ms": (1, 3.5)}

_TOPICS = "hosting support freight storage onboarding renewals licensing returns backlog"
_FRAMES = [
    "The figure for {topic} is {}.",
    "Last year {topic} came to {}, according to Finance.",
    "At {}, {topic} is the item to watch.",
    "- **{Topic}:** {}",
    "| {Topic} | {} | see the sheet |",
    "{Topic} ({}) matters less than it seems.",
    "Do not sign yet, because {topic} already stands at {}.",
    "Ask for a discount, since the vendor puts {topic} at {} in its own quote.",
    "The auditors measured {} for {topic} and nobody disputes it.",
    "Meterline reports {} for {topic}.",
]
_TO_19 = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"


def rounded(value: Decimal, digits: int) -> Decimal:
    return Context(digits, ROUND_HALF_UP).normalize(value)


def restates(said: Fact, fact: Fact) -> bool:
    """Whether `said` is `fact`, or is it rounded to two digits or more, or to a whole number."""
    values = [rounded(fact.value, digits) for digits in range(2, 12)]
    return said.unit == fact.unit and said.value in (*values, fact.value.quantize(1, ROUND_HALF_UP))


class Dossier:
    def __init__(self, seed: int, size: int) -> None:
        self._chance = Random(seed)
        self.facts = [self._fact(_MIX[n % len(_MIX)]) for n in range(size)]
        self._chance.shuffle(self.facts)
        forms = [self._prose, self._prose, self._sheet, self._csv, self._json, self._printout]
        self.sources = [form(self.facts[n :: len(forms)]) for n, form in enumerate(forms)]
        self.with_units = [it for n, it in enumerate(self.facts) if n % len(forms) < 3]
        self.without_units = [it for n, it in enumerate(self.facts) if n % len(forms) >= 3]

    def true_sentences(self) -> Iterator[Sentence]:
        pick = self._pick
        yield self._say("Currencies", pick(CURRENCIES))
        yield self._say("Units", pick(MEASURES))
        yield self._say("Percentages", pick(["percent"]))
        for style in _european, _indian, _spaced, _swiss, _ungrouped:
            yield self._say("Number styles", pick(least=1000), style)
        if whole := [it for it in self.facts if it.value == int(rounded(it.value, 2))]:
            yield self._say("Numbers in words", self._chance.choice(whole), _in_words)
        for style, digits in (_grouped, 2), (_grouped, 3), (_short, 2), (_short, 3), (_long, 2):
            value, unit = pick(least=1000 if style is not _grouped else 0)
            hedge = self._chance.choice(["", "", "about ", "roughly ", "~"])
            yield self._say("Rounding", Fact(rounded(value, digits), unit), style, hedge)

    def false_sentences(self) -> Iterator[Sentence]:
        chance, pick = self._chance, self._pick
        for kind, units in (
            ("Currencies", CURRENCIES),
            ("Units", MEASURES),
            ("Percentages", ["percent"]),
        ):
            yield self._say(kind, self._near(pick(units)))
        style = chance.choice([_european, _indian, _spaced, _swiss, _ungrouped])
        yield self._say("Number styles", self._near(pick(least=1000)), style)
        value, unit = self._near(pick(least=20))
        yield self._say("Numbers in words", Fact(rounded(value, 2), unit), _in_words)
        value, unit = pick(least=1000)
        value = rounded(value, chance.choice([2, 3]))
        slip = Decimal(chance.choice([-2, -1, 1, 2])).scaleb(
            value.adjusted() - chance.choice([1, 2])
        )
        yield self._say("Rounding", Fact(value + slip, unit), chance.choice([_short, _long]))
        value, unit = pick(least=1000)
        digits = str(int(value))
        yield self._say(
            "Digits swapped", Fact(Decimal(digits[0] + digits[2:0:-1] + digits[3:]), unit)
        )
        value, unit = pick()
        yield self._say("Ten times too much", Fact(value * 10, unit))
        for kind, units in ("Another currency", CURRENCIES), ("Another unit", [*MEASURES, "USD"]):
            value, unit = pick(units, among=self.with_units)
            yield self._say(kind, Fact(value, chance.choice([it for it in units if it != unit])))
        yield self._say("Invented", self._fact(chance.choice(_MIX)))

    def _fact(self, unit: str) -> Fact:
        """Sizes are spread evenly over their logarithm, and half are round, as prices are."""
        value = Decimal(10 ** self._chance.uniform(*_POWERS.get(unit, (1, 7))))
        places = self._chance.choice({"percent": ["1", ".1"], "USD": ["1", ".01"]}.get(unit, ["1"]))
        value = value.quantize(Decimal(places))
        return Fact(rounded(value, self._chance.choice([2, 12])), unit)

    def _pick(
        self, units: Sequence[str] = _MIX, least: int = 0, among: Sequence[Fact] = ()
    ) -> Fact:
        facts = [it for it in among or self.facts if it.unit in units and it.value >= least]
        return self._chance.choice(facts)

    def _topic(self) -> str:
        return self._chance.choice(_TOPICS.split())

    def _near(self, fact: Fact) -> Fact:
        """Off by 2% to 30%, and as exact as the true figure."""
        factor = 1 + self._chance.choice([-1, 1]) * self._chance.uniform(0.02, 0.3)
        return fact._replace(value=(fact.value * Decimal(factor)).quantize(fact.value))

    def _say(self, kind: str, fact: Fact, style=None, hedge: str = "") -> Sentence:
        number = (style or _grouped)(fact.value)
        spellings = SPELLINGS[fact.unit]
        if number[-1].isalpha():  # Nobody writes "$forty", "4kms" or "4 million%".
            apart = [it for it in spellings if it.startswith("{} ") or number[0].isdigit()]
            spellings = [it for it in apart if "{} " in it or it.endswith("{}")] or ["{} GBP"]
        figure, topic = self._chance.choice(spellings).format(number), self._topic()
        text = self._chance.choice(_FRAMES).format(hedge + figure, topic=topic, Topic=topic.title())
        return Sentence(kind, text, fact)

    def _prose(self, facts: Sequence[Fact]) -> str:
        style = self._chance.choice([_grouped, _grouped, _european, _indian, _spaced])
        return "\n".join(
            f"{n}. {self._say('', fact, style).text} It dates from {n % 28 + 1} May 202{n % 10}."
            for n, fact in enumerate(facts, 1)
        )

    def _sheet(self, facts: Sequence[Fact]) -> str:
        rows = [
            f"{n} | {self._topic()} | {value:f} | {unit.replace('count', 'orders')}"
            for n, (value, unit) in enumerate(facts, 2)
        ]
        return "\n".join(["Row | A | B | C", "1 | item | value | unit", *rows])

    def _csv(self, facts: Sequence[Fact]) -> str:
        """Bare cells, with a percentage as a fraction."""
        cells = [self._chance.choice([_ungrouped, _grouped])(_bare(it)) for it in facts]
        out = io.StringIO()
        rows = [cells[n : n + 3] for n in range(0, len(cells), 3)]
        csv.writer(out, lineterminator="\n").writerows([["low", "usual", "high"], *rows])
        return out.getvalue()

    def _json(self, facts: Sequence[Fact]) -> str:
        return json.dumps([{self._topic(): float(_bare(it))} for it in facts])

    def _printout(self, facts: Sequence[Fact]) -> str:
        """As a calculation prints its results, with the noise of binary fractions."""
        return "\n".join(f"{self._topic()} {float(it.value) * 1.1 / 1.1}" for it in facts)


def _bare(fact: Fact) -> Decimal:
    return fact.value / 100 if fact.unit == "percent" else fact.value


def _ungrouped(value: Decimal) -> str:
    return f"{value:f}"


def _grouped(value: Decimal) -> str:
    return f"{value:,f}"


def _european(value: Decimal) -> str:
    return _grouped(value).translate(str.maketrans(",.", ".,"))


def _spaced(value: Decimal) -> str:
    return _european(value).replace(".", " ")


def _swiss(value: Decimal) -> str:
    return _grouped(value).replace(",", "'")


def _indian(value: Decimal) -> str:
    whole, point, fraction = _ungrouped(value).partition(".")
    pairs = [whole[max(end - 2, 0) : end] for end in range(len(whole) - 3, 0, -2)]
    return ",".join([*reversed(pairs), whole[-3:]]) + point + fraction


def _short(value: Decimal) -> str:
    power, letter = (6, "M") if value >= 500_000 else (3, "k")
    return f"{value.scaleb(-power).normalize():f}{letter}"


def _long(value: Decimal) -> str:
    return _short(value).replace("M", " million").replace("k", " thousand")


def _in_words(value: Decimal) -> str:
    n = int(value)
    for size, name in (10**6, "million"), (1000, "thousand"), (100, "hundred"):
        if n >= size:
            rest = f" {'and ' * (n % size < 100)}{_in_words(n % size)}" if n % size else ""
            return f"{_in_words(n // size)} {name}{rest}"
    words = _TO_19.split()
    return words[n] if n < 20 else _TENS.split()[n // 10] + (f"-{words[n % 10]}" if n % 10 else "")
