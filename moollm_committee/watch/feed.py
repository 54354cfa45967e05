"""Follows a run through the journal, so it does not matter which process is running it."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.reports.disclosure import disclose
from moollm_committee.reports.document import compose
from moollm_committee.reports.writers import html


class Snapshot(NamedTuple):
    run: str
    title: str
    body: str


class Feed:
    """With no `reference`, it shows the latest run, and moves on to each new one."""

    def __init__(self, journal: Journal, reference: str | None, private: bool = False) -> None:
        self.view = Snapshot("", *html.waiting())
        self.is_running = False
        self._journal = journal
        self._run = None if reference is None else journal.find(reference)
        self._private = private
        self._state: RunState | None = None
        self._changed = asyncio.Event()
        self._closed = False
        self.refresh()

    def refresh(self) -> bool:
        """Reads what is new, and says whether there was anything."""
        journal, state = self._journal, self._state
        run = self._run or next((listing.id for listing in journal.runs(1)), None)
        if run is None or (state and state.id == run and state.finished):
            return False
        # Before reading, so that a run that ends in between is not taken for a killed one.
        is_running = journal.is_held(run)
        if state is None or state.id != run:
            state = self._state = journal.state(run)
        elif not journal.catch_up(state) and is_running == self.is_running:
            return False
        self.is_running = is_running and not state.finished
        shown = disclose(state, state.current(is_running), self._private)
        self.view = Snapshot(run, *html.contents(compose(shown)))
        self._wake()
        return True

    async def views(self) -> AsyncIterator[Snapshot]:
        """Each view is whole, so a reader that is slow or reconnects has missed nothing."""
        while not self._closed:
            changed = self._changed
            yield self.view
            await changed.wait()

    def close(self) -> None:
        self._closed = True
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
