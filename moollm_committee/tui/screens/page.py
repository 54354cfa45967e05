"""Something to read and put away: the help, a prompt, or where things stand."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from moollm_committee.reports.writers.terminal import literal
from moollm_committee.tui.widgets.scroller import Scroller, ScrollItem


class Page(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,enter", "dismiss", "Close"),
        Binding("f4,s", "sources", "Sources"),
    ]

    def __init__(
        self, title: str, parts: Sequence[RenderableType], sources: Sequence[RenderableType] = ()
    ) -> None:
        super().__init__()
        self.sources = sources
        self.text = Scroller([ScrollItem(partial(Group, part)) for part in parts])
        self.text.border_title = literal(title)
        self.text.border_subtitle = f"↑↓ scroll · {'s sources · ' * bool(sources)}esc close"

    def compose(self) -> ComposeResult:
        yield self.text.add_class("dialog", "first")

    def action_sources(self) -> None:
        if self.sources:
            self.app.push_screen(Page("Sources", self.sources))
