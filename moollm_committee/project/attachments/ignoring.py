"""Which files are ignored. In a repository git is asked, and elsewhere .gitignore is read."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from moollm_committee import git
from moollm_committee.text import decode


def ignore_rules(lines: Iterable[str]) -> GitIgnoreSpec:
    """Like git, this passes over a line that is no valid pattern."""
    valid = []
    for line in lines:
        with suppress(Exception):  # pathspec lets the errors of `re` through.
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return GitIgnoreSpec.from_lines(valid)


class Ignored:
    """It keeps a git process for each repository that it meets, so close it."""

    def __init__(self) -> None:
        self.unanswered: set[Path] = set()  # Repositories in which git could not be asked.
        self._gits: dict[Path, subprocess.Popen[bytes]] = {}
        self._repositories: dict[Path, Path | None] = {}
        self._gitignores: dict[Path, GitIgnoreSpec] = {}
        self._covered: dict[tuple[Path, Path | None], bool] = {}

    def by(self, path: Path, top: Path | None = None) -> str:
        """The file whose rule ignores `path`, if any. Rules from above `top` do not count.

        The folders of `path` must be real ones, and not links.
        """
        repository = self._repository(path.parent)
        if repository and (top is None or repository.is_relative_to(top)):
            top = repository
            if repository not in self.unanswered:
                try:
                    return self._ask_git(repository, path)
                except (OSError, EOFError):
                    self.unanswered.add(repository)
        is_below = top is None or top in path.parents
        return ".gitignore" if is_below and self._is_covered(path, top) else ""

    def close(self) -> None:
        while self._gits:
            with suppress(OSError):
                self._gits.popitem()[1].communicate()

    def _repository(self, folder: Path) -> Path | None:
        if folder not in self._repositories:
            above = None if folder == folder.parent else self._repository(folder.parent)
            self._repositories[folder] = folder if os.path.lexists(folder / ".git") else above
        return self._repositories[folder]

    def _ask_git(self, repository: Path, path: Path) -> str:
        if repository not in self._gits:
            if len(self._gits) >= 16:  # A folder may hold any number of repositories.
                self.close()
            flags = ("--no-index", "--stdin", "-z", "--verbose", "--non-matching")
            settings = {"GIT_FLUSH": "1", "GIT_CEILING_DIRECTORIES": str(repository.parent)}
            self._gits[repository] = subprocess.Popen(
                git.command(repository, "check-ignore", *flags),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env=git.environment() | settings,
            )
        process = self._gits[repository]
        assert process.stdin and process.stdout
        process.stdin.write(os.fsencode(f"./{path.relative_to(repository).as_posix()}\0"))
        answer = b""
        while answer.count(0) < 4:
            if not (more := process.stdout.read(65536)):
                raise EOFError
            answer += more
        source, _, pattern, *_ = answer.decode(errors="replace").split("\0")
        if not pattern or pattern.startswith("!"):
            return ""
        return "git's own settings" if Path(source).is_absolute() else source

    def _is_covered(self, path: Path, top: Path | None) -> bool:
        """Whether it is listed, or a folder between it and `top` is."""
        if (path, top) not in self._covered:
            above = path.parent not in (top, path) and self._is_covered(path.parent, top)
            self._covered[path, top] = above or self._is_listed(path, top)
        return self._covered[path, top]

    def _is_listed(self, path: Path, top: Path | None) -> bool:
        """The nearest .gitignore that mentions `path` decides."""
        slash = "/" * path.is_dir()
        for folder in path.parents:
            if rules := self._gitignore(folder):
                verdict = rules.check_file(path.relative_to(folder).as_posix() + slash)
                if verdict.include is not None:
                    return verdict.include
            if folder == top:
                break
        return False

    def _gitignore(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._gitignores:
            file, text = folder / ".gitignore", None
            with suppress(OSError):
                text = decode(file.read_bytes()) if file.is_file() else None
            self._gitignores[folder] = ignore_rules((text or "").splitlines())
        return self._gitignores[folder]
