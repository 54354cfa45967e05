"""Runs' events in SQLite. Text that recurs, such as a file in every prompt, is stored once."""

import sqlite3
import time
from typing import Any

import msgspec
from msgspec import Struct

from moollm_committee.digests import text_digest
from moollm_committee.errors import StorageError
from moollm_committee.journal.events import Ended, Event, Resumed, Stamped, Started
from moollm_committee.journal.index import Index
from moollm_committee.journal.migrations import upgraded_request
from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.messages import Request

_SHORT = 64  # A value no longer than this is cheaper to repeat than to refer to.

_decode_event = msgspec.json.Decoder(Event).decode


class Bundle(Struct, frozen=True):
    """One run, whole, for another journal to import."""

    id: str
    events: list[Stamped]
    requests: dict[str, dict[str, Any]]


class Journal(Index):
    def create(self, run: str, started: Started) -> RunState:
        first = Stamped(1, time.time(), started)
        with self._database() as database:
            self._write(database, run, first)
        return RunState(run, [first])

    def append(self, state: RunState, event: Event) -> Stamped:
        """Stores an event and then applies it, so the state never runs ahead of the disk."""
        stamped = Stamped(state.seq + 1, time.time(), event)
        with self._database() as database:
            self._write(database, state.id, stamped)
        state.apply(stamped)
        return stamped

    def events(self, run: str, after: int = 0) -> list[Stamped]:
        query = "SELECT seq, at, data FROM events WHERE run = ? AND seq > ? ORDER BY seq"
        with self._database() as database:
            try:
                return [
                    Stamped(
                        seq,
                        at,
                        msgspec.convert(_unpack(database, data), Started)
                        if seq == 1
                        else _decode_event(data),
                    )
                    for seq, at, data in database.execute(query, [run, after]).fetchall()
                ]
            except msgspec.DecodeError as error:
                remedy = "If a newer moollm-committee wrote it, upgrade this one."
                raise StorageError(f"Run {run} cannot be read: {error}.", remedy) from error

    def state(self, reference: str) -> RunState:
        run = self.find(reference)
        return RunState(run, self.events(run))

    def catch_up(self, state: RunState) -> list[Stamped]:
        """Applies what was written since `state` was read, by any process."""
        news = self.events(state.id, state.seq)
        for stamped in news:
            state.apply(stamped)
        return news

    def has(self, run: str) -> bool:
        with self._database() as database:
            return bool(database.execute("SELECT 1 FROM runs WHERE id = ?", [run]).fetchone())

    def keep(self, request: Request) -> str:
        """Stores a request, and returns the key that `request` reads it by."""
        stored = msgspec.to_builtins(request)
        stored["settings"].pop("params", None)  # A header among them may hold a key.
        with self._database() as database:
            return _keep(database, _pack_request(database, stored))

    def request(self, key: str) -> Request:
        return msgspec.convert(self._stored_request(key), Request)

    def bundle(self, run: str) -> Bundle:
        history = self.events(run)
        keys = {request.request for request in RunState(run, history).requests}
        return Bundle(run, history, {key: self._stored_request(key) for key in keys})

    def adopt(self, bundle: Bundle) -> RunState:
        """Imports a run, in place of any copy that is here."""
        with self.holding(bundle.id), self._database() as database:
            for key, stored in bundle.requests.items():
                _keep(database, _pack_request(database, upgraded_request(stored)), key)
            database.execute("DELETE FROM events WHERE run = ?", [bundle.id])
            database.execute("DELETE FROM runs WHERE id = ?", [bundle.id])
            for stamped in bundle.events:
                self._write(database, bundle.id, stamped)
        return RunState(bundle.id, bundle.events)

    def _stored_request(self, key: str) -> dict[str, Any]:
        with self._database() as database:
            return upgraded_request(_unpack(database, _text(database, key)))

    def _write(self, database: sqlite3.Connection, run: str, stamped: Stamped) -> None:
        event = stamped.event
        if isinstance(event, Started):
            plan = event.plan
            data = _pack(database, msgspec.to_builtins(event), depth=3)
            database.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, 'running', '')",
                [run, stamped.at, plan.question[:200], plan.committee, plan.protocol.name],
            )
            if event.parent:
                fork = [run, event.parent, event.trial]
                database.execute("REPLACE INTO forks VALUES (?, ?, ?)", fork)
        else:
            data = _json(event)
        if isinstance(event, Ended | Resumed):
            outcome = Outcome.from_json(event.outcome) if isinstance(event, Ended) else None
            listed = [outcome.status, outcome.headline(), run] if outcome else ["running", "", run]
            database.execute("UPDATE runs SET status = ?, verdict = ? WHERE id = ?", listed)
        database.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?)", [run, stamped.seq, stamped.at, data]
        )


def _pack_request(database: sqlite3.Connection, stored: dict[str, Any]) -> str:
    def reference(value: Any) -> dict[str, str]:
        return {"$text": _keep(database, _json(value))}

    messages = [it | {"parts": list(map(reference, it["parts"]))} for it in stored["messages"]]
    recurring = {key: reference(stored[key]) for key in ("schema", "tools") if key in stored}
    own = {key: stored[key] for key in ("model", "settings")}
    return _json(own | recurring | {"messages": messages})


def _pack(database: sqlite3.Connection, value: Any, depth: int) -> str:
    """JSON in which each long value, `depth` levels down, is a reference to a stored text."""

    def packed(value: Any, depth: int) -> Any:
        if depth and isinstance(value, list | tuple):
            return [packed(item, 0) for item in value]
        if depth > 1 and isinstance(value, dict):
            return {key: packed(item, depth - 1) for key, item in value.items()}
        data = _json(value)
        # Every whole object becomes a reference, so that none can be mistaken for one.
        is_small = len(data) <= _SHORT and not isinstance(value, dict | list | tuple)
        return value if is_small else {"$text": _keep(database, data)}

    return _json(packed(value, depth))


def _unpack(database: sqlite3.Connection, data: str) -> Any:
    def unpacked(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(unpacked, value))
        if isinstance(value, dict) and "$text" in value:
            return msgspec.json.decode(_text(database, value["$text"]))
        return {k: unpacked(v) for k, v in value.items()} if isinstance(value, dict) else value

    return unpacked(msgspec.json.decode(data))


def _keep(database: sqlite3.Connection, data: str, key: str = "") -> str:
    key = key or text_digest(data)[:24]
    database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", [key, data])
    return key


def _text(database: sqlite3.Connection, key: str) -> str:
    row = database.execute("SELECT data FROM texts WHERE key = ?", [key]).fetchone()
    if row is None:
        raise sqlite3.DatabaseError(f"text {key} is missing")
    return str(row[0])


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
