"""The commands that choose who deliberates, how, on what and for how much."""

import asyncio
import math
import os
from functools import partial
from typing import Any

from moollm_committee.errors import InputError, suggest
from moollm_committee.models.access import Access
from moollm_committee.options import MODES, BudgetOptions, ResumeOptions, from_text, only
from moollm_committee.plain_text import money, outline
from moollm_committee.project.attachments.collect import value_of
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs import planning, seating
from moollm_committee.runs.attachments import shared_files
from moollm_committee.runs.options import merged
from moollm_committee.specs.plan import Plan
from moollm_committee.text import fold, identifier, plural
from moollm_committee.tui.commands import overview
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.commands.words import SETTABLE, first_word, split, unquoted


async def convene(session: Session, text: str) -> None:
    name = unquoted(text)
    plan = await (session.choose(committee=name, formed=None) if name else session.choose())
    session.take(None)
    session.view.show(overview.introduction(plan), literal(session.advice))


async def choose_one(kind: str, session: Session, text: str) -> None:
    """Sets the protocol, rubric or mode. With no name, it lists them."""
    name = unquoted(text)
    if not name:
        heading = f"The {kind} is {_chosen(session.sketch(session.options), kind)}"
        rows = {it: [it] for it in choices(session, kind)}
        name = await session.view.pick(heading, rows) or ""
    if name:
        plan = await session.choose(taken=False, **{kind: name})
        _confirm(session, f"The {kind} is {_chosen(plan, kind)}.")


protocol = partial(choose_one, "protocol")
rubric = partial(choose_one, "rubric")
mode = partial(choose_one, "mode")


def choices(session: Session, kind: str) -> list[str]:
    if kind == "mode":
        return list(MODES)
    return [*sorted(session.client.library.names(kind)), *["none"] * (kind == "rubric")]


async def model(session: Session, text: str) -> None:
    if text:
        client, plan = session.client, _open_plan(session)
        changes = model_changes(plan, text)
        if "api_base" in changes:
            changes["paired"] = None
        elif session.options.get(
            "model"
        ):  # The endpoint stays with the provider that it was given for.
            pairing = session.sketch(session.options).pairing
            changes["paired"] = pairing if pairing.models else None
        seats = {id: name for id, name in changes["seats"].items() if name}
        session.view.status("Checking the models")
        if run := session.live:
            await run.amend(only(changes | {"seats": seats}, ResumeOptions))
        else:
            access = Access(session.sketch(merged(session.options, changes)), client.config)
            for name in filter(None, [changes.get("model"), *seats.values()]):
                await asyncio.to_thread(client.gateway.check, access.model(name))
            for note in access.notes():
                session.view.show(literal(note, "yellow"))
        await session.choose(taken=bool(run), **changes)
    _confirm(
        session, overview.models(_open_plan(session).seats), taken=bool(session.live or not text)
    )


def model_changes(plan: Plan, text: str) -> dict[str, Any]:
    """Reads a model, SEAT=MODEL and an endpoint, in any order."""
    changes: dict[str, Any] = {"seats": {}}
    for word in split(text):
        id, equals, name = word.partition("=")
        if word.startswith(("http://", "https://")):
            changes["api_base"] = word
        elif equals:
            changes["seats"][id] = name or None
        elif changes.setdefault("model", word) != word:
            raise InputError("MODEL takes one model.", "For one seat, write SEAT=MODEL.")
    seats = {id: name for id, name in changes["seats"].items() if name}
    seating.models_by_seat(seats, plan.seats, plan.roles)
    return changes


async def set_input(session: Session, text: str) -> None:
    plan = session.sketch(session.options)
    if not text:
        session.view.show(overview.inputs(plan, session.options))
        return
    name, equals, value = text.partition("=")
    if not equals or " " in name.strip():
        name, value = first_word(text)
    key, value = identifier(name), unquoted(value)
    changes: dict[str, Any]
    if key in map(identifier, plan.protocol.inputs) or name in session.options.get("inputs", {}):
        read, notes = await asyncio.to_thread(value_of, value, session.client.library.project)
        for note in notes:
            session.view.show(literal(note, "yellow"))
        changes = {
            "inputs": {name if name in session.options.get("inputs", {}) else key: read or None}
        }
    elif key := next((it for it in (key, f"{key}s") if it in SETTABLE), ""):  # As in --tool.
        changes = {key: from_text(key, value) if value else None}
    else:
        known = [*plan.protocol.inputs, *(it.replace("_", "-") for it in SETTABLE)]
        raise InputError(f'{plan.protocol.name} has no input "{name}".', suggest(name, known))
    await session.choose(**changes)
    _confirm(session, f"{name} is {value or 'back to its default'}.")


async def budget(session: Session, text: str) -> None:
    caps = session.live.state.caps if session.live else session.caps
    calls, cost = caps.max_calls, caps.max_cost
    example = "BUDGET $2.50, or BUDGET 40 calls"
    words = fold(text).replace(",", " ").replace("$ ", "$").split()
    for word, unit in zip(words, [*words[1:], ""], strict=False):
        if unit in ("call", "calls"):
            calls = int(_amount(word, example, whole=True))
        elif word not in ("call", "calls", "and", "usd"):
            cost = _amount(word.removeprefix("$"), example)
    if text:
        changes = BudgetOptions(max_calls=calls, max_cost=cost)
        session.options = merged(session.options, changes)
        if session.live:
            session.live.cap(changes)
    limits = [plural(calls, "call")] if calls is not None else []
    limits += [money(cost)] if cost is not None else []
    said = f"A run pauses before it passes {' or '.join(limits)}."
    session.view.show(literal(said if limits else f"There is no cap. Try: {example}"))


async def attach_files(session: Session, text: str) -> None:
    library, options = session.client.library, session.options
    # Unlike Path.exists, this does not raise when several names are together too long for one.
    is_one_name = text and os.path.exists(library.project / text)  # noqa: PTH110
    patterns = [text] if is_one_name else split(text)
    files = (
        [] if fold(text) == "none" else list(dict.fromkeys([*options.get("files", ()), *patterns]))
    )
    session.view.status("Reading the files")
    convened = (
        *planning.convene(options, library),
        session.preview.rubric if session.preview else None,
    )
    read = await asyncio.to_thread(shared_files, options | {"files": files}, library, convened)
    if text:
        await session.choose(files=files)
    sizes = [f"{file.name}, {plural(len(file.text), 'character')}" for file in read.files]
    said = outline({"Attached": sizes}) or "No file is attached."
    _confirm(session, "\n".join([said, *read.notes]), taken=not text)


def _open_plan(session: Session) -> Plan:
    """The run's while it can be changed, and otherwise the next one's."""
    return session.live.state.plan if session.live else session.sketch(session.options)


def _chosen(plan: Plan, kind: str) -> str:
    rubric = plan.rubric.name if plan.rubric else "none"
    return {"protocol": plan.protocol.name, "rubric": rubric, "mode": plan.mode}[kind]


def _confirm(session: Session, text: str, taken: bool = False) -> None:
    late = "This run keeps what it began with. FORK runs it again with the change."
    session.view.show(literal(text), *[literal(late, "dim")] * bool(session.run and not taken))


def _amount(word: str, example: str, whole: bool = False) -> float:
    try:
        amount = int(word) if whole else float(word)
    except ValueError:
        amount = -1
    if not 0 <= amount < math.inf:
        raise InputError(f'"{word}" is not an amount.', f"Try: {example}")
    return amount
