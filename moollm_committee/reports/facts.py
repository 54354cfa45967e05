"""The check of a result's facts, as people read it. Each opens onto what lies behind it."""

from collections import Counter

from msgspec.structs import replace

from moollm_committee.journal.outcome import Evaluation
from moollm_committee.reports.blocks import Block, Code, Fields, Folded, Items, Prose, Quote
from moollm_committee.reports.prose import plain
from moollm_committee.rules import facts
from moollm_committee.rules.facts import Facts, Origin, TracedFigure
from moollm_committee.text import one_line, plural

HEADING = "What was checked"

_STATUSES = {
    facts.CONTRADICTED: "Contradicted",
    facts.UNSUPPORTED: "Unsupported",
    facts.GENERAL: "Taken as common knowledge",
    facts.SUPPORTED: "Supported",
}
_BASES = {
    facts.NO_BASIS: "With no source",
    facts.GENERAL: "Taken as common knowledge",
    facts.PICTURED: "Read from a picture",
    facts.ASSUMED: "Assumed",
    facts.PROPOSED: "Proposed",
    facts.CALCULATED: "Calculated",
    facts.STATED: "In a source",
}


def failures(grade: Evaluation | None) -> tuple[str, list[str]] | None:
    """A warning and the facts that it is about, to go above the result."""
    if not (grade and (failed := each_failure(grade))):
        return None
    warning = f"{plural(len(failed), 'fact')} did not check out."
    return warning + " The rubric does not require accuracy." * grade.passed, failed


def each_failure(found: Facts) -> list[str]:
    """The work's words lose their Markdown, and a source's stay as they were written."""
    claims = [replace(it, claim=plain(it.claim)) for it in found.claims]
    figures = [replace(it, sentence=plain(it.sentence)) for it in found.figures]
    return replace(found, claims=claims, figures=figures).failures()


def in_brief(found: Facts) -> str:
    def counted(noun: str, kinds: list[str], words: dict[str, str]) -> str:
        counts = Counter(kinds)
        parts = ", ".join(f"{counts[it]} {words[it].lower()}" for it in words if counts[it])
        return f"{plural(len(kinds), noun)}{parts and ': '}{parts}."

    claims = counted("claim", [it.status for it in found.claims], _STATUSES)
    return f"{claims} {counted('figure', [it.basis for it in _distinct(found)], _BASES)}"


def in_full(found: Facts, folded: bool) -> Block:
    """The doubtful ones come first. Unless `folded`, all that lies behind them is in sight."""

    def opening(summary: str, behind: Block) -> Block:
        if folded and behind:
            return Folded(one_line(summary), behind)
        return Fields([("", one_line(summary)), ("", behind)])

    def claims(status: str) -> list[Block]:
        chosen = (it for it in found.claims if it.status == status)
        return [
            opening(plain(it.claim) + f" ({it.place})" * bool(it.source), _passage(it))
            for it in chosen
            if status != facts.SUPPORTED or it.source not in found.calculations
        ]

    def figures(basis: str) -> list[Block]:
        chosen = [it for it in _distinct(found) if it.basis == basis]
        behind = Fields([(it.figure, _passage(it) or Prose(it.sentence)) for it in chosen])
        return [opening("; ".join(it.figure for it in chosen), behind)] if chosen else []

    pairs: list[tuple[str, Block]] = [("", in_brief(found))]
    groups = {f"Claims: {words.lower()}": claims(key) for key, words in _STATUSES.items()}
    groups |= {
        f"Figures: {words.lower()}": figures(key)
        for key, words in _BASES.items()
        if key != facts.CALCULATED
    }
    pairs += [(label, Items(items)) for label, items in groups.items() if items]
    # Many facts rest on one calculation, so it is given once, right after them.
    for name, it in found.calculations.items():
        shown = Fields([("", Code(it.code)), ("Output", Code(it.output))])
        parts = [Items(_resting_on(name, found)), opening("The calculation", shown)]
        pairs.append((f"From {name}", Fields([("", part) for part in parts])))
    return Fields(pairs)


def _resting_on(calculation: str, found: Facts) -> list[str]:
    claims = (it for it in found.claims if it.source == calculation)
    figures = "; ".join(it.figure for it in _distinct(found) if it.source == calculation)
    return [
        *(Prose("Not: " * (it.status != facts.SUPPORTED) + it.claim) for it in claims),
        *([f"Figures: {figures}"] if figures else []),
    ]


def _distinct(found: Facts) -> list[TracedFigure]:
    first: dict[str, TracedFigure] = {}
    for it in found.figures:
        first.setdefault(it.figure, it)
    return list(first.values())


def _passage(origin: Origin) -> Block:
    if origin.source == facts.PRIVATE:
        return "Code matched it with private text, which the evaluator never saw."
    where = origin.place if origin.found else f"{origin.source}, where code did not find it"
    return origin.quote and Quote(origin.quote, where, doubtful=not origin.found)
