"""The transcript: the turns of a run and the replies to commands, with a cursor on the turns."""

from dataclasses import dataclass
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip

from moollm_committee.tui.widgets.scroller import Scroller, ScrollItem


class Transcript(Scroller):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"transcript--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Turns", key_display="↑↓"),
        Binding("down,j", "move(1)", "Next turn", show=False),
        Binding("enter", "inspect", "Inspect"),
        Binding("c", "copy", "Copy", show=False),
    ]

    @dataclass
    class Chosen(Message):
        place: str

    def __init__(self, blocks: list[ScrollItem]) -> None:
        super().__init__(blocks, following=True)
        self.cursor: ScrollItem | None = None

    def on_focus(self) -> None:
        self.action_move(0)

    def on_blur(self) -> None:
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        block, _ = self.block_at(round(self.scroll_y) + at.y) if at else (None, 0)
        if block and block.place:
            self.cursor = block
            self.refresh()
            if event.chain > 1:
                self.action_inspect()

    def action_move(self, by: int) -> None:
        """Moves by so many turns or, if the cursor is out of sight, to the last turn in sight."""
        self.settle()
        room, y = self.room, round(self.scroll_y)
        seen = (self.block_at(y + n)[0] for n in range(room))
        in_sight = [block for block in seen if block and block.place]
        turns = [block for block in self.blocks if block.place]
        if self.cursor not in in_sight:
            self.cursor = in_sight[-1] if in_sight else None
            self.scroll_to(y=y + (0 if in_sight else by * 3))
        elif self.cursor and 0 <= (n := turns.index(self.cursor) + by) < len(turns) and by:
            self.cursor = turns[n]
            self.following = False
            self.settle(reach=by)  # Its height may still be a guess.
            top, y = self.top_of(self.cursor), round(self.scroll_y)
            self.scroll_to(y=min(top, max(y, top + self.cursor.height - room)))
        else:
            self.scroll_to(y=y + by * 3)
        self.refresh()

    def action_inspect(self) -> None:
        if self.cursor in self.blocks and self.cursor:
            self.post_message(self.Chosen(self.cursor.place))

    def action_copy(self) -> None:
        if self.cursor:
            lines = (line.text.rstrip() for line in self.cursor.lines)
            self.app.copy_to_clipboard("\n".join(lines).strip())
            self.notify("Copied.", timeout=2)

    def _show(self, first: int, into: int, reach: int = 0) -> None:
        super()._show(first, into, reach)
        hint = None if self.is_vertical_scroll_end else "more: Page Down"
        if hint != self.border_subtitle:  # Setting it repaints every line.
            self.border_subtitle = hint

    def dress(self, block: ScrollItem, line: Strip) -> Strip:
        if not block.colour:
            return super().dress(block, line)
        is_cursor = block is self.cursor and self.has_focus
        bar = Segment("█ " if is_cursor else "▎ ", Style(color=block.colour))
        dressed = Strip([bar, *line]).adjust_cell_length(self.size.width)
        highlight = self.get_component_rich_style("transcript--cursor")
        return dressed.apply_style(highlight) if is_cursor else dressed
