"""A list to choose from, narrowed as you type: runs, files, protocols."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from moollm_committee.reports.colours import STATUS_STYLES
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.text import fold, one_line


class Picker(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Close"),
        Binding("up", "list('cursor_up')", "Up"),
        Binding("down", "list('cursor_down')", "Down"),
        Binding("pageup", "list('page_up')", "Page up"),
        Binding("pagedown", "list('page_down')", "Page down"),
    ]

    def __init__(self, title: str, rows: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        self.heading = title
        widths = [max(map(cell_len, it)) for it in zip_longest(*rows.values(), fillvalue="")]
        self.rows = {key: _line(cells, widths) for key, cells in rows.items()}
        self.options = OptionList(compact=True)
        self.options.can_focus = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = literal(self.heading)
            dialog.border_subtitle = "↑↓ choose · enter open · esc close"
            yield Input(placeholder="Type to narrow the list", compact=True, classes="first")
            yield self.options

    def on_mount(self) -> None:
        self._narrow("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def on_input_submitted(self) -> None:
        self.options.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option.id)

    async def action_list(self, action: str) -> None:
        await self.options.run_action(action)

    def _narrow(self, wanted: str) -> None:
        words = fold(wanted).split()
        self.options.set_options(
            Option(line, key)
            for key, line in self.rows.items()
            if all(word in fold(line.plain) for word in words)
        )
        self.options.action_first()


def _line(cells: Sequence[str], widths: Sequence[int]) -> Text:
    texts = [literal(one_line(cell), STATUS_STYLES.get(cell, "")) for cell in cells]
    for text, width in zip(texts[:-1], widths, strict=False):
        text.truncate(width, pad=True)
    return Text("  ").join(texts)
