"""What a fork or a follow-up is told, and how two runs compare."""

from collections.abc import Sequence

from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import outline
from moollm_committee.reports import asides, wording
from moollm_committee.reports.blocks import Cell, Prose, Table
from moollm_committee.reports.disclosure import disclose
from moollm_committee.reports.summary import meter
from moollm_committee.reports.transcript import by_round
from moollm_committee.reports.wording import total
from moollm_committee.runs import Outcome, Run, RunOptions
from moollm_committee.specs.attachment import EARLIER_RUN, Attachment
from moollm_committee.text import well_formed

FACTS_FILE = "added-facts.txt"


def facts_of(facts: Sequence[str], parent: RunState) -> RunOptions:
    """The options that add these facts. One that starts `@seat` is private."""
    shared = [file.text for file in parent.plan.files if file.name == FACTS_FILE]
    knows: dict[str, list[str]] = {}
    for fact in facts:
        seat, _, rest = fact.strip().partition(" ")
        if seat.startswith("@"):
            knows.setdefault(seat[1:], []).append(rest)
        else:
            shared.append(well_formed(fact))
    attachments = [Attachment(FACTS_FILE, "\n".join(shared))] if shared else []
    return {"attachments": attachments, "knows": knows}


def earlier_record(outcome: Outcome, state: RunState) -> Attachment:
    """A run as a file for a later one. What was private stays out."""
    shown = disclose(state, outcome)
    state, outcome, names = shown.state, shown.outcome, shown.state.names
    rounds = [
        {began.title: [{names.get(entry.by or "", "Result"): entry.value} for entry in entries]}
        for began, entries, _ in by_round(state, private=False)
        if began.stage != "EVALUATE"
    ]
    record = {
        "question": state.plan.question,
        "decision": outcome.headline(names),
        "recommendation": outcome.deliberation.recommendation,
        "rounds": rounds,
        asides.HEADING: [
            {"asked": question.value, names.get(answer.by or "", ""): answer.value}
            for question, answer in asides.answered(state)
        ],
    }
    return Attachment(EARLIER_RUN.format(state.id), outline(record, names))


def side_by_side(parent: Run, fork: Run) -> Table:
    before, after = _rows(parent), _rows(fork)
    rows = []
    for name in dict.fromkeys([*before, *after]):
        old, new = before.get(name, ""), after.get(name, "")
        rows.append([Cell(name), Cell(old), Cell(new, strong=old != new)])
    reused = sum(request.reused for request in fork.state.requests)
    spent = meter(parent.state), f"{meter(fork.state)}; {reused} reused"
    rows.append([Cell("Spent"), *map(Cell, spent)])
    head = ["", f"Before ({parent.id})", f"After ({fork.id})"]
    return Table("plain", head, rows)


def _rows(run: Run) -> dict[str, str]:
    outcome, names = run.outcome, run.state.names
    said, grade = outcome.deliberation, outcome.evaluation
    return {
        "Decision": outcome.headline(names),
        "Status": wording.status_in_words(outcome.status),
        "Grade": f"{total(grade.weighted_total, grade.threshold)} (needs {grade.threshold:g})"
        + (f", {wording.vetoes(grade.vetoed)}" if grade.vetoed else "")
        if grade
        else "",
        "Confidence": wording.percent(said.confidence),
        **{names.get(seat, seat): wording.position(vote) for seat, vote in said.positions.items()},
        "Recommendation": Prose(outline(said.recommendation, names)),
    }
