"""The command line, which grows with its text. It has a history and a list of completions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList, TextArea
from textual.widgets.text_area import Edit, EditResult

from moollm_committee.text import printable
from moollm_committee.tui.widgets.keyboard import Typed

if TYPE_CHECKING:
    from moollm_committee.tui.commands.completion import Completion

LONGEST_SHOWN = 5_000  # Characters. Editing a longer paste in place would make every key slow.
OPENING = 120  # Characters that are shown of such a paste.

_LINE_END = re.compile("\r\n?|[\u2028\u2029]")
_LEFT_TO_THE_APP = ("cursor_page_up", "cursor_page_down", "select_line", "select_all")


class Menu(OptionList, can_focus=False):
    """The completions. The prompt keeps the focus, and steers it."""


class Prompt(TextArea, Typed):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Send", show=False),
        Binding("ctrl+j,shift+enter,alt+enter", "break_line", "New line", show=False),
        Binding("tab", "complete", "Complete", show=False),
        Binding("escape", "close_menu", "Close the list", show=False),
        Binding("up", "step(-1)", "Earlier command", show=False),
        Binding("down", "step(1)", "Later command", show=False),
    ]

    @dataclass
    class Entered(Message):
        line: str

    def __init__(self, menu: Menu, sent: list[str]) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = self.match_cursor_bracket = False
        self.menu = menu
        self.sent = sent
        self.completer: Callable[[str, str], list[Completion]] = lambda before, after: []
        self._offered: list[Completion] = []
        self._offered_at = self.cursor_location
        self._folded: dict[str, str] = {}  # The rest of each long paste, by the mark in its place.
        self._back = 0  # How far back in the history the text is from.
        self._unsent = ""

    @property
    def value(self) -> str:
        """What Enter would send."""
        marks = "|".join(map(re.escape, self._folded))
        return re.sub(marks, lambda mark: self._folded[mark[0]], self.text) if marks else self.text

    def fill(self, line: str) -> None:
        self._replace_all(self._fitted(line))
        self._complete_here()
        self.focus()

    def validate_placeholder(self, hint: str | Content) -> Content:
        return Content.from_text(hint, markup=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("complete", "close_menu"):
            return bool(self._offered)
        if action in ("cursor_line_start", "cursor_line_end"):  # Or they scroll the transcript.
            return bool(self.text)
        return action not in _LEFT_TO_THE_APP

    def edit(self, edit: Edit) -> EditResult:
        """The mark of a long paste stays whole or goes whole, so none of it is lost unseen."""
        top, bottom = edit.top, edit.bottom
        for mark in self._folded:
            for row in {top[0], bottom[0]} & {*range(self.document.line_count)}:
                for found in re.finditer(re.escape(mark), self.document[row]):
                    start, end = (row, found.start()), (row, found.end())
                    if start < top == bottom < end:
                        top = bottom = end
                    top = start if start < top < end else top
                    bottom = end if start < bottom < end else bottom
        result = super().edit(Edit(edit.text, top, bottom, edit.maintain_selection_offset))
        self.scroll_cursor_visible()
        self._complete_here()
        return result

    def on_text_area_selection_changed(self) -> None:
        if self.cursor_location != self._offered_at:
            self._offer([])

    def on_blur(self) -> None:
        self._offer([])

    def on_resize(self) -> None:
        self.call_next(self.scroll_cursor_visible)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.text = self._fitted(event.text)

    def action_submit(self) -> None:
        if self._offered and self.menu.highlighted is not None:
            self.action_complete()
            return
        line, self._back = self.value.strip(), 0
        self._replace_all("")
        self._folded.clear()
        if line and line not in self.sent[-1:]:
            self.sent.append(line)
        self.post_message(self.Entered(line))

    def action_break_line(self) -> None:
        self.replace("\n", *self.selection, maintain_selection_offset=False)

    def action_complete(self) -> None:
        chosen = self._offered[self.menu.highlighted or 0]
        self._replace_all(chosen.before, chosen.after)
        more = self.completer(chosen.before, chosen.after)
        self._offer([it for it in more if it.before != chosen.before])

    def action_close_menu(self) -> None:
        self._offer([])

    def action_step(self, by: int) -> None:
        """Through the completions, or else the lines of the text, and past those the history."""
        at_edge = (
            self.navigator.is_last_wrapped_line if by > 0 else self.navigator.is_first_wrapped_line
        )
        if self._offered:
            (self.menu.action_cursor_down if by > 0 else self.menu.action_cursor_up)()
        elif not at_edge(self.cursor_location):
            (self.action_cursor_down if by > 0 else self.action_cursor_up)()
        elif 0 <= self._back - by <= len(self.sent):
            self._unsent = self._unsent if self._back else self.text
            self._back -= by
            self._replace_all(self._fitted(self.sent[-self._back]) if self._back else self._unsent)

    def _fitted(self, text: str) -> str:
        text = printable(_LINE_END.sub("\n", text))
        if len(text) <= LONGEST_SHOWN:
            return text
        mark = f"[paste {len(self._folded) + 1}: {len(text) - OPENING:,} more characters]"
        self._folded[mark] = text[OPENING:]
        return text[:OPENING] + mark

    def _replace_all(self, before: str, after: str = "") -> None:
        self._offer([])
        self.load_text(before + after)
        self.move_cursor((before.count("\n"), len(before.rpartition("\n")[2])))

    def _complete_here(self) -> None:
        before = self.get_text_range((0, 0), self.cursor_location)
        self._offer(self.completer(before, self.text[len(before) :]))

    def _offer(self, completions: "list[Completion]") -> None:
        if completions or self._offered:
            self._offered, self._offered_at = completions, self.cursor_location
            self.menu.set_options(
                Text.assemble((f"{printable(it.word):11} ", "bold"), (printable(it.hint), "dim"))
                for it in completions
            )
            self.menu.highlighted = None
            self.menu.display = bool(completions)
