"""The decision records that a batch's report links to. They leave private words out."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import isclose
from pathlib import Path

from moollm_committee.batch.jobs import Job
from moollm_committee.batch.ledger import Ledger
from moollm_committee.batch.results.files import result_file
from moollm_committee.errors import StorageError
from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.project.batch_folder import RECORDS
from moollm_committee.reports.formats import render


def write_records(
    jobs: Sequence[Job], ledger: Ledger, journal: Journal, tell: Callable[[int], None]
) -> dict[str, str]:
    """Returns each record's address from the report, by run. `tell` hears how many jobs are done.

    A run that the journal has lost keeps the record that it had, or else has none.
    """
    addresses = {}
    for done, job in enumerate(jobs):
        tell(done)
        run = ledger.run_id(job.key)  # A digest, so nothing that a user wrote reaches the path.
        address = f"{RECORDS}/{run}.html"
        path, state = ledger.folder / address, _stored(journal, run)
        if state and not _is_current(path, state) and (outcome := ledger.outcome(job.key)):
            with result_file(path) as file:
                file.write(render(state, outcome, "html"))
            with suppress(OSError):  # Then it is only written again next time.
                os.utime(path, (state.updated, state.updated))
        if path.is_file():
            addresses[run] = address
    return addresses


def _stored(journal: Journal, run: str) -> RunState | None:
    try:
        return RunState(run, events) if (events := journal.events(run)) else None
    except StorageError:
        return None  # The results come from the ledger, and must not depend on this.


def _is_current(path: Path, state: RunState) -> bool:
    """A record is dated by its run's last event, so going on with a batch writes only the new."""
    is_kept = state.finished and path.is_file()
    return is_kept and isclose(path.stat().st_mtime, state.updated, rel_tol=0, abs_tol=1e-4)
