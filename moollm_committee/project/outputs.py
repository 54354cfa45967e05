"""Writes a run's files, never over those of another run."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from moollm_committee.errors import InputError, StorageError
from moollm_committee.files import write_text, writing


def check_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        message = f"Nothing can be written to {folder}: {existing} is a file, or is read-only."
        raise InputError(message, "Choose another folder with --out.")


def claim_new(project: Path, folder: str) -> Path:
    """Makes the folder that a protocol asks for or, if it exists, the next with a number."""
    wanted = (project / folder).resolve()
    if project.resolve() not in wanted.parents or ".git" in wanted.parts:
        message = f'The protocol would write to "{folder}", which is not a folder of the project.'
        raise StorageError(message, "Fix its folder key, or fork the run with --out.")
    with writing(wanted):
        wanted.parent.mkdir(parents=True, exist_ok=True)
        for n in count(1):
            with suppress(FileExistsError):
                (path := wanted if n == 1 else wanted.with_name(f"{wanted.name}-{n}")).mkdir()
                break
    return path


def claim_given(folder: Path, names: Sequence[str], run: str) -> Path:
    """The folder that the user chose or, if it has files of these names, one inside it."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not any((folder / name).exists() for name in names):
            with suppress(FileExistsError):
                (folder / names[0]).touch(exist_ok=False)  # Two runs cannot both succeed at this.
                return folder
        (folder / run).mkdir(exist_ok=True)
    return folder / run


def write(folder: Path, files: Mapping[str, str]) -> list[str]:
    for name, text in files.items():
        write_text(folder / name, text)
    return [str(folder / name) for name in files]
