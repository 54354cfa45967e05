"""Finds the cards that hold private knowledge, and the files that they name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from moollm_committee.errors import FileError
from moollm_committee.specs.trust import own_file
from moollm_committee.specs.yaml.documents import MAX_BYTES, Document, read_text
from moollm_committee.text import identifier

_CARD_NAME = re.compile(r"\.(ya?ml|json)\b", re.IGNORECASE)
_KNOWS = re.compile(r"\bknows[\"']?\s*:", re.IGNORECASE)


def private_cards(paths: Iterable[Path]) -> Iterator[tuple[Path, list[Path] | None]]:
    """Each with its files and folders, or None if it is not valid YAML.

    A card need not be sound otherwise, or be one of this run's.
    """
    for path in paths:
        with suppress(FileError):
            # A backup, such as board.yml.bak or board.yml~, counts too.
            is_yaml = _CARD_NAME.search(path.name) and path.is_file()
            if is_yaml and _KNOWS.search(text := read_text(path, MAX_BYTES)):
                yield path, _named_in(path, text)


def matches(pattern: Path, folder: Path) -> list[Path]:
    """What a card's file, folder or glob stands for."""
    return [pattern] if pattern.exists() else list(folder.glob(str(pattern.relative_to(folder))))


def _named_in(path: Path, text: str) -> list[Path] | None:
    try:
        document = Document(str(path), text)
    except FileError:
        return None
    named = (own_file(document, (), it, path) for it in _files(document.data, is_known=False))
    return [file for found in named if found for file in matches(*found)]


def _files(value: Any, is_known: bool) -> Iterator[str]:
    for item in value if isinstance(value, list) else ():
        yield from _files(item, is_known)
    for key, item in value.items() if isinstance(value, dict) else ():
        if is_known and identifier(key) == "file" and isinstance(item, str):
            yield item
        else:
            yield from _files(item, is_known or identifier(key) == "knows")
