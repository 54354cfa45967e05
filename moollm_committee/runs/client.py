"""Starts, opens and forks the runs of one project."""

import asyncio
import secrets
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from moollm_committee.journal.events import Capped, Started
from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.models.gateway import Gateway
from moollm_committee.options import BudgetOptions
from moollm_committee.record import Entry
from moollm_committee.runs import forks
from moollm_committee.runs.evaluate import with_work
from moollm_committee.runs.fitting import fitted
from moollm_committee.runs.options import RunOptions
from moollm_committee.runs.planning import make_plan
from moollm_committee.runs.preflight import Preflight
from moollm_committee.runs.review import with_subject
from moollm_committee.runs.run import Run
from moollm_committee.runs.workspace import RESULTS, stale_attachments
from moollm_committee.specs.config_file import load_config
from moollm_committee.specs.library import Library
from moollm_committee.specs.plan import Plan
from moollm_committee.tools.servers import ToolServers


class Client:
    """Its runs share one journal and one gateway, so use it from one event loop.

    A `patient` client waits through a provider's outage, as a batch should.
    """

    def __init__(
        self, project: Path | None = None, *, concurrency: int = 64, patient: bool = False
    ) -> None:
        self.config = load_config()
        self.library = Library((project or Path.cwd()).absolute())
        self.journal = Journal()
        self.gateway = Gateway(self.config, concurrency=concurrency, patient=patient)
        self.servers = ToolServers(self.config)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self.servers.aclose()
        await self.gateway.aclose()
        self.journal.close()

    def plan(self, options: RunOptions, parent: Plan | None = None) -> Plan:
        if "subject" in options:
            options = with_subject(options, self.library)
        if "work" in options:
            options = with_work(options, self.library)
        plan = make_plan(options, self.library, self.config, parent)
        return fitted(plan, lambda it: Preflight(it, self.config, self.gateway).costs)

    async def manifest(self, plan: Plan) -> dict[str, Any]:
        """The seats, models, calls and cost of a plan. No model is called, and no key is needed."""
        preflight = Preflight(plan, self.config, self.gateway)
        notes = await asyncio.to_thread(preflight.check_offline)
        return await asyncio.to_thread(preflight.manifest) | {"notes": [*plan.notes, *notes]}

    def caps(self, options: BudgetOptions) -> Capped:
        """The caps given, or else those of config.yml."""
        return Capped(self.config.max_calls, self.config.max_cost).changed(options)

    async def check(self, plan: Plan, caps: Capped) -> Plan:
        """Raises InputError if the plan cannot run. Returns it with any warnings in its notes."""
        notes = await asyncio.to_thread(Preflight(plan, self.config, self.gateway).check, caps)
        return replace(plan, notes=tuple(dict.fromkeys([*plan.notes, *notes])))

    async def start(self, plan: Plan, caps: Capped | None = None, id: str | None = None) -> Run:
        """Checks and journals a new run. Nothing is called until it is advanced."""
        caps = self.caps({}) if caps is None else caps
        return self.create(Started(await self.check(plan, caps)), caps, id)

    def create(self, started: Started, caps: Capped, id: str | None = None) -> Run:
        """Journals a run whose plan has been checked."""
        state = self.journal.create(id or secrets.token_hex(5), started)
        if caps != Capped():
            self.journal.append(state, caps)
        return Run(state, self.journal, self.gateway, self.servers, self.config, checked=True)

    def open(self, reference: str) -> Run:
        """A stored run, by its id, a unique prefix or `last`."""
        state = self.journal.state(reference)
        return Run(state, self.journal, self.gateway, self.servers, self.config)

    async def fork(
        self,
        reference: str,
        changes: RunOptions,
        from_round: str | None = None,
        caps: Capped | None = None,
        hearing: Sequence[Entry] | None = None,
        trial: str | None = None,
    ) -> Run:
        """A new run that reuses each of the parent's calls that `changes` leave the same.

        With `hearing`, those remarks and all the parent's are made before `from_round`. A `trial`
        is listed as one, in those words.
        """
        caps = self.caps({}) if caps is None else caps
        id = self.journal.find(reference)
        history = self.journal.events(id)
        parent = RunState(id, history)
        written = map(Path, parent.outcome.files if parent.outcome else ())
        plan = self.plan(changes | {"withheld": dict.fromkeys(written, RESULTS)}, parent.start.plan)
        forks.check_same_job(parent.plan, plan)
        notes = (*plan.notes, *stale_attachments(parent, plan))
        # A what-if leaves the project's memory alone.
        plan = replace(plan, remember=False, notes=notes)
        shared = None if from_round is None else forks.rounds_before(parent, from_round)
        if from_round is not None:
            plan = replace(plan, take=secrets.randbelow(2**31))
        elif plan.seed != parent.plan.seed:
            shared = 0
        script = forks.script(history, parent.start.plan, plan)
        if hearing is not None:
            script = forks.heard_after(script, shared or 0, hearing)
        return self.create(Started(await self.check(plan, caps), id, shared, script, trial), caps)

    def follow_up_plan(
        self, run: RunState, options: RunOptions, without: Collection[str] = ()
    ) -> Plan:
        """A plan that puts a new question to the committee of an earlier run, as it ended.

        It takes over none of the options and inputs that are named in `without`.
        """
        earlier = run.plan
        recalled = {name for name, spec in earlier.protocol.inputs.items() if spec.recall}
        left = {"options", "lessons", *recalled, *without}
        earlier = replace(
            earlier,
            inputs={name: it for name, it in earlier.inputs.items() if name not in left},
            options={name: it for name, it in earlier.options.items() if name not in left},
            files=tuple(it for it in earlier.files if it.is_hearsay or "files" not in left),
            workspace=None if "workspace" in left else earlier.workspace,
            servers=() if "tools" in left else earlier.servers,
            seed=secrets.randbelow(2**31),
            follows=run.id,
        )
        return self.plan(options, earlier)
