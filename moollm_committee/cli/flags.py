"""Flags, made from the declared options, so that each means the same on every command."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from moollm_committee.errors import InputError
from moollm_committee.options import Option, declared
from moollm_committee.text import printable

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


def flags(group: type) -> Callable[[Command], Command]:
    """Gives a command the flag of each option in a group."""
    return together(*(_flag(name, option) for name, option in declared(group).items()))


def _flag(name: str, option: Option) -> Callable[[Any], Any]:
    details: dict[str, Any] = {"metavar": option.metavar, "help": option.about}
    if option.kind is bool:
        details = {"is_flag": True, "help": option.about}
    elif option.kind in (list, dict):
        details |= {"multiple": True, "callback": pairs if option.kind is dict else None}
    elif option.least is not None:
        details["type"] = (click.IntRange if option.kind is int else click.FloatRange)(option.least)
    else:
        details["type"] = option.kind
    if name == "inputs":
        details |= {"callback": _inputs, "help": f"{option.about} @FILE reads it from a file."}
    return click.option(option.flag, name, **details)


quiet_flag = click.option("--quiet", is_flag=True, help="Show no turns or progress.")
dry_run_flag = click.option(
    "--dry-run", is_flag=True, help="Show the seats, models, calls and cost, and call nothing."
)
private_flag = click.option(
    "--private", is_flag=True, help="Include private knowledge and private messages."
)
