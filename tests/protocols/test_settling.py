"""--set rounds=as-needed."""

import io
from pathlib import Path

import pytest

from moollm_committee.specs.library import Library
from tests.support.command import SMALL_MOCK, failing_grade, fields, speaker, task, write
from tests.support.looking import READ, office
from tests.support.server import Status, Use

AS_NEEDED = ("--set", "rounds=as-needed")
QUICK = ("--protocol", "quick", "--size", 3, *AS_NEEDED)
LIGHT = ("--mode", "speed-of-light")
SETTLED_CALLS = 7  # The ballot, three openings, the case against, the report and its grade.
ALL_CALLS = 12


def is_opening(seen):
    return "Give your opening" in task(seen)


def opening_of(name, reply):
    return lambda seen: reply if speaker(seen) == name and is_opening(seen) else None


def settlement(result):
    return result.json["result"]["settlement"]


@pytest.mark.parametrize(("protocol", "every"), [("adversarial-committee", 29), ("quick", 18)])
def test_agreeing_openings_skip_to_the_case_against(committee, server, project, protocol, every):
    server.respond = lambda seen: {"statement": "OBJECTION"} if "no debate" in task(seen) else None
    result = committee.ask("--protocol", protocol, *AS_NEEDED)
    assert (result.json["status"], len(server.requests)) == ("accepted", 9)
    assert result.json["decision"]["counts"] == {"yes": 5, "no": 0}
    *_, against, report, grading = server.requests
    assert speaker(against) == "Maya" and "## Opening statements, Tammy" in against.prompt
    assert "OBJECTION" in report.prompt and "OBJECTION" not in grading.prompt

    debate = next(it for it in Library(project).protocol(protocol).steps if it.id == "debate")
    later = [step.title for step in debate.steps[3:] if step.id != "exhibits"]
    assert settlement(result)["skipped"] == later
    for format in ("text", "markdown", "html"):
        shown = committee("show", "last", "--format", format).out
        assert "at least 80% sure" in shown and "Final positions" in shown

    usual = committee.ask("--protocol", protocol).json
    assert usual["usage"]["calls"] == every and "settlement" not in usual["result"]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ({"vote": "no (oppose)"}, "the opening votes differed"),
        ({"vote": "yes (conditional)"}, "1 member set conditions"),
        ({"vote": "abstain (need_data)"}, "1 member abstained"),
        ({"confidence": 0.79}, "1 member gave a confidence under 80%"),
        (Status(401), "1 member did not vote"),
    ],
)
def test_one_doubt_is_enough_for_a_debate(committee, server, reply, why):
    server.respond = opening_of("Joe", reply)
    result = committee.ask(*QUICK)
    said = f"No round was skipped: {why}."
    assert settlement(result) == {"settled": False, "why": said, "skipped": []}
    assert len(server.requests) == ALL_CALLS
    assert said in committee("show", "last").out


def test_it_is_never_settled_by_abstaining_and_can_be_by_a_no(committee, server):
    server.respond = lambda seen: {"vote": "abstain (defer)"}
    assert not settlement(committee.ask(*QUICK))["settled"]
    server.respond = lambda seen: {"vote": "no (oppose)", "confidence": 0.8}
    result = committee.ask(*QUICK)
    assert settlement(result)["settled"] and result.json["decision"]["winner"] == "no"


@pytest.mark.parametrize(
    ("maya", "joe", "lacking"),
    [
        ("[The roof leaks.]", "[]", "private facts"),
        ("[{file: ledger.txt}]", "[]", "private files"),
        ("[The roof leaks.]", "[The roof leaks.]", None),
    ],
)
def test_private_knowledge_is_debated_unless_all_have_it(committee, maya, joe, lacking):
    write("ledger.txt", "They owe us 900.")
    write("mine.yml", f"members: [{{card: maya, knows: {maya}}}, {{card: joe, knows: {joe}}}]")
    found = settlement(committee.ask("--committee", "mine.yml", "--protocol", "quick", *AS_NEEDED))
    assert found["settled"] == (lacking is None)
    assert lacking is None or found["why"].endswith(f"had seen all the {lacking}.")


@pytest.mark.parametrize(
    ("who", "use", "is_settled"),
    [
        ({"Joe"}, READ, False),
        ({"Joe"}, Use(read_file={"path": "missing.md"}), True),
        ({"Maya", "Frankie", "Joe"}, READ, True),
    ],
)
def test_what_one_member_alone_looked_up_is_debated(committee, server, who, use, is_settled):
    server.respond = lambda seen: (
        use if speaker(seen) in who and is_opening(seen) and not seen.results else None
    )
    assert settlement(committee.ask(*QUICK, *office()))["settled"] == is_settled


