"""A list of any length that lays out only the blocks in sight."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from rich.console import RenderableType
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

GUTTER = 2


@dataclass(eq=False)
class ScrollItem:
    draw: Callable[[], RenderableType]
    gap: bool = False  # A blank line comes before it.
    colour: str = ""  # Of the bar beside it, if it has one.
    place: str = ""  # The entry of the record that it shows, if any.
    order: tuple[float, ...] = ()
    height: int = 4  # A guess, until it is laid out.
    width: int = 0  # That it was laid out for.
    lines: list[Strip] = field(default_factory=list)


class Scroller(ScrollView, can_focus=True):
    """Guessed heights are put right as blocks come into sight, and the view stays where it was."""

    DEFAULT_CSS = "Scroller { overflow-x: hidden; scrollbar-gutter: stable; }"

    def __init__(self, blocks: list[ScrollItem], following: bool = False) -> None:
        super().__init__()
        self.blocks = blocks
        self.following = following  # It keeps to the end as blocks are added.
        self._shown: list[ScrollItem] = []  # `blocks`, as of the last layout.
        self._tops = [0]
        self._base = Style()
        self._settling = False

    def settle(self) -> None:
        """Takes in whatever has happened to `blocks`."""
        room, y = self.scrollable_content_region.height, round(self.scroll_y)
        if self._settling or not (room and self._text_width > 0):
            return
        top, into = self.block_at(y)
        self._shown = list(self.blocks)
        first = self._shown.index(top) if top and top in self._shown else 0
        self._lay_out(len(self._shown) if self.following else first, room + into)
        self._tops = [0, *accumulate(block.height for block in self._shown)]
        self._settling = True
        # Not by assignment, which would lay the whole screen out again.
        self.set_reactive(ScrollView.virtual_size, Size(0, self._tops[-1]))
        self._scroll_update(self.virtual_size)
        y = self._tops[first] + (min(into, top.height - 1) if top else 0)
        if self.following:
            # A long reply, such as a verdict, is read from its start.
            is_reply = self._shown and not self._shown[-1].place
            y = self._tops[-2] if is_reply else self._tops[-1]
        self.scroll_target_y = self.scroll_y = min(y, self.max_scroll_y)
        self._settling = False
        self.refresh()

    def block_at(self, y: int) -> tuple[ScrollItem | None, int]:
        """The block that holds a line, and which of its lines that is."""
        n = bisect_right(self._tops, y) - 1
        return (self._shown[n], y - self._tops[n]) if 0 <= n < len(self._shown) else (None, 0)

    def top_of(self, block: ScrollItem) -> int:
        return self._tops[self._shown.index(block)]

    def on_resize(self) -> None:
        self.settle()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._settling:
            self.following = new_value >= self.max_scroll_y
            self.settle()

    def _scroll_to(self, *args: Any, **options: Any) -> bool:
        # An animation heads for a line whose number changes on the way.
        options["animate"] = False
        return super()._scroll_to(*args, **options)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # Too slow to work out for each line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        block, n = self.block_at(round(self.scroll_y) + y)
        if block is None or not block.gap <= n < len(block.lines):
            return Strip.blank(self.size.width, self._base)
        return self.dress(block, block.lines[n]).apply_style(self._base)

    def dress(self, block: ScrollItem, line: Strip) -> Strip:
        return Strip([Segment(" " * GUTTER), *line]).adjust_cell_length(self.size.width)

    @property
    def _text_width(self) -> int:
        return self.scrollable_content_region.width - GUTTER - 1

    def _lay_out(self, start: int, lines: int) -> None:
        """So many lines on each side of `start`, which is as far as a key can scroll."""
        for side in (self._shown[start:], self._shown[:start][::-1]):
            done = 0
            for block in side:
                if done > lines:
                    break
                if block.width != self._text_width:
                    self._draw(block)
                done += block.height

    def _draw(self, block: ScrollItem) -> None:
        console, block.width = self.app.console, self._text_width
        options = console.options.update(width=block.width, markup=False, highlight=False)
        drawn = console.render_lines(block.draw(), options, pad=False)
        lines = [Strip(line) for line in drawn]
        needs_gap = block.gap and lines and lines[0].text.strip()
        block.lines = [Strip([]), *lines] if needs_gap else lines
        block.height = len(block.lines)
