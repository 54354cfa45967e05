"""What the main screen says around the transcript."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from moollm_committee.journal.state import RunState
from moollm_committee.reports.colours import NEUTRAL, colours
from moollm_committee.reports.wording import percent
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.rules.votes import label
from moollm_committee.specs.protocols.types import EVALUATOR
from moollm_committee.text import title
from moollm_committee.tui.commands import overview
from moollm_committee.tui.commands.overview import LATEST
from moollm_committee.tui.commands.session import Session

_LABELS = {
    "IN": ("standing", "green"),
    "OUT": ("defeated", "red"),
    "UNDECIDED": ("undecided", "yellow"),
}
_OFFERS = {
    "PRESENT": "Enter puts that as the question.",
    "SAY": "Enter tells that to the committee.",
    "FOLLOW-UP": "Enter asks that as a follow-up. PRESENT asks it afresh.",
}


def sidebar(session: Session, speaking: Collection[str], width: int) -> dict[str, list[Text]]:
    """Each panel's lines. They are plain text, since tables cost too much to draw this often."""
    state = session.state
    votes = overview.votes(state)
    panels = {"Roster": list(_roster(session, votes, speaking, width))}
    if state is None:
        return panels
    if attempts := state.values("evaluation"):
        panels["Rubric"] = list(_scores([it.value for it in attempts[-LATEST:]], width))
    if scorecards := state.values("scorecard"):
        panels["Marks"] = [
            _spread(literal(state.names.get(row["seat"], row["seat"])), f"{row['mean']:g}", width)
            for row in scorecards[-1].value["rows"]
        ]
    if graphs := state.values("graph"):
        panels["Arguments"] = list(_arguments(graphs[-1].value, width))
    if any(len(cast) > 1 for cast in votes.values()):
        panels["Moved"] = list(_moves(state, votes)) or [Text("All vote as they began.", "dim")]
    return panels


def masthead(session: Session) -> Text:
    if not (plan := session.plan):
        return Text("committee", "bold")
    models = {seat.model for seat in plan.seats.values()}
    model = f"{len(models)} models" if len(models) > 1 else models.pop().rpartition("/")[2]
    details = [plan.protocol.name, *[plan.mode] * (plan.mode != "per-persona"), model]
    return Text.assemble(literal(plan.committee_name, "bold"), literal("  " + " · ".join(details)))


def stages(session: Session) -> Text:
    """The way from a question to a verdict, with the present place marked."""
    plan, due = session.plan, session.due
    steps = {step.stage for step in plan.protocol.all_steps()} if plan else set()
    names = ["PRESENT", *(name for name in ("DEBATE", "SYNTHESIZE") if name in steps)]
    names += ["EVALUATE"] * bool(plan and EVALUATOR in plan.seats)
    if session.run and due not in names:
        names.append(due := due or session.run.state.status.upper())
    marked = (Text(name, "bold") if name == due else Text(name.lower(), "dim") for name in names)
    return Text(" › ", "not bold").join(marked)


def suggestion(session: Session) -> tuple[str, str]:
    """What Enter alone would do, and the words that say so."""
    if session.proposal:
        return session.proposal
    if session.offer:
        return session.use_for_offer, _OFFERS[session.use_for_offer]
    if session.work:
        return "", "SAY, ASK or CALIBRATE while they talk. Ctrl+C stops them."
    if session.due == "PRESENT":
        return "", "Type a question, or HELP."
    if not session.due:
        return "", "Type a follow-up, or @member and a question. F4 shows the sources."
    return session.due, f"Enter for {session.due}, or RUN to go to the end."


def _roster(
    session: Session, votes: overview.Votes, speaking: Collection[str], width: int
) -> Iterator[Text]:
    seats, staff = session.seats, []
    palette = overview.palette_of(seats, session.state)
    column = min(width // 2, 1 + max((cell_len(it.card.name) for it in seats.values()), default=0))
    for id, seat in seats.items():
        line = Text.assemble(
            literal(seat.card.name, f"bold {palette[id]}{' reverse' * (id in speaking)}")
        )
        if cast := votes.get(id):
            line.truncate(column - 1, overflow="ellipsis", pad=True)
            vote = cast[-1].value
            trail = map(overview.shape, cast[-LATEST:])
            line = Text.assemble(line, " ", *trail, literal(f" {vote['choice']}"))
            yield _spread(line, percent(vote.get("confidence")), width)
        elif palette[id] == NEUTRAL:
            staff.append(line)
            continue
        else:
            yield line + literal(f"  {seat.card.role.replace('_', ' ')}", "italic")
        if dials := overview.dials(seat, width):
            yield literal(dials, "dim")
    if staff and not votes:  # After a vote, the clerk and the evaluator make room for the scores.
        yield Text(", ").join(staff)


def _moves(state: RunState, votes: overview.Votes) -> Iterator[Text]:
    palette, names = colours(state), state.names
    for seat, cast in votes.items():
        if label(cast[0].value) != label(cast[-1].value):
            name = literal(f"{names.get(seat, seat)} ", f"bold {palette.get(seat, NEUTRAL)}")
            was, now = (
                Text.assemble(overview.shape(it), literal(f" {it.value['choice']}"))
                for it in (cast[0], cast[-1])
            )
            yield Text.assemble(name, was, " → ", now)


def _scores(attempts: list[dict[str, Any]], width: int) -> Iterator[Text]:
    mark = attempts[-1]["threshold"]

    def row(name: Text, scores: list[float]) -> Text:
        cells = (Text(f"{it:3.3g}", "green" if it >= mark else "yellow") for it in scores)
        return _spread(name, Text(" ").join(cells), width)

    for name in attempts[-1]["criteria"]:
        yield row(literal(title(name)), [it["criteria"][name]["score"] for it in attempts])
    yield row(Text(f"Total (≥ {mark:g})", "bold"), [it["weighted_total"] for it in attempts])


def _arguments(graph: dict[str, Any], width: int) -> Iterator[Text]:
    labels = graph["labels"]
    for case in graph["cases"]:
        word, colour = _LABELS[labels[case["root"]]]
        if case["root"] in graph["untested"]:
            word, colour = "untested", "yellow"
        yield _spread(Text(title(case["name"])), Text(word, colour), width)
    counts = Counter(_LABELS[it][0] for it in labels.values())
    yield Text(", ".join(f"{n} {word}" for word, n in counts.items()), "dim")


def _spread(left: Text, right: Text | str, width: int) -> Text:
    line = Text.assemble(left)
    line.truncate(max(1, width - len(right) - 1), overflow="ellipsis", pad=True)
    return Text.assemble(line, " ", right)
