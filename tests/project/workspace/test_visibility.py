"""What the tools may not see does not exist for them."""

import os
from pathlib import Path

import pytest

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.git import git
from moollm_committee.journal.privacy import INCLUDED

KEY = "ghp_" + "a1B2c3" * 6
HIDDEN = {
    ".env": "zebra",
    "secrets/plan.md": "zebra",
    "deploy.txt": f"zebra\n-----BEGIN RSA PRIVATE KEY-----\n{'A' * 64}",
    "ignored.log": "zebra",
    "build/out.txt": "zebra",
    "excluded.md": "zebra",
    "withheld/plan.md": "zebra",
    "board.yml": "members: [{name: Ann, knows: [zebra, {file: ann/memo.md}]}]",
    "ann/memo.md": "zebra",
    "record.md": f"{INCLUDED}\nzebra",
    "batch/batch.db": "zebra",
    "batch/results.csv": "zebra",
    ".committee/lessons.md": "zebra",
}
SHOWN = {".gitignore": "*.log\nbuild/\n", "open.md": "Plain words."}


def refusal(tool, path):
    with pytest.raises(InputError) as caught:
        tool(path)
    return str(caught.value)


def everything_said(workspace, paths):
    tools = (workspace.read_file, workspace.list_files)
    refusals = [refusal(tool, path) for tool in tools for path in paths]
    return refusals, workspace.list_files(), workspace.list_files("*"), workspace.search("zebra")


@pytest.mark.parametrize("in_git", [False, True])
def test_hidden_files_and_links_to_them_are_as_if_absent(opened, project, in_git):
    policy = {"exclude": ["excluded.md"], "withheld": {project / "withheld": "is private."}}
    links = [f"{kind}{n}.txt" for kind in ("soft", "hard") for n in range(len(HIDDEN))]
    paths = [*HIDDEN, *links, "ann", "secrets", ".git", ".git/HEAD", "ann/memos.md"]
    without = everything_said(opened(SHOWN, **policy), paths)
    if in_git:
        git(project, "init")
    assert everything_said(opened(HIDDEN, **policy), paths) == without
    for n, name in enumerate(HIDDEN):
        Path(f"soft{n}.txt").symlink_to(name)
    assert everything_said(opened(**policy), paths) == without
    for n, name in enumerate(HIDDEN):
        Path(f"hard{n}.txt").hardlink_to(name)
    workspace = opened(**policy)
    assert everything_said(workspace, paths) == without
    assert set(workspace.survey.files) == set(SHOWN)
    assert len(workspace.survey.notes) < 10


def test_nothing_outside_the_root_is_reached_even_in_the_project(opened, project):
    opened({"root/open.md": "Plain.", "outside.md": "zebra", "other/a.md": "zebra"})
    Path("root/soft.md").symlink_to("../outside.md")
    Path("root/hard.md").hardlink_to("other/a.md")
    Path("root/folder").symlink_to("../other")
    Path("root/loop").symlink_to("loop")
    Path("root/inside.md").symlink_to("open.md")
    workspace = opened(root="root")
    assert set(workspace.survey.files) == {"open.md", "inside.md"}
    assert not workspace.search("zebra").passages
    for path in ("../outside.md", f"{project}/outside.md", "folder/a.md", "soft.md", "hard.md"):
        assert "There is no file" in refusal(workspace.read_file, path)


def test_a_card_outside_the_root_hides_the_file_that_it_names(opened, project):
    files = {"ann.yml": "knows: [{file: root/memo.md}]", "root/memo.md": "zebra"}
    assert not opened(files, root="root", cards=[project / "ann.yml"]).survey.files


def test_our_own_folders_are_left_out(opened, project, monkeypatch):
    monkeypatch.setenv("COMMITTEE_HOME", str(project / "home"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda app: project / "cache")
    opened(
        {
            "home/journal.db": "x",
            "home/config.yml": "x",
            "home/journal.db-wal": "x",
            "cache/m": "x",
            "a.md": "x",
        }
    )
    assert set(opened().survey.files) == {"a.md"}


@pytest.mark.parametrize("root", ["absent", "a.md", ".committee", ".ssh", "batch"])
def test_a_root_that_may_not_be_read_is_refused(opened, root):
    with pytest.raises(InputError, match=root):
        opened(dict.fromkeys(["a.md", ".committee/a", ".ssh/a", "batch/batch.db"], "x"), root=root)


def test_a_root_outside_the_confines_is_refused(opened, project):
    with pytest.raises(InputError, match="lies outside"):
        opened({"inner/a.md": "x"}, confine=project / "inner")


def test_secrets_are_masked_and_never_stored(opened, cache):
    workspace = opened({"setup.md": f"One.\nLog in with {KEY} first.\n"})
    for found in (workspace.search("log in"), workspace.read_file("setup.md")):
        assert found.passages[0].text == "One.\nLog in with [secret] first."
    assert not workspace.search(KEY).passages
    assert workspace.survey.notes == ["Masked 1 secret in setup.md."]
    [stored] = cache.iterdir()
    assert b"a1b2c3" not in stored.read_bytes().lower()


def test_files_without_text_are_listed_and_explained(opened, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    os.mkfifo("pipe")
    blobs = {f"blob{n}.bin": bytes(range(256)) * 4 for n in range(9)}
    workspace = opened(blobs | {"bad.docx": "no", "big.txt": "x" * 6000})
    notes = "\n".join(workspace.survey.notes)
    assert "blob0.bin, blob1.bin, blob2.bin and 6 more" in notes
    reasons = {"blob0.bin": "binary", "bad.docx": "damaged", "big.txt": "limit", "pipe": "regular"}
    for name, why in reasons.items():
        assert name in notes
        assert why in refusal(workspace.read_file, name)
        assert why in workspace.list_files(name)
    assert "binary" in workspace.search("blob3.bin").note


@pytest.mark.parametrize("limit", ["WORKSPACE_FILES", "WORKSPACE_BYTES"])
def test_too_large_a_folder_is_refused_before_it_is_read(opened, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    monkeypatch.delattr("moollm_committee.project.attachments.screen.Screen.read")
    with pytest.raises(InputError, match="--exclude"):
        opened(dict.fromkeys("abc", "x"))
