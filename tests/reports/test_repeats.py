"""A seat repeats what only it was told."""

import io
import json
import random
from pathlib import Path

import pytest

from moollm_committee.journal.store import Journal
from moollm_committee.rules import copies
from moollm_committee.watch.feed import Feed
from tests.support.command import speaker, write
from tests.support.debates import saying

FORMATS = ("text", "markdown", "html", "json", "yaml")
FILE = """\
Recommendation
Position
1. Zebra wants out by June.
The auditors found that the quokka account was padded by a third in each of the last two years.
2) Sack the tapir
(b) Sell the okapi
4.1 Keep the lemur
We don't trust the café gecko.
Ibis,120000
来月に社長が辞任します
"""
REPEATS = {
    "whole": ("Cap is 7M.", "7m"),
    "in a sentence": ("As you know, cap is 7M, so wait.", "7m"),
    "case and punctuation": ("CAP-IS: ７m!", "７m"),
    "the chair's": ("I hear the walrus deal is off", "walrus"),
    "a line": ("Well: zebra wants out by june", "zebra"),
    "a listed line": ("We must sack the tapir.", "tapir"),
    "a lettered line": ("I would sell the okapi now", "okapi"),
    "a clause": ("I would keep the lemur now", "lemur"),
    "no accents": ("As we dont trust the cafe gecko, no", "gecko"),
    "part of a line": ("It seems the quokka account was padded by a third, once.", "quokka"),
    "a row": ("It lists Ibis, 120,000 dollars", "ibis"),
    "no spaces": ("噂では来月に社長が辞任しますね", "辞任"),
    "the file": (FILE, "quokka"),
}


@pytest.fixture
def debate(committee, server, monkeypatch):
    write("maya.md", FILE)
    write("brief.md", "The lease ends in May.")
    knows = "[Cap is 7M., The lease ends in May., {file: maya.md}]"
    write("pair.yml", f"members: [joe, vic, {{card: maya, knows: {knows}}}]")

    def run(respond, *more):
        server.respond = respond
        asked = ["--committee", "pair.yml", "--file", "brief.md", "--out", "out", *more]
        committee.ask(*asked, "--max-calls", 0)
        lines = b"OPEN last\nSAY @maya The walrus deal is off.\n"
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines)))
        committee("console")
        return committee("resume", "last", "--max-calls", 99, "--json")

    return run


def records(committee):
    shown = {format: committee("show", "last", "--format", format).out for format in FORMATS}
    written = {path.name: path.read_text("utf-8") for path in Path("out").iterdir()}
    shown["json"] = json.dumps(json.loads(shown["json"]), ensure_ascii=False)
    return shown | written | {"live": Feed(Journal(), "last").view.body}


@pytest.mark.parametrize(("said", "sign"), REPEATS.values(), ids=REPEATS)
def test_it_is_withheld_everywhere_with_a_notice_at_the_top(said, sign, debate, committee):
    assert debate(saying(said)).code == 0
    assert sign in committee("show", "last", "--private").out.lower()
    found = records(committee)
    assert found.keys() == {*FORMATS, "decision.md", "result.json", "live"}
    for name, record in found.items():
        body = record.rpartition("<main>")[2]
        assert sign not in body.lower(), name
        assert "Private words were repeated" in body[:500], name


def test_what_is_said_around_it_and_what_everyone_was_given_stay(debate, committee):
    debate(saying("I hear that cap is 7M. The lease ends in May."))
    kept = committee("show", "last", "--json").json["deliberation"]["recommendation"]
    assert kept == "I hear that [private]. The lease ends in May."
    assert "7M" in committee("show", "last", "--json", "--private").out


def test_a_reply_that_was_sent_back_does_not_give_it_away(debate, committee):
    def respond(seen):
        return {"vote": "Well.\nCap is 7M."} if speaker(seen) == "Maya" else None

    assert "Cap is 7M" in debate(respond).json["absent"][0]["reason"]
    for name, record in records(committee).items():
        assert "absent" in record and "7M" not in record, name


def test_nor_do_a_protocols_files_or_a_follow_up(debate, committee, server):
    protocol = """
        roles: {members: 2..9}
        steps: [{id: notes, ask: members}, {stop: done, files: {notes.md: notes}}]
    """
    debate(saying("The walrus deal is off."), "--protocol", write("notes.yml", protocol))
    notes = Path("out/notes.md").read_text("utf-8")
    assert notes.startswith("> Private words") and "walrus" not in notes
    server.requests.clear()
    committee("follow-up", "last", "And now?")
    assert {("[private]" in s.prompt, "walrus" in s.prompt) for s in server.requests} == {
        (True, False)
    }


def test_any_line_is_found_however_it_is_dressed():
    for seed in range(200):
        chance = random.Random(seed)
        words = [f"w{chance.randrange(10**6)}" for _ in range(60)]
        cuts = sorted(chance.sample(range(1, 60), 5))
        lines = [words[a:b] for a, b in zip([0, *cuts], [*cuts, 60], strict=True)]
        finder = copies.Finder(copies.parts("\n".join(map(" ".join, lines))))
        gap = chance.choice([" ", ", ", "-", "\n", "** "])
        copy = gap.join(chance.choice([str.upper, str])(it) for it in chance.choice(lines))
        spans = [span for _, span in finder.find(f"So: {copy} (sic)")]
        assert (min(spans)[0], max(end for _, end in spans)) == (4, 4 + len(copy)), seed
