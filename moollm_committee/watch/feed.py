"""What each open page should show now."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

from moollm_committee.journal.store import Journal
from moollm_committee.watch import pages
from moollm_committee.watch.live_record import LiveRecord
from moollm_committee.watch.roster import Roster


class Snapshot(NamedTuple):
    run: str
    title: str  # The record's own, without its status.
    body: str
    bar: str
    others: str


class Feed:
    """With a `reference`, it shows that run and no other."""

    def __init__(self, journal: Journal, reference: str | None, private: bool = False) -> None:
        self._roster = Roster(journal, None if reference is None else journal.find(reference))
        self._journal = journal
        self._private = private
        self._looked = asyncio.Event()
        self._closed = False

    @property
    def view(self) -> Snapshot:
        return self.view_of(None)

    def offers(self, run: str) -> bool:
        return run in self._roster.offered

    def view_of(self, chosen: str | None) -> Snapshot:
        """What a page opens with."""
        return self._snapshot(self._record(chosen), chosen)

    async def views(self, chosen: str | None, shown: str | None) -> AsyncIterator[Snapshot]:
        """Each view is whole, so a reader that is slow or reconnects has missed nothing.

        A page stays with the run that it has `shown`, even once that ends, so that the verdict can
        be read. Unless the reader has `chosen` that run, it moves on at the next fresh start.
        """
        roster, last = self._roster, None
        record, starts = self._record(chosen or shown), roster.fresh_starts
        while not self._closed:
            looked = self._looked
            if not chosen and starts != roster.fresh_starts:
                record, starts = self._record(roster.lead), roster.fresh_starts
            record.refresh()
            if (view := self._snapshot(record, chosen)) != last:
                yield (last := view)
            await looked.wait()

    def refresh(self) -> bool:
        """Has every page look for news, and says whether any run is under way."""
        is_busy = self._roster.refresh()
        self._wake()
        return is_busy

    def close(self) -> None:
        self._closed = True
        self._wake()

    def _record(self, run: str | None) -> LiveRecord:
        return LiveRecord(self._journal, run or self._roster.lead, self._private)

    def _snapshot(self, record: LiveRecord, chosen: str | None) -> Snapshot:
        running, stopped = (
            [it for it in listings if it.id != record.run]
            for listings in (self._roster.running.values(), self._roster.stopped)
        )
        return Snapshot(
            record.run or "",
            record.title,
            record.body,
            pages.bar(record.status, record.detail),
            pages.others(running, stopped, is_chosen=bool(chosen)),
        )

    def _wake(self) -> None:
        self._looked.set()
        self._looked = asyncio.Event()
