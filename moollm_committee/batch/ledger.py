"""A batch folder's own record: the runs that it has started, and how each one last ended.

The other files in the folder are made from it, so they can be edited or deleted freely.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from moollm_committee.batch.jobs import Job
from moollm_committee.digests import digest
from moollm_committee.errors import InputError, StorageError
from moollm_committee.journal.outcome import FINISHED
from moollm_committee.journal.state import RunState
from moollm_committee.project.batch_folder import LEDGER, RESULTS
from moollm_committee.rules.votes import tally
from moollm_committee.runs import Outcome
from moollm_committee.text import well_formed

FORMAT = 1

_SCHEMA = f"""
    BEGIN;
    CREATE TABLE batch (salt TEXT NOT NULL);
    INSERT INTO batch VALUES ('{{salt}}');
    CREATE TABLE runs (
        key TEXT PRIMARY KEY,
        row TEXT NOT NULL,
        arm TEXT NOT NULL,
        repeat INTEGER NOT NULL,
        status TEXT NOT NULL DEFAULT 'running',
        calls INTEGER NOT NULL DEFAULT 0,
        cost REAL NOT NULL DEFAULT 0,
        outcome TEXT
    );
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class LedgerRow(NamedTuple):
    key: str
    row: str
    arm: str
    repeat: int
    status: str

    @property
    def finished(self) -> bool:
        return self.status in FINISHED


class Ledger:
    """One process has it at a time. The system lets go if that process dies."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / LEDGER
        taken = [name for name in RESULTS if (folder / name).exists()]
        if folder.is_file() or (taken and not self.path.exists()):
            what = f"holds a {taken[0]} that no batch wrote" if taken else "is a file"
            raise InputError(f"{folder} {what}.", "Choose another folder with --out.")
        with self._explained():
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=0.2, isolation_level=None)
            try:
                self._salt = self._open()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._database.close()

    def run_id(self, key: str) -> str:
        """Known before the run exists, so a kill cannot come between starting it and noting it."""
        return digest([self._salt, key])[:14]

    def lines(self) -> list[LedgerRow]:
        return [
            LedgerRow(*line)
            for line in self._do(f"SELECT {', '.join(LedgerRow._fields)} FROM runs")
        ]

    def spent(self) -> tuple[int, float]:
        [(calls, cost)] = self._do("SELECT total(calls), total(cost) FROM runs")
        return int(calls), cost

    def begin(self, job: Job) -> None:
        self._do(
            "INSERT OR IGNORE INTO runs (key, row, arm, repeat) VALUES (?, ?, ?, ?)",
            *(job.key, well_formed(job.row.id), job.arm.name, job.repeat),
        )

    def end(self, key: str, outcome: Outcome, state: RunState | None) -> None:
        stored = outcome.to_json() | {"first_majority": state and _first_majority(state)}
        spent = (state.calls, state.spent) if state else (0, 0)
        self._do(
            "UPDATE runs SET status = ?, outcome = ?, calls = max(calls, ?), cost = max(cost, ?) "
            "WHERE key = ?",
            *(outcome.status, msgspec.json.encode(stored).decode(), *spent, key),
        )

    def outcome(self, key: str) -> Outcome | None:
        return self.ended(key)[0]

    def ended(self, key: str) -> tuple[Outcome | None, str | None]:
        """A run's last outcome, and what won its first round of votes."""
        found = self._do("SELECT outcome FROM runs WHERE key = ? AND outcome NOT NULL", key)
        if not found:
            return None, None
        stored = msgspec.json.decode(found[0][0])
        return Outcome.from_json(stored), stored["first_majority"]

    def _open(self) -> str:
        for setting in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL"):
            self._do(f"PRAGMA {setting}")
        [(version,)] = self._do("PRAGMA user_version")
        if version > FORMAT:
            message = f"{self.path} has format {version}, from a newer moollm-committee."
            raise StorageError(message, "Upgrade this one, or choose another folder with --out.")
        if not version:
            self._database.executescript(_SCHEMA.format(salt=secrets.token_hex(8)))
        return str(self._do("SELECT salt FROM batch")[0][0])

    def _do(self, statement: str, *values: object) -> list[Any]:
        with self._explained():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                remedy = "Wait for it, or choose another folder with --out."
                raise InputError(f"{self.folder} is in use by another batch.", remedy) from None
            reason = error.strerror if isinstance(error, OSError) else error
            remedy = "Free some space, check its permissions, or choose another folder with --out."
            raise StorageError(f"{self.path} cannot be used: {reason}.", remedy) from error


def spent_in(folder: Path) -> tuple[int, float]:
    """The calls and cost of every run that a folder has had. It makes no folder."""
    if not (folder / LEDGER).exists():
        return 0, 0.0
    with closing(Ledger(folder)) as ledger:
        return ledger.spent()


def _first_majority(state: RunState) -> str | None:
    """What won the first round of votes, in a run that went on to hold another."""
    votes = [entry for entry in state.values("position") if "choice" in entry.value]
    first = [{**entry.value, "by": entry.by} for entry in votes if entry.round == votes[0].round]
    return tally(first)["winner"] if len(first) < len(votes) else None
