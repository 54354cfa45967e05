"""What the next run will use and is likely to cost, so that no earlier choice is a surprise."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table

from moollm_committee.plain_text import is_blank, likely_and_worst, money, outline
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs.options import merged
from moollm_committee.specs.attachment import EARLIER_RUN
from moollm_committee.specs.plan import PER_PERSONA, Plan
from moollm_committee.text import listed, one_line, plural
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.commands.words import SETTABLE

Manifest = dict[str, Any]

_ABOUT_ONE_MATTER = ("files", "exclude", "workspace", "options", "inputs")
_LISTED_APART = ("options", "workspace")
_LONGEST_VALUE = 30


async def new(session: Session, text: str) -> None:
    """A cap stays, since losing one unawares could cost money."""
    kept = {key: it for key, it in session.launched.items() if key not in _ABOUT_ONE_MATTER}
    caps = {key: it for key, it in session.options.items() if key in ("max_calls", "max_cost")}
    await session.start_over(merged({}, kept | caps))
    session.view.show(listing(session, session.need_plan()), literal(session.advice))


async def forecast(session: Session) -> tuple[Plan, Manifest]:
    """Reads the files, and calls no model."""
    plan = await asyncio.to_thread(session.full_plan)
    return plan, await session.client.manifest(plan)


def listing(session: Session, plan: Plan, manifest: Manifest | None = None) -> RenderableType:
    rows = uses(session, plan, [file.name for file in plan.files])
    if manifest:
        calls = f"Up to {plural(manifest['calls'], 'call')} before any revision"
        if lookups := manifest["lookups"]:
            calls += f" and {lookups} more for look-ups"
        rows["Cost"] = [f"{calls}, {likely_and_worst(manifest)}."]
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for label, values in rows.items():
        said = " | ".join(values) if label == "Options" else listed(values, most=12)
        table.add_row(literal(label, "dim"), literal(said))
    return table


def uses(session: Session, plan: Plan, files: Sequence[str]) -> dict[str, list[str]]:
    """By label, without those that have nothing."""
    record = EARLIER_RUN.format(plan.follows)
    rows = {
        "Follows": [f"run {plan.follows}"] if plan.follows else [],
        "Committee": [plan.committee_name],
        "Protocol": [plan.protocol.name],
        "Model": list(dict.fromkeys(seat.model for seat in plan.seats.values())),
        "Files": [name for name in dict.fromkeys(files) if name != record],
        "Workspace": [plan.workspace.root] if plan.workspace else [],
        "Options": list(plan.inputs.get("options", ())),
        "Settings": list(_settings(session, plan)),
    }
    return {label: values for label, values in rows.items() if values}


def likely_cost(manifest: Manifest) -> str:
    return (
        f"about {plural(manifest['estimated_calls'], 'call')}, {money(manifest['estimated_cost'])}"
    )


def _settings(session: Session, plan: Plan) -> Iterator[str]:
    """Those that are not as they would be anyway."""
    chosen: dict[str, Any] = {**plan.options, **session.changes}
    values = {
        name: plan.inputs[name]
        for name, spec in plan.protocol.inputs.items()
        if not spec.recall and plan.inputs[name] != spec.default
    }
    values |= {name: chosen.get(name) for name in SETTABLE} | {"tools": list(plan.servers)}
    if "rubric" in chosen:
        values["rubric"] = plan.rubric.name if plan.rubric else "none"
    if plan.mode != PER_PERSONA:
        values["mode"] = plan.mode
    for seat, dials in chosen.get("dials", {}).items():
        values |= {f"{seat}.{dial}": level for dial, level in dials.items() if seat in plan.seats}
    for name, value in values.items():
        is_off = name == "yes" and not value
        if not (name in _LISTED_APART or is_blank(value) or is_off):
            yield f"{name.replace('_', '-')}={_in_short(value)}"
    caps = session.caps
    if caps.max_calls is not None:
        yield f"at most {plural(caps.max_calls, 'call')}"
    if caps.max_cost is not None:
        yield f"at most {money(caps.max_cost)}"


def _in_short(value: Any) -> str:
    text = one_line("|".join(map(str, value)) if isinstance(value, list) else outline(value))
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
