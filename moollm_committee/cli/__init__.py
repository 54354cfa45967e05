"""The `committee` command. Each subcommand is imported only when it is run."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import click

from moollm_committee.errors import CommitteeError, InputError, suggest
from moollm_committee.text import printable

if TYPE_CHECKING:
    from moollm_committee.journal.outcome import Status

# By section of the help: each command's module, and what it does.
COMMANDS = {
    "Deliberate": {
        "ask": ("ask", "Put a question to a committee."),
        "review": ("review", "Have a change, a design or a contract reviewed."),
        "evaluate": ("evaluate", "Grade a document, and check it against its sources."),
        "console": ("console", "Chair a committee live. This is the default."),
        "resume": ("ask", "Go on with a run that paused, failed or was interrupted."),
        "follow-up": ("fork", "Ask the same committee another question."),
        "fork": ("fork", "Change something about a run, and compare the verdicts."),
        "calibrate": ("calibrate", "Diagnose a debate and try changes to the members' dials."),
        "batch": ("batch", "Run a file of questions, and compare committees."),
    },
    "Read": {
        "runs": ("runs", "List stored runs."),
        "show": ("show", "Print a run as text, Markdown, HTML, JSON, YAML or SARIF."),
        "audit": ("audit", "Show who saw what, and the exact prompt of any call."),
        "watch": ("watch", "Follow a run live in the browser."),
        "graph": ("graph", "Show, export and label argument graphs."),
        "lessons": ("lessons", "List, accept and drop lessons."),
    },
    "Set up": {
        "setup": ("setup", "Find the models that you can use, and choose one for each seat."),
        "init": ("init", "Write a starter project."),
        "list": ("files", "List committees, personas, protocols, rubrics and fragments."),
        "validate": ("files", "Check YAML files."),
        "config": ("config", "Show or set the default models, aliases, prices and caps."),
        "doctor": ("doctor", "Check that everything is ready to run."),
    },
    "Serve": {
        "mcp": ("mcp", "Serve coding agents over the Model Context Protocol."),
        "worker": ("batch", "Take a batch's runs from a queue."),
    },
}
_MODULES = {name: module for group in COMMANDS.values() for name, (module, _) in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            if ctx.resilient_parsing:
                return None
            fix = (
                f'To ask it: committee ask "{cmd_name}"'
                if " " in cmd_name
                else suggest(cmd_name, _MODULES)
            )
            raise InputError(f'There is no command "{cmd_name}".', fix)
        found = vars(import_module(f"{__name__}.commands.{_MODULES[cmd_name]}")).values()
        return next(it for it in found if isinstance(it, click.Command) and it.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, commands in COMMANDS.items():
            with formatter.section(section):
                formatter.write_dl([(f"{name:9}", about) for name, (_, about) in commands.items()])


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="moollm-committee")
@click.pass_context
def committee(ctx: click.Context) -> None:
    """Put a hard question to a committee of personas with opposing values."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(committee.get_command(ctx, "console"))  # type: ignore[arg-type]


def main(arguments: list[str] | None = None) -> NoReturn:
    arguments = list(map(_as_typed, sys.argv[1:] if arguments is None else arguments))
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = committee.main(arguments, prog_name="committee", standalone_mode=False)
    except click.ClickException as error:
        ctx = getattr(error, "ctx", None)
        remedy = f"See: {ctx.command_path if ctx else 'committee'} --help"
        code = _report(InputError(error.format_message(), remedy), "invalid", 2, arguments)
    except InputError as error:
        code = _report(error, "invalid", 2, arguments)
    except CommitteeError as error:
        code = _report(error, "failed", 1, arguments)
    except click.Abort:
        code = _report(CommitteeError("Interrupted."), "interrupted", 130, arguments)
    sys.exit(code if isinstance(code, int) else 0)


def _report(error: CommitteeError, status: "Status", code: int, arguments: list[str]) -> int:
    click.echo(printable(str(error)), err=True)
    if "--json" in arguments or "--format json" in " ".join(arguments).replace("=", " "):
        from moollm_committee.cli.output import print_json
        from moollm_committee.journal.outcome import Outcome

        print_json(Outcome.unstarted(error, status).to_json())
    return code


def _as_typed(argument: str) -> str:
    """Under an ASCII locale, Python escapes the UTF-8 that a terminal really sent."""
    if any("\udc80" <= character <= "\udcff" for character in argument):
        return os.fsencode(argument).decode(errors="replace")
    return argument
