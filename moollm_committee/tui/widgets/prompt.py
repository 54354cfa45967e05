"""The command line, with its history and its list of completions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input, OptionList

from moollm_committee.text import one_line, printable

Completion = tuple[str, str, str]  # The whole line, the word that it adds, and a hint.


class Menu(OptionList, can_focus=False):
    """The completions. The prompt keeps the focus, and steers it."""


class Prompt(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", "Complete"),
        Binding("escape", "close_menu", "Close the list", show=False),
        Binding("up", "step(-1)", "Earlier command", show=False),
        Binding("down", "step(1)", "Later command", show=False),
    ]

    @dataclass
    class Entered(Message):
        line: str

    def __init__(self, menu: Menu, history: list[str]) -> None:
        super().__init__(select_on_focus=False)
        self.cursor_blink = False
        self.menu = menu
        self.history = history
        self.completer: Callable[[str], list[Completion]] = lambda line: []
        self._lines: list[str] = []  # What each row of the menu would make the line.
        self._back = 0  # How far back in the history the line is from.
        self._unsent = ""

    @property
    def content_width(self) -> int:
        """Steady while the line fits, since each change lays the whole screen out again."""
        return max(super().content_width, self.size.width)

    def fill(self, line: str) -> None:
        self.value, self.cursor_position = line, len(line)
        self.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._lines) or action not in ("complete", "close_menu")

    def watch_value(self) -> None:
        is_recalled = self._back and self.value == self.history[-self._back]
        self._offer([] if is_recalled else self.completer(self.value))

    async def on_key(self, event: events.Key) -> None:
        """Acts at once. Left to the app, Enter would be overtaken by letters typed after it."""
        bound = None if event.is_printable else self.screen.active_bindings.get(event.key)
        if bound and bound.node is self and await self.app.run_action(bound.binding.action, self):
            event.stop()

    def on_blur(self) -> None:
        self._offer([])

    def on_paste(self, event: events.Paste) -> None:
        """Keeps every line of what is pasted, where an Input would keep the first."""
        event.text = printable(one_line(event.text) + " " * event.text.endswith(" "))

    async def action_submit(self) -> None:
        if self._lines and self.menu.highlighted is not None:
            self.action_complete()
            return
        line, self._back, self.value = self.value.strip(), 0, ""
        if line and line not in self.history[-1:]:
            self.history.append(line)
        self.post_message(self.Entered(line))

    def action_complete(self) -> None:
        line = self._lines[self.menu.highlighted or 0]
        self.fill(line)
        self._offer([it for it in self.completer(line) if it[0] != line])

    def action_close_menu(self) -> None:
        self._offer([])

    def action_step(self, by: int) -> None:
        if self._lines:
            (self.menu.action_cursor_down if by > 0 else self.menu.action_cursor_up)()
        elif 0 <= self._back - by <= len(self.history):
            self._unsent = self._unsent if self._back else self.value
            self._back -= by
            self.fill(self.history[-self._back] if self._back else self._unsent)

    def _offer(self, completions: list[Completion]) -> None:
        if completions or self._lines:
            self._lines = [line for line, _, _ in completions]
            self.menu.set_options(
                Text.assemble((f"{printable(word):12}", "bold"), (hint, "dim"))
                for _, word, hint in completions
            )
            self.menu.highlighted = None
            self.menu.display = bool(completions)
            self.refresh_bindings()
