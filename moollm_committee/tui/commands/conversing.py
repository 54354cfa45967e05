"""The commands with which the chair talks to the committee: SAY, ASK and FOLLOW-UP."""

import asyncio

from moollm_committee.errors import BudgetError, InputError
from moollm_committee.reports.comparison import earlier_record
from moollm_committee.runs import Run
from moollm_committee.tui.commands import new_vote
from moollm_committee.tui.commands.deliberating import put_question
from moollm_committee.tui.commands.session import Session, Work
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import addressed, unquoted


async def say(session: Session, text: str) -> None:
    text = text or session.offer
    to, words = addressed(text)
    if not words:
        raise InputError("There is nothing to say.", "Try: SAY @vic The deposit has been paid.")
    if session.run and not session.live:
        session.run.remark(words, to)  # Refuses now what the fork would.
        new_vote.offer(session, text)
        return
    (await session.started()).say(words, to)
    new_vote.offer_if_unheard(session)


async def ask(session: Session, text: str) -> Work:
    seat, question = addressed(f"@{text.removeprefix('@')}")
    if not (seat and (question := question or session.offer)):
        example = "Try: ASK @maya Why did you vote that way?"
        raise InputError("ASK needs a member and a question.", example)
    return _aside(session, session.run or await session.started(), seat, question)


async def follow_up(session: Session, text: str) -> None:
    if not (earlier := session.run or (session.follows and session.follows.run)):
        raise Guidance(f"There is no run to follow up. {session.advice}")
    if not earlier.state.plan.protocol.roles:
        raise Guidance("No committee sat in this run. PRESENT puts a question to one.")
    if not (question := unquoted(text) or session.offer):
        raise InputError("FOLLOW-UP needs a question.", "Try: FOLLOW-UP What if the rent rises?")
    record = await asyncio.to_thread(earlier_record, earlier.outcome, earlier.state)
    session.follow_up(earlier, record)
    await put_question(session, question)


async def _aside(session: Session, run: Run, seat: str, question: str) -> None:
    try:
        await run.ask(seat, question, session.caps)
    except BudgetError as error:
        raise Guidance(f"{error.message} Raise BUDGET, and ask again.") from error
