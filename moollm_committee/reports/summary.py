"""A run in short, as the terminal shows it."""

from collections.abc import Iterator
from itertools import starmap

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import money
from moollm_committee.reports import asides, checkpoint, facts, memo, review, wording
from moollm_committee.reports.blocks import Block, Cell, Fields, Items, Line, Round, Section, Table
from moollm_committee.reports.colours import STATUS_STYLES
from moollm_committee.reports.disclosure import Disclosure
from moollm_committee.reports.transcript import numbered_rounds
from moollm_committee.reports.values import Values
from moollm_committee.text import plural


def summary(
    outcome: Outcome, state: RunState, sources: bool = False, opener: str = ""
) -> Iterator[Block]:
    """The verdict first, and then what a reader needs in order to trust it or doubt it.

    With `sources`, each claim is given with the passage behind it. Without, the reader is told to
    use `opener` for that, or else the command line.
    """
    if review.is_review(state.plan):
        yield from review.summary(outcome, state)
        return
    values, protocol = Values(state), state.plan.protocol
    yield from (line for line in _verdict(outcome, values) if line.text)
    if failed := facts.failures(grade := outcome.evaluation):
        yield from (Line(""), Line(failed[0], "bold red"), Items(failed[1]))
    yield from (Line(warning, "yellow") for warning in wording.warnings(outcome, values.names))
    opening = memo.lead(outcome, protocol, values), memo.recommendation(outcome, state, values)
    for block in filter(None, opening):
        yield from (Line(""), block)
    if conditions := memo.conditions(outcome, values):
        yield Section("Conditions", conditions)
    yield from starmap(Section, memo.case(outcome, values))
    if len(outcome.deliberation.positions) > 1:
        yield Section("Positions", Table("plain", (), list(_positions(outcome, values))))
    rest = {} if outcome.checkpoint else memo.the_rest(outcome, protocol)
    yield from (Section(name, values.block(it)) for name, it in rest.items())
    if grade and grade.checked:
        more = f"\nFor the passage behind each: {opener or f'committee show {state.id}'}"
        brief = facts.in_brief(grade) + more * bool(grade.claims or grade.figures)
        yield Section(facts.HEADING, facts.in_full(grade, folded=False) if sources else brief)
    missed = wording.shortfalls(outcome, state.plan.rubric)
    lists = {"Criteria missed": missed, "Files written": outcome.files}
    yield from (Section(heading, Items(items)) for heading, items in lists.items() if items)
    yield from (Line(text, "dim") for text in ("", *wording.footnotes(outcome, state)))


def with_transcript(shown: Disclosure) -> Iterator[Block | Round]:
    state = shown.state
    yield Line(f"{state.plan.question}\n", "bold")
    if shown.notice:
        yield Line(f"{shown.notice}\n", "yellow")
    yield from summary(shown.outcome, state, sources=True)
    yield from (Line(text, "yellow") for text in wording.obstacles(shown.outcome))
    if material := checkpoint.material(shown, Values(state)):
        yield Section(checkpoint.HEADING, material)
    if asked := asides.exchanges(shown.outcome, state, Values(state)):
        yield Section(asides.HEADING, asked)
    if held := [(name, Items(facts)) for name, facts in shown.knowledge.items()]:
        yield Section("Private knowledge", Fields(held))
    yield from numbered_rounds(shown, Values(state), brief=False)


def meter(state: RunState) -> str:
    usage = state.usage
    tokens = plural(usage.input_tokens + usage.output_tokens, "token")
    return f"{plural(state.calls, 'call')}, {tokens}, {money(usage.cost)}"


def _verdict(outcome: Outcome, values: Values) -> list[Line]:
    style = STATUS_STYLES.get(outcome.status, "yellow")
    if style == "green" and not (outcome.follows_the_vote or outcome.is_only_a_grade):
        style = "default"  # A run that went well may have found against the idea.
    lead = "The work" if outcome.is_only_a_grade else "Decision:" if outcome.decision else "Result:"
    headline = outcome.headline(values.names)
    verdict = Line(headline and f"{lead} {headline}", f"bold {style}")
    sides, standing = (
        Line(wording.sides(outcome, values.names)),
        Line(wording.standing(outcome), style),
    )
    return [verdict, sides, standing] if outcome.finished else [standing, verdict, sides]


def _positions(outcome: Outcome, values: Values) -> Iterator[list[Cell]]:
    names = values.names
    was = {it["seat"]: it["from"] for it in outcome.decision.changed} if outcome.decision else {}
    for seat, vote in outcome.deliberation.positions.items():
        position = wording.position(vote | {"choice": names.of(vote["choice"])})
        words = ", ".join(filter(None, [position, wording.percent(vote["confidence"])]))
        change = f"changed from {wording.in_words(names.of(was[seat]))}" if seat in was else ""
        yield [values.seat(seat), Cell(words, change)]
