"""The YAML editor pane. It checks the text as it is typed, and follows changes made outside."""

import asyncio
from textwrap import shorten
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Static, TextArea
from textual.widgets.text_area import TextAreaTheme

from moollm_committee.errors import CommitteeError, Problem
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.text import plural, printable
from moollm_committee.tui.commands.drafts import FileDraft
from moollm_committee.tui.screens.confirm import Confirm

# Named colours, which follow the console's theme.
_SYNTAX = {
    "yaml.field": "bold blue",
    "comment": "dim italic",
    "number": "yellow",
    "boolean": "yellow",
}
_THEME = TextAreaTheme("yaml", syntax_styles={k: Style.parse(v) for k, v in _SYNTAX.items()})

PAUSE = 0.2  # Seconds without a key before the text is checked.
DISK_CHECK = 0.5


class YamlArea(TextArea):
    """Marks each faulty line, and writes its cause after it."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"yaml-area--fault", "yaml-area--cause"}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "indent", "Indent", show=False)]

    def __init__(self, text: str) -> None:
        self.causes: dict[int, str] = {}
        super().__init__(text, language="yaml", show_line_numbers=True, compact=True)
        self.register_theme(_THEME)
        self.theme = _THEME.name
        self.highlight_cursor_line = False  # It would hide the fault on the line being typed.

    def mark(self, causes: dict[int, str]) -> None:
        self.causes = causes
        self.notify_style_update()
        self.refresh()

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        if printable(line.plain) != line.plain:  # One for one, so that the cursor stays true.
            line.plain = "".join(it if printable(it) == it else "\ufffd" for it in line.plain)
        if cause := self.causes.get(line_index + 1):
            line.stylize(self.get_component_rich_style("yaml-area--fault"))
            style = self.get_component_rich_style("yaml-area--cause")
            line.append("  ").append(f"◀ {' '.join(literal(cause).plain.split())}", style)
        return line

    def action_indent(self) -> None:
        self.insert(" " * (2 - self.cursor_location[1] % 2))


class Editor(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save"),
        Binding("f8", "next_problem", "Next problem", show=False),
        Binding("escape", "close", "Close"),
    ]

    class Closed(Message):
        pass

    def __init__(self, draft: FileDraft) -> None:
        super().__init__()
        self.draft = draft
        self.area = YamlArea(draft.saved)
        self.report = Static(markup=False)
        self.problems: list[Problem] = []
        self._warned = ""  # What the last warning was about. Doing that again goes ahead.

    def compose(self) -> ComposeResult:
        yield self.area
        yield self.report

    def on_mount(self) -> None:
        self.area.focus()
        self.on_text_area_changed()
        self.set_interval(DISK_CHECK, self.follow_disk)

    def on_text_area_changed(self) -> None:
        self._warned = ""
        self._retitle()
        self._check()

    def may_close(self) -> bool:
        is_saved = self.area.text == self.draft.saved
        return is_saved or self._insists("closing", "Not saved. Do that again to drop the changes.")

    def follow_disk(self) -> None:
        """Takes in a change made outside, unless that would lose one made here."""
        try:
            text = self.draft.on_disk()
        except CommitteeError:
            return  # It may be half written. Saving reports it, if it lasts.
        if text != self.draft.saved and self.area.text == self.draft.saved:
            self.draft.saved, cursor = text, self.area.cursor_location
            self.area.load_text(text)
            self.area.move_cursor(cursor)

    async def action_save(self) -> None:
        """Checks the text afresh, since the check that follows the typing may lag behind it."""
        text = self.area.text
        self.workers.cancel_node(self)
        self._mark(await asyncio.to_thread(self.draft.problems, text))
        if not self.problems:
            self._save(text)
            return

        def answered(insists: bool | None) -> None:
            if insists:
                self._save(text)
            else:
                self._report("Not saved.")
                self.action_next_problem()

        self.app.push_screen(Confirm(self._question(), usual=False), answered)

    def action_close(self) -> None:
        if self.may_close():
            self.post_message(self.Closed())

    def action_next_problem(self) -> None:
        if lines := sorted(self.area.causes):
            here = self.area.cursor_location[0] + 1
            line = next((line for line in lines if line > here), lines[0])
            self.area.move_cursor((line - 1, 0), center=True)

    @work(exclusive=True)
    async def _check(self) -> None:
        await asyncio.sleep(PAUSE)
        self._mark(await asyncio.to_thread(self.draft.problems, self.area.text))
        is_copy = not self.draft.target.exists() and self.draft.source.exists()
        if not self._warned:
            self._report("This is shipped. Saving makes your own copy." if is_copy else "")

    def _mark(self, problems: list[Problem]) -> None:
        self.problems, last = problems, self.area.document.line_count
        own = (it for it in reversed(problems) if it.file == self.draft.name)
        self.area.mark({min(max(it.line, 1), last): it.cause for it in own})
        self.border_subtitle = plural(len(problems), "problem") if problems else "valid"
        self.set_class(bool(problems), "-faulty")

    def _question(self) -> str:
        first, count = self.problems[0], plural(len(self.problems), "problem")
        fault = shorten(f"{self._located(first)} {first.fix}", 400, placeholder="…")
        return f"This has {count}, so runs that use it would fail.\n\n{fault}\n\nSave it anyway?"

    def _save(self, text: str) -> None:
        warning = "The file has changed outside. Save again to overwrite it."
        try:
            if self.draft.on_disk() == self.draft.saved or self._insists("saving", warning):
                self.draft.save(text)
                self._retitle()
                self._report(
                    "Saved. Runs that use it will fail until it is mended."
                    if self.problems
                    else "Saved. The next run, or a FORK that names it, reads it."
                )
        except CommitteeError as error:
            self.report.update(literal(error, "red"))

    def _report(self, remark: str) -> None:
        lines = [literal(remark, "dim")] * bool(remark)
        for it in self.problems:
            lines.append(Text.assemble(literal(f"{self._located(it)} ", "red"), literal(it.fix)))
        self.report.update(Text("\n").join(lines))

    def _located(self, problem: Problem) -> str:
        if problem.file != self.draft.name:
            return f"{problem.file}:{problem.line}: {problem.cause}"
        return f"Line {problem.line}: {problem.cause}" if problem.line else problem.cause

    def _insists(self, action: str, warning: str) -> bool:
        insists, self._warned = self._warned == action, action
        if not insists:
            self.report.update(literal(warning, "bold yellow"))
        return insists

    def _retitle(self) -> None:
        is_changed = self.area.text != self.draft.saved
        self.border_title = literal(self.draft.name + " ●" * is_changed)
