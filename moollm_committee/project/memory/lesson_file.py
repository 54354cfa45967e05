"""`.committee/lessons.yml`, which people edit too, so their comments must survive."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from moollm_committee.digests import text_digest
from moollm_committee.errors import StorageError, suggest
from moollm_committee.files import write_text
from moollm_committee.project.memory import storage
from moollm_committee.specs.yaml.documents import Document
from moollm_committee.specs.yaml.editing import round_trip, to_text
from moollm_committee.text import fold

Lesson = dict[str, Any]

STATUSES = ("candidate", "accepted", "dropped")
MAX_VALUES = 500_000

_FIELDS = ("id", "status", "trigger", "action", "confidence", "domain", "source", "evidence", "for")
_EMPTY = f"""\
# Lessons that runs have proposed. Only those with `status: accepted` reach later runs.
# Edit them here, or use `committee lessons accept ID` and `committee lessons drop ID`.
format: {storage.FORMAT}
lessons:
"""


def lesson_id(lesson: Mapping[str, Any]) -> str:
    words = (fold(str(lesson.get(field) or "")) for field in ("trigger", "action", "for"))
    return text_digest("\n".join(words))[:8]


class LessonFile:
    """The file as it was when this was made. Hold the store's lock to change it."""

    def __init__(self, project: Path) -> None:
        self.path = project / storage.FOLDER / "lessons.yml"
        self.text = storage.read(self.path) or _EMPTY
        document = Document(str(self.path), self.text, MAX_VALUES)
        storage.check_format(self.path, document.data)
        self.lessons = _checked(document)

    def append(self, lessons: Iterable[Lesson]) -> None:
        tree = self._tree()
        tree["lessons"] = tree.get("lessons") or []
        tree["lessons"].extend({k: _quoted(v) for k, v in lesson.items()} for lesson in lessons)
        self._save(tree)

    def set_status(self, ids: Collection[str], status: str) -> None:
        tree = self._tree()
        for lesson, written in zip(self.lessons, tree["lessons"], strict=True):
            if lesson["id"] in ids:
                written["status"] = status
        self._save(tree)

    def _tree(self) -> Any:
        try:
            return round_trip().load(self.text)
        except (YAMLError, ValueError) as error:  # Such as a date that does not exist.
            raise StorageError(f"{self.path} cannot be rewritten: {error}", storage.MEND) from error

    def _save(self, tree: Any) -> None:
        write_text(self.path, to_text(tree))


def _quoted(value: Any) -> Any:
    return DoubleQuotedScalarString(value) if isinstance(value, str) else value


def _checked(document: Document) -> list[Lesson]:
    for key in document.data.keys() - {"format", "lessons"}:
        document.report((key,), f'"{key}" is not known here.', 'Indent lessons under "lessons".')
    written = document.data.get("lessons") or []
    if not isinstance(written, list) or not all(isinstance(each, dict) for each in written):
        document.report(("lessons",), "this is not a list of lessons.", 'Start each "- trigger:".')
        written = []
    lessons = [_lesson(document, number, each) for number, each in enumerate(written)]
    document.raise_problems()
    return lessons


def _lesson(document: Document, number: int, written: Lesson) -> Lesson:
    """One that was written by hand needs only its trigger and action."""

    def report(field: str, cause: str, fix: str) -> None:
        document.report(("lessons", number, field), cause, fix)

    for field in written.keys() - _FIELDS:
        report(field, f'a lesson has no field "{field}".', suggest(field, _FIELDS))
    for field in ("trigger", "action"):
        if not isinstance(written.get(field), str):
            report(field, f'this lesson has no text for "{field}".', "Write it in quotes.")
    status = fold(str(written.get("status") or "candidate"))
    if status not in STATUSES:
        report("status", f'"{status}" is not a status.', suggest(status, STATUSES))
    return written | {"id": str(written.get("id") or lesson_id(written)), "status": status}
