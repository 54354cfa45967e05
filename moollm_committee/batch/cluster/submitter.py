"""The batch's end of the queue: it sends runs out, and imports what comes back."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from pathlib import Path, PurePath
from typing import Any, TypeVar

import msgspec
from dbos import DBOSClient, EnqueueOptions, WorkflowStatus
from sqlalchemy.exc import OperationalError

from moollm_committee.batch.cluster import database
from moollm_committee.batch.cluster.messages import JobMessage, ResultMessage, continues, moved
from moollm_committee.batch.jobs import Workload
from moollm_committee.errors import CommitteeError
from moollm_committee.journal.events import Activity, Capped
from moollm_committee.models.budget import Budget
from moollm_committee.project import outputs
from moollm_committee.runs import Run
from moollm_committee.runs.preflight import Preflight
from moollm_committee.specs.plan import Plan

POLL = 0.5  # Seconds.

T = TypeVar("T")


@asynccontextmanager
async def queued(workload: Workload, url: str) -> AsyncIterator["Queue"]:
    with database.connected(url) as dbos:
        at_once = 1 if workload.embedded else workload.batch.concurrency
        await dbos.register_queue_async(database.QUEUE, worker_concurrency=at_once)
        yield Queue(workload, dbos)


class Queue:
    """A job's id is its run's, so a batch that is run again finds the jobs that it left."""

    width = 1000

    def __init__(self, workload: Workload, dbos: DBOSClient) -> None:
        self.client = workload.client
        self.yes = workload.batch.options.get("yes", False)
        self.dbos = dbos
        self.refusal: CommitteeError | None = None
        self._awaited: dict[str, Run] = {}
        self._poll: asyncio.Task[dict[str, WorkflowStatus | None]] | None = None

    def check(self, plan: Plan) -> Collection[str]:
        """Keys, commands and prices are the workers' business."""
        return Preflight(plan, self.client.config, self.client.gateway).check_offline()

    async def advance(self, run: Run, budget: Budget, allowance: Capped) -> None:
        journal, state = self.client.journal, run.state
        calls, spent = state.calls, state.spent
        while result := await self._round_trip(run, allowance):
            if result.refusal:
                self.refusal = self.refusal or CommitteeError(*result.refusal)
            known = journal.events(run.id)
            if is_news := len(result.run.events) > len(known) and continues(
                result.run.events, known
            ):
                out = Path(str(state.plan.out))
                if result.files:
                    outputs.write(out, {PurePath(k).name: v for k, v in result.files.items()})
                journal.adopt(moved(result.run, Path(state.plan.project), out))
                journal.catch_up(state)
                budget.calls += state.calls - calls
                budget.cost += state.spent - spent
            await self._patiently(self.dbos.delete_workflow, run.id)
            if is_news or self.refusal:  # Otherwise it was left over from an earlier command.
                return

    async def _round_trip(self, run: Run, allowance: Capped) -> ResultMessage | None:
        """None if the job was withdrawn before any worker took it."""
        sent_job = JobMessage(self.client.journal.bundle(run.id), allowance, self.yes)
        options: EnqueueOptions = {
            "queue_name": database.QUEUE,
            "workflow_name": database.WORKFLOW,
            "workflow_id": run.id,
            "app_version": database.VERSION,
        }
        await self._patiently(self.dbos.enqueue, options, msgspec.json.encode(sent_job).decode())
        job = await self._wait(run)
        if job and job.status == "SUCCESS":
            [job] = await self._patiently(self.dbos.list_workflows, workflow_ids=[run.id])
            return msgspec.json.decode(str(job.output), type=ResultMessage)
        await self._patiently(self.dbos.delete_workflow, run.id)
        if job and job.status == "ENQUEUED":
            return None
        fate = f"ended as {job.status} on {job.executor_id}" if job else "was deleted"
        raise CommitteeError(f"Its job {fate}.", "See that worker's output.")

    async def _wait(self, run: Run) -> WorkflowStatus | None:
        self._awaited[run.id] = run
        try:
            while True:
                if not self._poll or self._poll.done():
                    self._poll = asyncio.create_task(self._look())
                if run.id in (jobs := await self._poll):
                    job = jobs[run.id]
                    waiting = ("PENDING",) if self.refusal else ("PENDING", "ENQUEUED")
                    if not job or job.status not in waiting:
                        return job
        finally:
            del self._awaited[run.id]

    async def _look(self) -> dict[str, WorkflowStatus | None]:
        """One query serves every run that is waiting."""
        await asyncio.sleep(POLL)
        ids = list(self._awaited)
        jobs = await self._patiently(
            self.dbos.list_workflows, workflow_ids=ids, load_input=False, load_output=False
        )
        held = Counter(job.executor_id for job in jobs if job.status == "PENDING")
        workers = ", ".join(f"{name} has {count}" for name, count in sorted(held.items()))
        self._tell(workers or "waiting for a worker")
        return dict.fromkeys(ids) | {job.workflow_id: job for job in jobs}

    async def _patiently(self, call: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        while True:
            try:
                return await asyncio.to_thread(call, *args, **kwargs)
            except OperationalError as error:
                self._tell(f"waiting for the database: {database.reason(error)}")
                await asyncio.sleep(4 * POLL)

    def _tell(self, text: str) -> None:
        if run := next(iter(self._awaited.values()), None):
            for listener in run.listeners:
                listener(Activity((), text))
