"""Each committee's minutes, for its next meeting to read."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, TypedDict

from moollm_committee.project.memory import storage

RECALLED = 3  # All are kept, but every one recalled lengthens every prompt.


class _Book(TypedDict):
    committee: str
    minutes: list[dict[str, Any]]


def recall(project: Path, committee: str) -> list[dict[str, Any]]:
    """The latest minutes, oldest first, each with its `date` and `run`."""
    return _read(project, committee)["minutes"][-RECALLED:]


def remember(project: Path, committee: str, minutes: Mapping[str, Any], run: str) -> None:
    with storage.locked(project):
        book = _read(project, committee)
        if all(earlier.get("run") != run for earlier in book["minutes"]):
            book["minutes"].append({**minutes, "date": date.today().isoformat(), "run": run})
            storage.write_json(storage.keyed_path(project, "minutes", committee), book)


def _read(project: Path, committee: str) -> _Book:
    book = storage.read_json(storage.keyed_path(project, "minutes", committee), _Book)
    return book or _Book(committee=committee, minutes=[])
