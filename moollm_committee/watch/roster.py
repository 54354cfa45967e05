"""Which runs a server may show, which of them are running, and which one a page should follow."""

import time

from moollm_committee.journal.index import Listing
from moollm_committee.journal.store import Journal

RECENT = 5  # How many runs stay on the list after they stop.
GLANCE = 0.02  # Seconds. Longer than another reader takes a run's lock for, to see if it is held.


class Roster:
    """It offers the run that was latest when it began and each that has run since, but no older.

    Given `only` one run, it offers no other, since its address may be passed on for that one.
    """

    def __init__(self, journal: Journal, only: str | None) -> None:
        self._journal = journal
        self._only = only
        self._listed = {} if only else self._list()
        self.running = _running(self._listed)
        latest = [] if only else journal.runs(1)
        self.stopped = [it for it in latest if it.id not in self.running]
        first = [only] if only else [*self.running, *(it.id for it in latest)]
        self.offered = set(first)
        self.lead = next(iter(first), None)  # The run that a new page opens on.
        self.fresh_starts = 0  # How often a run has started with no earlier one still running.

    def refresh(self) -> bool:
        """Says whether any run is under way, or has been since the last time."""
        if self._only:
            return self._journal.is_held(self._only)
        listed, before = self._confirmed(self._list()), self.running
        # A run can start and stop between two looks, but it leaves its listing changed.
        changed = {id: it for id, it in listed.items() if it != self._listed.get(id)}
        self._listed, self.running = listed, _running(listed)
        self.offered.update(changed)
        stops = [it for id, it in (before | changed).items() if id not in self.running]
        earlier = [it for it in self.stopped if it.id not in changed]
        self.stopped = [*map(self._as_it_ended, stops[:RECENT]), *earlier][:RECENT]
        started = [id for id in changed if id not in before]
        if started and self.running.keys().isdisjoint(before):
            self.lead = started[0]
            self.fresh_starts += 1
        elif self.running and self.lead not in self.running:
            self.lead = next(iter(self.running))
        return bool(changed or before)

    def _list(self) -> dict[str, Listing]:
        """Those that are running and then the latest, each newest first."""
        return {it.id: it for it in (*self._journal.running(), *self._journal.runs())}

    def _confirmed(self, listed: dict[str, Listing]) -> dict[str, Listing]:
        """Without this, a killed run would seem to start whenever two servers tested it at once."""
        if newcomers := _running(listed).keys() - self.running.keys():
            time.sleep(GLANCE)
        for id in newcomers:
            if not self._journal.is_held(id):
                del listed[id]
                listed |= {id: self._listed[id]} if id in self._listed else {}
        return listed

    def _as_it_ended(self, listing: Listing) -> Listing:
        """An older run is no longer among the latest once it stops, so it has to be read."""
        if listing.id in self._listed:
            return self._listed[listing.id]
        return listing._replace(status=self._journal.state(listing.id).current(False).status)


def _running(listed: dict[str, Listing]) -> dict[str, Listing]:
    return {id: it for id, it in listed.items() if it.status == "running"}
