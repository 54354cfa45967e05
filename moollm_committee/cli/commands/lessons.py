"""`committee lessons`: review what runs have proposed to remember."""

from pathlib import Path

import click

from moollm_committee.cli.output import json_flag, print_json
from moollm_committee.project.memory import lessons as store
from moollm_committee.project.memory.lesson_file import Lesson
from moollm_committee.text import printable

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.group(invoke_without_command=True)
@json_flag
@click.pass_context
def lessons(context: click.Context, as_json: bool) -> None:
    """List this project's lessons. Only accepted ones reach later runs."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}
        return
    listed = store.list_lessons(Path.cwd())
    _print(listed, as_json)
    if not as_json and any(lesson["status"] == "candidate" for lesson in listed):
        click.echo("\nDecide with `committee lessons accept ID` or `drop ID`.", err=True)


@lessons.command()
@_ids
@json_flag
def accept(ids: tuple[str, ...], as_json: bool) -> None:
    """Let lessons reach later runs. A unique prefix of an id is enough."""
    _print(store.accept(Path.cwd(), *ids), as_json)


@lessons.command()
@_ids
@json_flag
def drop(ids: tuple[str, ...], as_json: bool) -> None:
    """Keep lessons out of later runs, and from being proposed again."""
    _print(store.drop(Path.cwd(), *ids), as_json)


def _print(listed: list[Lesson], as_json: bool) -> None:
    if as_json:
        print_json(listed)
    else:
        click.echo(printable("\n\n".join(map(_described, listed))) or "No lessons yet.")


def _described(lesson: Lesson) -> str:
    heading = f"{lesson['id']}  {lesson['status']}"
    if lesson.get("for"):
        heading += f", for {lesson['for']}"
    origin = ", ".join(str(lesson[key]) for key in ("source", "evidence") if lesson.get(key))
    lines = [heading, f"{lesson['trigger']}: {lesson['action']}", origin and f"From {origin}"]
    return "\n  ".join(filter(None, lines))
