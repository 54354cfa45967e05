"""Maps the record to what a run reports."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import convert
from msgspec.structs import asdict, replace

from moollm_committee.engine.context import Context
from moollm_committee.engine.host import RunError
from moollm_committee.journal.outcome import (
    Decision,
    Deliberation,
    Evaluation,
    Outcome,
    Shortfall,
    Vote,
)
from moollm_committee.plain_text import is_blank, markdown, says_nothing, type_of
from moollm_committee.record import Selector
from moollm_committee.rules.facts import Facts
from moollm_committee.rules.votes import ABSTAIN, UNDECIDED, as_list
from moollm_committee.specs.protocols.types import Output, Stop
from moollm_committee.text import one_line


class Ending(NamedTuple):
    outcome: Outcome  # As far as the record gives it. The journal adds the models and the cost.
    files: dict[str, str]
    folder: str | None
    remember: dict[str, Any]
    escalate: bool = False
    grade: dict[str, Any] | None = None

    def reporting(self, **changes: Any) -> "Ending":
        return self._replace(outcome=replace(self.outcome, **changes))


def ending(context: Context, stop: Stop) -> Ending:
    end = _ending(context, stop.output, lambda source: context.value(source, stop))
    templates = {"headline": stop.output.headline, "note": stop.note}
    words = {key: one_line(context.text(it or "", stop)) for key, it in templates.items()}
    result = {**end.outcome.result, "outcome": stop.outcome}
    result |= {key: text for key, text in words.items() if text}
    return end.reporting(result=result)._replace(escalate=stop.escalate)


def verdict(attempts: Sequence[Ending], ungraded: Ending | None = None) -> Ending:
    """The attempt to hand over: the one that passed or, failing that, the best."""
    best = ungraded or max(reversed(attempts), key=_merit)
    passed = best.grade is None or best.grade["passed"]
    fine = "decided" if ungraded else "accepted"
    status = fine if passed and not best.escalate else "escalated"
    return best.reporting(status=status, evaluation=_evaluation(attempts, best.grade))


def with_nothing_to_grade(attempts: Sequence[Ending], blank: Ending) -> Ending:
    """Work that was due a grade and came out blank has not passed."""
    end = verdict(attempts) if attempts else verdict([], ungraded=blank)
    cause = "The last revision" if attempts else "The work to be graded"
    result = end.outcome.result
    note = " ".join(filter(None, [result.get("note"), f"{cause} was blank."]))
    return end.reporting(status="escalated", result=result | {"note": note})


def unfinished(context: Context, output: Output, attempts: Sequence[Ending]) -> Ending:
    def as_far_as_known(source: str) -> Any:
        try:
            return context.value(source, None)
        except RunError:
            return None

    end = _ending(context, output, as_far_as_known)
    latest = attempts[-1].grade if attempts else None
    return end.reporting(evaluation=_evaluation(attempts, latest))._replace(remember={})


def _ending(context: Context, output: Output, value: Callable[[str], Any]) -> Ending:
    plan = context.plan
    tally = value(output.decision) if output.decision else None
    said = _said(value(output.deliberation) if output.deliberation else None)
    work = context.record.view(map(Selector, output.deliverable))
    said["for_evaluator"] = bool(plan.rubric) and not says_nothing([it.value for it in work])
    decision = None
    if tally and type_of(tally) == "tally":
        said["positions"] = {
            seat: {key: vote[key] for key in ("stance", "confidence", "choice")}
            for seat, vote in tally["votes"].items()
        }
        winner = tally["winner"] or UNDECIDED
        departs = said.get("choice", winner) != winner
        more = {"recommendation_departs": departs, "conditional": _conditional(tally)}
        decision = convert(tally | more, Decision)

    def values(sources: dict[str, str]) -> dict[str, Any]:
        return {name: it for name, source in sources.items() if not is_blank(it := value(source))}

    # A script must be able to tell a list with nothing in it from one that was never made.
    result = {name: value(source) for name, source in output.result.items()}
    result = {name: it for name, it in result.items() if it == [] or not is_blank(it)}
    deliberation = Deliberation.of(said | {"question": plan.question})
    return Ending(
        Outcome(context.state.id, "running", deliberation, decision, result),
        files={
            name: f"# {name.removesuffix('.md')}\n\n{markdown(it, context.names)}\n"
            for name, it in values(output.files).items()
        },
        folder=output.folder and context.text(output.folder, None),
        remember=values(output.remember),
    )


def _said(value: Any) -> dict[str, Any]:
    """A protocol's part of the deliberation, in the types that scripts rely on."""
    given = value if isinstance(value, dict) else {"recommendation": value}
    computed = ("by", "to", "_type", "question", "positions", "for_evaluator")
    said = {key: item for key, item in given.items() if key not in computed and item is not None}
    if type(said.get("confidence", 0)) not in (int, float):
        said["stated_confidence"] = said.pop("confidence")
    return said | {
        key: as_list(said[key]) for key in ("key_tensions", "evidence_gaps") if key in said
    }


def _conditional(tally: dict[str, Any]) -> list[Vote]:
    """The winner's votes with conditions, if they are half of its votes or it needs them to win."""
    winner, votes = tally["winner"], tally["votes"]
    backers = [{"seat": seat, **it} for seat, it in votes.items() if it["choice"] == winner]
    conditional = [vote for vote in backers if vote["stance"] == "conditional"]
    rivals = [n for choice, n in tally["counts"].items() if choice not in (winner, ABSTAIN)]
    firm = len(backers) - len(conditional)
    return conditional if firm <= max([len(conditional), *rivals]) else []


def _merit(attempt: Ending) -> tuple[bool, int, int, float]:
    """A true memo with a low total is worth more than a polished one that is false."""
    grade = attempt.grade
    assert grade
    vetoes, failures = grade.get("vetoed", ()), convert(grade, Facts).failures()
    return grade["passed"], -len(vetoes), -len(failures), grade["weighted_total"]


def _evaluation(attempts: Sequence[Ending], grade: dict[str, Any] | None) -> Evaluation | None:
    if grade is None:
        return None
    criteria, facts = grade["criteria"], convert(grade, Facts)
    return Evaluation(
        **asdict(facts),
        vetoed=grade.get("vetoed", []),  # The first release stored none.
        unsourced=facts.without_source(),
        scores={name: criterion["score"] for name, criterion in criteria.items()},
        weighted_total=grade["weighted_total"],
        threshold=grade["threshold"],
        passed=grade["passed"],
        attempts=len(attempts),
        best_attempt=grade["attempt"],
        missed={
            name: Shortfall(criterion["reason"], criterion["missed"])
            for name, criterion in criteria.items()
            if criterion["score"] < grade["threshold"]
        },
    )
