"""The console's layout, and the keys that only change how it looks."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import constants
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, HorizontalGroup
from textual.widgets import Footer, OptionList, Static

from moollm_committee.errors import CommitteeError
from moollm_committee.tui.preferences import Preferences
from moollm_committee.tui.themes import DARK, LIGHT, named_colours
from moollm_committee.tui.widgets.prompt import Menu, Prompt
from moollm_committee.tui.widgets.scroller import ScrollItem
from moollm_committee.tui.widgets.sidebar import Lines, Sidebar
from moollm_committee.tui.widgets.transcript import Transcript

if TYPE_CHECKING:
    from moollm_committee.tui.screens.editor import Editor

WELCOME = """\
[bold]Put a hard question to the committee.[/]

Type it below, and press Enter:

  [italic]Should we take a fixed-price job from a
  client whose last agency walked out?[/]

Each Enter then takes the next step.

  [bold]DEBATE[/]      the members argue and vote
  [bold]SYNTHESIZE[/]  the clerk writes it up
  [bold]EVALUATE[/]    an outsider grades it

[dim]ATTACH adds files, CONVENE seats others,
MODEL picks the model, and HELP lists all.[/]"""


class Window(App[CommitteeError]):
    TITLE = "committee"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = "Prompt, .first"
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (70, "-narrow"), (110, "-wide"), (150, "-vast")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+b", "toggle_sidebar", "Show or hide the panels", show=False),
        Binding("ctrl+t", "toggle_theme", "Light or dark", show=False),
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("escape", "to_prompt", "Back to the prompt", show=False),
        Binding("pageup", "page(-1)", "Scroll up", show=False),
        Binding("pagedown", "page(1)", "Scroll down", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences.load()
        self.editor: Editor | None = None
        self.masthead = Static(Text("committee", "bold"), id="masthead")
        self.activity = Static(id="activity")
        self.transcript = Transcript([ScrollItem(partial(Text.from_markup, WELCOME))])
        self.sidebar = Sidebar()
        self.floor = Horizontal(self.transcript, self.sidebar)
        self.next_run = Lines(id="next-run")
        self.prompt = Prompt(Menu(compact=True), self.preferences.history)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.ansi_theme_dark, self.ansi_theme_light = named_colours(DARK), named_colours(LIGHT)
        wishes = (self.preferences.theme, constants.DEFAULT_THEME)
        known = self.available_themes.keys() - {"textual-dark"}  # Textual's own default.
        self.theme = next((name for name in wishes if name in known), DARK.name)

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(self.masthead, self.activity, id="top")
        yield self.floor
        yield self.next_run
        yield self.prompt.menu
        yield self.prompt
        yield Footer(compact=True)

    async def on_unmount(self) -> None:
        self.preferences.theme = self.theme
        self.preferences.save()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list is self.prompt.menu:
            self.prompt.action_complete()

    def on_editor_closed(self) -> None:
        self.open_editor(None)

    def open_editor(self, editor: "Editor | None") -> None:
        if editor and self.editor and not self.editor.may_close():
            return
        if self.editor:
            self.editor.remove()
        self.editor = editor
        self.floor.set_class(editor is not None, "-editing")
        if editor:
            self.floor.mount(editor)
        else:
            self.prompt.focus()

    def action_toggle_theme(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def action_toggle_sidebar(self) -> None:
        self.sidebar.set_classes("-hidden" * self.sidebar.display)  # It is no longer aside.

    def action_to_prompt(self) -> None:
        self.prompt.focus()

    def action_page(self, by: int) -> None:
        transcript = self.transcript
        transcript.scroll_to(y=transcript.scroll_y + by * (transcript.size.height - 1))

    async def action_quit(self) -> None:
        if not self.editor or self.editor.may_close():
            self.exit()
