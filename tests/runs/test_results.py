"""Results that once misled their reader."""

import io
import json
import re
from collections import Counter
from pathlib import Path

import pytest

import moollm_committee
from tests.support.command import failing_grade, fields, speaker, write
from tests.support.debates import on, saying
from tests.support.server import Refusal, Status

READABLE = ("text", "markdown", "html")


def shown(committee):
    return [committee("show", "last", "--format", format).out for format in READABLE]


@pytest.mark.parametrize(("unit", "median"), [(1e-5, "0.00002"), (1e-11, "0.00000000002")])
def test_a_small_estimate_keeps_its_figures(unit, median, committee, server):
    guesses = dict(zip("ABCDE", (1, 1.5, 2, 3, 4), strict=True))
    server.respond = lambda seen: {
        "unit": "a day",
        "estimate": guesses.get(speaker(seen)[-1], 0) * unit,
    }
    options = on(server, protocol="delphi", inputs={"tolerance": unit})
    result = moollm_committee.deliberate("How often?", **options).data["result"]
    assert result["headline"].startswith(f"No consensus, around {median} a day: ")
    assert all(f"{median} a day" in record and "2e-" not in record for record in shown(committee))


def batch(committee, rows, *more):
    write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    return committee("batch", "rows.jsonl", "--out", "out", "--json", *committee.model, *more).json


def test_a_run_that_finishes_with_no_vote_is_unanswered_and_wrong(committee, server):
    server.respond = lambda seen: {"moves": "Is 0 lucky" in seen.prompt}
    rows = [{"question": f"Is {n} lucky?", "expected": "yes"} for n in range(4)]
    summary = batch(committee, rows, "--protocol", "roberts-rules")
    accuracy = summary["arms"][0]["accuracy"]
    counts = [accuracy[key] for key in ("value", "correct", "scored", "unanswered", "undecided")]
    assert counts == [0.25, 1, 4, 3, 0]
    assert "3 of 4 runs finished without deciding" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize("protocol", ["roberts-rules", "delphi"])
@pytest.mark.parametrize("options", [["Bridge", "Ford"], ["Bridge", "Ford", "No"]])
@pytest.mark.parametrize("by_flag", [False, True])
def test_an_option_that_is_adopted_is_scored(protocol, options, by_flag, committee):
    listed = {} if by_flag else {"options": options}
    rows = [{"id": it, "question": "Which way?", "expected": it, **listed} for it in options[:2]]
    batch(committee, rows, "--protocol", protocol, *(f"--option={it}" for it in options * by_flag))
    lines = map(json.loads, Path("out/results.jsonl").read_text("utf-8").splitlines())
    assert [(it["answer"], it["correct"]) for it in lines] == [("Bridge", True), ("Bridge", False)]


def test_a_defeated_motion_is_not_the_option_no(committee, server):
    server.respond = lambda seen: {"vote": "no (oppose)", "amends": False}
    rows = [{"question": "Which way?", "options": ["Bridge", "Ford", "No"], "expected": "No"}]
    accuracy = batch(committee, rows, "--protocol", "roberts-rules")["arms"][0]["accuracy"]
    assert (accuracy["correct"], accuracy["unanswered"]) == (0, 1)


DRAFTING = """
    roles: {members: 1..9, writer: 1}
    steps:
      - {id: draft, ask: writer, quorum: 0, returns: {text: optional text}}
      - {stop: done, deliverable: draft, deliberation: {recommendation: draft.text}}
"""


@pytest.mark.parametrize("blank", [{"text": " "}, "not JSON"], ids=["empty", "absent"])
@pytest.mark.parametrize("drafts", [["The first try."], []], ids=["revision", "first draft"])
def test_blank_work_is_escalated_with_the_best_attempt(blank, drafts, committee, server):
    replies = iter({"text": text} for text in drafts)
    server.respond = lambda s: (
        failing_grade(s) if speaker(s) == "evaluator" else next(replies, blank)
    )
    result = committee.ask("--protocol", write("drafting.yml", DRAFTING))
    assert (result.code, result.json["result"]["note"][-10:]) == (3, "was blank.")
    if drafts:
        assert result.json["deliberation"]["recommendation"] == "The first try."
        assert result.json["evaluation"]["best_attempt"] == 1


