"""Brings the index up to date with a folder, and tells the user what it lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from moollm_committee.errors import InputError
from moollm_committee.project.attachments.formats import READERS, blank_pages, suffix_of
from moollm_committee.project.attachments.readers.writing import unread_parts
from moollm_committee.project.attachments.screen import PRIVATE_KEY, name_in
from moollm_committee.project.workspace.cache import IndexCache
from moollm_committee.project.workspace.index import SearchIndex
from moollm_committee.project.workspace.names import unused
from moollm_committee.project.workspace.visibility import WorkspaceScreen, stamp_of
from moollm_committee.redaction import known_secrets
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import listed, plural

_NAMED = 3
_REASONS = 6


class Survey(Struct, frozen=True):
    files: dict[str, str]  # The digest of the text of each of the folder's files, by its name.
    notes: list[str]  # For the user: what was left out, unreadable or masked, and why.


def survey(
    index: SearchIndex, screen: WorkspaceScreen, progress: Callable[[int, int], None]
) -> Survey:
    """Afterwards `index` holds the visible files and no others, whatever the cache held."""
    found = screen.visible(lambda: progress(0, 0))
    paths: dict[str, Path] = {}
    for path in found:  # Two names that are not UTF-8 may read alike.
        paths[unused(name_in(screen.root, path), paths)] = path
    stamps = {name: stamp_of(found[path]) for name, path in paths.items()}

    cache = IndexCache(screen.root)
    cache.load(index.database)
    index.open()
    loaded = index.database.total_changes

    def keep() -> str:
        index.database.commit()
        return cache.save(index.database) if index.database.total_changes > loaded else ""

    for done in _refresh(index, screen, paths, stamps):
        try:
            progress(done, len(paths))
        except BaseException:  # Only here is the index sure to be between two files.
            keep()
            raise
    unsaved = keep()
    digests = {name: index.files[name].digest for name in paths if name in index.files}
    return Survey(digests, [*_notes(index, screen), *filter(None, [unsaved])])


def _refresh(
    index: SearchIndex,
    screen: WorkspaceScreen,
    paths: Mapping[str, Path],
    stamps: Mapping[str, str],
) -> Iterator[int]:
    """Yields how many files are done."""
    if any(map(index.holding, known_secrets())):  # The run that stored it did not know it for one.
        index.clear()
    for name, file in list(index.files.items()):
        if not file.stamp or file.stamp != stamps.get(name):
            index.remove(name)
            yield 0
    for done, (name, path) in enumerate(paths.items(), 1):
        if name not in index.files:
            _read(index, screen, path, name, stamps[name])
        yield done


def _read(index: SearchIndex, screen: WorkspaceScreen, path: Path, name: str, stamp: str) -> None:
    try:
        file = screen.read(path)
    except InputError as error:
        if error.message == PRIVATE_KEY:
            screen.left_out[path] = PRIVATE_KEY
        else:
            may_pass = isinstance(error.__cause__, OSError)
            index.add(Attachment(name, ""), "" if may_pass else stamp, error.message)
        return
    masked = screen.masked.pop(file.name, 0)
    if why := screen.withheld(path):
        screen.left_out[path] = why
    else:
        index.add(replace(file, name=name), stamp, masked=masked)


def _notes(index: SearchIndex, screen: WorkspaceScreen) -> Iterator[str]:
    left_out = {name_in(screen.root, path): why for path, why in screen.left_out.items()}
    files = sorted(index.files.items())
    yield from _grouped("Left out of the workspace", left_out)
    yield from _grouped("Listed but not searched", {n: it.problem for n, it in files if it.problem})
    if masked := {name: it.masked for name, it in files if it.masked}:
        yield f"Masked {plural(sum(masked.values()), 'secret')} in {listed(list(masked), _NAMED)}."
    if scans := [name for name, it in files if it.pages and blank_pages(index.read(name))]:
        yield f"Some pages have no text, and cannot be searched, in {listed(scans, _NAMED)}."
    converted = (name for name, it in files if suffix_of(name) in READERS and not it.problem)
    if partial := [name for name in converted if unread_parts(index.read(name).text)]:
        yield f"Some parts, such as pictures, were not read in {listed(partial, _NAMED)}."
    yield from screen.notes[:_NAMED]
    if more := len(screen.notes[_NAMED:]):
        yield f"There are {more:,} more notes like these."


def _grouped(outcome: str, reasons: Mapping[str, str]) -> Iterator[str]:
    groups: dict[str, list[str]] = defaultdict(list)
    for name, why in sorted(reasons.items()):
        groups[why].append(name)
    largest = sorted(groups.items(), key=lambda group: -len(group[1]))
    for why, names in largest[:_REASONS]:
        yield f"{outcome}: {listed(names, _NAMED)}. {'Each' if names[1:] else 'It'} {why}"
    if others := [name for _, names in largest[_REASONS:] for name in names]:
        yield f"{outcome} for other reasons: {listed(others, _NAMED)}."
