"""What every view of a run says, whatever its format."""

from collections.abc import Iterator, Sequence

from moollm_committee.journal.outcome import Outcome, Spending, Vote
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import citations_in, money
from moollm_committee.reports import resuming
from moollm_committee.reports.prose import plain
from moollm_committee.rules.votes import ABSTAIN, label
from moollm_committee.seat_names import Names
from moollm_committee.specs.rubric import Rubric
from moollm_committee.text import number, plural, title

SMALL_MODEL = (
    "A small local model only demonstrates the process. For a real decision, pick a stronger one "
    "with --model, or with: committee config model NAME"
)

PROSE = ("statement", "reason", "speech", "meaning")  # Fields that are simply what the seat says.

_STANDINGS = {
    "decided": "The result was not graded.",
    "escalated": "Escalated: a person should look at this.",
    "failed": "Failed before it finished.",
    "interrupted": "Interrupted before it finished.",
    "paused": "Paused.",
    "running": "Still running.",
}
_SIDES = {"yes": "For", "no": "Against", ABSTAIN: "Abstained"}


def status_in_words(status: str) -> str:
    """Beside a tie or a defeat, "decided" and "accepted" would say the opposite."""
    return "finished" if status in ("accepted", "decided") else status


def sides(outcome: Outcome, names: Names) -> str:
    """Who did not back the answer or, if the vote gave none, who backed what."""
    if not outcome.decision or outcome.decision.is_one_voice:
        return ""
    groups: dict[str, list[str]] = {}
    for seat, vote in outcome.deliberation.positions.items():
        choice = vote["choice"]
        side = _SIDES.get(choice, f"For {names.of(choice)}")
        if outcome.follows_the_vote and choice != ABSTAIN:
            side = "" if choice == outcome.decision.winner else "Dissent"
        groups.setdefault(side, []).append(names.get(seat, seat))
    in_order = sorted(
        filter(None, groups), key=lambda side: (side == _SIDES[ABSTAIN], side != "For")
    )
    return "\n".join(f"{side}: {_and(groups[side])}." for side in in_order)


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def position(vote: Vote) -> str:
    return in_words(label(vote))


def in_words(position: str) -> str:
    """A position's label, without the code for its stance."""
    return position.replace("(need_data)", "(need data)")


def standing(outcome: Outcome) -> str:
    """The ending's note, and under it the run's status, grade and own confidence."""
    status, grade, note = outcome.status, outcome.evaluation, outcome.result.get("note")
    text = _STANDINGS.get(status, "")
    if status == "decided" and not outcome.decision and not has_recommendation(outcome):
        text = ""  # There was nothing to grade.
    if grade and (status == "accepted" or (status == "escalated" and not grade.passed)):
        mark = grade.threshold
        score = f"{total(grade.weighted_total, mark)} against a pass mark of {mark:g}"
        # Under "The claim falls" or "Undecided", a bare "Accepted" would read as the result.
        is_plain = outcome.is_only_a_grade or (
            outcome.follows_the_vote and "headline" not in outcome.result
        )
        passed = "Accepted by the evaluator" if is_plain else "The write-up passed its evaluation"
        text = f"{passed}: {score}, on attempt {grade.attempts}."
        if status == "escalated":
            best = f"the best of {grade.attempts} attempts" if grade.attempts > 1 else "it"
            text = f"Escalated to you: {best} scored {score}."
            if grade.vetoed:
                text = f"Escalated to you: {best} {vetoes(grade.vetoed)}, and scored {score}."
    if sure := percent(outcome.deliberation.confidence):
        text = f"{text} Confidence {sure}.".strip()
    return "\n".join(filter(None, [note, text]))


def has_recommendation(outcome: Outcome) -> bool:
    """One that says more than the ending's note does."""
    recommendation = outcome.deliberation.recommendation
    return bool(recommendation) and recommendation != outcome.result.get("note")


def vetoes(criteria: Sequence[str]) -> str:
    return f"failed on {' and '.join(title(name).lower() for name in criteria)}"


