"""`committee review`."""

from typing import Any

import click

from moollm_committee.cli.commands.ask import output_flags
from moollm_committee.cli.commands.show import format_flag
from moollm_committee.cli.flags import dry_run_flag, flags
from moollm_committee.cli.runner import run_job
from moollm_committee.options import ReviewOptions, only
from moollm_committee.runs.review import review_options


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--diff",
    metavar="[REF]",
    is_flag=False,
    flag_value="HEAD",
    help="Review what is uncommitted, all since this branch left REF, or the range A..B.",
)
@flags(ReviewOptions)
@format_flag
@output_flags
@dry_run_flag
def review(paths: tuple[str, ...], diff: str | None, **given: Any) -> int:
    """Review each PATH, or with --diff what has changed in it. With neither, what is uncommitted.

    It exits with 3 if a finding reaches --fail-on, or if a reviewer is missing.
    """
    return run_job(review_options(paths, diff, only(given, ReviewOptions)), given)
