"""Tells the chair when words came too late for the members, and offers to let them vote again."""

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


def offer(session: Session, fact: str = "") -> None:
    """With a `fact` that the run can no longer take."""
    state = session.need_run().state
    if not (last := voting.last_vote(state)):
        raise Guidance(session.advice)
    line = f"FORK vote {fact}".strip()
    session.proposal = Proposal(line, "Enter takes a new vote with what you said.")
    lines = [
        "Voting is over, so the members did not hear that.",
        f'For a new vote, which holds "{last.title}" again with it: {line}',
        *([] if state.finished or session.work else ["RUN goes on with the votes as they stand."]),
    ]
    session.view.show(literal("\n".join(lines), "yellow"))


async def fork(session: Session, fact: str) -> Run:
    """The members vote again, having heard the `fact` and all else that the chair has said."""
    parent = session.need_run()
    if not (last := voting.last_vote(parent.state)):
        raise Guidance(f"Nobody has voted in this run. {session.advice}")
    to, words = addressed(fact)
    remarks = [parent.remark(words, to)] if fact else []
    session.view.status("Checking the models")
    return await session.client.fork(
        parent.id, session.missed, str(last.round), session.caps, remarks
    )
