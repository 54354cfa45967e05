"""The check of a result's facts, as people read it. Each opens onto what lies behind it."""

from collections import Counter
from collections.abc import Iterator

from moollm_committee.journal.outcome import Evaluation
from moollm_committee.reports.blocks import Block, Code, Fields, Folded, Items, Quote
from moollm_committee.rules import facts
from moollm_committee.rules.facts import Facts, Origin, TracedFigure
from moollm_committee.rules.sources import PRIVATE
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
    if not (grade and (failed := grade.failures())):
        return None
    warning = f"{plural(len(failed), 'fact')} did not check out."
    return warning + " The rubric does not require accuracy." * grade.passed, failed


def in_brief(found: Facts) -> str:
    def counted(noun: str, kinds: list[str], words: dict[str, str]) -> str:
        counts = Counter(kinds)
        parts = ", ".join(f"{counts[it]} {words[it].lower()}" for it in words if counts[it])
        return f"{plural(len(kinds), noun)}{parts and ': '}{parts}."

    claims = counted("claim", [it.status for it in found.claims], _STATUSES)
    return f"{claims} {counted('figure', [it.basis for it in _distinct(found)], _BASES)}"


def in_full(found: Facts, folded: bool) -> Block:
    """The doubtful ones come first."""

    def item(summary: str, origin: Origin, context: str = "") -> Block:
        behind = [("", it) for it in (context, *_behind(origin, found)) if it]
        summary = one_line(f"{summary} ({origin.place})" if origin.source else summary)
        if folded and behind:
            return Folded(summary, Fields(behind))
        # Unfolded, a calculation is given once, at the end.
        return Fields([("", summary), *([("", f'"{origin.quote}"')] if origin.quote else [])])

    groups = {
        f"Claims: {words.lower()}": [item(it.claim, it) for it in found.claims if it.status == key]
        for key, words in _STATUSES.items()
    } | {
        f"Figures: {words.lower()}": [
            item(it.figure, it, f"In the work: {it.sentence}")
            for it in _distinct(found)
            if it.basis == key
        ]
        for key, words in _BASES.items()
    }
    pairs: list[tuple[str, Block]] = [("", in_brief(found))]
    pairs += [(label, Items(items)) for label, items in groups.items() if items]
    if not folded:
        pairs += [
            (name.capitalize(), Fields([("", Code(it.code)), ("Output", Code(it.output))]))
            for name, it in found.calculations.items()
        ]
    return Fields(pairs)


def _distinct(found: Facts) -> list[TracedFigure]:
    first: dict[str, TracedFigure] = {}
    for it in found.figures:
        first.setdefault(it.figure, it)
    return list(first.values())


def _behind(origin: Origin, found: Facts) -> Iterator[Block]:
    if origin.quote:
        where = origin.place if origin.found else f"{origin.source}, where code did not find it"
        yield Quote(origin.quote, where, doubtful=not origin.found)
    if calculation := found.calculations.get(origin.source):
        yield Fields([("Calculated", Code(calculation.code)), ("Output", Code(calculation.output))])
    if origin.source == PRIVATE:
        yield "Code matched it with private text, which the evaluator never saw."
