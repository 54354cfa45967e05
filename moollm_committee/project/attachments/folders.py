"""Lists the files of a folder or a glob that pass the screen, and says why the rest do not."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from moollm_committee.project.attachments.screen import Screen


class Found(NamedTuple):
    path: Path
    left_out: str = ""  # Why, in words that read on from the name. Empty for a file to attach.


class Folder:
    def __init__(self, root: Path, screen: Screen) -> None:
        self.root = root
        self.screen = screen

    def glob(self, pattern: str) -> Iterator[Found]:
        objections: dict[Path, str] = {}
        for match in sorted(self.root.glob(pattern)):
            for folder in (it for it in reversed(match.parents) if self.root in it.parents):
                if folder not in objections:
                    objections[folder] = self.screen.objection(folder, self.root)
                if objections[folder]:
                    yield Found(folder, objections[folder])
                    break
            else:
                yield from self.walk(match)

    def walk(self, start: Path) -> Iterator[Found]:
        stack = [start]
        while stack:
            path = stack.pop()
            try:
                if path != self.root and (objection := self.screen.objection(path, self.root)):
                    yield Found(path, objection)
                elif path.is_dir():
                    stack += sorted(path.iterdir(), reverse=True)
                else:
                    yield Found(path)
            except OSError as error:
                yield Found(path, f"cannot be read: {error.strerror}.")
