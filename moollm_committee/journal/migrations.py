"""The journal's format, as the ordered changes that build it. Never edit one that was released."""

import sqlite3
from typing import Any

from moollm_committee.errors import StorageError

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            created REAL NOT NULL,
            question TEXT NOT NULL,
            committee TEXT NOT NULL,
            protocol TEXT NOT NULL,
            status TEXT NOT NULL,
            verdict TEXT NOT NULL
        )""",
        """CREATE TABLE events (
            run TEXT NOT NULL,
            seq INTEGER NOT NULL,
            at REAL NOT NULL,
            data TEXT NOT NULL,
            PRIMARY KEY (run, seq)
        )""",
        "CREATE TABLE texts (key TEXT PRIMARY KEY, data TEXT NOT NULL)",
    ),
)


def migrate(database: sqlite3.Connection) -> None:
    if _version(database) == len(MIGRATIONS):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        version = _version(database)  # Another process may have got here first.
        if version > len(MIGRATIONS):
            raise StorageError(
                f"The journal has format {version}, from a newer moollm-committee.",
                "Upgrade this one, or set COMMITTEE_HOME to another folder.",
            )
        for migration in MIGRATIONS[version:]:
            for statement in migration:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def upgraded_request(stored: dict[str, Any]) -> dict[str, Any]:
    """The first release stored a request as a system text, shared texts and a task."""
    if "messages" in stored:
        return stored
    shared = [{"part": "text", "text": text, "shared": True} for text in stored["shared"]]
    messages = [
        {"role": "system", "parts": [{"part": "text", "text": stored["system"]}]},
        {"role": "user", "parts": [*shared, {"part": "text", "text": stored["task"]}]},
    ]
    settings = {key: stored[key] for key in ("max_tokens", "temperature", "seed")}
    return stored | {"messages": messages, "settings": settings}
