"""Runs git without the hooks or the file monitor that a repository may have set."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from moollm_committee.errors import StorageError

# Git's hooks set these, and they would lead any git command back to the user's checkout.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_INERT = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATIONS}


def command(folder: Path, *arguments: str) -> list[str]:
    return ["git", "-C", str(folder), *_INERT, *arguments]


def git(folder: Path, *arguments: str, **variables: str) -> str:
    return os.fsdecode(git_bytes(folder, *arguments, fine=(0,), **variables)).rstrip("\n")


def git_bytes(
    folder: Path, *arguments: str, fine: Collection[int] = (0,), **variables: str
) -> bytes:
    """`fine` are the exit codes that are no failure."""
    try:
        done = subprocess.run(
            command(folder, *arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment() | variables,
        )
    except OSError as error:
        raise StorageError(f"git cannot be run: {error.strerror}.", "Install git.") from error
    if done.returncode not in fine:
        reason = done.stderr.decode(errors="replace").strip()
        raise StorageError(
            f"git {arguments[0]} failed in {folder}: {reason}", "Fix that and try again."
        )
    return done.stdout
