"""Tells the chair when words came too late for the members, and offers to let them vote again."""

from msgspec.structs import replace

from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs import Run, voting
from moollm_committee.tui.commands.session import Proposal, Session
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import addressed


def offer_if_unheard(session: Session) -> None:
    state = session.need_run().state
    last = voting.is_over(state, session.due) and voting.last_vote(state)
    if last and any(remark.round >= last.round for remark in state.remarks):
        offer(session)


def offer(session: Session) -> None:
    state = session.need_run().state
    if not (last := voting.last_vote(state)):
        raise Guidance(session.advice)
    session.proposal = Proposal("FORK vote", "Enter takes a new vote with what you said.")
    lines = [
        "Voting is over, so the members did not hear that.",
        f'For a new vote, FORK vote holds "{last.title}" again with all that you have said.',
        *([] if state.finished or session.work else ["RUN goes on with the votes as they stand."]),
    ]
    session.view.show(literal("\n".join(lines), "yellow"))


async def fork(session: Session, fact: str) -> Run:
    """The members vote again, having heard the `fact` and all else that the chair has said."""
    parent = session.need_run()
    if not (last := voting.last_vote(parent.state)):
        raise Guidance(f"Nobody has voted in this run. {session.advice}")
    to, words = addressed(fact, parent.state.seats)
    said = [*session.unheard, *([parent.remark(words, to)] if fact else [])]
    distinct = {(it.to, it.value): it for it in said}.values()
    remarks = [replace(it, id=f"{it.id}.{n}") for n, it in enumerate(distinct, 1)]
    session.view.status("Checking the models")
    return await session.client.fork(
        parent.id, session.missed, str(last.round), session.caps, remarks
    )
