"""`committee config`."""

from collections.abc import Sequence
from typing import Any

import click
import msgspec

from moollm_committee.cli.flags import pairs
from moollm_committee.cli.output import json_flag, print_json
from moollm_committee.models.catalog import EMBEDDED, resolve
from moollm_committee.options import EFFORTS
from moollm_committee.specs.config import Config
from moollm_committee.specs.config_file import change_config, config_path, load_config, seat_key
from moollm_committee.specs.yaml.definitions import PROFILES
from moollm_committee.specs.yaml.documents import scalar
from moollm_committee.specs.yaml.editing import to_text
from moollm_committee.text import printable

_SETTINGS = ("model", "seats", "max-cost", "max-calls")
_TABLES = {"seat": "seats", "alias": "aliases", "price": "prices", "command": "commands"}


@click.group(invoke_without_command=True)
@json_flag
@click.pass_context
def config(ctx: click.Context, as_json: bool) -> None:
    """Show your settings, or change one. Comments in config.yml are kept."""
    if ctx.invoked_subcommand:
        return
    settings = msgspec.to_builtins(load_config())
    if as_json:
        print_json({"path": str(config_path()), **settings})
        return
    shown = {"model": EMBEDDED} | {
        key: value for key, value in settings.items() if value not in (None, {})
    }
    click.echo(printable(f"# {config_path()}\n{to_text(shown)}"), nl=False)


@config.command()
@click.argument("name")
def model(name: str) -> None:
    """Set the default model."""
    settings = load_config()
    resolve(name, settings, None)
    _change(["model"], name)
    if others := [seat for seat, chosen in settings.seats.items() if chosen != name]:
        note = f"These seats keep their own: {', '.join(others)}."
        click.echo(printable(f"{note} To drop them: committee config unset seats"), err=True)


@config.command()
@click.argument("name", metavar="SEAT")
@click.argument("model")
def seat(name: str, model: str) -> None:
    """Set the default MODEL of a SEAT or a role, in any run that has it."""
    settings = load_config()
    resolve(model, settings, None)
    _change(["seats", seat_key(name, settings)], model)


@config.command()
@click.argument("name")
@click.argument("model")
@click.option("--api-base", metavar="URL", help="The model's endpoint.")
@click.option(
    "--api-key-env", metavar="VARIABLE", help="The environment variable that holds its key."
)
@click.option("--window", metavar="TOKENS", type=click.IntRange(1), help="Its context window.")
@click.option(
    "--profile", type=click.Choice(PROFILES), help="Whether it gets a small model's aids."
)
@click.option("--effort", metavar="LEVEL", type=click.Choice(EFFORTS), help="How hard it thinks.")
@click.option("--max-tokens", metavar="N", type=click.IntRange(1), help="The limit on each reply.")
@click.option(
    "--param",
    "params",
    metavar="KEY=VALUE",
    multiple=True,
    callback=pairs,
    help="A setting that goes to the provider as it is.",
)
def alias(name: str, model: str, params: dict[str, str], **details: Any) -> None:
    """Give MODEL a short NAME."""
    resolve(model, Config(), details["api_base"])
    details["params"] = {key: scalar(value) for key, value in params.items()}
    given = {key: value for key, value in details.items() if value not in (None, {})}
    _change(["aliases", name], {"model": model, **given} if given else model)


@config.command()
@click.argument("model")
@click.argument("input", type=click.FloatRange(0))
@click.argument("output", type=click.FloatRange(0))
def price(model: str, input: float, output: float) -> None:
    """Set MODEL's price, in US dollars for a million INPUT and OUTPUT tokens."""
    _change(["prices", model], {"input": input, "output": output})


@config.command("max-cost")
@click.argument("usd", type=click.FloatRange(0))
def max_cost(usd: float) -> None:
    """Cap what a run may cost."""
    _change(["max_cost"], usd)


@config.command("max-calls")
@click.argument("calls", type=click.IntRange(0))
def max_calls(calls: int) -> None:
    """Cap the requests that a run may make."""
    _change(["max_calls"], calls)


@config.command(context_settings={"allow_interspersed_args": False})
@click.option("--timeout", metavar="SECONDS", type=click.FloatRange(0.01), help="When to end it.")
@click.argument("name")
@click.argument("run", metavar="PROGRAM [ARGUMENT]...", nargs=-1, required=True)
def command(name: str, run: Sequence[str], timeout: float | None) -> None:
    """Register a program that protocols may run under NAME."""
    _change(["commands", name], {"run": list(run), **({"timeout": timeout} if timeout else {})})


@config.command()
@click.argument("setting", type=click.Choice([*_SETTINGS, *_TABLES]))
@click.argument("name", required=False)
def unset(setting: str, name: str | None) -> None:
    """Remove a setting, or the seat, alias, price or command called NAME."""
    _change(
        [_TABLES[setting], name or ""] if setting in _TABLES else [setting.replace("-", "_")], None
    )


def _change(keys: list[str], value: Any) -> None:
    change_config({tuple(keys): value})
    click.echo(f"Saved {config_path()}", err=True)
