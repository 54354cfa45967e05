"""A separate checkout for a command to change, and the patch of what it did there."""

import shutil
from pathlib import Path

from moollm_committee.errors import StorageError
from moollm_committee.files import replacing
from moollm_committee.git import git

# The user's settings must not change the patch's format.
_PLAIN = (
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "-U3",
)


class Worktree:
    """All its state is in `folder`, so a later process can pick up after a crash."""

    def __init__(self, project: Path, folder: Path) -> None:
        self.patch = folder / "changes.patch"
        self._project = project
        self._folder = folder
        self._tree = folder / "worktree"
        self._base = folder / "base"  # The starting commit. It exists only while the tree is whole.

    def create(self) -> Path:
        """Check out the last commit, and return the project's folder within it."""
        self.collect()
        if self.patch.exists():
            earlier = len(list(self._folder.glob("changes*.patch")))
            self.patch.rename(self._folder / f"changes-{earlier}.patch")
        self._folder.mkdir(parents=True, exist_ok=True)
        commit = git(self._project, "rev-parse", "HEAD")
        git(self._project, "worktree", "add", "-f", "-f", "--detach", str(self._tree), commit)
        self._base.write_text(commit)
        start = self._tree / git(self._project, "rev-parse", "--show-prefix")
        start.mkdir(parents=True, exist_ok=True)
        return start

    def collect(self) -> None:
        """Write all changes, committed or not, to the patch. Only then remove the tree."""
        if self._base.exists() and (base := self._base.read_text()):
            self._write_patch(base)
            self._base.unlink()
        if self._tree.exists():
            try:
                git(self._project, "worktree", "remove", "-f", "-f", str(self._tree))
            except StorageError:  # A crash left it half made.
                shutil.rmtree(self._tree, ignore_errors=True)

    def _write_patch(self, base: str) -> None:
        # An index of our own, since a killed command may have left the tree's one locked.
        index = self._folder / "index"
        index.with_suffix(".lock").unlink(missing_ok=True)
        own = {"GIT_INDEX_FILE": str(index), "GIT_CEILING_DIRECTORIES": str(self._folder)}
        git(self._tree, "read-tree", "HEAD", **own)
        git(self._tree, "add", "--all", **own)
        with replacing(self.patch) as partial:
            to_file = f"--output={partial}"
            git(self._tree, "diff", "--cached", "--binary", *_PLAIN, to_file, base, **own)
        index.unlink()
