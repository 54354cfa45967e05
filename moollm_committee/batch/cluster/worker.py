"""A worker's end of the queue. DBOS hands out the jobs, and the journal makes each resumable."""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from dbos import DBOS
from filelock import FileLock, Timeout

from moollm_committee.batch.cluster import database
from moollm_committee.batch.cluster.messages import JobMessage, ResultMessage, continues, moved
from moollm_committee.digests import digest
from moollm_committee.errors import CommitteeError, InputError
from moollm_committee.journal.state import RunState
from moollm_committee.models.budget import Budget
from moollm_committee.runs import Client, Run
from moollm_committee.specs.config import data_folder
from moollm_committee.specs.plan import Plan
from moollm_committee.text import plural, slug


def default_name() -> str:
    """The same after a restart, and different for each journal."""
    return f"{slug(socket.gethostname())}-{digest(str(data_folder()))[:4]}"


def release(url: str, worker: str) -> int:
    """Puts a lost worker's jobs back on the queue, and returns how many there were."""
    with database.connected(url) as dbos:
        return database.reassign(dbos, worker, database.QUEUE)


async def serve(url: str, name: str, concurrency: int, say: Callable[[str], None]) -> None:
    """Takes jobs until it is cancelled. Those in hand wait for it to come back."""
    with _sole(name), database.connected(url) as dbos:
        async with Client(concurrency=concurrency, patient=True) as client:
            own = database.own_queue(name)
            await dbos.register_queue_async(own)
            await dbos.register_queue_async(
                database.QUEUE, worker_concurrency=concurrency, on_conflict="never_update"
            )
            # DBOS would recover them to the shared queue, for any worker to pay for again.
            begun = await asyncio.to_thread(database.reassign, dbos, name, own)
            say(
                f"Worker {name} is ready" + f", with {plural(begun, 'job')} to finish" * bool(begun)
            )
            await _listen(url, name, _Worker(client, name, say))


@contextmanager
def _sole(name: str) -> Iterator[None]:
    lock = FileLock(data_folder() / "locks" / f"worker-{digest(name)[:12]}", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        message = f'A worker called "{name}" is already running here.'
        raise InputError(message, "Give this one another with --name.") from None
    try:
        yield
    finally:
        lock.release()


async def _listen(url: str, name: str, worker: "_Worker") -> None:
    tasks: set[asyncio.Task[str]] = set()

    @DBOS.workflow(name=database.WORKFLOW)
    async def advance(sent_job: str) -> str:
        task = asyncio.create_task(worker.run_job(sent_job))
        tasks.add(task)
        task.add_done_callback(tasks.discard)
        return await task

    DBOS(
        config={
            "name": database.APP,
            "system_database_url": url,
            "application_version": database.VERSION,
            "executor_id": name,
            "serializer": database.JSON,
            "log_level": "ERROR",
            "enable_otlp": False,
        }
    )
    try:
        DBOS.listen_queues([database.QUEUE, database.own_queue(name)])
        DBOS.launch()  # From this loop, so that it runs the jobs here.
        await asyncio.Event().wait()
    finally:
        await asyncio.to_thread(DBOS.destroy, destroy_registry=True)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _check_workspace(plan: Plan) -> None:
    """Whoever can write to the queue must not get the rest of this machine's files."""
    root, project = plan.workspace_root, Path(plan.project).resolve()
    if root and not root.resolve().is_relative_to(project):
        raise InputError(
            f"The workspace {root} lies outside the worker's folder.",
            "Put it inside the project, and start each worker in a copy of that.",
        )


class _Worker:
    def __init__(self, client: Client, name: str, say: Callable[[str], None]) -> None:
        self.client = client
        self.name = name
        self.say = say

    async def run_job(self, message: str) -> str:
        sent_job = msgspec.json.decode(message, type=JobMessage)
        run, gateway = self._open(sent_job), self.client.gateway
        state, sent = run.state, RunState(run.id, sent_job.run.events)
        caps, refusal = sent_job.allowance, None
        budget = Budget(
            caps.max_calls, caps.max_cost, state.calls - sent.calls, state.spent - sent.spent
        )
        try:
            _check_workspace(state.plan)
            await self.client.check(state.plan, caps)
        except InputError as error:
            refusal = self._explain(error)
        else:
            outcome = await run.advance(yes=sent_job.yes, budget=budget)
            if outcome.status == "failed" and gateway.refused:
                refusal, gateway.refused = self._explain(gateway.refused), None
        self.say(f"{run.id} {' '.join(refusal) if refusal else state.status}")
        written = map(Path, run.outcome.files)
        files = {path.name: path.read_text("utf-8") for path in written if path.is_file()}
        result = ResultMessage(self.client.journal.bundle(run.id), files, refusal)
        return msgspec.json.encode(result).decode()

    def _open(self, sent_job: JobMessage) -> Run:
        """This journal's copy, if that has got further than the one that was sent."""
        journal, id = self.client.journal, sent_job.run.id
        if not id.isalnum():  # It becomes part of a path.
            raise ValueError(f"{id!r} is not a run's id")
        if not continues(journal.events(id), sent_job.run.events):
            out = journal.path.parent / "files" / id
            journal.adopt(moved(sent_job.run, self.client.library.project, out))
        return self.client.open(id)

    def _explain(self, error: CommitteeError) -> tuple[str, str]:
        return f"On worker {self.name}: {error.message}", error.remedy
