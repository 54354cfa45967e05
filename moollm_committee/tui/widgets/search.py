"""The bar that searches a Scroller, at the foot of the screen."""

import asyncio
import sys
import time
from bisect import bisect_right
from itertools import accumulate
from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.strip import Strip
from textual.widgets import Input, Static

from moollm_committee.tui.widgets.keyboard import Typed
from moollm_committee.tui.widgets.phrase import Match, Phrase, letters
from moollm_committee.tui.widgets.scroller import Scroller, ScrollItem

SLICE = 0.01  # Seconds of searching, after which keys and replies get a turn.
REST = 0.002
RECHECK = 0.3  # Seconds between looks at blocks that have come or changed.
LONGEST = 200  # Characters in a phrase.


class SearchBox(Input, Typed):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"search--match", "search--current"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "step(1)", "Next match"),
        Binding("shift+enter,up", "step(-1)", "Previous match"),
        Binding("pageup", "page(-1)", "Scroll up"),
        Binding("pagedown", "page(1)", "Scroll down"),
        Binding("escape", "close", "Close"),
    ]

    def __init__(self, scroller: Scroller, count: Static) -> None:
        super().__init__(compact=True, max_length=LONGEST)
        self.cursor_blink = False
        self.scroller = scroller
        self.count = count
        self._came_from = scroller.screen.focused
        self._phrase: Phrase | None = None
        self._current: tuple[ScrollItem, int] | None = None  # A block, and which of its matches.
        self._found: dict[ScrollItem, tuple[str, list[Match]]] = {}  # With the text they are in.
        self._letters: dict[ScrollItem, tuple[object, str]] = {}  # With the `words` they are of.
        self._is_complete = True

    @property
    def content_width(self) -> int:
        """Steady while the line fits, since each change lays the whole screen out again."""
        return max(super().content_width, self.size.width)

    def on_mount(self) -> None:
        self.scroller.highlighter = self._highlighted

    def on_unmount(self) -> None:
        self.scroller.highlighter = None
        self.scroller.refresh()

    def on_blur(self) -> None:
        if self.app.app_focus:  # A glance at another window does not end it.
            self.scroller.scroll_relative(y=0)  # If that is the end, it follows again.
            self.query_ancestor(SearchBar).remove()

    def watch_value(self) -> None:
        self._phrase = Phrase(self.value) if self.value.strip() else None
        self._found, self._current, self._is_complete = {}, None, False
        self.scroller.refresh()
        self._search()

    def action_step(self, by: int) -> None:
        blocks, firsts, number = self._numbering()
        if total := firsts[-1]:
            number = 0 if number is None else (number + by) % total
            n = bisect_right(firsts, number) - 1
            self._go_to(blocks[n], number - firsts[n])

    def action_page(self, by: int) -> None:
        self.scroller.turn_page(by)

    def action_close(self) -> None:
        self.screen.set_focus(self._came_from)

    @work(exclusive=True)
    async def _search(self) -> None:
        """Goes to the nearest match, counts them all, and keeps the count true as blocks come."""
        while self._phrase:
            began = time.monotonic()
            for block, lines, is_behind in self._outwards():
                if time.monotonic() - began > SLICE:
                    self._show_count()
                    await asyncio.sleep(REST)
                    began = time.monotonic()
                if (matches := self._matches(block)) and not self._current:
                    near = [n for n, match in enumerate(matches) if match[0].line in lines]
                    if near:
                        self._go_to(block, near[-1 if is_behind else 0])
            self._is_complete = True
            self._show_count()
            await asyncio.sleep(RECHECK)
        self._show_count()

    def _outwards(self) -> list[tuple[ScrollItem, range, bool]]:
        """Blocks and their lines, from the top of the view to the end, and then back from it."""
        blocks, whole = self.scroller.blocks, range(sys.maxsize)
        top, into = self.scroller.block_at(round(self.scroller.scroll_y))
        n = blocks.index(top) if top and top in blocks else 0
        ahead = [(it, whole[into:] if it is top else whole, False) for it in blocks[n:]]
        behind = [(it, whole[:into] if it is top else whole, True) for it in blocks[: n + 1]]
        return ahead + behind[::-1]

    def _matches(self, block: ScrollItem) -> list[Match]:
        if not self._phrase or self._is_ruled_out(block, self._phrase):
            self._found.pop(block, None)
            return []
        text = self.scroller.text_of(block)
        if block not in self._found or self._found[block][0] is not text:
            self._found[block] = text, self._phrase.matches(text)
        return self._found[block][1]

    def _is_ruled_out(self, block: ScrollItem, phrase: Phrase) -> bool:
        """Whether it is known to have no match without the cost of drawing it."""
        if block.text is not None or not block.words:
            return False
        if block not in self._letters or self._letters[block][0] is not block.words:
            self._letters[block] = block.words, letters(block.words())
        return not phrase.could_be_in(self._letters[block][1])

    def _numbering(self) -> tuple[list[ScrollItem], list[int], int | None]:
        """The blocks searched, how many matches come before each, and before the current one."""
        blocks = [block for block in self.scroller.blocks if block in self._found]
        firsts = [0, *accumulate(len(self._found[block][1]) for block in blocks)]
        block, n = self._current or (None, 0)
        is_there = block in blocks and n < len(self._found[block][1])  # A draft may be dropped.
        return blocks, firsts, firsts[blocks.index(block)] + n if block and is_there else None

    def _go_to(self, block: ScrollItem, n: int) -> None:
        self._current = block, n
        self.scroller.reveal(block, self._found[block][1][n][0].line)
        self.scroller.refresh()
        self._show_count()

    def _show_count(self) -> None:
        _, (*_, total), number = self._numbering()
        found = f"{total:,}{'' if self._is_complete else '+'}"
        if total:
            count = f"{found} found" if number is None else f"{number + 1:,} of {found}"
        else:
            count = "" if not self._phrase else "no match" if self._is_complete else "…"
        if count != self.count.content:
            self.count.update(count, layout=False)

    def _highlighted(self, block: ScrollItem, y: int) -> Strip:
        line = block.lines[y]
        # A block that has changed has no matches until it is laid out again.
        for n, match in enumerate(self._matches(block) if block.width else []):
            if spans := [span for span in match if span.line == y]:
                kind = "search--current" if (block, n) == self._current else "search--match"
                style = self.get_component_rich_style(kind)
                line = _styled(line, spans[0].start, spans[-1].end, style)
        return line


class SearchBar(HorizontalGroup):
    def __init__(self, scroller: Scroller) -> None:
        super().__init__()
        self.box = SearchBox(scroller, Static(classes="count"))

    def compose(self) -> ComposeResult:
        yield Static("Find", classes="label")
        yield self.box
        yield self.box.count
        yield Static("↓ next · ↑ previous · esc close", classes="keys")


def _styled(line: Strip, start: int, end: int, style: Style) -> Strip:
    start, end = cell_len(line.text[:start]), cell_len(line.text[:end])
    marked = Segment.apply_style(line.crop(start, end), post_style=style)
    return Strip([*line.crop(0, start), *marked, *line.crop(end)])
