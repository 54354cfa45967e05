"""The journal's file and its list of runs. It imports little, so that listing runs is quick."""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from moollm_committee.errors import InputError, StorageError
from moollm_committee.journal.migrations import migrate
from moollm_committee.specs.config import data_folder

PATIENCE = 30  # Seconds to wait for another process's write.


class Listing(NamedTuple):
    id: str
    created: float
    question: str
    committee: str
    protocol: str
    status: str
    verdict: str
    parent: str | None = None  # The run that it is a fork or a trial of.
    trial: str | None = None  # What it tried, if it is a trial.

    def as_json(self) -> dict[str, object]:
        """With the id as `run`, which is its name in every other result."""
        fields = self._asdict()
        return {"run": fields.pop("id"), **fields}


_LISTINGS = f"SELECT {', '.join(Listing._fields)} FROM runs LEFT JOIN forks ON run = id"


class Index:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder() / "journal.db"
        self._connection: sqlite3.Connection | None = None
        self._turn = threading.RLock()  # Threads share the one connection.

    def runs(self, limit: int = 20) -> list[Listing]:
        """The latest runs, newest first."""
        return self._listed("ORDER BY number DESC LIMIT ?", limit)

    def running(self) -> list[Listing]:
        """The runs that a process is working on now, however old, newest first."""
        listings = self._listed("WHERE status = 'running' ORDER BY number DESC")
        return [listing for listing in listings if listing.status == "running"]

    def families(self, limit: int = 20) -> list[tuple[int, Listing]]:
        """The latest runs and those that they came from, each after its parent and with its depth.

        The family with the newest run comes first.
        """
        kin = """WHERE id IN (
            WITH RECURSIVE kin (id) AS (
                SELECT * FROM (SELECT id FROM runs ORDER BY number DESC LIMIT ?)
                UNION SELECT parent FROM kin JOIN forks ON run = kin.id
            )
            SELECT id FROM kin
        ) ORDER BY number DESC"""
        listings = {it.id: it for it in self._listed(kin, limit)}
        children = defaultdict(list)
        for listing in reversed(listings.values()):
            children[listing.parent].append(listing)

        def root(listing: Listing) -> Listing:
            while parent := listings.get(listing.parent or ""):
                listing = parent
            return listing

        rows, waiting = [], [(0, it) for it in dict.fromkeys(map(root, listings.values()))][::-1]
        while waiting:
            rows.append(row := waiting.pop())
            depth, listing = row
            waiting += ((depth + 1, child) for child in reversed(children[listing.id]))
        return rows

    def trials(self, run: str) -> list[str]:
        """The ids of a run's trials. It is quick enough to ask at every frame."""
        with self._database() as database:
            query = "SELECT run FROM forks WHERE parent = ? AND trial IS NOT NULL"
            return [id for (id,) in database.execute(query, [run])]

    def find(self, reference: str) -> str:
        """The id that `reference` means: an id, a unique prefix or `last`, which is no trial."""
        prefix = reference.strip().lower()
        if prefix == "last":
            ids = [it.id for it in self._listed("WHERE trial IS NULL ORDER BY number DESC LIMIT 1")]
        elif prefix and self.path.exists():
            with self._database() as database:
                query = "SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 5"
                ids = [row[0] for row in database.execute(query, [ascii(prefix)[1:-1]])]
        else:
            ids = []
        if len(ids) > 1 and ids[0] != prefix:
            raise InputError(f'"{reference}" could be {" or ".join(ids)}.', "Type more of the id.")
        if not ids:
            remedy = "List the runs with `committee runs`, or start one with `committee ask`."
            raise InputError(f'There is no run "{reference}" in {self.path}.', remedy)
        return str(ids[0])

    @contextmanager
    def holding(self, run: str) -> Iterator[None]:
        """Makes the caller the run's one writer. The system lets go if the process dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._lock_path(run), thread_local=False)
        try:
            with self._explained():
                self._lock_path(run).parent.mkdir(parents=True, exist_ok=True)
                try:
                    lock.acquire(timeout=0.1, poll_interval=0.01)  # Outlasts a glance by is_held.
                except Timeout:
                    remedy = f"Wait for it, or follow it with `committee watch {run}`."
                    raise InputError(f"Run {run} is in use by another process.", remedy) from None
            yield
        finally:
            lock.release()

    def retire(self, run: str) -> None:
        """Removes the lock of a run that has finished, and so will never be written again."""
        with suppress(OSError):
            self._lock_path(run).unlink()

    def is_held(self, run: str) -> bool:
        from filelock import FileLock, Timeout

        if not self._lock_path(run).exists():
            return False
        try:
            with FileLock(self._lock_path(run), blocking=False):
                return False
        except Timeout:
            return True
        except OSError:
            return False

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _listed(self, clauses: str, *values: object) -> list[Listing]:
        if not self.path.exists():
            return []
        with self._database() as database:
            listings = [Listing(*row) for row in database.execute(f"{_LISTINGS} {clauses}", values)]
        return [
            listing._replace(status="interrupted")
            if listing.status == "running" and not self.is_held(listing.id)
            else listing
            for listing in listings
        ]

    def _lock_path(self, run: str) -> Path:
        return self.path.parent / "locks" / run

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """The connection, for one transaction."""
        with self._turn, self._explained():
            self._connection = self._connection or self._connect()
            with self._connection:
                yield self._connection

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)  # It holds private knowledge and attached files.
        database = sqlite3.connect(
            self.path, timeout=PATIENCE, isolation_level="IMMEDIATE", check_same_thread=False
        )
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                database.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # SQLite does not wait here when two processes make a new journal at once.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        database.execute("PRAGMA synchronous = NORMAL")
        migrate(database)
        return database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise StorageError(
                f"The journal at {self.path} cannot be used: {reason}.",
                "Free some space, check its permissions, or set COMMITTEE_HOME to another folder.",
            ) from error
