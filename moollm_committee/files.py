"""Finds the file that a user names, and writes one whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from moollm_committee.errors import StorageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write. If all goes well, that file then takes the place of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)  # A crash left it, or it is a link that leads elsewhere.
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with writing(path), replacing(path) as partial:
        partial.write_text(text, "utf-8", "backslashreplace")


@contextmanager
def writing(
    path: Path, remedy: str = "Free some space or check its permissions."
) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot write to {path}: {error.strerror}.", remedy) from error


def expand_home(path: str | os.PathLike[str]) -> Path:
    """As a shell does it: the `~name` of an unknown user stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises there)
