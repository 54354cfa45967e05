"""`committee fork` and `committee follow-up`."""

from collections.abc import Sequence
from typing import Any

import click

from moollm_committee.cli.commands.ask import output_flags, question_flags, read_question
from moollm_committee.cli.flags import flags, pairs
from moollm_committee.cli.printing import show
from moollm_committee.cli.runner import open_runner
from moollm_committee.errors import InputError
from moollm_committee.options import Options, only
from moollm_committee.reports.comparison import earlier_record, facts_of, side_by_side
from moollm_committee.reports.writers import terminal
from moollm_committee.runs import RunOptions


def _dials(ctx: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    dials: dict[str, dict[str, int]] = {}
    for key, level in pairs(ctx, option, given).items():
        seat, _, dial = key.partition(".")
        if not (dial and level.strip().isdecimal()):
            raise InputError(f'--dial cannot be "{key}={level}".', "Write it as maya.paranoia=7.")
        dials.setdefault(seat, {})[dial] = int(level)
    return dials


@click.command()
@click.argument("reference", metavar="RUN")
@click.option(
    "--card", "cards", metavar="NAME|PATH", multiple=True, help="Read a member's card again."
)
@click.option(
    "--dial", "dials", metavar="SEAT.DIAL=N", multiple=True, callback=_dials, help="Set a dial."
)
@click.option(
    "--fact",
    "facts",
    metavar="TEXT",
    multiple=True,
    help='Add a fact. "@maya ..." is for her alone.',
)
@click.option(
    "--from", "from_round", metavar="ROUND", help="Run again from this round, by step or title."
)
@flags(Options)
@output_flags
def fork(reference: str, facts: Sequence[str], from_round: str | None, **given: Any) -> int:
    """Run RUN again with a change, reusing every call that the change does not touch."""
    with open_runner(given) as runner:
        parent = runner.client.open(reference)
        changes = only(given, RunOptions) | facts_of(facts, parent.state)
        caps = runner.client.caps(changes)
        with runner.waiting("Checking the models"):
            run = runner.loop.run(runner.client.fork(parent.id, changes, from_round, caps))
        outcome = runner.advance(run)
        code = runner.report(run, outcome)
        if not given["as_json"]:
            show(terminal.heading("Side by side"), terminal.draw(side_by_side(parent, run)))
        return code


@click.command("follow-up")
@click.argument("reference", metavar="RUN")
@click.argument("question")
@question_flags
def follow_up(reference: str, question: str, dry_run: bool, **given: Any) -> int:
    """Put QUESTION to the committee of RUN, with that run's record and files before it."""
    with open_runner(given) as runner:
        earlier = runner.client.open(reference)
        record = earlier_record(earlier.outcome, earlier.state)
        added = RunOptions(question=read_question(question), attachments=[record])
        plan = runner.client.follow_up_plan(earlier.state, only(given, RunOptions) | added)
        return runner.preview(plan) if dry_run else runner.deliberate(plan)
