import os
import random
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from moollm_committee import limits
from moollm_committee.errors import FileError
from moollm_committee.git import git
from moollm_committee.project.attachments.collect import attach, largest
from moollm_committee.project.attachments.screen import Policy
from moollm_committee.rules.citations import locate

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture
def project(tmp_path):
    """A repository with room outside it."""
    git(tmp_path, "init", "project")
    return tmp_path / "project"


def write(folder: Path, files: dict[str, str | bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def write_pdf(path: Path, *pages: str, password: str | None = None) -> None:
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for words in pages:
        page, content = writer.add_blank_page(300, 300), StreamObject()
        content.set_data(f"BT /F 12 Tf 20 200 Td ({words}) Tj ET".encode())
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(path)


def names(patterns, project, **options):
    return [file.name for file in attach(patterns, project, Policy(**options)).files]


def refusal(patterns, project, **options):
    with pytest.raises(FileError) as caught:
        attach(patterns, project, Policy(**options))
    return str(caught.value)


def test_files_come_in_the_order_named_then_by_name_and_only_once(project):
    write(project, {"z.md": "z", "src/b.py": "b", "src/a/c.py": "c", "src/a.py": "a"})
    (project / "src/link.py").symlink_to("b.py")
    patterns = ["z.md", "src", "./src/../z.md", "**/*.py", str(project / "z.md")]
    assert names(patterns, project) == ["z.md", "src/a/c.py", "src/a.py", "src/b.py"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_however_it_was_saved(project, encoding):
    write(project, {"a.txt": "café\r\n{{ x }}".encode(encoding)})
    assert attach(["a.txt"], project).files[0].text == "café\n{{ x }}"


def test_a_name_that_looks_like_a_glob_is_taken_literally(project):
    write(project, {"[id]/page.tsx": "x", "i/page.tsx": "y"})
    assert names(["[id]/page.tsx"], project) == names(["[id]/*.tsx"], project) == ["[id]/page.tsx"]


@pytest.mark.parametrize("pattern", ["src", "src/**/*", "src/**"])
def test_nested_and_parent_gitignores_are_honoured(project, pattern):
    write(project.parent, {".gitignore": "*.py"})  # Outside the repository, so it has no say.
    write(project, {".gitignore": "*.log\nbuild/\n.gitignore\n!\n", "src/.gitignore": "!keep.log"})
    write(project / "src", dict.fromkeys(["a.py", "a.log", "keep.log", "build/out.py"], "x"))
    attached = attach([pattern], project)
    assert [file.name for file in attached.files] == ["src/a.py", "src/keep.log"]
    assert "Left out src/build, which is ignored by .gitignore." in attached.notes


def test_naming_something_ignored_attaches_it(project):
    write(project, {".gitignore": "build/\n*.log", "build/plan.md": "x", "a.log": "x"})
    assert names(["build", "a.log"], project) == ["build/plan.md", "a.log"]


@pytest.mark.parametrize("rule", ["old", "old/", "docs/old", "./docs/old/", "b.*", "old/b.md"])
def test_exclude_takes_names_paths_and_patterns(project, rule):
    write(project, {"docs/a.md": "a", "docs/old/b.md": "b"})
    assert names(["docs"], project, exclude=[rule]) == ["docs/a.md"]


def test_exclude_applies_to_a_glob_that_the_shell_expanded(project):
    write(project, {"a.md": "a", "b.md": "b"})
    assert names(["a.md", "b.md"], project, exclude=["b.md"]) == ["a.md"]


def test_a_folder_says_what_it_left_out(project):
    write(project, {"a.md": "a", "logo.ico": PNG, ".committee/lessons.yml": "x", ".env": "K=1"})
    (project / "loop").symlink_to(".")
    os.mkfifo(project / "pipe")
    assert attach(["."], project).notes == [
        "Left out .committee, which holds a tool's own records.",
        "Left out .git, which holds a tool's own records.",
        "Left out .env, which may hold secrets.",
        "Left out logo.ico, which is a binary file.",
        "Left out loop, which is a link to a folder or to nothing.",
        "Left out pipe, which is not a regular file.",
    ]


@pytest.mark.parametrize(
    "secret", [".env", ".ENV.local", "prod.env", "id_rsa", "tls.pem", ".aws/config", "secrets.yml"]
)
def test_secrets_are_never_attached(project, secret):
    write(project, {secret: "made up", "secrets.py": "import os"})
    (project / "notes.md").symlink_to(secret)
    assert names(["."], project) == names(["**/*"], project) == ["secrets.py"]
    assert "may hold secrets" in refusal([secret], project)
    assert "may hold secrets" in refusal(["notes.md"], project)


def test_a_private_key_is_known_by_its_content_but_a_mention_is_not_one(project):
    header = "-----BEGIN RSA " + "PRIVATE KEY-----"
    write(project, {"deploy.txt": f"{header}\n{'A' * 64}\n", "guide.md": f"It starts {header}."})
    assert names(["."], project) == ["guide.md"]
    assert "holds a private key" in refusal(["deploy.txt"], project)


@pytest.mark.parametrize("pattern", ["../outside.md", "link.md", "../*.md", "..", "*/../../*.md"])
def test_confine_keeps_out_every_way_of_leaving(project, pattern):
    write(project.parent, {"outside.md": "x", "project/docs/a.md": "a"})
    (project / "link.md").symlink_to("../outside.md")
    assert "lies outside" in refusal([pattern], project, confine=project)


def test_a_link_that_leaves_the_project_is_followed_only_when_named(project):
    write(project.parent, {"outside.md": "x", "project/a.md": "a"})
    (project / "link.md").symlink_to("../outside.md")
    assert names(["."], project) == ["a.md"]
    assert names(["link.md"], project) == ["link.md"]


def test_a_loop_of_links_does_not_keep_the_rest_of_its_folder_out(project):
    write(project, {"notes/a.md": "a"})
    (project / "notes/self").symlink_to("self")
    attached = attach(["notes"], project)
    assert [file.name for file in attached.files] == ["notes/a.md"]
    assert attached.notes == ["Left out notes/self, which is a link to a folder or to nothing."]


def test_all_problems_are_reported_at_once(project):
    write(project, {"logo.ico": PNG, "broken.docx": "PK", "broken.pdf": "%PDF-1.7"})
    write_pdf(project / "scan.pdf", "")
    write_pdf(project / "locked.pdf", "Hello", password="open")
    (project / "loop").symlink_to("loop")
    causes = {
        "logo.ico": "is a binary file",
        "broken.docx": "is damaged",
        "broken.pdf": "is damaged",
        "scan.pdf": "is a PDF with no text",
        "locked.pdf": "is an encrypted PDF",
        "gone.md": "does not exist",
        "*.rs": "matches no file",
        "loop": "",
        "a**b": "",
        "x" * 300: "cannot be read",
    }
    message = refusal(list(causes), project)
    assert [name for name, cause in causes.items() if f"{name}: {cause}" not in message] == []


def test_too_much_names_the_largest_files_and_the_way_out(project, monkeypatch):
    write(project, {"a.md": "a" * 60, "b.md": "b" * 10, "c.md": "c" * 70})
    sizes = "c.md (70 characters), a.md (60 characters), b.md (10 characters)"
    assert largest(attach(["."], project).files) == sizes
    monkeypatch.setattr(limits, "CHARACTERS", 100)
    message = refusal(["."], project)
    assert sizes in message
    assert "--exclude" in message
    monkeypatch.setattr(limits, "FILES", 1)
    assert "pass the limit of 1 files" in refusal(["."], project)
    monkeypatch.setattr(limits, "FILE_BYTES", 65)
    assert "c.md: is over the limit" in refusal(["c.md"], project)


def test_a_pdf_keeps_its_pages_and_owns_up_to_blank_ones(project):
    write_pdf(project / "a.pdf", "Revenue grew.", "", "Costs grew faster.", password="")
    attached = attach(["a.pdf"], project)
    (file,) = attached.files
    assert locate("Costs grew faster", file.text, file.pages) == {"found": True, "page": 3}
    assert attached.notes == ["Left out the pages of a.pdf that have no text: 2."]


def test_a_docx_keeps_tables_and_tracked_insertions_in_order(project):
    document = docx.Document()
    document.add_paragraph("Before")
    table = document.add_table(2, 2)
    for cell, words in zip(table._cells, ["Plan", "Cost", "Rent", "9"], strict=True):
        cell.text = words
    paragraph = document.add_paragraph("After")
    insertion = docx.oxml.OxmlElement("w:ins")
    insertion.append(paragraph.add_run(" all")._r)
    paragraph._p.append(insertion)
    document.save(project / "a.docx")
    assert attach(["a.docx"], project).files[0].text == "Before\nPlan | Cost\nRent | 9\nAfter all"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_a_damaged_document_gives_text_or_our_own_error(project, name):
    write_pdf(project / "a.pdf", "One", "Two")
    document = docx.Document()
    document.add_paragraph("One")
    document.save(project / "a.docx")
    clean, rng, read = (project / name).read_bytes(), random.Random(1), 0

    def damaged(data):
        cut = rng.randrange(len(data))
        return data[:cut] + bytes(rng.choices(b"ab <\xff", k=2)) + data[cut + 2 :]

    for n in range(40):
        write(project, {name: damaged(clean)})
        if name == "a.docx" and n % 4:  # The archive's checksums would catch all the rest.
            with ZipFile(BytesIO(clean)) as sound, ZipFile(project / name, "w") as archive:
                for part in sound.namelist():
                    is_text = part == "word/document.xml"
                    archive.writestr(part, (damaged if is_text else bytes)(sound.read(part)))
        with suppress(FileError):
            assert attach([name], project).files[0].text.encode().strip()
            read += 1
    assert 4 <= read <= 36  # Some of each, so that both ways were taken.