def warnings(outcome: Outcome, names: Names) -> Iterator[str]:
    """What a reader must not miss."""
    if decision := outcome.decision:
        if decision.recommendation_departs:
            choice = outcome.deliberation.more["choice"]
            yield f'The recommendation ("{names.of(choice)}") departs from the vote.'
        if 2 * decision.counts.get(ABSTAIN, 0) > sum(decision.counts.values()):
            yield "Most members abstained, so the vote settles little."
    if outcome.evaluation and outcome.evaluation.checked is False:
        yield "No sources were given, so no fact was checked. Give them with --file."
    if missing := sum(not it["found"] for it in citations_in(outcome.deliberation.more)):
        yield f"Code could not find {plural(missing, 'quotation')} that the result gives."
    if outcome.simulated:
        yield "One model played every member in one call, so these are not independent votes."
    missed: dict[tuple[str, str], dict[str, None]] = {}
    for absent in outcome.absent:
        missed.setdefault((absent.seat, absent.reason), {})[title(absent.step).lower()] = None
    for (seat, reason), steps in missed.items():
        yield f"{names.get(seat, seat)} was absent from {_and(list(steps))}: {reason}"


def obstacles(outcome: Outcome) -> Iterator[str]:
    """Why a run has not finished, and how it can go on."""
    if error := outcome.error:
        yield "\n".join(map(str.strip, f"{error.message}\n{error.remedy}".splitlines()))
    elif outcome.status in ("paused", "interrupted"):
        why = outcome.obstacle or "Nothing is lost."
        yield f"{why}\n{resuming.advice(outcome)}"


def shortfalls(outcome: Outcome, rubric: Rubric | None) -> list[str]:
    """The criteria that a failed result missed."""
    if not (rubric and (grade := outcome.evaluation)) or grade.passed:
        return []
    # Code lowers this score, whatever the evaluator thought.
    lowered = {rubric.accuracy: "The facts above failed. The evaluator said: "}
    leads = lowered if grade.failures() else {}
    return [
        f"{title(name)}: {leads.get(name, '')}"
        + " ".join([plain(miss.reason), *(f"Not met: {it}" for it in miss.checks)])
        for name, miss in grade.missed.items()
    ]


def _caching(usage: Spending) -> str:
    read = f"{usage.cached_tokens:,} of the tokens in were read from a cache"
    if usage.cache_saving < 0:
        return f"{read}. Writing to it cost {money(-usage.cache_saving)} more than that saved."
    return f"{read}, which saved {money(usage.cache_saving)}." if usage.cache_saving else f"{read}."


def footnotes(outcome: Outcome, state: RunState) -> Iterator[str]:
    usage, models = outcome.usage, sorted(set(outcome.models.values()))
    tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    spent = f"{plural(usage.calls, 'call')}, {tokens}, {money(usage.cost)}"
    yield f"Run {outcome.run}: {outcome.protocol}, {outcome.mode}, {spent}."
    if usage.cached_tokens or usage.cache_saving:
        yield _caching(usage)
    if lookups := sum(map(len, state.lookups.values())):
        yield f"Seats made {plural(lookups, 'look-up')}. To list them: committee audit {state.id}"
    if lost := usage.lost_cost:
        yield f"That includes {money(lost)}, the most that replies lost on their way could cost."
    if len(models) > 1:
        yield "Models: " + ", ".join(f"{seat} {model}" for seat, model in outcome.models.items())
    elif models:
        yield f"Model: {models[0]}"
    if any(it.is_small and it.model in models for it in state.requests):
        yield SMALL_MODEL


def total(exact: float, mark: float) -> str:
    """Three figures, or more where three would put a near miss on the pass mark."""
    short = number(exact, 3)
    return short if (float(short) < mark) == (exact < mark) else number(exact)


def percent(fraction: object) -> str:
    return f"{fraction:.0%}" if isinstance(fraction, int | float) and 0 <= fraction <= 1 else ""