def test_a_card_that_is_read_again_keeps_what_was_set_on_top_of_it(committee, server):
    write("maya.md", "IN A FILE")
    write("personas/maya.yml", "voice: OLD VOICE\nknows: [OLD FACT]\ndials: {rigour: 1}")
    member = "{card: maya, model: openai/hers, dials: {rigour: 9}, knows: [SET, {file: maya.md}]}"
    write("pair.yml", f"members: [joe, {member}]")
    committee.ask("--committee", "pair.yml", "--protocol", "vote")
    committee("fork", "last", "--fact", "@maya ADDED")
    write("personas/maya.yml", "voice: NEW VOICE\nknows: [NEW FACT]\ndials: {rigour: 2}")
    for expected_calls in (1, 0):
        server.requests.clear()
        assert committee("fork", "last", "--card", "maya").code == 0
        assert [seen.model for seen in server.requests] == ["hers"] * expected_calls
    prompt = committee("audit", "last", "--call", 3).out
    kept = ("NEW VOICE", "NEW FACT", "- SET", "IN A FILE", "ADDED", "Rigour 9/10")
    assert [it for it in kept if it not in prompt] == [] and "OLD" not in prompt


def test_a_quotation_from_the_earlier_debate_is_no_source(committee, server):
    claim = "Their margin is forty percent."
    server.respond = lambda seen: {"statement": claim}
    earlier = committee.ask("--protocol", "quick", "--file", write("a.md", "The rent is 4,000."))
    cited = [
        {"file": f"earlier-run-{earlier.json['run']}.txt", "quote": claim},
        {"file": "a.md", "quote": "The rent is 4,000."},
    ]
    server.respond = lambda seen: {"citations": cited} if "known" in fields(seen) else None
    committee("follow-up", "last", "Should we sign?", "--protocol", "adversarial-committee")
    for record in (*shown(committee), server.requests[-2].prompt):
        assert "something that a member said" in record and "a.md, line 1" in record
        assert ".txt, line" not in record


@pytest.mark.parametrize("protocol", ["quick", "roberts-rules", "delphi"])
@pytest.mark.parametrize("option", ["human", "joe"])
def test_an_option_is_never_read_as_a_seat(protocol, option, committee, server):
    write("trio.yml", "members: [maya, vic, {card: joe, id: joe, name: Joseph}]")
    asked = ["--committee", "trio.yml", "--protocol", protocol, "--seed", 1]

    def everything(option):
        server.requests.clear()
        server.respond = saying("Words.")
        run = committee.ask(*asked, "--option", option, "--option", "robot").json["run"]
        texts = [*(seen.prompt for seen in server.requests), committee("show", run).out]
        words = Counter(re.findall(r"\w+", " ".join(texts)))
        return [words[it] for it in ("chair", "Joseph", "Member")], words[option]

    seats, mentions = everything(option)
    expected_seats, expected_mentions = everything("zzz")
    assert seats == expected_seats and mentions >= expected_mentions > 10


@pytest.mark.parametrize(
    ("shape", "top"), [("1..10", " out of 10"), ("1..5", " out of 5"), ("integer", "")]
)
def test_marks_are_shown_on_their_own_scale(shape, top, committee):
    protocol = f"""
        roles: {{members: 2..9}}
        steps:
          - {{id: marks, ask: members, per: others, returns: {{merit: {shape}}}}}
          - {{id: means, compute: scorecard, with: {{marks: marks, field: "'merit'"}}}}
          - {{stop: done, result: means}}
    """
    committee.ask("--protocol", write("marks.yml", protocol), "--size", 2)
    assert f"Each critic's mark{top}." in committee("show", "last", "--format", "markdown").out


def test_a_grade_is_shown_on_its_own_scale_and_a_near_miss_as_one(committee, server):
    rubric = """
        criteria: {a: {weight: 999, scale: 1-10}, b: {weight: 1, scale: 1-10}}
        thresholds: {accept: 10}
    """
    server.respond = lambda seen: {"b": {"score": 6}}
    committee.ask("--protocol=quick", "--rubric", write("ten.yml", rubric), "--max-revisions", 0)
    for record in shown(committee):
        assert "9.996 against a pass mark of 10" in record and "out of 5" not in record


@pytest.mark.parametrize(
    "fault", [Status(400, "No \ud83d."), Status(500, "No \ud83d."), Refusal("No \ud83d.")]
)
def test_half_a_character_from_the_provider_gives_the_usual_message(fault, committee, server):
    server.respond = lambda seen: fault
    result = committee.ask("--protocol", "solo")
    assert result.code == 1 and "No ?." in result.json["error"]["message"]
    assert all("No ?." in record for record in shown(committee))


def test_out_gets_the_record_from_the_console_and_from_python(committee, server, monkeypatch):
    lines = io.BytesIO(b"PRESENT Should we?\nRUN\nRUN\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(lines))
    committee("console", "--protocol", "solo", "--out", "typed", *committee.model)
    result = moollm_committee.deliberate("Should we?", **on(server, protocol="solo", out="called"))
    moollm_committee.resume(result.run)
    for folder in ("typed", "called"):
        assert {path.name for path in Path(folder).iterdir()} == {"decision.md", "result.json"}
    assert list(map(Path, result.data["files"])) == sorted(Path("called").resolve().iterdir())
