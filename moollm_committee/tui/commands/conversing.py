"""The commands with which the chair talks to the committee: SAY, ASK and FOLLOW-UP."""

import asyncio

from moollm_committee.errors import BudgetError, InputError
from moollm_committee.reports.blocks import Line
from moollm_committee.reports.comparison import earlier_record
from moollm_committee.reports.transcript import contribution
from moollm_committee.reports.values import Values
from moollm_committee.reports.writers import terminal
from moollm_committee.runs import Run
from moollm_committee.tui.commands import new_vote
from moollm_committee.tui.commands.deliberating import put_question
from moollm_committee.tui.commands.session import Session, Work
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import addressed, unquoted


async def say(session: Session, text: str) -> None:
    to, words = addressed(text or session.offer, session.seats or session.need_plan().seats)
    if not words:
        raise InputError("There is nothing to say.", "Try: SAY @vic The deposit has been paid.")
    if session.run and not session.live:
        session.unheard.append(session.run.remark(words, to))
        new_vote.offer(session)
    else:
        (await session.started()).say(words, to)
        new_vote.offer_if_unheard(session)


async def ask(session: Session, text: str) -> Work:
    run = session.on_screen
    seats = run.state.seats if run else session.need_plan().seats
    seat, question = addressed(f"@{text.removeprefix('@')}", seats)
    if not (seat and (question := question or session.offer)):
        example = "Try: ASK @maya Why did you vote that way?"
        raise InputError("ASK needs a member and a question.", example)
    return _aside(session, run or await session.started(), seat, question)


async def follow_up(session: Session, text: str) -> None:
    if not (earlier := session.latest):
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
        answer = await run.ask(seat, question, session.caps)
    except BudgetError as error:
        raise Guidance(f"{error.message} Raise BUDGET, and ask again.") from error
    if run is not session.run:  # Its turns are not being shown.
        said = contribution(answer, Values(run.state))
        session.view.show(terminal.draw(Line(f"From run {run.id}:", "dim"), said))
