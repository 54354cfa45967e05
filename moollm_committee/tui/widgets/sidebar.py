"""The panels beside the transcript."""

from rich.console import Group
from rich.text import Text
from textual.containers import VerticalScroll
from textual.widgets import Static

PANELS = ("Roster", "Rubric", "Marks", "Arguments", "Moved")


class Lines(Static):
    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.border_title, self.display = title, False
        self.lines: list[Text] = []

    def show(self, lines: list[Text]) -> None:
        """Laying the screen out is slow, so that is done only for a new number of lines."""
        if lines != self.lines:
            text = Text("\n", no_wrap=True, overflow="ellipsis").join(lines)
            self.update(Group(text), layout=len(lines) != len(self.lines))
            self.lines, self.display = lines, bool(lines)


class Sidebar(VerticalScroll):
    def __init__(self) -> None:
        self.panels = {title: Lines(title) for title in PANELS}
        super().__init__(*self.panels.values())

    @property
    def room(self) -> int:
        """The width inside a panel."""
        return self.scrollable_content_region.width - 4

    def show(self, contents: dict[str, list[Text]]) -> None:
        for title, panel in self.panels.items():
            panel.show(contents.get(title, []))
