"""What the console remembers between commands: the choices made, and the run in hand."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from moollm_committee.errors import InputError
from moollm_committee.journal.events import Capped
from moollm_committee.journal.outcome import Pending
from moollm_committee.journal.state import RunState
from moollm_committee.runs import Client, Run, RunOptions
from moollm_committee.runs.options import applicable, merged
from moollm_committee.specs.plan import Plan, Seat
from moollm_committee.tui.commands.drafts import editable
from moollm_committee.tui.commands.view import Guidance, View

Work = Coroutine[Any, Any, None]
"""The long part of a command. Others can be given while it goes on."""

_NO_QUESTION = "What shall we decide?"  # Stands in, so that seats can be shown before there is one.


class Session:
    """A run starts only when it is first needed, so every choice is open until then."""

    def __init__(self, client: Client, view: View, options: RunOptions) -> None:
        self.client = client
        self.view = view
        self.options = options  # Of the next run.
        self.preview: Plan | None = None  # What `options` comes to. None while a file is faulty.
        self.run: Run | None = None
        self.latest: Run | None = None  # The run in hand, or else the last that was.
        self.missed: RunOptions = {}  # Choices too late for the run, which FORK applies.
        self.offer = ""  # What a bare PRESENT would ask.
        self.stage: str | None = None  # How far the run was last told to go.
        self.work: asyncio.Task[None] | None = None  # The one command that may be calling models.
        self.turn = asyncio.Lock()  # Commands take effect in the order in which they were typed.
        self._stamps: dict[Path, int] | None = None

    @property
    def state(self) -> RunState | None:
        return self.run.state if self.run else None

    @property
    def caps(self) -> Capped:
        return self.client.caps(self.options)

    @property
    def plan(self) -> Plan | None:
        return self.run.state.plan if self.run else self.preview

    @property
    def question(self) -> str:
        """The one on the table, or else the last that was."""
        return self.options.get("question", "") or (
            self.latest.state.plan.question if self.latest else ""
        )

    @property
    def live(self) -> Run | None:
        """The run in hand, if it can still be changed."""
        return self.run if self.run and not self.run.state.finished else None

    @property
    def parent(self) -> Run | None:
        """The run that the one in hand is a fork of."""
        id = self.run and self.run.state.start.parent
        return self.client.open(id) if id and self.client.journal.has(id) else None

    @property
    def seats(self) -> dict[str, Seat]:
        """Who sits now, with any dials that were turned after the run."""
        seats = dict(self.run.state.seats if self.run else self.plan.seats if self.plan else {})
        dials = self.missed.get("dials", {})
        for id in seats.keys() & dials.keys():
            for dial, level in dials[id].items():
                card = seats[id].card.with_dial(dial, level)
                seats[id] = msgspec.structs.replace(seats[id], card=card)
        return seats

    @property
    def pending(self) -> Pending | None:
        return self.state.outcome.pending if self.state and self.state.outcome else None

    @property
    def due(self) -> str:
        """The command that comes next, or nothing once the run has finished."""
        if self.run is None and not (self.options.get("question", "") and self.preview):
            return "PRESENT"
        if self.run and not self.live:
            return ""
        if self.pending and self.pending.place:
            return "ANSWER"
        assert self.plan
        rounds = self.run.state.rounds if self.run else []
        latest = rounds[-1] if rounds else self.plan.protocol.steps[0]
        return (self.pending and self.pending.stage) or latest.stage

    def need_run(self) -> Run:
        if self.run is None:
            raise Guidance(f"There is no run yet. {self.advice}")
        return self.run

    def need_quiet(self) -> None:
        if self.work:
            raise Guidance("The committee is at work. Wait for it, or STOP it first.")

    def need_plan(self) -> Plan:
        """Raises the fault in a file, if that is why there is none."""
        return self.plan or self.sketch(self.options)

    @property
    def advice(self) -> str:
        return {
            "PRESENT": "Next: PRESENT a question.",
            "ANSWER": "The run waits for you. Next: ANSWER.",
            "": "This run has finished. FORK it with a change, EXPORT it, or PRESENT a question.",
        }.get(self.due, f"Next: {self.due}, or RUN to go to the end.")

    async def choose(self, *, taken: bool = False, **changes: Any) -> Plan:
        """Changes the options, unless that is faulty. `taken` says the run in hand has it too."""
        options = merged(self.options, changes)
        self.preview = await asyncio.to_thread(self.sketch, options)
        self.options = options
        if self.run and not taken:
            self.missed = merged(self.missed, changes)
        return self.preview

    async def reload(self) -> None:
        """Picks up changes to the YAML files. Raises InputError if one that is in use is faulty."""
        stamps = await asyncio.to_thread(self._stamp_files)
        if stamps == self._stamps:
            return
        self._stamps = stamps
        self.client.library.forget()
        try:
            self.preview = await asyncio.to_thread(self.sketch, self.options)
        except InputError:
            self.preview = None
            raise

    def sketch(self, options: RunOptions) -> Plan:
        """A plan with no question or files yet, less the choices that have no place in it."""
        options = options | {"question": options.get("question") or _NO_QUESTION, "files": ()}
        return self.client.plan(self._fitted(options))

    def full_plan(self) -> Plan:
        options = self._fitted(self.options)
        # A model or an input that silently went unused would pass for one that was used.
        unused = {
            ("seats", "MODEL"): self.options.get("seats", {}).keys() - options["seats"].keys(),
            ("inputs", "SET"): self.options.get("inputs", {}).keys() - options["inputs"].keys(),
        }
        for (kind, command), names in unused.items():
            for name in names:
                message = f'"{name}" is not one of the {kind} here.'
                raise InputError(message, f"Drop it with: {command} {name}=")
        return self.client.plan(options)

    async def started(self) -> Run:
        """The run in hand, which starts now if only its question has been put."""
        if self.due in ("PRESENT", ""):
            self.need_plan()
            raise Guidance(self.advice)
        if self.run is None:
            self.view.status("Checking the models")
            plan = await asyncio.to_thread(self.full_plan)
            self.take(await self.client.start(plan, self.caps))
        return self.need_run()

    def take(self, run: Run | None, replay: bool = False) -> None:
        """Puts a run in hand. The one before stays in the journal."""
        earlier, left = self.run, self.live
        self.run, self.latest, self.missed = run, run or self.latest, {}
        self.stage = run.state.rounds[-1].stage if run and run.state.rounds else None
        if earlier or run:
            self.view.follow(run, replay)
            self.options = merged(self.options, {"question": None})
        if left and not (run and run.id == left.id):
            self.view.show(f"Run {left.id} is kept. Go back to it with: OPEN {left.id}")

    async def stop(self) -> bool:
        """Interrupts the work in progress, if there is any."""
        if work := self.work:
            work.cancel()
            await asyncio.wait([work])
        return work is not None

    async def close(self) -> None:
        await self.stop()
        await self.client.aclose()

    def _fitted(self, options: RunOptions) -> RunOptions:
        bare = options | {"files": (), "seats": {}, "dials": {}, "inputs": {}}
        return applicable(options, self.client.plan(bare))

    def _stamp_files(self) -> dict[Path, int]:
        library, options = self.client.library, self.options
        given = (options.get("committee"), options.get("protocol"), options.get("rubric"))
        paths = [library.project / it for it in given if it]
        stamps = {}
        for path in (*editable(library).values(), *paths):
            with suppress(OSError, ValueError):
                stamps[path] = path.stat().st_mtime_ns
        return stamps


Opener = Callable[[View], Session]
