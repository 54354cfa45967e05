"""Text whose wrapped lines keep their indent, so that lists and trees survive a narrow window."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions
from rich.text import Text

_LEAD = re.compile(r" *(- )?")
_ANY_CONSOLE = Console()  # Rich asks for one in order to wrap, but uses it only to justify.


@dataclass
class KeepIndent:
    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for line in self.text.split(allow_blank=True):
            yield from wrapped(line, options.max_width)


def wrapped(line: Text, width: int) -> list[Text]:
    if "\t" in line.plain:
        line = line.copy()
        line.expand_tabs(4)
    if line.cell_len <= width:
        return [line]
    lead = _LEAD.match(line.plain)
    indent = min(lead.end() if lead else 0, width // 2)
    parts = line[indent:].wrap(_ANY_CONSOLE, width - indent)
    for part in parts:
        part.rstrip()
    return led(line[:indent], " " * indent, list(parts))


def led(first: Text | str, others: Text | str, lines: Sequence[Text]) -> list[Text]:
    """The lines, each after its lead. There is always at least one."""
    return [Text.assemble(others if n else first, it) for n, it in enumerate(lines or [Text()])]
