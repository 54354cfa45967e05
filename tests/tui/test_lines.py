"""The commands, through a pipe."""

import io
import json
import os
import re
import subprocess
import sys
from itertools import cycle

import pytest

from moollm_committee.specs.library import SHIPPED
from tests.support.command import failing_grade, fields, speaker
from tests.support.server import Status

ASK = "PRESENT Should we take Client X?"
PLANNING = ("--protocol", "adversarial-planning", "--seat", "challenger=openai/other")


def prompts_of(server, name):
    return [seen.prompt for seen in server.requests if speaker(seen) == name]


def test_the_stages_in_any_letter_case(piped):
    result = piped("convene", "# a comment", "", ASK, "Debate", "synthesize", "EVALUATE")
    assert (result.code, result.err) == (0, "")
    marks = ["is convened", "Opening statements", "Next: SYNTHESIZE", "Next: EVALUATE", "Accepted"]
    places = [result.out.index(mark) for mark in marks]
    assert places == sorted(places)
    assert "\x1b" not in result.out


def test_bare_committee_is_the_console(committee, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfHELP\r\n")))
    result = committee()
    assert result.code == 0
    assert "FORM-SMART" in result.out


def test_a_closed_pipe_ends_it_quietly():
    unread, pipe = os.pipe()
    os.close(unread)
    command = [sys.executable, "-m", "moollm_committee", "console"]
    ended = subprocess.run(
        command, input=b"HELP\n", stdout=pipe, stderr=subprocess.PIPE, check=False
    )
    os.close(pipe)
    assert (ended.returncode, ended.stderr) == (1, b"")


def test_a_command_out_of_order_says_what_comes_next(piped, server):
    result = piped("DEBATE", "SAY hello", "EXPORT", ASK, "EVALUATE", "STOP", "ANSWER yes")
    assert result.out.count("Next: PRESENT") == 3
    assert "It is not time to EVALUATE. Next: DEBATE" in result.out
    assert (result.code, server.requests) == (0, [])


def test_stopping_between_stages_leaves_a_paused_run(piped, server):
    assert piped(ASK, "DEBATE", "QUIT", "RUN").code == 4
    debated = len(server.requests)
    result = piped("OPEN", "OPEN last", "SYNTHESIZE", "EVALUATE")
    assert "paused" in result.out
    assert (result.code, len(server.requests)) == (0, debated + 2)


def test_a_fail_shows_the_critique_and_the_next_debate_revises(piped, server):
    server.respond = lambda seen: failing_grade(seen) if speaker(seen) == "evaluator" else None
    result = piped("SET max-revisions=1", ASK, "DEBATE", "SYNTHESIZE", "EVALUATE", "DEBATE", "RUN")
    first, _, second = result.out.partition("sent it back to be revised. Next: DEBATE")
    assert "Not met:" in first
    assert "Second thoughts" in second
    assert result.code == 3


@pytest.mark.parametrize(
    "sentence", ["Should we move?", "Open a Berlin office?", "run the migration", "我们该搬家吗"]
)
def test_a_sentence_is_offered_as_the_question(piped, server, sentence):
    result = piped(sentence, "yes")
    assert f"The question\n{sentence}\n" in result.out
    assert (result.err, server.requests) == ("", [])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("DEBAET", '"debate"'),
        ("CONVEN hiring", '"convene"'),
        ("DEBATE now", "takes nothing"),
        ("CONVENE nobody", "no committee"),
        ("MODE fast", "no mode"),
        ("MODEL nobody=openai/x", "no seat"),
        ("SET colour=red", "no input"),
        ("SET seed=many", "a whole number"),
        ("BUDGET -1", "not an amount"),
        ("BUDGET nan", "not an amount"),
        ("ATTACH missing.txt", "missing.txt"),
        ("CALIBRATE maya paranoia 11", "0 to 10"),
        ("FORM-SMART pricing size=big", "not a number"),
        ("OPEN abc", "no run"),
        ("EDIT mya", '"maya"'),
        ("HELP me", "no command"),
        ("PRESENT", "needs a question"),
    ],
)
def test_bad_input_is_explained_and_the_next_line_is_read(piped, line, said):
    result = piped(line, "BUDGET 9 calls")
    assert said in result.err
    assert "9 calls" in result.out
    assert result.code == 2


def test_choices_are_open_until_the_debate_begins(piped, server, project):
    (project / "my notes.txt").write_text("The lease ends in May.")
    choices = [
        "ATTACH my notes.txt",
        "SET options=stay | move",
        "RUBRIC none",
        "MODEL vic=openai/v",
    ]
    result = piped(ASK, *choices, "MODE speed-of-light", "MODEL vic=", "RUN", options=())
    assert (result.code, result.err) == (0, "")
    assert "The lease ends in May." in server.requests[0].prompt
    assert "Decision: stay" in result.out
    assert "not independent votes" in result.out
    assert "not graded" in result.out


def test_a_model_for_a_seat_that_is_gone_is_never_dropped_in_silence(piped, server):
    result = piped("MODEL maya=openai/m", "CONVENE tribunal", ASK, "RUN", options=())
    assert "Drop it with: MODEL maya=" in result.err
    assert server.requests == []


def test_say_reaches_all_or_one(piped, server):
    piped(ASK, "SAY They paid a deposit.", "SAY @Maya Ask about the fee.", "DEBATE")
    assert "Ask about the fee." in prompts_of(server, "Maya")[0]
    assert "They paid a deposit." in prompts_of(server, "Joe")[0]
    assert "Ask about the fee." not in "".join(prompts_of(server, "Joe"))


