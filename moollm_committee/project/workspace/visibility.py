"""Finds the files of a folder that exist for a model's tools."""

import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.project.attachments.folders import Folder
from moollm_committee.project.attachments.screen import OWN_RECORDS, Policy, Screen
from moollm_committee.project.batch_folder import is_batch_folder
from moollm_committee.specs.config import cache_folder, index_folder

SETTLED_SECONDS = 2  # The coarsest clock of any file system.

_NARROW = "Choose a smaller folder, or leave files out with --exclude."


class WorkspaceScreen(Screen):
    """Stricter than for attached files, since here the user has named none of them."""

    longest = limits.WORKSPACE_CHARACTERS

    def __init__(self, root: Path, project: Path, policy: Policy) -> None:
        super().__init__(project, replace(policy, by_user=False))
        self.root = root
        self.left_out: dict[Path, str] = {}
        self._closed = {cache_folder().resolve(), index_folder().resolve()}

    def objection(self, path: Path, root: Path) -> str:
        return OWN_RECORDS if path in self._closed else super().objection(path, root)

    def visible(self, tick: Callable[[], None]) -> dict[Path, os.stat_result]:
        """By all that can be told without reading them. The rest go in `left_out`."""
        self.check_root()
        check_folder(self.root)
        found: dict[Path, os.stat_result] = {}
        for path, why in Folder(self.root, self).walk(self.root):
            tick()
            try:
                if not why:
                    found[path] = path.stat()
            except OSError as error:
                why = f"cannot be read: {error.strerror}."
            if why:
                self.left_out[path] = why
            if len(found) > limits.WORKSPACE_FILES:
                cause = f"{self.root} is over the limit of {limits.WORKSPACE_FILES:,} files."
                raise InputError(cause, _NARROW)
        self.learn([*self.policy.cards, *found, *filter(os.path.isfile, self.left_out)])
        for path in found:
            tick()
            if why := self.withheld(path):
                self.left_out[path] = why
        found = self._without_stray_links(self._remaining(found))
        sizes = (it.st_size for it in found.values() if it.st_size <= limits.FILE_BYTES)
        if sum(sizes) > limits.WORKSPACE_BYTES:
            cause = f"{self.root} is over the limit of {limits.WORKSPACE_BYTES >> 20} MB."
            raise InputError(cause, _NARROW)
        return found

    def check_root(self) -> None:
        """Raises InputError for a folder that may not be a workspace, whether or not it exists."""
        try:
            self.check_named(self.root)
            if is_batch_folder(self.root) or any(map(self.root.is_relative_to, self._closed)):
                raise InputError(OWN_RECORDS)
        except InputError as error:
            cause = f"The workspace {self.name(self.root)} {error.message}"
            raise InputError(cause, "Choose another.") from error

    def _without_stray_links(self, found: dict[Path, os.stat_result]) -> dict[Path, os.stat_result]:
        """Nothing says where a file's other hard links are, so all of them must be in sight."""
        names = Counter(
            (it.st_dev, it.st_ino) for path, it in found.items() if not path.is_symlink()
        )
        for path, it in found.items():
            if names[it.st_dev, it.st_ino] < it.st_nlink:
                self.left_out[path] = "is linked to a file that is left out or lies elsewhere."
        return self._remaining(found)

    def _remaining(self, found: dict[Path, os.stat_result]) -> dict[Path, os.stat_result]:
        return {path: status for path, status in found.items() if path not in self.left_out}


def check_folder(root: Path) -> None:
    if os.path.isfile(root):  # noqa: PTH113  Path's own tests raise where they may not look.
        raise InputError(f"The workspace {root} is a file.", "Attach it with --file.")
    if not os.path.isdir(root):  # noqa: PTH112
        raise InputError(
            f"The workspace {root} does not exist.",
            "Name a folder. A run that has begun needs it put back, or a fork with --workspace.",
        )


def stamp_of(status: os.stat_result) -> str:
    """Empty for a file so fresh that it could change again without its times showing it."""
    if abs(time.time() - status.st_ctime) < SETTLED_SECONDS:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
