"""The options of the next run, and the plan that they come to."""

import asyncio
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

from moollm_committee.errors import InputError
from moollm_committee.journal.events import Capped
from moollm_committee.runs import Client, Run, RunOptions
from moollm_committee.runs.options import applicable, merged
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.plan import Plan
from moollm_committee.tui.commands.drafts import editable

_NO_QUESTION = "What shall we decide?"  # Stands in, so that seats can be shown before there is one.


class Earlier(NamedTuple):
    """What a follow-up follows."""

    run: Run
    record: Attachment


class Choices:
    def __init__(self, client: Client, options: RunOptions) -> None:
        self.client = client
        self.options = options
        self.launched = options  # Those that the console was opened with.
        self.follows: Earlier | None = None  # If the next run is a follow-up.
        self.preview: Plan | None = None  # What `options` comes to. None while a file is faulty.
        self.missed: RunOptions = {}  # Choices too late for the latest run.
        self._dropped: set[str] = set()  # The options and inputs that were cleared since then.
        self._stamps: dict[Path, int] | None = None

    @property
    def caps(self) -> Capped:
        return self.client.caps(self.options)

    @property
    def changes(self) -> RunOptions:
        """The options that count. A follow-up takes all else from the run that it follows."""
        return self.missed if self.follows else self.options

    async def choose(self, *, taken: bool = False, **changes: Any) -> Plan:
        """Changes the options, unless that is faulty. `taken` says the latest run has it too."""
        changed = copy(self)
        changed.options = merged(self.options, changes)
        if not taken:
            given = (*changes.items(), *changes.get("inputs", {}).items())
            changed.missed = merged(self.missed, changes)
            changed._dropped = self._dropped | {key for key, it in given if it in (None, [])}
        self.preview = await asyncio.to_thread(changed.sketch, changed.options)
        self.options, self.missed, self._dropped = changed.options, changed.missed, changed._dropped
        return self.preview

    def use_up(self) -> None:
        """A run has been taken in hand. The question that was on the table ends with its ballot."""
        ballot = {"options": None} if self.options.get("question") else {}
        self.reset(merged(self.options, {"question": None, **ballot}))

    def reset(self, options: RunOptions) -> None:
        self.options, self.missed, self._dropped = options, {}, set()
        self.follows = self._stamps = None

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
        """A plan without the attached files, and without the choices that have no place in it."""
        return self._plan(self._fitted(options | {"files": ()}))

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
        return self._plan(options)

    def _fitted(self, options: RunOptions) -> RunOptions:
        bare = options | {"files": (), "seats": {}, "dials": {}, "inputs": {}}
        return applicable(options, self._plan(bare))

    def _plan(self, options: RunOptions) -> Plan:
        options = options | {"question": options.get("question") or _NO_QUESTION}
        if not (earlier := self.follows):
            return self.client.plan(options)
        new = {k: it for k, it in options.items() if k in self.missed or it != self.options.get(k)}
        changes = merged({"attachments": [earlier.record]}, new)
        return self.client.follow_up_plan(earlier.run.state, changes, self._dropped)

    def _stamp_files(self) -> dict[Path, int]:
        library, options = self.client.library, self.options
        given = (options.get("committee"), options.get("protocol"), options.get("rubric"))
        paths = [library.project / it for it in given if it]
        stamps = {}
        for path in (*editable(library).values(), *paths):
            with suppress(OSError, ValueError):
                stamps[path] = path.stat().st_mtime_ns
        return stamps
