"""The index outlasts a run, and never changes what a run sees."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from moollm_committee.project.attachments.screen import Screen

MODULE = "moollm_committee.project.workspace"
FILES = {"a.md": "apple pie", "b.md": "banana pie", "c.md": "cherry pie"}


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    monkeypatch.setattr(f"{MODULE}.visibility.SETTLED_SECONDS", 0)


@pytest.fixture
def reads(monkeypatch):
    names, read = [], Screen.read
    monkeypatch.setattr(Screen, "read", lambda it, path: names.append(path.name) or read(it, path))
    return names


def found(workspace, query):
    return [passage.file for passage in workspace.search(query).passages]


def test_only_what_changed_is_read_again(opened, reads, cache):
    first = opened(FILES | {"key.md": "ghp_" + "a1B2c3" * 6, "blob": bytes(range(256))})
    reads.clear()
    assert opened().survey == first.survey
    assert not reads
    Path("c.md").unlink()
    later = opened({"a.md": "apricot pie", "d.md": "date pie"})
    assert reads == ["a.md", "d.md"]
    assert found(later, "pie") == ["a.md", "b.md", "d.md"]
    assert not found(later, "apple cherry")
    assert later.survey.files["a.md"] != first.survey.files["a.md"]
    assert found(first, "apple cherry") == ["a.md", "c.md"]
    assert [oct(it.stat().st_mode)[-3:] for it in (cache, *cache.iterdir())] == ["700", "600"]


def test_a_file_just_written_is_not_trusted_to_stay_so(opened, reads, monkeypatch):
    monkeypatch.setattr(f"{MODULE}.visibility.SETTLED_SECONDS", 1000)
    opened({"a.md": "x"})
    opened()
    assert reads == ["a.md", "a.md"]


def test_each_run_sees_by_its_own_policy(opened, project):
    wide = opened(FILES)
    narrow = opened(withheld={project / "a.md": "is private."})
    assert found(narrow, "pie") == ["b.md", "c.md"]
    assert found(wide, "pie") == found(opened(), "pie") == list(FILES)


def test_a_secret_that_an_earlier_run_did_not_know_is_purged(opened, cache, monkeypatch):
    opened({"a.md": "Say opensesameopensesame twice."})
    monkeypatch.setenv("DOOR_PASSWORD", "opensesameopensesame")
    assert opened().read_file("a.md").passages[0].text == "Say [secret] twice."
    assert not any(b"sesame" in it.read_bytes() for it in cache.iterdir())


def test_stopping_keeps_the_work_done(opened, reads):
    def stop(done, total):
        if (done, total) == (2, 3):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        opened(FILES, progress=stop)
    assert reads == ["a.md", "b.md"]
    assert found(opened(), "pie") == reads == list(FILES)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:5000], lambda data: data.replace(b"apple", b"maple")]
)
def test_a_damaged_cache_is_rebuilt(opened, cache, damage):
    opened(FILES)
    [file] = cache.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert opened().search("apple").passages[0].text == "apple pie"
    assert len(list(cache.iterdir())) == 1


def test_new_code_rebuilds_it(opened, reads, monkeypatch):
    opened(FILES)
    monkeypatch.setattr(f"{MODULE}.cache._version", lambda: b"next")
    opened()
    assert reads == [*FILES, *FILES]


def test_a_cache_that_cannot_be_written_costs_a_note(opened, cache):
    cache.write_text("A file is in the way.")
    workspace = opened(FILES)
    assert found(workspace, "apple") == ["a.md"]
    assert "cannot be kept" in workspace.survey.notes[0]


def test_old_and_surplus_indexes_go(opened, cache, monkeypatch):
    opened({f"{name}/a.md": "x" for name in "abcde"}, root="a")
    [old] = cache.iterdir()
    os.utime(old, (0, 0))
    opened(root="b")
    assert not old.exists()
    monkeypatch.setattr(f"{MODULE}.cache.KEPT_FOLDERS", 2)
    for root in "cdee":
        opened(root=root)
    assert len(list(cache.iterdir())) == 2


def test_runs_and_searches_at_once(opened):
    shared = opened(FILES)

    def run(n):
        own = opened(exclude=[list(FILES)[n % 3]])
        return len(found(own, "pie")), len(found(shared, "pie"))

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(run, range(18))) == {(2, 3)}
