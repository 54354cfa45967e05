"""A list of any length that lays out only the blocks in sight."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.segment import Segment
from rich.style import Style
from textual.binding import Binding, BindingType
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
    is_reply: bool = True  # To a command. The view waits at its top, and moves on with a debate.
    order: tuple[float, ...] = ()
    # Some text that has all its words. A search draws only the blocks that this leaves in doubt.
    words: Callable[[], str] | None = None
    height: int = 4  # A guess, until it is laid out.
    width: int = 0  # That it was laid out for.
    lines: list[Strip] = field(default_factory=list)
    text: str | None = None  # Its lines without their styles, once it has been drawn.

    def change(self, draw: Callable[[], RenderableType]) -> None:
        self.draw, self.width, self.text = draw, 0, None


class Scroller(ScrollView, can_focus=True):
    """Guessed heights are put right as blocks come into sight, and the view stays where it was."""

    DEFAULT_CSS = "Scroller { overflow-x: hidden; scrollbar-gutter: stable; }"
    # With priority, so that the letters typed straight after it go to the search.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "app.find", "Find", show=False, priority=True)
    ]

    def __init__(self, blocks: list[ScrollItem], following: bool = False) -> None:
        super().__init__()
        self.blocks = blocks
        self.following = following  # It keeps up as blocks are added.
        self.highlighter: Callable[[ScrollItem, int], Strip] | None = None  # Gives a block's line.
        self._shown: list[ScrollItem] = []  # `blocks`, as of the last layout.
        self._tops = [0]
        self._rows: list[object] = []  # What was in sight then.
        self.held: ScrollItem | None = None  # Following goes no further than its top.
        self._last_read: ScrollItem | None = None
        self._base = Style()

    @property
    def room(self) -> int:
        """How many lines are in sight."""
        return self.scrollable_content_region.height

    def follow(self) -> None:
        """Keeps to the end from the next `settle` on. What is there already counts as read."""
        self.following, self.held = True, None
        self.mark_read()

    def mark_read(self) -> None:
        """No reply that is there now will hold the view back from a later one."""
        self._last_read = self.blocks[-1] if self.blocks else None

    def settle(self, reach: int = 0) -> None:
        """Takes in any change to `blocks`, and lays out `reach` lines below the view, or above."""
        if not (self.room and self._text_width > 0):
            return
        top, into = self.block_at(round(self.scroll_y))
        was_first = self._shown.index(top) if top else 0
        self._shown = list(self.blocks)
        if self.following:
            self._show(self._first_unread(), 0, reach)
        elif top and top in self._shown:
            self._show(self._shown.index(top), into, reach)
        else:
            self._show(min(was_first, len(self._shown)), 0, reach)

    def reveal(self, block: ScrollItem, line: int) -> None:
        """Stops at a line of a block, which is put near the top if it is out of sight."""
        self.following = False
        self.settle()
        if block not in self._shown:
            return
        if not (block.width and 0 <= self.top_of(block) + line - self.scroll_y < self.room - 1):
            self._show(self._shown.index(block), line - self.room // 3)

    def block_at(self, y: int) -> tuple[ScrollItem | None, int]:
        """The block that holds a line, and which of its lines that is."""
        n = bisect_right(self._tops, y) - 1
        return (self._shown[n], y - self._tops[n]) if 0 <= n < len(self._shown) else (None, 0)

    def top_of(self, block: ScrollItem) -> int:
        return self._tops[self._shown.index(block)]

    def text_of(self, block: ScrollItem) -> str:
        """Draws the block if need be, and keeps only the text."""
        if block.text is None:
            block.text = _plain(self._lines_of(block))
        return block.text

    def turn_page(self, by: int) -> None:
        self.scroll_to(y=self.scroll_y + by * (self.room - 1))

    def scroll_home(self, **options: Any) -> None:
        self.following = False
        self._show(0, 0)

    def scroll_end(self, **options: Any) -> None:
        self.follow()
        self.settle()

    def on_resize(self) -> None:
        self.settle()

    def _scroll_to(self, x: float | None = None, y: float | None = None, **options: Any) -> bool:
        """Keys, the wheel and the bar all end here. None is animated: line numbers change."""
        if y is None:
            return False
        by = round(y - self.scroll_y)
        self.following = False
        self.settle(reach=by if abs(by) <= self.room else 0)  # So that no line is passed over.
        was = self.scroll_y
        if was + by >= self.max_scroll_y:
            self.follow()
        self.scroll_y = was + by
        self.settle()
        return self.scroll_y != was

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # Too slow to work out for each line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        block, n = self.block_at(round(self.scroll_y) + y)
        if block is None or not block.gap <= n < len(block.lines):
            return Strip.blank(self.size.width, self._base)
        line = self.highlighter(block, n) if self.highlighter else block.lines[n]
        return self.dress(block, line).apply_style(self._base)

    def dress(self, block: ScrollItem, line: Strip) -> Strip:
        return Strip([Segment(" " * GUTTER), *line]).adjust_cell_length(self.size.width)

    @property
    def _text_width(self) -> int:
        return self.scrollable_content_region.width - GUTTER - 1

    def _first_unread(self) -> int:
        """Replies to a command, such as a verdict, are read from the start of the first."""
        n = len(self._shown)
        while n and self._shown[n - 1].is_reply and self._shown[n - 1] is not self._last_read:
            n -= 1
        return min(n, self._shown.index(self.held)) if self.held in self._shown else n

    def _show(self, first: int, into: int, reach: int = 0) -> None:
        """Puts the top of the view `into` lines below that of a block, as far as the end allows."""
        room = self.room
        if into > 0:  # The block may have become shorter.
            into = min(into, self._lay_out([self._shown[first]], 1) - 1)
        below = self._lay_out(self._shown[first:], into + room + max(reach, 0))
        above = max(-into, room - below) - min(reach, 0)
        self._lay_out(reversed(self._shown[:first]), above)
        self._tops = [0, *accumulate(block.height for block in self._shown)]
        # Not by assignment, which would lay the whole screen out again.
        self.set_reactive(ScrollView.virtual_size, Size(0, self._tops[-1]))
        self._scroll_update(self.virtual_size)
        self.scroll_target_y = self.scroll_y = self._tops[first] + into
        # Painting is slow, and a reply that streams in changes few lines at a time.
        rows: list[object] = [self._row(y) for y in range(room)]
        for y, (now, was) in enumerate(zip_longest(rows, self._rows)):
            if now != was:
                self.refresh_line(round(self.scroll_y) + y)
        self._rows = rows

    def _row(self, y: int) -> tuple[ScrollItem | None, Strip | None]:
        block, n = self.block_at(round(self.scroll_y) + y)
        return block, block.lines[n] if block and n < len(block.lines) else None

    def _lay_out(self, blocks: Iterable[ScrollItem], lines: int) -> int:
        """Enough of them to fill so many lines. Returns how many they do fill."""
        done, width = 0, self._text_width
        for block in blocks:
            if done >= lines:
                break
            if block.width != width:
                block.lines, block.width = self._lines_of(block), width
                block.height, block.text = len(block.lines), _plain(block.lines)
            done += block.height
        return done

    def _lines_of(self, block: ScrollItem) -> list[Strip]:
        console = self.app.console
        options = console.options.update(width=self._text_width, markup=False, highlight=False)
        drawn = console.render_lines(block.draw(), options, pad=False)
        lines = [Strip(Segment.simplify(line)) for line in drawn]
        needs_gap = block.gap and lines and lines[0].text.strip()
        return [Strip([]), *lines] if needs_gap else lines


def _plain(lines: list[Strip]) -> str:
    return "\n".join(line.text for line in lines)
