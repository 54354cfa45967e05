"""Tells the figures that a text asserts from its labels, names, code and proposals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from moollm_committee.rules.figures.dates import Date, without_dates
from moollm_committee.rules.figures.proposals import heads_plans, is_proposed
from moollm_committee.rules.figures.quantities import GRAMMAR, Quantity, quantities
from moollm_committee.rules.figures.rounding import Hedge, hedge_in
from moollm_committee.rules.figures.units import COUNT, PERCENT, YEAR
from moollm_committee.text import FENCED_CODE, one_line

SMALL = 10  # Up to here, a writer is usually counting what is on the page.
_REACH = 300  # How far from a figure a verb can bear on it, in characters.
_NEAR = 50  # The same for a label or a hedge.


@dataclass(frozen=True)
class Figure:
    written: str
    start: int
    end: int
    sentence: str
    parts: tuple[Quantity | Date, ...] = field(repr=False)  # A range has two.
    hedge: Hedge = field(repr=False)


LIST_NUMBER = (
    r"^[ \t>#*_-]*(?:\(?\d{1,3}(?:\.\d\d?)*[.)]|\d\d?(?:\.\d\d?){2,})(?=[ *_])"
    r"|^#+ [\d.]+(?= [A-Z])"
)
_CODE = re.compile(FENCED_CODE + r"|(?<!`)(`++)[^`\n]+\2|^ *>>> .*", re.M)
_NOT_PROSE = re.compile(
    "|".join(
        [
            LIST_NUMBER,
            r"^[ \t*]*\d\d?\.\d\d?(?=[ *]+[A-Z][a-z])|^\| *\d\d? *(?=\|)",  # A clause or a row.
            r"\b(?:https?://|www\.)[^\s)>\]]+|\]\([^\s()]*\)",
            r"(?<![\w./-])[\w./-]+\.[A-Za-z]\w*(?:(?::|#L)\d+(?:[-–:,]L?\d+)*)?",  # A file or host.
            r"\[\^?\d{1,3}(?:[-–,] ?\d{1,3})*\]",  # A footnote.
            r"\b\d\d?:\d\d(?::\d\d)?|\b\d\d?(?:\.\d\d)? ?[ap]\.?m\b|\b24[/x×]7\b",
            r"\(?\b\d{3}\)?[ -]\d{3}-\d{4}\b|\+\d{1,3}(?: \d{2,4}){3,}",  # A phone number.
            r"\b(?!\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{4})\w+(?:-\d\w*){2,}",  # A serial number.
            r"(?:['’]|(?<=the )|(?<=0s and ))\d0s\b",  # A decade.
        ]
    ),
    re.M,
)
_HEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*:?|[\w ]{1,40}:")
_SENTENCE_GAP = re.compile(
    r"(?<=[.!?])(?<!\bvs\.)(?<!\bRs\.)(?<!\bp\.)(?<!\bpp\.)(?<!\bNo\.)(?<!e\.g\.)(?<!approx\.)"
    r"[\"”’)*]*\s+(?![a-z\s])|(?<=[。！？])|(?<![a-z,])\n(?! *[a-z])|\n(?! *[a-z\d$€£])"
)

_REFERENCES = (
    "annex|appendix|article|chapter|clause|column|day|draft|exhibit|fig|figure|footnote|id|issue"
    "|item|level|line|milestone|month|no|note|option|p|page|para|paragraph|part|phase|port|pp"
    "|question|release|revision|round|row|rule|schedule|section|slide|sprint|stage|status|step"
    "|table|task|ticket|tier|version|week|year"
)
_REFERENCE = re.compile(
    rf"(?:(?<!\ba )(?<!per )(?<!each )(?<!last )\b(?:{_REFERENCES})s?\.? |version: |[a-z]-|[#§¶] ?)"
    r"(?:\d[\d.]*(?:,? and |, | or | to |[-–]))*\Z",
    re.I,
)
_NAME = re.compile(rf"\b(?!(?i:{GRAMMAR})\b)(?P<name>[A-Z][\w+]*) \Z")
_UNADORNED = re.compile(r"[\d.]+(?:(?: ?[-–] ?| to | and | or )[\d.]+)?[bB]?")
_SYNTAX = re.compile(r"(?:\w[(\[=]|[\^@]|\w\*\*|[<>=]=)\Z")
_CONFIDENCE_BEFORE = re.compile(
    r"\b(?:our |my |with |overall |(?<![a-z] ))(?:confidence|certainty)"
    r"(?: (?:level|is|of|at|about|high|medium|moderate|low)\b|[ :=*|(~,–—-])*\Z",
    re.I,
)
_CONFIDENCE_AFTER = re.compile(r" (?:confiden(?:t|ce)|sure|certain)\b")
_OWN_PARTS = re.compile(
    r" (?:\w+ )?(?:options|alternatives|reasons|risks|steps|phases|conditions|questions|points"
    r"|members|votes|rounds|findings|criteria|scenarios|assumptions|things|ways)\b"
)


def stated(text: str, proposals: bool = False) -> list[Figure]:
    """The figures that `text` gives as facts, in order, and its `proposals` if asked."""
    undated, dates = without_dates(text)
    prose = _NOT_PROSE.sub(_blank, _CODE.sub(_sums_of_money, text))
    pending: list[tuple[Quantity | Date, ...]] = [*_ranges(undated), *((it,) for it in dates)]
    pending.sort(key=lambda parts: parts[0].start, reverse=True)
    figures, planning = [], False
    for opening, close in _sentences(prose):
        sentence = one_line(text[opening:close])
        if _HEADING.fullmatch(sentence):
            planning = heads_plans(sentence)
        while pending and pending[-1][0].start < close:
            parts = pending.pop()
            start, end = parts[0].start, parts[-1].end
            written = text[start:end]
            before = prose[max(opening, start - _REACH) : start].replace("\n", " ")
            after = prose[end : min(close, end + _REACH)].replace("\n", " ")
            if (
                prose[start] == text[start]
                and not _is_label(parts[-1], written, before[-_NEAR:], after)
                and (proposals or not is_proposed(before, after, planning))
                and not (planning and _is_time(parts[-1]))
            ):
                hedge = hedge_in(before[-_NEAR:])
                figures.append(Figure(written, start, end, sentence, parts, hedge))
    return figures


def _blank(match: re.Match[str]) -> str:
    return re.sub(".", "…", match[0])


def _sums_of_money(code: re.Match[str]) -> str:
    """Code has constants, not claims. But a memo may set out its working in a code block."""
    return re.sub(r"([$€£]\d[\d,.]+\w*(?: \w+ion)?)|.", lambda it: it[1] or "…", code[0])


def _ranges(text: str) -> Iterator[tuple[Quantity, ...]]:
    parts: list[Quantity] = []
    for it in quantities(text):
        parts.append(it)
        if not it.opens_range:
            yield tuple(parts)
            parts = []


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    return pairwise([0, *(gap.end() for gap in _SENTENCE_GAP.finditer(text)), len(text)])


def _is_label(it: Quantity | Date, written: str, before: str, after: str) -> bool:
    """Whether it only names, numbers or rates something, and measures nothing."""
    if isinstance(it, Date):
        return not any(map(str.isdigit, written))
    value = it.values[0]
    if not value or before.endswith("per "):
        return True
    if it.unit.is_money:
        return False
    if value <= 100 and (_CONFIDENCE_BEFORE.search(before) or _CONFIDENCE_AFTER.match(after)):
        return True
    if it.unit.kind == PERCENT.kind:
        return False
    if written[0].isalpha():
        return value <= SMALL
    return bool(_UNADORNED.fullmatch(written)) and _is_numbering(it, written, before, after)


def _is_numbering(it: Quantity, written: str, before: str, after: str) -> bool:
    """For digits with no unit of their own, which only their neighbours can explain."""
    if re.match(r"0\d", written) or _SYNTAX.search(before):
        return True
    if it.unit != YEAR and _REFERENCE.search(before):
        return True
    counts = it.unit.kind == COUNT.kind
    small = it.values[0] <= SMALL and it.numerals[0].step == 1
    if name := _NAME.search(before):
        return name["name"].isupper() or small or not (counts or it.unit == YEAR)
    return small and (not counts or bool(_OWN_PARTS.match(after)))


def _is_time(it: Quantity | Date) -> bool:
    return isinstance(it, Date) or it.unit.kind.startswith("time")