def test_a_resume_does_not_count_the_look_ups_of_the_case_against(committee, server):
    server.respond = lambda seen: READ if "no debate" in task(seen) and not seen.results else None
    assert committee.ask(*QUICK, *office(), "--max-calls", 6, "--rubric", "none").code == 4
    assert any(seen.results for seen in server.requests)
    assert settlement(committee("resume", "last", "--max-calls", 99, "--json"))["settled"]
    assert [speaker(seen) for seen in server.requests[4:]] == ["Maya", "Maya", "Clerk"]


@pytest.mark.parametrize(("to", "is_settled"), [("@joe", False), ("", True)])
def test_the_console_takes_it_and_a_word_to_one_member_unsettles_it(
    committee, monkeypatch, to, is_settled
):
    lines = ["SET rounds=as-needed", "PRESENT Should we go?", f"SAY {to} It may rain.", "RUN"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
    console = committee("console", *committee.model, "--protocol", "quick", "--size", 3)
    found = settlement(committee("show", "last", "--json"))
    assert found["settled"] == is_settled
    assert found["why"] in " ".join(console.out.split())


@pytest.mark.parametrize(
    ("vote", "second"),
    [
        ("yes (support)", {"case_against"}),
        ("no (oppose)", {"cross_examination", "final_positions"}),
    ],
)
def test_at_speed_of_light_the_openings_are_a_call_of_their_own(committee, server, vote, second):
    server.respond = lambda seen: {"opening_statements": {"joe": {"vote": vote}}}
    assert committee.ask(*QUICK, *LIGHT).code == 0
    assert [fields(seen) for seen in server.requests[1:3]] == [{"opening_statements"}, second]
    assert f"## Opening statements, Joe\n> vote: {vote}" in server.requests[2].prompt
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("given", "calls"),
    [((), 29), (AS_NEEDED, 29), (LIGHT, 4), ((*LIGHT, *AS_NEEDED), 5)],
)
def test_the_dry_run_counts_the_longer_way(committee, given, calls):
    assert committee.ask("--dry-run", *given).json["calls"] == calls


@pytest.mark.parametrize(("mode", "paid"), [((), [3, 8]), (LIGHT, [4, 3])])
def test_a_fork_can_go_either_way(committee, server, mode, paid):
    for (before, after), calls in zip(
        [("all", "as-needed"), ("as-needed", "all")], paid, strict=True
    ):
        committee.ask("--protocol", "quick", "--size", 3, *mode, "--set", f"rounds={before}")
        server.requests.clear()
        fork = committee("fork", "last", "--set", f"rounds={after}", "--json").json
        assert ("settlement" in fork["result"]) == (after == "as-needed")
        assert len(server.requests) == calls


def test_a_settled_question_can_still_be_revised(committee, server, home):
    write(home / "config.yml", SMALL_MOCK)
    server.respond = lambda seen: failing_grade(seen) if speaker(seen) == "evaluator" else None
    assert committee.ask(*QUICK, "--max-revisions", 1).json["evaluation"]["attempts"] == 2
    again = [seen for seen in server.requests if 'Your vote is "yes"' in task(seen)]
    assert len(again) == 3 and "## The case against, Maya" in again[0].prompt


def test_a_batch_compares_it_with_all(committee):
    write("questions.csv", "question,expected\nIs 7 prime?,yes\n")
    batch = ["batch", "questions.csv", "--out", "out", "--protocol", "quick", "--size", 3]
    batch += [*committee.model, "--json", "--compare"]
    arms = committee(*batch, "rounds=as-needed").json["arms"]
    calls = {arm["name"]: arm["usage"]["calls"] for arm in arms}
    assert calls == {"quick": ALL_CALLS, "rounds=as-needed": SETTLED_CALLS}
    assert "at least 80% sure" in Path("out/results.jsonl").read_text()
    for arm, words in [("rounds=few", "all, as-needed"), ("vote+rounds=all", "no input of vote")]:
        refused = committee(*batch, arm)
        assert refused.code == 2 and words in refused.err


def test_a_value_or_a_protocol_that_it_does_not_fit_is_refused(committee, server):
    write("short.yml", "debate: {rounds: [{rounds: {each_member: Vote.}}]}")
    assert "Use one of: all, as-needed." in committee.ask("--set", "rounds=some").err
    assert 'has no input "rounds"' in committee.ask("--protocol", "short.yml", *AS_NEEDED).err
    assert server.requests == []
