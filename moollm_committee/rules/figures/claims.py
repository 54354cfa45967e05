"""Tells the figures that a text asserts from its labels, names, code and proposals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from moollm_committee.rules.figures.dates import Date, without_dates
from moollm_committee.rules.figures.quantities import GRAMMAR, Quantity, quantities
from moollm_committee.rules.figures.rounding import Hedge, hedge_in
from moollm_committee.rules.figures.units import PERCENT, YEAR
from moollm_committee.text import one_line

SMALL = 10  # Up to here, a writer is usually counting what is on the page.
_REACH = 300  # How far from a figure a word can bear on it, in characters.


@dataclass(frozen=True)
class Figure:
    written: str
    start: int
    end: int
    sentence: str
    parts: tuple[Quantity | Date, ...] = field(repr=False)  # A range has two.
    hedge: Hedge = field(repr=False)


LIST_NUMBER = (
    r"^[ \t>#*_-]*(?:\(?\d{1,3}(?:\.\d+)*[.)]|\d+(?:\.\d+){2,})(?=[ *_])|^#+ [\d.]+(?= [A-Z])"
)
_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})(?s:.*?)(?:^[ \t]*\1|\Z)", re.M)
_CODE = re.compile(rf"{_FENCE.pattern}|(`+)[^`\n]+\2", re.M)
_NOT_PROSE = re.compile(
    "|".join(
        [
            LIST_NUMBER,
            r"^[ \t*]*\d{1,2}\.\d{1,2}(?=[ *]+[A-Z][a-z])",  # A clause's number.
            r"\b(?:https?://|www\.)[^\s)>\]]+|\]\([^\s)]*\)",
            r"(?<![\w./-])[\w./-]+\.[A-Za-z]\w*(?:(?::|#L)\d+(?:[-–:,]L?\d+)*)?",  # A file or host.
            r"\[\^?\d{1,3}(?:[-–,] ?\d{1,3})*\]",  # A footnote.
            r"\b\d{1,2}:\d\d(?::\d\d)?|\b\d{1,2}(?:\.\d\d)? ?[ap]\.?m\b|\b24[/x×]7\b",
            r"(?:\+\d{1,3}[ -])?\(?\b\d{3}\)?[ -]\d{3}-\d{4}\b|\+\d{1,3}(?: \d{2,4}){3,}",  # A phone.
            r"\b(?!\d{4}-\d\d-\d\d\b|\d\d?-\d\d?-\d{4}\b)\w+(?:-\d\w*){2,}|(?<!\d\W)\b0\d+\b",  # A serial number.
        ]
    ),
    re.M,
)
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
    rf"(?:\b(?:{_REFERENCES})s?\.?[ -]|[#§¶№] ?)(?:\d[\d.]*(?:,? and |, | or | to |[-–]))*\Z", re.I
)
_NAME = re.compile(rf"\b(?!(?i:{GRAMMAR}|mid|sub|pre|post)\b)(?P<name>[A-Z][\w+]*)[ -]\Z")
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

# A proposal or a supposition ends where its clause does, so its reasons are still checked.
_CLAUSE_GAP = re.compile(
    r"[;:|(—]| [-–] |,(?= )(?! (?:and |or |then )?(?:an?|with|for|by|within|capped|up to) )"
    r"|\b(?:because|since|given|which|whose|who|whereas|while|although|though|but|so|despite"
    r"|as(?= (?:the|it|they|we|\d))|instead of|rather than|down from|up from|citing|using)\b"
    r"|\b(?=(?:if|unless|provided|suppose)\b)",
    re.I,
)
_VERBS = (
    "add|aim|alert|allocate|allow|ask|assign|budget|cap|commit|cut|decide|demand|extend|give|hire"
    "|hold|insist|keep|limit|negotiate|offer|pilot|plan|propose|push|raise|re-?evaluate|reassess"
    "|reduce|renegotiate|request|require|reserve|retry|review|revisit|roll|run|schedule|secure|seek"
    "|set|spend|start|target|test|time-?box|trial|try|use|wait"
)
_PROPOSAL = re.compile(
    rf"(?:^[\W\d]*(?:(?:and|or|then|first|next|also|otherwise) )*|\b(?:and|or|then) (?=\w+ (?:an?|for) ))"
    rf"(?:{_VERBS})\b(?! (?:of|rate|time|costs?)\b)"
    rf"|\b(?:should|must|let's|need to|ought to) (?:\w+ )?(?:{_VERBS})\b"
    r"|\b(?:(?:we|I) (?:would )?(?:recommend|propose|suggest|advise)|ask(?:ing)? for|negotiating)\b",
    re.I,
)
_SUPPOSITION = re.compile(r"^\W*(?:if|unless|provided|suppose)\b", re.I)
_ASSERTS = re.compile(
    r"\b(?:is|are|was|were|has|had|will|fell|rose|grew|reached|shows?|showed|found|says?|said"
    r"|costs(?= [$€£\d])|charges|caps|took|takes|ran)\b"
)
_TAKEN_AS_KNOWN = re.compile(
    r"(?:\b(?:the|its|their|our|this|current|existing|quoted|from)|\w['’]s) \W*\Z", re.I
)
_HEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*:?|[\w ]{1,30}:")
_PLANS = re.compile(r"next steps|action items|to do", re.I)


def stated(text: str) -> list[Figure]:
    """The figures that `text` gives as facts, in order."""
    undated, dates = without_dates(text)
    prose = _NOT_PROSE.sub(_blank, _CODE.sub(_sums_of_money, text))
    pending = sorted([*_ranges(undated), *((it,) for it in dates)], key=lambda it: -it[0].start)
    figures, planning = [], False
    for opening, close in _sentences(prose):
        sentence = one_line(text[opening:close])
        if _HEADING.fullmatch(sentence):
            planning = bool(_PLANS.search(sentence))
        while pending and pending[-1][0].start < close:
            parts = pending.pop()
            start, end = parts[0].start, parts[-1].end
            before = prose[max(opening, start - _REACH) : start].replace("\n", " ")
            after = prose[end : min(close, end + _REACH)].replace("\n", " ")
            last, written = parts[-1], text[start:end]
            if prose[start] != text[start]:
                continue
            if isinstance(last, Quantity) and _is_label(last, written, before, after):
                continue
            if not (_is_proposed(before, after) or (planning and _is_time(last))):
                figures.append(Figure(written, start, end, sentence, parts, hedge_in(before)))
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


def _is_label(it: Quantity, written: str, before: str, after: str) -> bool:
    """Whether the number names, numbers or rates something of the writer's, and measures nothing."""
    value, kind = it.values[0], it.unit.kind
    if not value or before.endswith("per "):
        return True
    if value <= 100 and (_CONFIDENCE_BEFORE.search(before) or _CONFIDENCE_AFTER.match(after)):
        return not it.unit.is_money
    if it.unit.is_money or kind == PERCENT.kind:
        return False
    if written[0].isalpha():
        return value <= SMALL
    if not re.fullmatch(r"[\d.]+(?:\D{1,5}[\d.]+)?", written) or re.search(r"\d[, ]\d", written):
        return False
    if it.unit != YEAR and _REFERENCE.search(before):
        return True
    counts = kind == "count"
    if name := _NAME.search(before):
        return name["name"].isupper() or not (counts or it.unit == YEAR)
    small = value <= SMALL and it.numerals[0].step == 1
    return bool(_SYNTAX.search(before)) or (small and (not counts or bool(_OWN_PARTS.match(after))))


def _is_proposed(before: str, after: str) -> bool:
    """Whether the figure between these is asked for or supposed, as in "ask for a 10% cap"."""
    clause = _CLAUSE_GAP.split(before)[-1]
    if _TAKEN_AS_KNOWN.search(clause):
        return False
    if _SUPPOSITION.match(clause):
        return True
    cue = _PROPOSAL.search(clause)
    return bool(cue and not _ASSERTS.search(clause[cue.end() :] + _CLAUSE_GAP.split(after)[0]))


def _is_time(it: Quantity | Date) -> bool:
    return isinstance(it, Date) or it.unit.kind.startswith("time")
