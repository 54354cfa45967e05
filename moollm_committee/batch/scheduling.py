"""Keeps a batch's runs going, within its budget, until none can go further."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from moollm_committee.batch.executors import Executor
from moollm_committee.batch.jobs import Job
from moollm_committee.batch.ledger import Ledger
from moollm_committee.errors import CommitteeError
from moollm_committee.journal import events
from moollm_committee.journal.events import Activity, Capped, Stamped
from moollm_committee.journal.outcome import Outcome
from moollm_committee.models.budget import Budget
from moollm_committee.runs import Client, Run, Signal
from moollm_committee.runs.preflight import Preflight


@dataclass
class BatchProgress:
    """How far a batch has got."""

    budget: Budget
    notes: dict[str, None]
    priced: bool = False
    title: str = ""
    total: int = 0
    earlier: int = 0  # The runs that had finished before this command began.
    ended: Counter[str] = field(default_factory=Counter)  # By status.
    activity: str = ""

    @property
    def done(self) -> int:
        return self.earlier + self.ended.total()


Watcher = Callable[[BatchProgress], None]


class _Running(NamedTuple):
    job: Job
    width: int  # As it was when the run started.
    allowance: Capped


class Scheduler:
    def __init__(
        self,
        client: Client,
        ledger: Ledger,
        executor: Executor,
        progress: BatchProgress,
        watch: Watcher,
    ) -> None:
        self.client = client
        self.ledger = ledger
        self.executor = executor
        self.progress = progress
        self.budget = progress.budget
        self.watch = watch
        self.exhausted: str | None = None  # Why the budget pays for no more.
        self._running: dict[asyncio.Task[str | None], _Running] = {}

    async def work(self, title: str, jobs: Sequence[Job]) -> None:
        lines = {line.key: line for line in self.ledger.lines()}
        unfinished = [job for job in jobs if job.key not in lines or not lines[job.key].finished]
        waiting = deque(sorted(unfinished, key=lambda job: job.key not in lines))
        progress = self.progress
        progress.title, progress.total, progress.ended = title, len(jobs), Counter()
        progress.earlier = len(jobs) - len(waiting)
        try:
            await self._work(waiting)
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _work(self, waiting: deque[Job]) -> None:
        width = min(self.executor.width, len(waiting))
        while True:
            while waiting and len(self._running) < width and not self._stopped:
                if not self._start(waiting[0], width):
                    break
                waiting.popleft()
            self.watch(self.progress)
            if not self._running:
                return
            done, _ = await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                place = self._running.pop(task)
                if (shortfall := task.result()) is None:
                    continue
                if place.width == 1:
                    self.exhausted = shortfall
                else:
                    # What other runs had reserved may be left over, so try with fewer at once.
                    width = min(width, place.width // 2)
                    waiting.appendleft(place.job)

    @property
    def _stopped(self) -> bool:
        return bool(self.exhausted or self.executor.refusal)

    def _start(self, job: Job, width: int) -> bool:
        """Starts a run, unless it might take what those under way need in order to finish."""
        budget, allowance = self.budget, Capped()
        if budget.max_calls is not None or budget.max_cost is not None:
            worst, given = self._worst_case(job), [it.allowance for it in self._running.values()]
            calls = _left(budget.max_calls, budget.calls, (it.max_calls for it in given))
            cost = _left(budget.max_cost, budget.cost, (it.max_cost for it in given))
            if given and (worst[0] > calls or worst[1] > cost):
                return False
            places = width - len(given)
            allowance = Capped(
                None if calls == inf else int(min(calls, max(worst[0], calls / places))),
                None if cost == inf else min(cost, max(worst[1], cost / places)),
            )
        task = asyncio.create_task(self._advance(job, allowance))
        self._running[task] = _Running(job, width, allowance)
        return True

    def _worst_case(self, job: Job) -> tuple[int, float]:
        client = self.client
        try:
            return Preflight(job.plan(client), client.config, client.gateway).costs.share_needed()
        except CommitteeError:
            return 0, 0  # The run will meet the same error, and report it.

    async def _advance(self, job: Job, allowance: Capped) -> str | None:
        """Returns what the budget lacked, if that is what stopped the run."""
        run, failure = None, None
        self.ledger.begin(job)
        try:
            run = self._open(job)
            run.listeners.append(self._hear)
            if (api_base := job.arm.options.get("api_base")) not in (None, run.state.plan.api_base):
                await run.amend({"api_base": api_base})
            await self.executor.advance(run, self.budget, allowance)
        except CommitteeError as error:
            failure = Outcome.unstarted(error, "failed", job.row.question)
        finally:  # Also when it is cancelled, so that the results say how far it got.
            if outcome := run.outcome if run else failure:
                if failure:
                    outcome = replace(outcome, status="failed", error=failure.error)
                self.ledger.end(job.key, outcome, run.state if run else None)
        assert outcome
        if outcome.out_of_budget:
            return outcome.obstacle
        self.progress.ended["finished" if outcome.finished else outcome.status] += 1
        return None

    def _open(self, job: Job) -> Run:
        id = self.ledger.run_id(job.key)
        if self.client.journal.has(id):
            return self.client.open(id)
        plan = replace(job.plan(self.client), out=str(self.ledger.folder / "files" / id))
        return self.client.create(events.Started(plan), Capped(), id)

    def _hear(self, signal: Signal) -> None:
        match signal:
            case Activity():
                self.progress.activity = signal.text
            case Stamped(event=events.Noted(text)):
                self.progress.notes[text] = None
            case Stamped(event=events.Replied()):
                self.progress.activity = ""
            case _:
                return
        self.watch(self.progress)


def _left(cap: float | None, spent: float, promised: Iterable[float | None]) -> float:
    return inf if cap is None else max(0, cap - spent - sum(filter(None, promised)))
