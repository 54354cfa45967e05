"""What a file's unsaved text would do to the committees and protocols that use it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from moollm_committee.engine.fusion import check_fusable
from moollm_committee.errors import FileError, InputError, Problem
from moollm_committee.models.access import Access
from moollm_committee.runs import RunOptions
from moollm_committee.runs.attachments import private_files
from moollm_committee.runs.planning import make_plan
from moollm_committee.specs.config_file import load_config
from moollm_committee.specs.library import Library
from moollm_committee.specs.plan import SPEED_OF_LIGHT
from moollm_committee.specs.yaml.documents import Document

_SEATING = ("committee", "formed", "protocol", "rubric", "size", "mode", "model", "api_base")


class _Rehearsal(Library):
    """Reads the files as they would be, with `text` at `path`."""

    def __init__(self, project: Path, path: Path, text: str | None) -> None:
        super().__init__(project)
        self._texts = {} if text is None else {path: text}

    def names(self, kind: str, first: Sequence[Path] = ()) -> dict[str, Path]:
        folder = self.project / f"{kind}s"
        unsaved = {it.stem.lower(): it for it in self._texts if it.parent == folder}
        return super().names(kind, first) | unsaved

    def load(self, kind: str, path: Path) -> Any:
        if (kind, path) not in self._loaded:
            spec = self.parse(kind, self._read(path), path)
            # What a protocol requires is for the question to supply, and there is none yet.
            self.substitute(kind, path, replace(spec, requires=()) if kind == "protocol" else spec)
        return super().load(kind, path)

    def _fragment(self, name: str, user: Document) -> Document:
        return self._read(self.named_by(user.name, "fragment", name))

    def _read(self, path: Path) -> Document:
        label = self.label(path)
        same = (text for it, text in self._texts.items() if it.resolve() == path.resolve())
        text = next(same, None)
        return Document.read(path, label) if text is None else Document(label, text)


def breakages(project: Path, kind: str, path: Path, text: str, chosen: RunOptions) -> list[Problem]:
    """Why runs could not be planned after the save. `chosen` are the options of the next run.

    Another file that cannot run as it is does not count against this one.
    """
    before, after = _Rehearsal(project, path, None), _Rehearsal(project, path, text)
    label = after.label(path)
    try:
        _check_alone(after, kind, path)
    except InputError as error:
        return _problems(error, label)
    for user, options in _users(after, kind, chosen):
        if fault := _fault(after, options):
            earlier = _fault(before, options)
            if str(fault) != str(earlier):
                return _problems(fault, label, user)
    return []


def _check_alone(library: Library, kind: str, path: Path) -> None:
    if kind == "persona":
        private_files(library.load(kind, path))
    elif kind == "committee":
        _plan(library, RunOptions(committee=path))


def _users(library: Library, kind: str, chosen: RunOptions) -> Iterator[tuple[str, RunOptions]]:
    seating: Any = {key: it for key, it in chosen.items() if key in _SEATING}
    yield "The committee in hand", seating
    for name in library.names("committee") if kind != "committee" else ():
        yield f'The committee "{name}"', RunOptions(committee=name)
    for name in library.names("protocol"):
        yield f'The protocol "{name}"', RunOptions(protocol=name)


def _fault(library: Library, options: RunOptions) -> InputError | None:
    try:
        _plan(library, options)
    except InputError as error:
        return error
    return None


def _plan(library: Library, options: RunOptions) -> None:
    """With the checks that need no key, and no model's library."""
    config = load_config()
    plan = make_plan(options | {"question": "Would it run?"}, library, config)
    access = Access(plan, config)
    models = {seat.model: access.model(seat.model) for seat in plan.seats.values()}
    if plan.mode == SPEED_OF_LIGHT:
        check_fusable(plan, lambda name: (models[name].identity, models[name].api_base))


def _problems(error: InputError, label: str, user: str = "") -> list[Problem]:
    if isinstance(error, FileError):
        return error.problems
    cause = f"{user} could not run. {error.message}" if user else error.message
    return [Problem(label, 0, cause, error.remedy)]