def test_calibrate_shows_in_the_prompt_and_save_keeps_it(piped, project):
    shipped = (SHIPPED / "personas/maya.yml").read_text()
    result = piped(
        ASK, "CALIBRATE Reduce Maya's paranoia from 9 to 7", "DEBATE", "INSPECT maya", "SAVE"
    )
    assert "a good answer can settle your mind" in result.out
    assert "paranoia: 7" in (project / "personas/maya.yml").read_text()
    assert (SHIPPED / "personas/maya.yml").read_text() == shipped


def test_calibrate_alone_tries_changes(piped, server):
    result = piped("CALIBRATE", ASK, "DEBATE", "CALIBRATE")
    assert "There is no run yet" in result.out
    assert "Premature consensus" in result.out
    assert "Nothing improved" in result.out


def test_form_smart_seats_a_committee_that_can_be_saved(piped, committee, server):
    lines = ["FORM-SMART Moving to micro-services size=4 +joe -maya", "CALIBRATE joe rigour 9"]
    result = piped(*lines, "SAVE panel", "STATUS", options=())
    assert "4 seats" in result.out
    assert "Moving to micro-services\n" in server.requests[0].prompt
    assert "rigour 9" in result.out.partition("Saved committees/panel.yml")[2]
    seats = committee.ask("--committee", "panel", "--dry-run").json["seats"]
    assert "joe" in seats
    assert "maya" not in seats


def test_a_fork_of_the_rubric_repeats_no_debate(piped, server):
    result = piped(ASK, "RUN", "FORK", "RUBRIC client-evaluation-rubric", "FORK")
    assert "Nothing has changed" in result.out
    assert "Before (" in result.out.partition("Side by side")[2]
    assert [speaker(seen) for seen in server.requests[-3:]] == ["Clerk", "evaluator", "evaluator"]


def test_a_fork_adds_a_fact(piped, server):
    assert piped(ASK, "RUN", "FORK fact @joe He met the owner.").code == 0
    assert "He met the owner." in prompts_of(server, "Joe")[-1]


def test_export_takes_a_format_or_a_file_and_overwrites_nothing(piped, project):
    result = piped(ASK, "RUN", "EXPORT", "EXPORT out/d.json", "EXPORT html out/d.json")
    assert json.loads((project / "out/d.json").read_text())["status"] == "accepted"
    assert "Client X" in next(project.glob("committee-*.md")).read_text()
    assert "exists already" in result.err


def test_a_budget_pauses_and_can_be_raised(piped, server):
    result = piped("BUDGET 4 calls", ASK, "RUN")
    assert (result.code, len(server.requests)) == (4, 4)
    budget = re.search("(BUDGET [^,]*), then RUN", " ".join(result.out.split()))[1]
    assert piped("OPEN last", budget, "RUN").code == 0


def test_a_refused_model_can_be_changed(piped, server):
    server.respond = lambda seen: Status(401) if seen.model == "bad" else None
    result = piped("MODEL clerk=openai/bad", ASK, "RUN")
    assert result.code == 1
    assert "MODEL changes the model" in result.err
    assert piped("OPEN last", "MODEL clerk=openai/good", "RUN").code == 0


def test_an_approval_is_never_given_by_default(piped, server):
    result = piped(ASK, "RUN", "RUN", options=PLANNING)
    assert "ANSWER proceed=..." in result.out
    assert (result.code, server.requests) == (4, [])
    assert "does not fit" in piped("OPEN last", "ANSWER perhaps").err
    assert piped("OPEN last", "yes", "RUN").code == 0


def test_an_answer_has_several_fields(piped, server):
    lines = ["SET interactive true", ASK, "RUN", "ANSWER yes guidance=Keep x=1 small."]
    piped(*lines, options=("--protocol", "adversarial-proposal"))
    assert any("Keep x=1 small." in seen.prompt for seen in server.requests)


@pytest.mark.parametrize("protocol", sorted(it.stem for it in SHIPPED.glob("protocols/*.yml")))
def test_every_protocol_can_be_stepped_through(piped, protocol):
    other = PLANNING[2:] if protocol in PLANNING else ()
    steps = ["DEBATE", "SYNTHESIZE", "EVALUATE"] * 3
    result = piped(f"PROTOCOL {protocol}", ASK, *steps, "STATUS", options=("--yes", *other))
    assert result.err == ""
    # A tied vote can rightly leave a protocol waiting for the chair's ruling.
    assert {0: "Verdict", 4: "Write: ANSWER"}[result.code] in result.out


def test_status_shows_how_positions_moved(piped, server):
    votes = cycle(["no (oppose)"] * 3 + ["yes (conditional)"] * 3)
    server.respond = lambda seen: {"vote": next(votes)} if "vote" in fields(seen) else None
    moved = piped(ASK, "DEBATE", "STATUS").out.partition("How positions moved")[2]
    assert "Maya ▼ no (oppose) 100% △ yes (conditional) 100%" in " ".join(moved.split())


def test_a_tool_server_is_set_by_its_flags_name(piped, home):
    (home / "config.yml").write_text("tools: {web: {url: 'http://127.0.0.1/mcp'}}")
    assert piped("SET tool=web").code == 0
    assert 'Did you mean "web"?' in piped("SET tools=wbe").err


def test_members_are_chosen_while_a_workspace_is_set(piped, project):
    (project / "office").mkdir()
    result = piped("SET workspace=office", "FORM-SMART Should we take Client X?", ASK, "RUN")
    assert result.code == 0 and "Accepted" in result.out
