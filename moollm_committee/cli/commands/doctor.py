"""`committee doctor`."""

import sqlite3
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from moollm_committee.cli.commands.files import problems_in
from moollm_committee.cli.flags import flags
from moollm_committee.cli.output import json_flag, print_json
from moollm_committee.errors import CommitteeError, FileError
from moollm_committee.files import writing
from moollm_committee.journal.index import Index
from moollm_committee.models.access import routed
from moollm_committee.models.agents.commands import check_command
from moollm_committee.models.catalog import backend_class
from moollm_committee.models.gateway import Gateway
from moollm_committee.options import (
    ModelOptions,
    only,
)
from moollm_committee.runs.default_models import default_model, for_all
from moollm_committee.specs.config import Config
from moollm_committee.specs.config_file import config_path, load_config
from moollm_committee.specs.library import KINDS, SHIPPED, Library
from moollm_committee.specs.plan import EndpointPairing
from moollm_committee.text import plural, printable


@click.command()
@flags(ModelOptions)
@json_flag
def doctor(as_json: bool, **given: Any) -> int:
    """Check the settings, journal, project files, models and commands. No model is called."""
    checks: dict[str, Callable[[], str]] = {
        "python": lambda: f"{sys.version.split()[0]}, with SQLite {sqlite3.sqlite_version}",
        "settings": _settings,
        "journal": _journal,
        "project": _project,
    }
    try:
        config = load_config()
    except FileError:
        config = Config()  # The settings check reports it.
    options = only(given, ModelOptions)
    chosen = (options.get("model") or default_model(config), *options.get("seats", {}).values())
    if not (options.get("model") or for_all(config)):
        chosen += tuple(config.seats.values())
    for name in (*chosen, *config.aliases):
        checks[f"model {name}"] = partial(_model, name, config, options.get("api_base"), chosen)
    for name in config.commands:
        checks[f"command {name}"] = partial(_command, name, config)
    results = [{"check": name, **_result(check)} for name, check in checks.items()]
    if as_json:
        print_json(results)
    for result in () if as_json else results:
        mark = click.style("ok  ", fg="green") if result["ok"] else click.style("FAIL", fg="red")
        click.echo(f"{mark}  {printable('{check}: {detail}'.format(**result))}")
    return 0 if all(result["ok"] for result in results) else 2


def _result(check: Callable[[], str]) -> dict[str, object]:
    try:
        return {"ok": True, "detail": check()}
    except CommitteeError as error:
        return {"ok": False, "detail": str(error)}


def _settings() -> str:
    load_config()
    return f"{config_path()}{'' if config_path().exists() else ' (not made yet)'}"


def _journal() -> str:
    index = Index()
    remedy = "Check its permissions, or set COMMITTEE_HOME to another folder."
    with writing(index.path.parent, remedy):
        index.path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=index.path.parent).close()
    index.runs(1)
    return str(index.path)


def _project() -> str:
    library = Library(Path.cwd())
    own = [p for kind in KINDS for p in library.names(kind).values() if p.parent.parent != SHIPPED]
    if problems := [problem for path in own for problem in problems_in(library, path)]:
        raise FileError(problems)
    return f"{plural(len(own), 'file')} of your own"


def _model(name: str, config: Config, api_base: str | None, chosen: tuple[str, ...]) -> str:
    gateway, model = Gateway(config), routed(name, config, api_base, EndpointPairing(chosen))
    gateway.check(model)
    window, price = gateway.profile(model).window, gateway.price(model)
    facts = [f"a window of {window:,} tokens" if window else "window unknown"]
    facts += ["with a small model's aids"] * model.small
    if model.kind == "embedded":
        return ", ".join(["runs on this machine", *facts]) + ". For others: committee setup"
    priced = price and f"${price.input:g} in and ${price.output:g} out for a million tokens"
    warnings = backend_class(model.id).warnings() if model.kind == "agent" else []
    return ". ".join([", ".join([model.id, *facts, priced or "price unknown"]), *warnings])


def _command(name: str, config: Config) -> str:
    command, warnings = check_command(name, config, Path.cwd())
    return " ".join([command.run[0], *warnings])
