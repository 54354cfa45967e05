"""`committee ask` and `committee resume`."""

import sys
from typing import Any

import click

from moollm_committee.cli.flags import dry_run_flag, flags, pairs, quiet_flag, together
from moollm_committee.cli.output import json_flag
from moollm_committee.cli.runner import open_runner, run_job
from moollm_committee.errors import InputError
from moollm_committee.options import (
    Options,
    ResumeOptions,
    only,
)
from moollm_committee.runs import RunOptions
from moollm_committee.text import decode

output_flags = together(quiet_flag, json_flag)
question_flags = together(flags(Options), output_flags, dry_run_flag)


def read_question(question: str) -> str:
    text = decode(sys.stdin.buffer.read()) if question == "-" else question
    if text is None:
        raise InputError(
            "Standard input is not text.",
            "Pipe in a question without colour codes, or attach with --file.",
        )
    if not text.strip():
        raise InputError("The question is empty.", 'Ask one, such as "Should we renew the lease?"')
    return text


@click.command()
@click.argument("question")
@question_flags
def ask(question: str, **given: Any) -> int:
    """Put QUESTION to a committee. With - it is read from standard input."""
    return run_job(only(given, RunOptions) | {"question": read_question(question)}, given)


@click.command()
@click.argument("reference", metavar="RUN")
@click.option(
    "--answer", metavar="KEY=VALUE", multiple=True, callback=pairs, help="Answer a pause."
)
@flags(ResumeOptions)
@output_flags
def resume(reference: str, answer: dict[str, str], **given: Any) -> int:
    """Go on with RUN: an id, a unique prefix or "last". No finished call is repeated.

    --model goes to every seat that has no model of its own, and to any that has just failed.
    """
    with open_runner(given) as runner:
        run = runner.client.open(reference)
        with run.held():
            if answer or not run.state.finished:
                with runner.waiting("Checking the models"):
                    runner.loop.run(run.amend(only(given, ResumeOptions), answer or None))
            outcome = runner.advance(run)
        return runner.report(run, outcome)
