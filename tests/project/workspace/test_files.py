"""Reading and listing."""

import re

import pytest

from moollm_committee.errors import InputError
from moollm_committee.messages import Image
from moollm_committee.record import Passage
from moollm_committee.specs.attachment import Attachment

LINES = "".join(f"line {n}\n" for n in range(1, 951))


def test_a_file_is_read_a_page_at_a_time(opened):
    workspace = opened({"a.txt": LINES, "empty": "", "feeds": "a\fb\u2028c\nd"})
    assert workspace.read_file("a.txt").note == "Lines 1-200 of 950. Go on with start=201."
    last = workspace.read_file("a.txt", 949, 5000)
    assert last.passages == (Passage("a.txt", 949, "line 949\nline 950"),)
    assert last.note == "Lines 949-950 of 950."
    assert workspace.read_file("empty").note == "The file is empty."
    assert workspace.read_file("feeds", 2).passages[0].text == "d"


@pytest.mark.parametrize(("start", "end"), [(951, None), (5, 4), (-3, None)])
def test_lines_that_are_not_there(opened, start, end):
    with pytest.raises(InputError):
        opened({"a.txt": LINES}).read_file("a.txt", start, end)


def test_following_the_notes_reads_all_of_any_line(opened):
    text = "\n".join(["short", " ".join(map(str, range(6000))), *["wide " * 600] * 5, "end"])
    workspace = opened({"a.txt": text})
    lines, call = {}, ("a.txt",)
    while call:
        page = workspace.read_file(*call)
        [passage] = page.passages
        assert len(passage.text) <= 8000
        for number, line in enumerate(passage.text.split("\n"), passage.line):
            lines[number] = lines.get(number, "") + line
        onward = re.search(r'start=(\d+)|path="(.+)"', page.note)
        call = onward and (onward[2] or "a.txt", onward[1] and int(onward[1]))
    assert "\n".join(lines.values()) == text


def test_paths_as_models_write_them(opened, project):
    workspace = opened({"top/src/a.py": LINES, "top/b:2": "colon"}, root="top")
    spellings = ["./src/a.py", "/src/a.py", "src\\a.py", " `src//a.py` ", "src/../src/a.py"]
    for path in [*spellings, f"{project}/top/src/a.py", "top/src/a.py"]:
        assert workspace.read_file(path, 1, 1).passages == (Passage("src/a.py", 1, "line 1"),)
    for path in ("src/a.py:12", "src/a.py:12:5", "src/a.py#L12"):
        assert workspace.read_file(path).passages[0].text.startswith("line 12\n")
    assert workspace.read_file("src/a.py:12-13").passages[0].text == "line 12\nline 13"
    assert workspace.read_file("b:2").passages[0].text == "colon"
    for path in (".", "/", "./", f"{project}/top"):
        assert workspace.list_files(path) == workspace.list_files()


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("confg.py", 'Did you mean "src/config.py"'),
        ("lib/Config.py:3", 'Did you mean "src/config.py"'),
        ("src", "is a folder"),
        ("\0\ud800" * 9000, "Use list_files"),
    ],
    ids=["misspelt", "misplaced", "folder", "junk"],
)
def test_a_wrong_path_gets_a_short_remedy(opened, path, said):
    with pytest.raises(InputError, match=said) as caught:
        opened({"src/config.py": "x"}).read_file(path)
    assert len(str(caught.value).encode()) < 1200


def test_a_listing_is_bounded_and_says_how_to_see_the_rest(opened):
    many = {f"many/file{n:03}.txt": "x" for n in range(400)}
    workspace = opened(many | {"a.txt": LINES, "deep/down/b.txt": "x"})
    assert (
        workspace.list_files() == "many/ (400 files)\na.txt (950 lines)\ndeep/down/b.txt (1 line)"
    )
    *shown, rest = (listing := workspace.list_files("many/")).split("\n")
    assert len(listing) < 4100
    assert rest.startswith(f"{400 - len(shown)} more are left off.")
    assert workspace.list_files("**/file399*") == "many/file399.txt (1 line)"


def test_attached_files_alone(opened):
    deck = Attachment("/else/deck.pdf", "one\ntwo\nthree\n", (0, 4, 8))
    chart = Attachment("chart.png", "", picture=Image("image/png", b"x"))
    workspace = opened({"unseen.md": "three"}, root=None, attached=[deck, chart])
    assert not workspace.survey.files
    assert "/else/deck.pdf (3 lines)" in workspace.list_files()
    assert "picture" in workspace.list_files()
    assert workspace.read_file(deck.name, 2, 2).note.startswith("Lines 2-2 of 3, on page 2.")
    assert workspace.search("three").note == "/else/deck.pdf:1 is on pages 1-3."
    with pytest.raises(InputError, match="picture"):
        workspace.read_file("chart.png")


def test_an_attached_file_of_the_folder_is_found_once(opened):
    workspace = opened({"docs/a.md": "pie"}, root="docs", attached=[Attachment("docs/a.md", "pie")])
    once = (Passage("docs/a.md", 1, "pie"),)
    assert workspace.search("pie").passages == workspace.read_file("a.md").passages == once
    assert workspace.list_files() == "a.md (1 line, attached as docs/a.md)"
    assert set(workspace.survey.files) == {"a.md"}


def test_two_files_of_one_name_are_both_found(opened, cache):
    attached = [Attachment("a.md", "outer pie")]
    workspace = opened({"docs/a.md": "inner pie"}, root="docs", attached=attached)
    found = {it.file: it.text for it in workspace.search("pie").passages}
    assert found == {"a.md": "outer pie", "a (2).md": "inner pie"}
    assert {name: workspace.read_file(name).passages[0].text for name in found} == found
    assert not any(b"outer" in it.read_bytes() for it in cache.iterdir())
