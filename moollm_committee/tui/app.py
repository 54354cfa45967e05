"""The console. Its window is painted first, and only then is the engine loaded."""

import asyncio
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from moollm_committee.errors import CommitteeError
from moollm_committee.tui.widgets.prompt import Prompt
from moollm_committee.tui.widgets.transcript import Transcript
from moollm_committee.tui.window import Window

if TYPE_CHECKING:
    from moollm_committee.tui.commands.session import Opener
    from moollm_committee.tui.controller import Controller


class ConsoleApp(Window):
    """It exits with an error only if the session could not be opened."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1", "run_line('HELP')", "Help"),
        Binding("f2", "run_line('STATUS')", "Status"),
        Binding("f3", "run_line('EDIT')", "Edit"),
        Binding("f4", "run_line('SOURCES')", "Sources"),
        Binding("ctrl+o", "run_line('OPEN')", "Runs"),
        Binding("ctrl+c", "interrupt", "Stop", show=False),
    ]

    def __init__(self, open_session: "Opener") -> None:
        super().__init__()
        self.open_session = open_session
        self.controller: Controller | None = None
        self.ready = asyncio.Event()

    def on_ready(self) -> None:
        self.run_worker(self._load())

    async def on_unmount(self) -> None:
        if self.controller:
            await self.controller.session.close()

    def on_prompt_entered(self, event: Prompt.Entered) -> None:
        self.run_worker(self._run_line(event.line, is_typed=True))

    def on_transcript_chosen(self, event: Transcript.Chosen) -> None:
        if self.controller:
            self.controller.inspect(event.place)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for it in self.controller.commands.values() if self.controller else ():
            start = partial(self.prompt.fill, f"{it.name} ")
            action = start if it.takes else partial(self.action_run_line, it.name)
            yield SystemCommand(it.name, it.about, action)
        yield from (it for it in super().get_system_commands(screen) if it.title != "Quit")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if parameters == ("SOURCES",) and self.editor:  # The footer needs the room.
            return False
        return action != "run_line" or len(self.screen_stack) == 1

    def action_run_line(self, line: str) -> None:
        self.run_worker(self._run_line(line))

    def action_interrupt(self) -> None:
        if self.controller and self.controller.session.is_busy:
            self.action_run_line("STOP")
        elif self.prompt.text:
            self.prompt.clear()
        else:
            self.action_help_quit()

    async def _load(self) -> None:
        module = await asyncio.to_thread(import_module, "moollm_committee.tui.controller")
        try:
            self.controller = controller = module.Controller(self, self.open_session)
        except CommitteeError as error:
            self.exit(error)
        else:
            await controller.begin()
            self.ready.set()
            await asyncio.to_thread(module.load_ahead)

    async def _run_line(self, line: str, is_typed: bool = False) -> None:
        await self.ready.wait()
        assert self.controller
        await self.controller.run_line(line, is_typed)
