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
    (
        "CREATE TABLE forks (run TEXT PRIMARY KEY, parent TEXT NOT NULL, trial TEXT)",
        "CREATE INDEX forks_by_parent ON forks (parent)",
        """INSERT INTO forks
            SELECT run, json_extract(data, '$.parent'), NULL
            FROM runs CROSS JOIN events ON run = id AND seq = 1
            WHERE CASE WHEN json_valid(data) THEN json_extract(data, '$.parent') END IS NOT NULL""",
        # Format 1 marks a trial only by the folder for its files. What it tried is the dials in
        # which it differs from its parent.
        """WITH plans AS (
            SELECT
                run,
                coalesce(json_extract(out.data, '$'), json_extract(start.data, '$.plan.out')) out,
                seats.data AS seats
            FROM events AS start
            JOIN texts AS seats ON seats.key = json_extract(start.data, '$.plan.seats."$text"')
            LEFT JOIN texts AS out ON out.key = json_extract(start.data, '$.plan.out."$text"')
            WHERE seq = 1 AND run IN (SELECT run FROM forks UNION SELECT parent FROM forks)
        ), dials AS (
            SELECT
                run, seat.key AS seat, json_extract(seat.value, '$.card.name') AS name,
                replace(dial.key, '_', ' ') AS dial, json_extract(dial.value, '$.level') AS level
            FROM plans, json_each(seats) AS seat, json_each(seat.value, '$.card.dials') AS dial
        ), tried AS (
            SELECT run, group_concat(name || ' ' || dial || ' ' || level, ', ') AS changes
            FROM (
                SELECT * FROM dials EXCEPT
                SELECT forks.run, seat, name, dial, level
                FROM forks JOIN dials ON dials.run = parent
            )
            GROUP BY run
        )
        REPLACE INTO forks
            SELECT run, parent, coalesce(changes, 'another model')
            FROM forks JOIN plans USING (run) LEFT JOIN tried USING (run)
            WHERE replace(out, '\\', '/') LIKE '%/trials/__________'
                AND substr(out, -10) NOT GLOB '*[^0-9a-f]*'""",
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
