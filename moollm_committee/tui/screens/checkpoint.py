"""A protocol's question to the chair, as a form made from the answer's schema."""

from functools import partial
from typing import Any, ClassVar

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, Select, Static

from moollm_committee.errors import CommitteeError
from moollm_committee.journal.outcome import Pending
from moollm_committee.reports.checkpoint import for_the_chair
from moollm_committee.reports.writers import terminal
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs import Run
from moollm_committee.text import title

_ROOM_FOR_BUTTONS = 55


class Checkpoint(ModalScreen[bool]):
    """No button has the focus at first, so keys meant for the prompt can approve nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)", "Later"),
        Binding("left", "app.focus_previous", "Previous", show=False),
        Binding("right", "app.focus_next", "Next", show=False),
    ]

    def __init__(self, run: Run, pending: Pending) -> None:
        super().__init__()
        self.pending = pending
        self.names = run.state.names
        self.accept = run.answer
        self.material = terminal.draw(for_the_chair(run.state, run.outcome))
        self.fields: dict[str, dict[str, Any]] = dict(pending.schema["properties"])
        first = next(iter(self.fields))
        # A first field with a few choices is the decision itself, so each choice is a button.
        width = sum(max(cell_len(self._label(it)) + 3, 10) for it in _choices(self.fields[first]))
        self.decision = first if 0 < width <= _ROOM_FOR_BUTTONS else None
        self.inputs: dict[str, Input | Select[str]] = {}
        self.fault = Static(classes="fault", markup=False)

    def compose(self) -> ComposeResult:
        material = self.pending.material or ""
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Approval" if self.pending.approval else "Checkpoint"
            dialog.border_subtitle = "tab move · enter choose · esc later"
            dialog.set_class(material.count("\n") > 8 or len(material) > 600, "-long")
            yield VerticalScroll(Static(self.material), classes="first")
            yield Static(literal(self.pending.prompt, "bold"), classes="question")
            for name, field in self.fields.items():
                if name != self.decision:
                    self.inputs[name] = self._input(field)
                    yield HorizontalGroup(Label(literal(title(name))), self.inputs[name])
            yield self.fault
            choices = _choices(self.fields[self.decision]) if self.decision else ["Answer"]
            button = partial(Button, compact=True)
            yield HorizontalGroup(
                *(button(literal(self._label(it)), name=it) for it in choices),
                button("Later"),
                classes="buttons",
            )

    def on_input_submitted(self) -> None:
        if self.decision or len(self.inputs) > 1:
            self.focus_next()
        else:
            self._submit({})

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.name is None:
            self.dismiss(False)
        else:
            self._submit({self.decision: event.button.name} if self.decision else {})

    def _submit(self, answer: dict[str, Any]) -> None:
        for name, widget in self.inputs.items():
            if isinstance(value := widget.value, str) and value.strip():
                is_list = self.fields[name]["type"] == "array"
                answer[name] = [it.strip() for it in value.split("|")] if is_list else value
        try:
            self.accept(answer)
        except CommitteeError as error:
            self.fault.update(literal(error.message))
        else:
            self.dismiss(True)

    def _input(self, field: dict[str, Any]) -> Input | Select[str]:
        if choices := _choices(field):
            return Select([(literal(self._label(it)), it) for it in choices], compact=True)
        hint = "one | another" if field["type"] == "array" else field.get("description", "")
        return Input(placeholder=literal(hint).plain, compact=True)

    def _label(self, choice: str) -> str:
        return self.names.label(choice) or title(choice)


def _choices(field: dict[str, Any]) -> list[str]:
    return ["yes", "no"] if field["type"] == "boolean" else list(field.get("enum", ()))
