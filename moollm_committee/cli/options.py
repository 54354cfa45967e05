"""Options that mean the same on every command that has them."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from moollm_committee.errors import InputError
from moollm_committee.text import printable

if TYPE_CHECKING:
    from moollm_committee.runs import Setup

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def pairs(ctx: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    split = [item.partition("=") for item in given]
    for key, equals, _ in split:
        if not (key.strip() and equals):
            raise InputError(
                f'{option.opts[0]} cannot be "{key}{equals}".', f"Write it as {option.metavar}."
            )
    return {key.strip(): value for key, _, value in split}


def _inputs(ctx: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if not given:
        return {}
    from moollm_committee.project.attachments.collect import value_of

    inputs = {}
    for key, written in pairs(ctx, option, given).items():
        inputs[key], notes = value_of(written, Path.cwd())
        for note in notes:
            click.echo(printable(note), err=True)
    return inputs


model_options = together(
    click.option("--model", metavar="MODEL", help="A litellm name, local/NAME or an alias."),
    click.option(
        "--seat",
        "seats",
        metavar="SEAT=MODEL",
        multiple=True,
        callback=pairs,
        help="The model for one member or role.",
    ),
    click.option("--api-base", metavar="URL", help="The endpoint of a self-hosted model."),
)

budget_options = together(
    click.option(
        "--max-cost",
        metavar="USD",
        type=click.FloatRange(0),
        help="Pause before passing this cost.",
    ),
    click.option(
        "--max-calls",
        metavar="N",
        type=click.IntRange(0),
        help="Pause before passing this many requests.",
    ),
)

committee_options = together(
    click.option("--committee", metavar="NAME|PATH", help="Who deliberates."),
    click.option("--protocol", metavar="NAME|PATH", help="How they deliberate."),
    click.option("--rubric", metavar="NAME|PATH|none", help="How the result is graded."),
    click.option(
        "--mode",
        metavar="per-persona|speed-of-light",
        help="One call a turn, or one for the debate.",
    ),
    click.option(
        "--size",
        metavar="N",
        type=click.IntRange(1),
        help="Seat the first N members, repeating them if need be.",
    ),
    click.option(
        "--max-revisions",
        metavar="N",
        type=int,
        help="Revisions before escalating. The default is 2.",
    ),
    click.option(
        "--seed",
        metavar="N",
        type=click.IntRange(0, 2**62),
        help="Fixes shuffles and, where a model allows, sampling.",
    ),
)

material_options = together(
    click.option(
        "--file", "files", metavar="PATH", multiple=True, help="Attach a file, folder or glob."
    ),
    click.option(
        "--exclude", metavar="PATTERN", multiple=True, help="Leave out files, as in .gitignore."
    ),
    click.option(
        "--option", "options", metavar="TEXT", multiple=True, help="An option to vote on."
    ),
    click.option(
        "--set",
        "inputs",
        metavar="INPUT=VALUE",
        multiple=True,
        callback=_inputs,
        help="Give the protocol an input. @FILE reads it from a file.",
    ),
)

yes_flag = click.option(
    "--yes", is_flag=True, help="Give the approvals that the protocol asks for."
)
quiet_flag = click.option("--quiet", is_flag=True, help="Show no turns or progress.")
out_option = click.option("--out", metavar="DIR", help="The folder for the run's files.")


def setup_of(options: dict[str, Any], **more: Any) -> "Setup":
    """The run that a command's options describe."""
    from moollm_committee.runs import Setup  # Late, so that the console paints first.

    names = {field.name for field in fields(Setup)}
    return Setup(**{key: value for key, value in options.items() if key in names} | more)
