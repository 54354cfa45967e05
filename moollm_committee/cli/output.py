"""Plain output for commands that should start quickly."""

import json
import sys
from collections.abc import Sequence
from shutil import get_terminal_size
from typing import Any

import click

from moollm_committee.text import one_line, printable

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def print_document(text: str) -> None:
    """It is a file, and so UTF-8 whatever the locale is."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="replace"))


def print_table(rows: Sequence[Sequence[str]], indent: str = "", cut: bool = True) -> None:
    """Aligned columns. At a terminal, a line is `cut` to fit."""
    cells = [[printable(one_line(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    limit = get_terminal_size().columns if cut and sys.stdout.isatty() else None
    for row in cells:
        line = (indent + "  ".join(map(str.ljust, row, widths))).rstrip()
        click.echo(line[: limit - 1] + "…" if limit and len(line) > limit else line)
