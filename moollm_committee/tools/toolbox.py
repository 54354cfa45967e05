"""The tools of one run. Whatever goes wrong with a look-up becomes its output."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from moollm_committee import limits
from moollm_committee.engine.replies import conform
from moollm_committee.errors import CommitteeError, InputError, suggest
from moollm_committee.messages import Tool, ToolCall
from moollm_committee.project.attachments.screen import Policy
from moollm_committee.project.workspace.files import Workspace
from moollm_committee.project.workspace.survey import Survey
from moollm_committee.record import ToolOutput
from moollm_committee.specs.plan import Plan
from moollm_committee.tools.calculator import Calculator
from moollm_committee.tools.servers import ServerTool, ToolServers

_FOR_A_SMALL_MODEL = 3  # Passages. It reads slowly, and loses its way in more.
_CUT = "(The rest was left off. Ask for less.)"

_indexing = threading.Lock()  # The runs of a batch would otherwise all read the same files.


class _Abandoned(Exception):
    """The run was stopped while its files were being indexed."""


class Toolbox:
    def __init__(self, plan: Plan, servers: ToolServers) -> None:
        self._plan = plan
        self._servers = servers
        self._served: dict[str, ServerTool] = {}
        self._calculator = Calculator()
        self._files: Workspace | None = None
        self._survey = Survey({}, [])
        self._opening = asyncio.Lock()

    @property
    def server_tools(self) -> list[Tool]:
        return [tool.offered for tool in self._served.values()]

    async def connect(self) -> list[str]:
        """Asks the run's servers for their tools. Returns what the user should be told."""
        offers = await asyncio.gather(*map(self._servers.offer, self._plan.servers))
        self._served = {tool.offered.name: tool for tools, _ in offers for tool in tools}
        return [note for _, notes in offers for note in notes]

    async def index(self, progress: Callable[[int, int], None] = lambda *_: None) -> Survey:
        """`progress` is called from another thread, with the files done and their total."""
        stopped = threading.Event()

        def report(done: int, total: int) -> None:
            if stopped.is_set():
                raise _Abandoned
            progress(done, total)

        async with self._opening:
            try:
                if not self._files:
                    self._files, self._survey = await asyncio.to_thread(_open, self._plan, report)
            finally:
                stopped.set()
        return self._survey

    async def use(self, call: ToolCall, allowed: Sequence[Tool], small: bool) -> ToolOutput:
        try:
            output = await self._use(call, {tool.name: tool for tool in allowed}, small)
        except CommitteeError as error:
            output = ToolOutput(f"{error.message} {error.remedy}".strip(), failed=True)
        digests, files = self._survey.files, (passage.file for passage in output.passages)
        return replace(output, versions={file: digests[file] for file in files if file in digests})

    async def aclose(self) -> None:
        if self._files:  # First, since a run that is stopped may not finish the wait below.
            self._files.close()
        await self._calculator.aclose()

    async def _use(self, call: ToolCall, allowed: dict[str, Tool], small: bool) -> ToolOutput:
        if call.name not in allowed:
            raise InputError("This turn has no such tool.", suggest(call.name, allowed))
        if (values := call.values) is None:
            raise InputError("The arguments are not a JSON object.", "Check the quotes.")
        if call.name in self._served:
            return _bounded(await self._servers.use(self._served[call.name], values))
        given = {name: value for name, value in values.items() if value is not None}
        arguments = conform(given, allowed[call.name].parameters, "the arguments")
        if call.name == "calculate":
            return _bounded(await self._calculator.run(arguments["code"]))
        await self.index()
        return await asyncio.to_thread(self._consult_files, call.name, arguments, small)

    def _consult_files(self, tool: str, arguments: dict[str, Any], small: bool) -> ToolOutput:
        assert self._files
        if tool == "list_files":
            return ToolOutput(self._files.list_files(**arguments))
        if tool == "search" and small:  # Its few words alone lead it off the subject.
            found = self._files.search(f"{arguments['query']}\n{self._plan.question}")
            note, passages = "", found.passages[:_FOR_A_SMALL_MODEL]
        else:
            found = (self._files.search if tool == "search" else self._files.read_file)(**arguments)
            note, passages = found.note, found.passages
        files = dict.fromkeys(passage.file for passage in passages)
        return ToolOutput(note, passages, hearsay=tuple(filter(self._files.is_hearsay, files)))


def _open(plan: Plan, progress: Callable[[int, int], None]) -> tuple[Workspace, Survey]:
    project, root, policy = Path(plan.project), plan.workspace_root, Policy()
    if root and (scope := plan.workspace):
        withheld = {project / path: why for path, why in scope.withheld.items()}
        cards = [project / path for path in scope.cards]
        policy = Policy(exclude=scope.exclude, withheld=withheld, cards=cards)
    files = Workspace(root, plan.files, project, policy)
    with _indexing:
        return files, files.index(progress)


def _bounded(output: ToolOutput) -> ToolOutput:
    most = limits.TOOL_OUTPUT
    if any(len(passage.text) > most for passage in output.passages):
        cut = tuple(replace(it, text=it.text[:most]) for it in output.passages)
        return replace(output, text=_CUT, passages=cut)
    return replace(output, text=f"{output.text[:most]}\n{_CUT}") if output.text[most:] else output
