"""The files in `.committee/`: their names, their format version and how they are replaced.

A writer holds the lock from reading to replacing. A reader needs none, as a file is always whole.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from moollm_committee.digests import text_digest
from moollm_committee.errors import StorageError
from moollm_committee.files import write_text, writing
from moollm_committee.text import decode, slug

FOLDER = ".committee"
FORMAT = 1
LOCK_SECONDS = 30
MEND = "Mend it, or move it away to start afresh. It has not been changed."

T = TypeVar("T")


def keyed_path(project: Path, collection: str, key: str) -> Path:
    """The slug is for people. The hash keeps apart the keys that share one."""
    return project / FOLDER / collection / f"{_ascii_slug(key)}-{text_digest(key)[:16]}.json"


def _ascii_slug(key: str) -> str:
    """ASCII, so that the name is the same in every locale and on every file system."""
    return slug(key.encode("ascii", "ignore").decode(), limit=40) or "key"


@contextmanager
def locked(project: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    folder = project / FOLDER
    with writing(folder):
        folder.mkdir(exist_ok=True)
        try:
            with FileLock(folder / "lock", timeout=LOCK_SECONDS):
                yield
        except Timeout as error:
            message = f"Another process has held {folder} for {LOCK_SECONDS} seconds."
            raise StorageError(message, "Let it finish, then try again.") from error


def read(path: Path) -> str | None:
    """The text of a file, or None if there is no such file yet."""
    try:
        text = decode(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        raise StorageError(message, "Check the path and its permissions.") from error
    if text is None:
        raise StorageError(f"{path} is not a text file.", MEND)
    return text


def check_format(path: Path, data: Any) -> None:
    version = data.get("format") if isinstance(data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        message = f"{path} has format {version}, and this version reads only format {FORMAT}."
        raise StorageError(message, "Upgrade moollm-committee.")
    if version != FORMAT:
        raise StorageError(f'{path} is malformed: its "format" should be {FORMAT}.', MEND)


def read_json(path: Path, shape: type[T]) -> T | None:
    if (text := read(path)) is None:
        return None
    try:
        data = json.loads(text)
        check_format(path, data)
        return msgspec.convert(data, shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise StorageError(f"{path} is malformed: {error}.", MEND) from error


def write_json(path: Path, data: Mapping[str, Any]) -> None:
    write_text(path, json.dumps({"format": FORMAT, **data}, ensure_ascii=False, indent=1) + "\n")
