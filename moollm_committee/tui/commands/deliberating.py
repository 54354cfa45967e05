"""The commands that take a question from the table to a verdict."""

import asyncio
import re
from functools import partial

from moollm_committee.errors import CommitteeError, InputError
from moollm_committee.reports.comparison import side_by_side
from moollm_committee.reports.saving import with_record
from moollm_committee.reports.writers import terminal
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs import Outcome, Run
from moollm_committee.text import identifier
from moollm_committee.tui.commands import caps, new_vote, next_run, overview, verdict
from moollm_committee.tui.commands.session import Session, Work
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import in_commands, unquoted

_ON_FAILURE = "Nothing is lost: RUN tries again, and MODEL changes the model."


async def present(session: Session, text: str) -> None:
    question = unquoted(text) or session.offer or session.question
    if not question:
        raise InputError("PRESENT needs a question.", "Try: PRESENT Should we renew the lease?")
    if text or session.offer:
        session.afresh()
    session.take(None)
    await put_question(session, question)


async def put_question(session: Session, question: str) -> None:
    """Says all that the run will use, while every choice is still open."""
    session.offer = ""
    await session.choose(question=question, options=session.options_for(question))
    session.view.show(overview.question(question))
    session.view.status("Checking the models")
    plan, manifest = await next_run.forecast(session)
    session.view.show(
        next_run.listing(session, plan, manifest),
        *(literal(note, "yellow") for note in manifest["notes"]),
        literal(session.advice),
    )


async def step(stage: str | None, session: Session, text: str) -> Work:
    """Goes to the end of a stage or, with none, to the end of the run."""
    if stage and session.due not in (stage, "ANSWER", "PRESENT", ""):
        raise Guidance(f"It is not time to {stage}. {session.advice}")
    run = await session.started()
    session.stage = stage
    return go_on(session, run)


debate = partial(step, "DEBATE")
synthesize = partial(step, "SYNTHESIZE")
evaluate = partial(step, "EVALUATE")
run_through = partial(step, None)


async def answer(session: Session, text: str) -> Work:
    if session.due != "ANSWER" or not session.pending:
        raise Guidance(f"Nothing waits for an answer. {session.advice}")
    run = session.need_run()
    if text:
        run.answer(_answers(text, list(session.pending.schema["properties"])))
    return go_on(session, run)


async def stop(session: Session, text: str) -> None:
    if not await session.stop():
        raise Guidance(f"Nothing is running. {session.advice}")
    session.view.show(literal(f"Stopped, and nothing is lost. {session.advice}", "yellow"))


async def go_on(session: Session, run: Run) -> None:
    """Advances as far as was last asked, putting each pause to the person on the way."""
    while True:
        outcome = await run.advance(
            stage=session.stage, yes=session.options.get("yes", False), stream=True
        )
        if not outcome.checkpoint:
            report(session, await asyncio.to_thread(with_record, run.state, outcome))
            return
        if not await session.view.consult(run, outcome.checkpoint):
            session.view.show(literal(session.advice, "yellow"))
            return


def report(session: Session, outcome: Outcome) -> None:
    """Says where the run stands, and what can be done about it."""
    view, state = session.view, session.need_run().state
    if error := outcome.error:
        # The rest of the remedy is the command line's way to go on.
        remedy = in_commands(error.remedy.partition("The run is kept")[0].strip())
        view.complain(CommitteeError(error.message, f"{remedy} {_ON_FAILURE}".strip()))
    elif outcome.out_of_budget:
        view.show(literal(caps.paused(outcome), "yellow"))
    elif state.finished:
        verdict.show(session, outcome)
        if parent := session.parent:
            table = terminal.draw(side_by_side(parent, session.need_run()))
            view.show(terminal.heading("Side by side"), table, wide=True)
    else:
        is_graded = state.rounds and state.rounds[-1].stage == "EVALUATE"
        is_sent_back = is_graded and outcome.pending and outcome.pending.stage
        lead = "The evaluator sent it back to be revised. " if is_sent_back else ""
        view.show(literal(lead + session.advice))
    new_vote.offer_if_unheard(session)


def _answers(text: str, fields: list[str]) -> dict[str, str]:
    """Reads `yes note=Go ahead`. What comes before the first key answers the first field."""
    known = {identifier(field) for field in fields}
    keys = [m for m in re.finditer(r"(?:^|\s)([\w-]+)=", text) if identifier(m[1]) in known]
    ends = [*(key.start() for key in keys), len(text)]
    given = {key[1]: text[key.end() : end] for key, end in zip(keys, ends[1:], strict=True)}
    if first := text[: ends[0]].strip():
        given = {fields[0]: first} | given
    return {key: unquoted(value) for key, value in given.items()}
