"""Sees a run through on the command line: progress, prompts, the summary and the exit code."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import click
from msgspec.structs import replace

from moollm_committee.cli.output import print_document, print_json
from moollm_committee.cli.printing import console, show
from moollm_committee.cli.progress import Progress
from moollm_committee.engine.schemas import describe
from moollm_committee.errors import InputError
from moollm_committee.journal.outcome import EXIT_CODES
from moollm_committee.models.catalog import EMBEDDED
from moollm_committee.options import BudgetOptions, only
from moollm_committee.plain_text import outline
from moollm_committee.reports import resuming
from moollm_committee.reports.checkpoint import for_the_chair
from moollm_committee.reports.formats import render
from moollm_committee.reports.saving import with_record
from moollm_committee.reports.summary import summary
from moollm_committee.reports.writers import terminal
from moollm_committee.runs import Client, Outcome, Run, RunOptions
from moollm_committee.specs.plan import Plan
from moollm_committee.text import printable, title


@dataclass
class Runner:
    """Its loop stops between steps, so that a prompt at the terminal can be interrupted."""

    client: Client
    loop: asyncio.Runner
    options: dict[str, Any]

    def preview(self, plan: Plan) -> int:
        manifest = self.loop.run(self.client.manifest(plan))
        if self.options["as_json"]:
            print_json(manifest)
        else:
            click.echo(printable("\n".join([outline(manifest), *manifest["notes"]])))
        return 0

    def deliberate(self, plan: Plan) -> int:
        caps = self.client.caps(only(self.options, BudgetOptions))
        with self.waiting("Checking the models"):
            run = self.loop.run(self.client.start(plan, caps))
        return self.report(run, self.advance(run))

    def advance(self, run: Run) -> Outcome:
        errors, quiet = console(stderr=True), self.options["quiet"]
        with run.held():
            if not quiet:
                show(*_opening(run), on=errors)
            try:
                while True:
                    with nullcontext() if quiet else Progress(run, errors):
                        watched = errors.is_terminal and not quiet
                        outcome = self.loop.run(
                            run.advance(yes=self.options["yes"], stream=watched)
                        )
                    if not (errors.is_terminal and sys.stdin.isatty() and _answer(run, outcome)):
                        return outcome
            except (KeyboardInterrupt, click.Abort):
                pass
        return run.outcome if run.state.finished else replace(run.outcome, status="interrupted")

    def report(self, run: Run, outcome: Outcome) -> int:
        outcome = with_record(run.state, outcome)
        if self.options["as_json"]:
            print_json(outcome.to_json())
        elif (format := self.options.get("format", "text")) != "text":
            print_document(render(run.state, outcome, format))
        else:
            if not self.options["quiet"]:
                click.echo(err=True)
            show(terminal.draw(*summary(outcome, run.state)))
        if advice := _advice(outcome):
            click.echo(printable(f"\n{advice}"), err=True)
        return EXIT_CODES[outcome.status]

    def waiting(self, text: str) -> Any:
        errors = console(stderr=True)
        return (
            errors.status(text)
            if errors.is_terminal and not self.options["quiet"]
            else nullcontext()
        )


@contextmanager
def open_runner(options: dict[str, Any]) -> Iterator[Runner]:
    with asyncio.Runner() as loop:
        client = Client()
        try:
            yield Runner(client, loop, options)
        finally:
            loop.run(client.aclose())


def run_job(asked: RunOptions, given: dict[str, Any]) -> int:
    """Previews or runs what a command asks for. `given` are its flags. Returns the exit code."""
    with open_runner(given) as runner:
        plan = runner.client.plan(asked)
        return runner.preview(plan) if given["dry_run"] else runner.deliberate(plan)


def _opening(run: Run) -> Iterator[Any]:
    plan = run.state.plan
    yield terminal.literal(f"{plan.committee_name} · {plan.protocol.name} · run {run.id}", "dim")
    yield terminal.literal(plan.question, "bold")
    yield from (terminal.literal(note, "yellow") for note in run.state.notes)
    if any(seat.by_default and seat.model == EMBEDDED for seat in plan.seats.values()):
        advice = "Seats with no model get the small embedded one. To choose, run: committee setup"
        yield terminal.literal(advice, "yellow")


def _answer(run: Run, outcome: Outcome) -> bool:
    """Asks the person at the terminal, if the run waits for an answer."""
    if not (pending := outcome.checkpoint):
        return False
    material = terminal.draw(for_the_chair(run.state, outcome))
    show("", material, "", terminal.literal(pending.prompt, "bold"), on=console(stderr=True))
    while True:
        try:
            run.answer({name: _ask(name, it) for name, it in pending.schema["properties"].items()})
        except InputError as error:
            click.echo(printable(error.message), err=True)
        else:
            return True


def _ask(name: str, field: dict[str, Any]) -> Any:
    if field["type"] == "boolean":
        return click.confirm(f"{title(name)}?", default=False, err=True)
    choices = f" ({', '.join(field['enum'])})" if "enum" in field else ""
    return click.prompt(printable(title(name) + choices), default="", show_default=False, err=True)


def _advice(outcome: Outcome) -> str:
    pending, onward = outcome.pending, resuming.advice(outcome)
    if outcome.status == "interrupted":
        return f"Nothing is lost. {onward}"
    if error := outcome.error:
        return f"{error.message}\n  {error.remedy}"
    if not pending:
        return ""
    if not pending.place:
        return f"{pending.prompt}\n  {onward}"
    asked = f"{pending.material}\n\n{pending.prompt}".strip()
    return f"{asked}\n{describe(pending.schema)}\n{onward}"
