"""Runs that belong to the server and not to a request, so that they outlast a client's timeout."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack
from typing import Any

from moollm_committee.errors import InputError
from moollm_committee.journal.outcome import Outcome
from moollm_committee.mcp_server.policy import ServerPolicy
from moollm_committee.models.budget import Budget
from moollm_committee.runs import Client, Run, RunOptions
from moollm_committee.specs.library import Library

POLL_SECONDS = 0.1


class Service:
    def __init__(self, policy: ServerPolicy) -> None:
        self.policy = policy
        self.client = Client(policy.folder)
        self._caps = self.client.caps(policy.options)
        # One budget for all runs. With one each, a client could spend any amount.
        is_capped = policy.options.keys() & {"max_calls", "max_cost"}
        self._budget = Budget(self._caps.max_calls, self._caps.max_cost) if is_capped else None
        self._tasks: dict[str, asyncio.Task[Outcome]] = {}

    async def aclose(self) -> None:
        """Whatever is under way is left resumable."""
        await asyncio.gather(*map(self.stop, list(self._tasks)))
        await self.client.aclose()

    def library(self) -> Library:
        """Read afresh, since files are edited while the server runs."""
        self.client.library.forget()
        return self.client.library

    def open(self, reference: str) -> Run:
        return self.policy.open(self.client, reference)

    async def start(self, asked: RunOptions) -> str:
        self.library()
        plan = await asyncio.to_thread(self.policy.plan, self.client, asked)
        run = await self.client.start(plan, self._caps)
        self._launch(run)
        return run.id

    async def resume(self, reference: str, answer: Mapping[str, Any] | None) -> str:
        run = self.open(reference)
        if answer is None and (run.state.finished or self._is_running(run.id)):
            return run.id
        await self.client.check(run.state.plan, self._caps)
        self._launch(run, answer)
        return run.id

    async def stop(self, id: str) -> None:
        if task := self._tasks.pop(id, None):
            task.cancel()
            await asyncio.wait([task])
        elif self._is_running(id):
            raise InputError(f"Run {id} is under way in another process.", "Stop it there.")

    async def follow(self, run: Run, seconds: float) -> AsyncIterator[None]:
        """Keeps `run` up to date until it stops or the time is up, and yields at each change."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        while True:
            is_running = self._is_running(run.id)
            if self.client.journal.catch_up(run.state):
                yield
            if not is_running or clock() >= deadline:
                return
            await asyncio.sleep(POLL_SECONDS)

    def outcome(self, run: Run) -> Outcome:
        """Also raises, once, any error that kept a run from going on."""
        is_running = self._is_running(run.id)
        self.client.journal.catch_up(run.state)
        if not is_running and (task := self._tasks.pop(run.id, None)):
            task.result()
        if is_running and not run.state.finished:
            return run.state.in_progress("running")
        return run.state.current(is_held=False)

    def _is_running(self, id: str) -> bool:
        return self.client.journal.is_held(id)

    def _launch(self, run: Run, answer: Mapping[str, Any] | None = None) -> None:
        """The run is held from the check of its pause to the end of the task."""
        with ExitStack() as stack:
            stack.enter_context(run.held())
            if answer is not None:
                if (pending := run.outcome.pending) and pending.approval:
                    raise InputError(
                        f"Run {run.id} waits for an approval, which only a person can give.",
                        f"Ask them to run this in a terminal: committee resume {run.id}",
                    )
                run.answer(answer)
            held = stack.pop_all()
        task = self._tasks[run.id] = asyncio.create_task(run.advance(budget=self._budget))
        task.add_done_callback(lambda _: held.close())
