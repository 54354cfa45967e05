"""`committee evaluate`."""

from typing import Any

import click

from moollm_committee.cli.commands.ask import output_flags
from moollm_committee.cli.commands.show import format_flag
from moollm_committee.cli.flags import dry_run_flag, flags
from moollm_committee.cli.runner import run_job
from moollm_committee.options import EvaluateOptions, only
from moollm_committee.runs.evaluate import evaluate_options


@click.command()
@click.argument("work")
@flags(EvaluateOptions)
@format_flag
@output_flags
@dry_run_flag
def evaluate(work: str, **given: Any) -> int:
    """Grade the document WORK by a rubric, and check its facts against each --file.

    It exits with 0 if the work passes, and with 3 if it does not.
    """
    return run_job(evaluate_options(work, only(given, EvaluateOptions)), given)
