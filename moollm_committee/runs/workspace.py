"""A run's workspace: which folder it is, how its indexing goes, and whether it has changed."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from moollm_committee.errors import InputError
from moollm_committee.journal.events import Activity, Indexed
from moollm_committee.journal.state import RunState
from moollm_committee.project.attachments.collect import attach
from moollm_committee.project.attachments.screen import name_in, path_from
from moollm_committee.project.workspace.visibility import WorkspaceScreen, check_folder
from moollm_committee.runs.attachments import Convened, shared_policy
from moollm_committee.runs.options import RunOptions
from moollm_committee.specs.library import Library
from moollm_committee.specs.plan import Plan, WorkspaceScope
from moollm_committee.specs.protocols.types import Protocol
from moollm_committee.specs.yaml.definitions import FILE_TOOLS, SERVER_TOOLS
from moollm_committee.text import listed, plural

RESULTS = "holds what a run wrote."

_PROGRESS_INTERVAL, _MILESTONE_INTERVAL = 0.1, 2.0  # Seconds.


def scope(
    options: RunOptions, library: Library, convened: Convened, parent: Plan | None
) -> WorkspaceScope | None:
    """Whatever was kept from the parent's seats is kept from a fork's."""
    project, earlier = library.project, _moved(parent, library.project)
    if not (written := options.get("workspace") or (earlier and earlier.root)):
        return None
    policy = shared_policy(options, library, [convened])
    root = path_from(project.resolve(), str(written))
    with closing(WorkspaceScreen(root, project, policy)) as screen:
        screen.check_root()
    if "workspace" in options:
        check_folder(root)
    kept_out = dict.fromkeys(_results(options, convened[1], root, project), RESULTS) | dict(
        policy.withheld
    )
    withheld = {name_in(project, path): why for path, why in kept_out.items()}
    cards = (name_in(project, path) for path in policy.cards)
    return WorkspaceScope(
        name_in(project, root),
        (*(earlier.exclude if earlier else ()), *policy.exclude),
        (earlier.withheld if earlier else {}) | withheld,
        tuple(dict.fromkeys([*(earlier.cards if earlier else ()), *cards])),
    )


def check_usable(plan: Plan) -> None:
    """A run that ignored its workspace or its servers would pass for one that had used them."""
    for given, kinds, flag in (
        (plan.workspace, FILE_TOOLS, "--workspace"),
        (plan.servers, [SERVER_TOOLS], "--tool"),
    ):
        if given and plan.protocol.tools.isdisjoint(kinds):
            raise InputError(
                f"No step of {plan.protocol.name} has the tools to use {flag}.",
                "Add tools: all to the steps that should, or choose another --protocol.",
            )


class IndexingProgress:
    """It is called from the thread that does the work, and tells the event loop's listener."""

    def __init__(self, tell: Callable[[Activity], None]) -> None:
        self._tell, self._loop = tell, asyncio.get_running_loop()
        self._told = self._logged = -math.inf

    def __call__(self, done: int, total: int) -> None:
        if (now := time.monotonic()) - self._told >= _PROGRESS_INTERVAL:
            is_milestone = now - self._logged >= _MILESTONE_INTERVAL
            self._told, self._logged = now, now if is_milestone else self._logged
            count = f": {done:,} of {plural(total, 'file')}" if total else ""
            activity = Activity((), f"indexing the workspace{count}", is_milestone)
            self._loop.call_soon_threadsafe(self._tell, activity)


def changes(
    state: RunState, parent: RunState | None, now: Indexed, versions: dict[str, str]
) -> Iterator[str]:
    """A note if a resume or a fork finds other files. `versions` are their digests today."""
    earlier = state if state.indexed else parent
    if not earlier or earlier.plan.workspace_root != state.plan.workspace_root:
        return
    outputs = (it.output for made in earlier.lookups.values() for it in made)
    read = (pair for output in outputs for pair in output.versions.items())
    changed = sorted({file for file, version in read if versions.get(file) != version})
    if not changed and (earlier is state or earlier.indexed == now):
        return
    since = "this run began" if earlier is state else f"run {earlier.id}"
    which = (
        f"including {listed(changed)}, which seats read"
        if changed
        else "in no file that a seat read"
    )
    kept = (
        " Earlier look-ups are kept as they were. To make them again, fork the run with --from 1."
    )
    keeps = earlier is state or state.start.shared_rounds != 0
    yield f"The workspace has changed since {since}, {which}.{kept * keeps}"


def stale_attachments(parent: RunState, fork: Plan) -> list[str]:
    """Notes on the files that a fork keeps as its parent read them, and that now differ."""
    project, notes = Path(parent.plan.project), []
    for file in (file for file in fork.files if file in parent.plan.files):
        with suppress(OSError, InputError):
            is_newer = (project / file.name).stat().st_mtime > parent.created
            if is_newer and attach([file.name], project).files != [file]:
                remedy = "review it again" if file.listing else f"add --file {file.name}"
                notes.append(
                    f"{file.name} has changed since run {parent.id}, and this fork has it as it "
                    f"was. For today's, {remedy}."
                )
    return notes


def _moved(parent: Plan | None, project: Path) -> WorkspaceScope | None:
    """The parent's, with paths that start at `project`. A fork can be made from any folder."""
    if not (parent and parent.workspace):
        return None
    earlier = parent.workspace

    def name(path: str) -> str:
        return name_in(project, Path(parent.project, path))

    withheld = {name(path): why for path, why in earlier.withheld.items()}
    return WorkspaceScope(
        name(earlier.root), earlier.exclude, withheld, tuple(map(name, earlier.cards))
    )


def _results(options: RunOptions, protocol: Protocol, root: Path, project: Path) -> Iterator[Path]:
    """Where runs write what their seats said, some of whom must not hear each other."""
    for folder in (path_from(project, str(it)) for it in (".dev", options.get("out")) if it):
        if root.is_relative_to(folder):
            yield from (folder / name for name in protocol.output.files)
        else:
            yield folder
