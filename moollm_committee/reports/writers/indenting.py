"""Text whose wrapped lines keep their indent, so that lists and trees survive a narrow window."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions
from rich.text import Text

_LEAD = re.compile(r" *(- )?")


@dataclass
class KeepIndent:
    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for line in self.text.split(allow_blank=True):
            lead = _LEAD.match(line.plain)
            indent = min(lead.end() if lead else 0, options.max_width // 2)
            for n, part in enumerate(line[indent:].wrap(console, options.max_width - indent)):
                yield Text.assemble(" " * indent if n else line[:indent], part)
