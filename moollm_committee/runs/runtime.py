"""The engine's host: it joins one run to the models, the budget and the journal."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from moollm_committee.engine.host import Call, RunError
from moollm_committee.engine.loose_json import read_partial
from moollm_committee.errors import ProviderError
from moollm_committee.journal import events
from moollm_committee.journal.events import Activity, Draft, Event, Stamped
from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.messages import ModelSettings, Profile, Reply, Request, Usage
from moollm_committee.models.access import Access
from moollm_committee.models.agents import commands
from moollm_committee.models.backend import Model
from moollm_committee.models.budget import Budget
from moollm_committee.models.gateway import Gateway
from moollm_committee.runs.costs import Costs
from moollm_committee.runs.preflight import Preflight
from moollm_committee.runs.reuse import CallKey, origin_of, reusable_replies
from moollm_committee.specs.config import Config
from moollm_committee.text import slug, well_formed

Signal = Stamped | Draft | Activity
Listener = Callable[[Signal], None]

DRAFT_INTERVAL = 0.05  # Seconds. Reading a partial reply at every token would be quadratic.


class Runtime:
    def __init__(
        self,
        state: RunState,
        journal: Journal,
        gateway: Gateway,
        config: Config,
        budget: Budget,
        tell: Listener,
        stream: bool,
    ) -> None:
        self.state = state
        self.journal = journal
        self.gateway = gateway
        self.config = config
        self.budget = budget
        self.tell = tell
        self.stream = stream
        self._reusable = reusable_replies(journal, state.start, config)

    def emit(self, event: Event) -> None:
        if isinstance(event, events.Began):
            for round, scripted in self.state.start.script:
                if round == event.round:
                    self.emit(scripted)
        self.tell(self.journal.append(self.state, event))

    def reserve(self, calls: Sequence[Call]) -> None:
        if unpaid := sum(not self._reused(call) for call in calls):
            self.budget.check_calls(unpaid)

    def model(self, name: str) -> tuple[Profile, ModelSettings]:
        access = self._access
        return self.gateway.profile(access.model(name)), access.settings(name)

    async def send(self, call: Call, request: Request) -> Reply:
        model, reused = self._access.model(call.model), self._reused(call)
        if request.cached and call.model in self._called_once:
            request = msgspec.structs.replace(request, cached=False)
        key = self.journal.keep(request)

        def requested(worst_cost: float) -> None:
            self.emit(
                events.Requested(
                    call.place, call.round, call.seats, model.id, call.view, key, key,
                    reused=bool(reused), endpoint=model.api_base or "", worst_cost=worst_cost,
                    settings=self._access.fingerprint(call.model), small=model.small,
                )
            )  # fmt: skip

        if reused:
            requested(0.0)
            reply = msgspec.structs.replace(reused, usage=Usage())
        else:
            reply = await self._complete(model, request, _Observer(self, call, requested))
        self.emit(events.Replied(call.place, key, reply))
        return reply

    async def execute(self, place: str, command: str, stdin: str) -> dict[str, Any]:
        project = Path(self.state.plan.project)
        found, _ = await asyncio.to_thread(self._access.command, command)
        self.tell(Activity((), f"running {command}"))
        return await commands.run_command(found, stdin, project, self._execution_folder(place))

    def recover(self, place: str) -> dict[str, Any]:
        return commands.recover(Path(self.state.plan.project), self._execution_folder(place))

    def manifest(self) -> dict[str, Any]:
        return Preflight(self.state.plan, self.config, self.gateway).manifest()

    async def _complete(self, model: Model, request: Request, observer: "_Observer") -> Reply:
        try:
            reply = await self.gateway.complete(
                model, request, self.budget, observer, stream=self.stream
            )
        except ProviderError as error:
            if error.fault == "refused" and self.gateway.patient:
                # A batch stops here, and its rerun must not keep rows decided a member short.
                seats = observer.call.seats
                message = f"{', '.join(seats)} ({model.id}) failed: {error.message}"
                raise RunError(message, error.remedy, seats) from error
            raise
        text, refusal = well_formed(reply.text), well_formed(reply.refusal)
        return msgspec.structs.replace(reply, text=text, refusal=refusal)

    def _execution_folder(self, place: str) -> Path:
        """Each launch has a folder of its own, so running again loses nothing."""
        name = f"{slug(place)}-{self.state.launches[place]}"
        return self.journal.path.parent / "executions" / self.state.id / name

    @cached_property
    def _called_once(self) -> set[str]:
        return Costs(self.state.plan, self._access, self.gateway).called_once

    @property
    def _access(self) -> Access:
        return Access(self.state.plan, self.config)

    def _reused(self, call: Call) -> Reply | None:
        if not self._reusable:
            return None
        state, model = self.state, self._access.model(call.model)
        origin = origin_of(state, state.plan, call.place, call.seats, call.view)
        key = CallKey(origin, model.id, model.api_base or "", self._access.fingerprint(call.model))
        return self._reusable.get(key)


class _Observer:
    def __init__(self, host: Runtime, call: Call, sending: Callable[[float], None]) -> None:
        self.host = host
        self.call = call
        self.sending = sending
        self._last_draft = 0.0

    def settled(self, cost: float) -> None:
        self.host.emit(events.Settled(self.call.place, cost))

    def delta(self, text_so_far: str) -> None:
        now = time.monotonic()
        if self.host.stream and now - self._last_draft >= DRAFT_INTERVAL:
            self._last_draft = now
            for draft in self.call.drafts(read_partial(text_so_far)):
                self.host.tell(draft)

    def status(self, text: str) -> None:
        self.host.tell(Activity(self.call.seats, text))

    def notice(self, text: str) -> None:
        if text not in self.host.state.notes:
            self.host.emit(events.Noted(text))
