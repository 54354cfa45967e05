"""The commands that look at runs, go back to them, vary them and write them out."""

import asyncio
from collections.abc import Mapping
from typing import Any

from moollm_committee.errors import InputError, suggest
from moollm_committee.files import expand_home
from moollm_committee.reports import run_list
from moollm_committee.reports.comparison import facts_of
from moollm_committee.reports.formats import FORMATS, SUFFIXES, render
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs import Run, seating
from moollm_committee.runs.options import merged
from moollm_committee.specs.yaml import editing
from moollm_committee.tui.commands import caps, new_vote, overview, prompts
from moollm_committee.tui.commands.choosing import model_changes
from moollm_committee.tui.commands.deliberating import go_on, report
from moollm_committee.tui.commands.drafts import FileDraft, editable, find_file
from moollm_committee.tui.commands.session import Session, Work
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import first_word, split, unquoted
from moollm_committee.tuning.spending import Meter

RUNS_LISTED = 200
FORKS = ("card", "fact", "from", "mode", "model", "protocol", "rubric", "vote")

_BY_SUFFIX = {suffix: format for format, suffix in SUFFIXES.items()} | {".yaml": "yaml"}


async def open_run(session: Session, text: str) -> None:
    reference = text or await _pick_run(session)
    if not reference:
        return
    run = await asyncio.to_thread(session.client.open, reference)
    session.take(run, replay=True)
    if run.outcome.status == "running":
        session.view.show(literal(f"It is running elsewhere. Follow it: committee watch {run.id}"))
    elif (trial := run.state.start.trial) and not run.state.finished:
        parent = run.state.start.parent
        said = f"This is a trial of run {parent}, with {trial}. It needs nothing from you."
        session.view.show(literal(f"{said} RUN would finish it, and OPEN {parent} goes back."))
    else:
        report(session, run.outcome)


async def fork(session: Session, text: str) -> Work:
    parent = session.need_run()
    kind, value = first_word(text)
    kind, value = kind.lower(), unquoted(value)
    if kind and kind not in FORKS:
        raise InputError(f'FORK cannot change "{kind}".', suggest(kind, FORKS))
    if kind == "vote":
        return _follow_fork(session, await new_vote.fork(session, value))
    if kind and not value:
        raise InputError(f"FORK {kind} needs a value.", "See: HELP FORK")
    changes = merged(session.missed, _changes(parent, kind, value))
    if not (kind or changes):
        raise Guidance(
            "Nothing has changed. Say what to change, as in FORK fact They pay late, "
            "FORK rubric NAME or FORK from ROUND, or CALIBRATE a member first."
        )
    session.view.status("Checking the models")
    run = await session.client.fork(
        parent.id, changes, value if kind == "from" else None, session.caps
    )
    return _follow_fork(session, run)


def _follow_fork(session: Session, run: Run) -> Work:
    session.take(run, replay=True)
    session.stage = None
    return go_on(session, run)


async def status(session: Session, text: str) -> None:
    session.need_plan()
    run = session.run
    parts = list(overview.page(session.seats, session.state))
    if run:
        spent = await asyncio.to_thread(Meter(session.client.journal).itemized, run.state)
        parts += ["", literal(spent)]
    advice = caps.paused(run.outcome) if run and run.outcome.out_of_budget else session.advice
    session.view.page("Where things stand", [*parts, "", literal(advice)])


async def inspect(session: Session, text: str) -> None:
    state = session.need_run().state
    seat = text and seating.find_seat(text.removeprefix("@"), state.seats)
    asked = [request for request in state.requests if not seat or seat in request.seats]
    if not asked:
        raise Guidance(f"{state.names.get(seat, 'The committee')} has been asked nothing yet.")
    show_prompt(session, asked[-1].place)


def show_prompt(session: Session, place: str) -> bool:
    """False if no model made the entry at that place."""
    state = session.need_run().state
    if requested := prompts.request_behind(state, place):
        parts = list(prompts.exchange(session.client.journal, state, requested))
        session.view.page(prompts.title_of(state, requested), parts)
    return requested is not None


async def export(session: Session, text: str) -> None:
    run, library, words = session.need_record(), session.client.library, split(text)
    keywords = [word.lower() for word in words if word.lower() in (*FORMATS, "private")]
    path = expand_home(" ".join(word for word in words if word.lower() not in keywords))
    by_name = _BY_SUFFIX.get(path.suffix.lower())
    format = next((word for word in keywords if word in FORMATS), by_name)
    path = library.project / path
    if path.is_dir():
        format = format or "markdown"
        path /= f"committee-{run.id}{SUFFIXES[format]}"
    elif format is None:
        remedy = f"Name one of {', '.join(FORMATS)}, or a file such as decision.html."
        raise InputError(f'The format of "{path.name}" is not known.', remedy)
    elif path.exists():
        raise InputError(f"{library.label(path)} exists already.", "Choose another name.")
    # Read again, since the run may go on while the report is written.
    state = await asyncio.to_thread(session.client.journal.state, run.id)
    written = await asyncio.to_thread(render, state, run.outcome, format, "private" in keywords)
    editing.save(path, written)
    session.view.show(literal(f"Wrote {library.label(path)}."))


async def edit(session: Session, text: str) -> None:
    library = session.client.library
    name = unquoted(text) or await session.view.pick(
        "Files", {it: [it] for it in editable(library)}
    )
    if name:
        session.view.edit(FileDraft(library.project, find_file(library, name), session.options))


async def _pick_run(session: Session) -> str | None:
    families = await asyncio.to_thread(session.client.journal.families, RUNS_LISTED)
    if not families:
        raise Guidance(f"There are no runs yet. {session.advice}")
    rows = {row[0]: row for row in run_list.rows(families, brief=True)}
    return await session.view.pick("Runs", rows)


def _changes(parent: Run, kind: str, value: str) -> Mapping[str, Any]:
    match kind:
        case "card":
            return {"cards": split(value)}
        case "fact":
            return facts_of([value], parent.state)
        case "model":
            return model_changes(parent.state.plan, value)
    return {kind: value} if kind not in ("", "from") else {}
