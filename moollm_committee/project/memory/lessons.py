"""Lessons that runs propose and a person accepts. Only accepted ones reach later runs."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from moollm_committee.errors import InputError
from moollm_committee.project.memory import storage
from moollm_committee.project.memory.lesson_file import Lesson, LessonFile, lesson_id
from moollm_committee.text import one_line


def recall(project: Path) -> list[Lesson]:
    return [
        {field: lesson[field] for field in ("trigger", "action", "for") if lesson.get(field)}
        for lesson in list_lessons(project)
        if lesson["status"] == "accepted"
    ]


def remember(project: Path, proposed: Iterable[Mapping[str, Any]], run: str) -> None:
    """A lesson's id comes from its words, so neither a rerun nor a repeat queues it twice."""
    candidates = [_candidate(each, run) for each in proposed]
    candidates = [each for each in candidates if each["trigger"] and each["action"]]
    if not candidates:
        return
    with storage.locked(project):
        file = LessonFile(project)
        known = {name for each in file.lessons for name in (each["id"], lesson_id(each))}
        if new := {each["id"]: each for each in candidates if each["id"] not in known}:
            file.append(new.values())


def list_lessons(project: Path) -> list[Lesson]:
    """The candidates and the accepted lessons, oldest first."""
    return [lesson for lesson in LessonFile(project).lessons if lesson["status"] != "dropped"]


def accept(project: Path, *ids: str) -> list[Lesson]:
    return _decide(project, ids, "accepted")


def drop(project: Path, *ids: str) -> list[Lesson]:
    """A dropped lesson stays in the file, so that no run can queue it again."""
    return _decide(project, ids, "dropped")


def _decide(project: Path, prefixes: Iterable[str], status: str) -> list[Lesson]:
    if not LessonFile(project).lessons:  # Before the lock, which would create the folder.
        raise InputError(f"There are no lessons in {project}.", "Run this in the project's folder.")
    with storage.locked(project):
        file = LessonFile(project)
        chosen = {_find(file.lessons, prefix) for prefix in prefixes}
        file.set_status(chosen, status)
    return [lesson | {"status": status} for lesson in file.lessons if lesson["id"] in chosen]


def _find(lessons: list[Lesson], prefix: str) -> str:
    ids: list[str] = [lesson["id"] for lesson in lessons]
    if prefix in ids:
        return prefix
    matches = [name for name in ids if prefix and name.lower().startswith(prefix.lower())]
    if not matches:
        raise InputError(f'No lesson has the id "{prefix}".', "`committee lessons` lists them.")
    if len(matches) > 1:
        raise InputError(f'"{prefix}" fits several lessons: {", ".join(matches)}.', "Type more.")
    return matches[0]


def _candidate(proposed: Mapping[str, Any], run: str) -> Lesson:
    def words(field: str, default: str = "") -> str:
        return one_line(str(proposed.get(field) or default))

    confidence = proposed.get("confidence")
    lesson = {
        "trigger": words("trigger"),
        "action": words("action"),
        "confidence": 0.5 if confidence is None else confidence,
        "domain": words("domain", "general"),
        "source": words("source", "committee"),
        "evidence": f"{date.today()} -- {words('evidence', f'run {run}')}",
        **({"for": words("for")} if words("for") else {}),
    }
    return {"id": lesson_id(lesson), "status": "candidate", **lesson}
