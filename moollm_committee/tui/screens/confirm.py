"""A question that is answered with yes or no."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Static

from moollm_committee.reports.writers.terminal import literal


class Confirm(ModalScreen[bool]):
    DEFAULT_CSS = """
    Confirm {
        align: center middle;
        background: $background 70%;

        Static { width: 70; max-width: 100%; padding: 1 2; border: round $accent; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "Yes"),
        Binding("enter", "usual", "The usual answer"),
        Binding("n,escape", "dismiss(False)", "No"),
    ]

    def __init__(self, question: str, usual: bool = True) -> None:
        """Enter gives the `usual` answer."""
        super().__init__()
        self.usual = usual
        self.question = Static(literal(question))
        self.question.border_subtitle = (
            "y or enter: yes · n or esc: no" if usual else "y: yes · n, enter or esc: no"
        )

    def compose(self) -> ComposeResult:
        yield self.question

    def action_usual(self) -> None:
        self.dismiss(self.usual)
