"""Joins a session to the screen. It brings in the engine, so it is imported after first paint."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from itertools import cycle

from rich.console import RenderableType
from rich.text import Text

from moollm_committee.errors import CommitteeError, FileError, InputError
from moollm_committee.journal.events import Activity, Draft, Requested, Stamped
from moollm_committee.journal.outcome import Pending
from moollm_committee.record import is_aside
from moollm_committee.reports import prose
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.runs import Run, Signal
from moollm_committee.tui import panels
from moollm_committee.tui.commands import overview, records
from moollm_committee.tui.commands.completion import complete
from moollm_committee.tui.commands.dispatch import execute
from moollm_committee.tui.commands.drafts import FileDraft
from moollm_committee.tui.commands.registry import COMMANDS, Quit
from moollm_committee.tui.commands.session import Opener
from moollm_committee.tui.narrator import Narrator
from moollm_committee.tui.next_run_strip import NextRunStrip
from moollm_committee.tui.screens.checkpoint import Checkpoint
from moollm_committee.tui.screens.confirm import Confirm
from moollm_committee.tui.screens.editor import Editor
from moollm_committee.tui.screens.page import Page
from moollm_committee.tui.screens.picker import Picker
from moollm_committee.tui.window import Window
from moollm_committee.tuning.spending import Meter

FRAME = 0.1  # Seconds. However fast replies stream, the screen changes no more often than this.
FILE_CHECK = 1.0
ECHO_LINES, ECHO_CHARACTERS = 6, 500  # Of a typed line, when it is shown back.


class Controller:
    """The `View` of the console's screen."""

    commands = COMMANDS

    def __init__(self, app: Window, open_session: Opener) -> None:
        self.app = app
        self.narrator = Narrator(app.transcript.blocks)
        self.session = open_session(self)
        self.strip = NextRunStrip(self.session, app.next_run)
        self._meter = Meter(self.session.client.journal)
        self._run: Run | None = None
        self._status = ""
        self._spinner = cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
        self._stale = True  # The transcript has changed since it was drawn.
        self._is_unanswered = False  # The latest command has shown nothing yet.
        self._drawn: object = None  # What the panels were drawn from.

    async def begin(self) -> None:
        self.app.prompt.completer = partial(complete, self.session)
        await self.check_files()
        self.app.set_interval(FRAME, self.draw)
        self.app.set_interval(FILE_CHECK, lambda: self.app.run_worker(self.check_files()))

    async def run_line(self, line: str, is_typed: bool) -> None:
        if line.lower() in ("", "y", "yes"):
            async with self.session.turn:  # What comes next depends on the lines typed before.
                if not line or self.session.offer or self.session.proposal:
                    line = panels.suggestion(self.session)[0]
            if not line:
                return
        if is_typed:
            self.show(Text.assemble(("❯ ", "bold"), literal(_opening(line)), style="dim"))
            self.app.transcript.follow()
        self._is_unanswered = True
        try:
            await execute(self.session, line)
        except Quit:
            await self.app.run_action("quit")
        except Exception as error:  # A fault of ours must not cost an unsaved edit or the run.
            self.complain(CommitteeError(f"Something unexpected went wrong: {error!r}"))
        self.draw()

    def inspect(self, place: str) -> None:
        try:
            if not records.show_prompt(self.session, place):
                self.app.notify("No model wrote this, so there is no prompt behind it.", timeout=3)
        except CommitteeError as error:
            self.complain(error)

    async def check_files(self) -> None:
        if not self.session.turn.locked():
            async with self.session.turn:
                try:
                    await self.session.reload()
                except InputError as error:
                    self.complain(error)
        self.draw()

    def show(self, *parts: RenderableType, wide: bool = False) -> None:
        if wide:
            self.app.sidebar.add_class("-aside")
        if self._is_unanswered:
            self._is_unanswered = False
            self.app.transcript.mark_read()
        self.narrator.note(*parts)
        self._stale = True

    def complain(self, error: CommitteeError) -> None:
        parts = [literal(error.message, "red"), *[literal(error.remedy)] * bool(error.remedy)]
        if isinstance(error, FileError) and error.problems[0].line:
            parts.append(literal(f"To fix it here: EDIT {error.problems[0].file}", "dim"))
        self.app.transcript.held = None
        self.app.transcript.mark_read()
        self.narrator.note(*parts, colour="red")
        self._stale = True

    def status(self, text: str) -> None:
        self._status = text

    def page(
        self, title: str, parts: Sequence[RenderableType], sources: Sequence[RenderableType] = ()
    ) -> None:
        self.app.push_screen(Page(title, parts, sources))

    def follow(self, run: Run | None, replay: bool = False, keep: bool = False) -> None:
        if self._run:
            self._run.listeners.remove(self._hear)
        self.app.sidebar.remove_class("-aside")
        if replay or not run:
            (self.narrator.next_run if keep else self.narrator.clear)()
            self.app.transcript.follow()
        self._run, self._stale = run, True
        if run:
            run.listeners.append(self._hear)
            if replay:
                self.show(overview.subject(run.state.plan))
                self.narrator.replay(run.state)
                self.app.transcript.mark_read()

    async def consult(self, run: Run, pending: Pending) -> bool:
        self.draw()
        return bool(await self.app.push_screen_wait(Checkpoint(run, pending)))

    async def confirm(self, question: str) -> bool:
        return bool(await self.app.push_screen_wait(Confirm(question)))

    async def pick(self, title: str, rows: Mapping[str, Sequence[str]]) -> str | None:
        return await self.app.push_screen_wait(Picker(title, rows))

    def edit(self, draft: FileDraft) -> None:
        self.app.open_editor(Editor(draft))

    def draw(self) -> None:
        app, session, state = self.app, self.session, self.session.state
        if not app.is_running:  # Its widgets are being taken down.
            return
        if self._stale:
            self._stale = False
            app.transcript.settle()
        is_working = session.work and session.due != "ANSWER"
        is_busy = self._status or is_working or session.asides
        round = state.rounds[-1].title if state and state.rounds else ""
        doing = self._status or (round if is_working else "Answering")
        activity = f"{next(self._spinner)} {doing}" if is_busy else ""
        if activity or app.activity.content:
            app.activity.update(literal(activity), layout=False)
            app.activity.display = bool(activity)
        self.strip.draw()
        plan, hint = session.plan, panels.suggestion(session)[1]
        spent = state and self._meter.total(state)
        progress = (state, state and state.seq, spent)
        sources = (progress, id(plan), session.missed, hint, app.sidebar.room)
        if sources != self._drawn:
            self._drawn = sources
            speaking = set(self.narrator.drafts.values())
            app.sidebar.show(panels.sidebar(session, speaking, app.sidebar.room))
            app.masthead.update(panels.masthead(session), layout=False)
            app.prompt.placeholder = hint
            app.prompt.border_title = panels.stages(session)
            app.prompt.border_subtitle = f"{spent} · {state.id}" if state else ""

    def _hear(self, signal: Signal) -> None:
        assert self._run
        state = self._run.state
        if isinstance(signal, Activity):
            names = ", ".join(state.names.get(seat, seat) for seat in signal.seats)
            self._status = f"{names}: {signal.text}" if names else signal.text
        else:
            self.narrator.hear(signal if isinstance(signal, Draft) else signal.event, state)
            self._status, self._stale = "", True
        match signal:
            case Stamped(event=Requested(place=place)) if is_aside(place):
                # The debate would otherwise carry the answer out of sight.
                self.app.transcript.held = self.narrator.turns[place]


def load_ahead() -> None:
    """For a thread. It loads what the first run would load on the event loop, as keys wait."""
    import_module("filelock")
    prose.parse("- *a*")


def _opening(line: str) -> str:
    shown = "\n  ".join(line[:ECHO_CHARACTERS].split("\n")[:ECHO_LINES])
    is_cut = len(line) > ECHO_CHARACTERS or line.count("\n") >= ECHO_LINES
    return shown + " …" * is_cut
