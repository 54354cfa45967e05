"""What the console remembers between commands: the choices made, and the run in hand."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, NamedTuple

import msgspec

from moollm_committee.journal.outcome import Pending
from moollm_committee.journal.state import RunState
from moollm_committee.record import Entry
from moollm_committee.runs import Client, Run, RunOptions
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.plan import Plan, Seat
from moollm_committee.tui.commands.choices import Choices, Earlier
from moollm_committee.tui.commands.view import Guidance, View

Work = Coroutine[Any, Any, None]
"""The long part of a command. Others can be given while it goes on."""


class Proposal(NamedTuple):
    """A line that Enter alone would run, and the words that say so."""

    line: str
    hint: str


class Session(Choices):
    """A run starts only when it is first needed, so every choice is open until then."""

    def __init__(self, client: Client, view: View, options: RunOptions) -> None:
        super().__init__(client, options)
        self.view = view
        self.run: Run | None = None
        self.latest: Run | None = None  # The run in hand, or else the last that was.
        self.unheard: list[Entry] = []  # What the chair has said since the verdict.
        self.offer = ""  # A sentence that was typed, for the next command that is given no text.
        self.proposal: Proposal | None = None  # It lasts until the next line.
        self.stage: str | None = None  # How far the run was last told to go.
        self.work: asyncio.Task[None] | None = None  # The one command that may be calling models.
        self.asides: set[asyncio.Task[None]] = set()  # But members can be asked at any time.
        self.turn = asyncio.Lock()  # Commands take effect in the order in which they were typed.

    @property
    def state(self) -> RunState | None:
        return self.run.state if self.run else None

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
    def use_for_offer(self) -> str:
        """The command that a sentence is most likely meant for."""
        if not (self.on_screen and self.on_screen.state.plan.protocol.roles):
            return "PRESENT"
        return "SAY" if self.live else "FOLLOW-UP"

    @property
    def on_screen(self) -> Run | None:
        """The run in hand or, until a follow-up starts, the one that it follows."""
        return self.follows.run if self.follows else self.run

    @property
    def is_busy(self) -> bool:
        return bool(self.work or self.asides)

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

    def need_record(self) -> Run:
        return self.on_screen or self.need_run()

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
            "": "This run has finished. Next: ASK @member, FOLLOW-UP, FORK, EXPORT or NEW.",
        }.get(self.due, f"Next: {self.due}, or RUN to go to the end.")

    def options_for(self, question: str) -> Sequence[str]:
        """A ballot belongs to one question: the one on the table or, with none, the next."""
        if self.options.get("question", question) != question:
            return []
        last = self.latest and self.latest.state.plan
        again = last.inputs.get("options", []) if last and last.question == question else []
        return self.options.get("options") or again

    def follow_up(self, run: Run, record: Attachment) -> None:
        """Makes the next run a follow-up. The earlier one stays on the screen."""
        self.follows = Earlier(run, record)
        self.take(None)

    def afresh(self) -> None:
        """Makes the next run a fresh one."""
        if self.follows:
            self.follows = None
            self.view.follow(None)

    async def start_over(self, options: RunOptions) -> None:
        self.afresh()
        self.take(None)
        self.reset(options)
        await self.choose()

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
        self.run, self.latest, self.unheard = run, run or self.latest, []
        self.stage = run.state.rounds[-1].stage if run and run.state.rounds else None
        if earlier or run:
            self.view.follow(run, replay, keep=bool(self.follows) and not replay)
        if run:
            self.use_up()
        if left and not (run and run.id == left.id):
            self.view.show(f"Run {left.id} is kept. Go back to it with: OPEN {left.id}")

    def begin(self, work: Work, beside: bool = False) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        if beside:
            self.asides.add(task)
            task.add_done_callback(self.asides.discard)
        else:
            self.work = task
            task.add_done_callback(lambda _: setattr(self, "work", None))
        return task

    async def stop(self) -> bool:
        """Interrupts the work in progress, if there is any."""
        if tasks := [*filter(None, [self.work]), *self.asides]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        return bool(tasks)

    async def close(self) -> None:
        await self.stop()
        await self.client.aclose()


Opener = Callable[[View], Session]
