from datetime import date

import pytest

from moollm_committee.errors import FileError, InputError, StorageError
from moollm_committee.project.memory.store import accept, drop, list_lessons, recall, remember

CACHE = {"trigger": "when recommending a cache", "action": "avoid it because: #1, it goes stale"}
MEMORY = {"trigger": "no", "action": "TRUE", "for": "judge"}
BY_HAND = """\
format: 1
lessons:
  # From the outage in May.
  - {id: ab1, trigger: when deploying, action: wait}
  - {id: ab2, trigger: when hiring, action: ask, status: Accepted}
  - trigger: when in doubt
    action: measure
"""


def queue(project, *lessons):
    remember(project, "lessons", "", list(lessons), run="r1")
    return [lesson["id"] for lesson in list_lessons(project)]


@pytest.fixture
def file(project):
    (project / ".committee").mkdir()
    return project / ".committee/lessons.yml"


def test_a_lesson_is_completed_to_a_candidate(project):
    (name,) = queue(project, CACHE | {"evidence": "Redis or not?", "source": "deep"})
    assert list_lessons(project) == [
        CACHE
        | {"id": name, "status": "candidate", "confidence": 0.5, "domain": "general"}
        | {"source": "deep", "evidence": f"{date.today()} -- Redis or not?"}
    ]


def test_only_accepted_lessons_are_recalled(project):
    first, second = queue(project, CACHE, MEMORY)
    assert recall(project, "lessons", "") == []
    accept(project, first[:5], second)
    assert recall(project, "lessons", "") == [CACHE, MEMORY]
    drop(project, first)
    assert recall(project, "lessons", "") == [MEMORY]


def test_no_lesson_is_queued_twice_even_after_it_was_dropped(project):
    (name,) = queue(project, CACHE, CACHE, {"trigger": "when", "action": " "})
    assert queue(project, CACHE) == [name]
    drop(project, name)
    assert queue(project, CACHE) == []


def test_what_a_person_wrote_survives(project, file):
    file.write_text(BY_HAND)
    *_, unnamed, _ = queue(project, CACHE)
    accept(project, unnamed)
    assert [lesson["action"] for lesson in recall(project, "lessons", "")] == ["ask", "measure"]
    assert "# From the outage in May." in file.read_text()


@pytest.mark.parametrize(
    ("name", "cause"), [("ab", "ab1, ab2"), ("zz", "No lesson"), ("", "No les")]
)
def test_an_unclear_id_changes_nothing(project, file, name, cause):
    file.write_text(BY_HAND)
    with pytest.raises(InputError, match=cause):
        accept(project, "ab1", name)
    assert file.read_text() == BY_HAND


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("Accepted", "acepted", '(?s)lessons.yml:5: .*Did you mean "accepted"'),
        ("    action", "    acton", 'lessons.yml:7: a lesson has no field "acton"'),
        ("wait}", "wait", "not valid YAML"),
        ("format: 1", "format: 7", "Upgrade"),
    ],
)
def test_a_faulty_file_is_explained_and_kept(project, file, before, after, cause):
    file.write_text(edited := BY_HAND.replace(before, after))
    with pytest.raises((FileError, StorageError), match=cause):
        queue(project, CACHE)
    assert file.read_text() == edited
