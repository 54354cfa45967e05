"""The manual's commands and files run as written, page by page, against the loopback server."""

import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from moollm_committee.text import slug
from tests.docs.reference import PAGE, reference
from tests.support.command import write

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
NAMED = re.compile(r"# ([\w./-]+\.\w+)\n")


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def links(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)


def run(committee, monkeypatch, line):
    program, *words = shlex.split(line, comments=True)
    stdin = b""
    if program == "printf":
        text, _, program, *words = words
        stdin = text.replace("\\n", "\n").replace("%%", "%").encode()
    if program == "make":
        assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
        return
    assert Path(program).name == "committee", f"Use a text block for: {line}"
    files = {}
    while len(words) > 1 and words[-2] in ("<", ">"):
        files[words[-2]] = Path(words[-1])
        del words[-2:]
    stdin = files["<"].read_bytes() if "<" in files else stdin
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
    result = committee(*words)
    assert result.code == 0, f"{line}\n{result.err[-2000:]}"
    if ">" in files:
        write(files[">"], result.out)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "sh" in dict(blocks(p))], ids=lambda p: p.name
)
def test_its_commands_run(page, committee, server, home, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    aliases = {
        name: {"model": f"openai/{name}", "api_base": server.url} for name in ("mock", "other")
    }
    prices = {name: {"input": 0.1, "output": 0.1} for name in aliases}
    write(home / "config.yml", json.dumps({"model": "mock", "aliases": aliases, "prices": prices}))
    for language, text in blocks(page):
        if language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                run(committee, monkeypatch, line)
        elif named := NAMED.match(text):
            path = write(named[1], text if language == "yaml" else text[named.end() :])
            if language == "yaml" and path.parent.name in (
                "committees",
                "personas",
                "protocols",
                "rubrics",
            ):
                assert committee("validate", path, "--json").json["problems"] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    broken = []
    for path, anchor in links(page):
        target = page.parent / path if path else page
        headings = (
            re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if target.is_file() else []
        )
        if not target.exists() or (anchor and anchor not in map(slug, headings)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_manuals_commands_files_and_links_are_found():
    found = [block for page in PAGES for block in blocks(page)]
    assert sum(language == "sh" for language, _ in found) >= 15
    assert sum(language == "yaml" and bool(NAMED.match(text)) for language, text in found) >= 5
    assert sum(len(links(page)) for page in PAGES) >= 25


def test_the_command_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "Run: python -m tests.docs.reference"
