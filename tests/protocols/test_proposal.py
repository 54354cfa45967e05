from pathlib import Path

import pytest

from tests.support.command import fields, speaker, task, write
from tests.support.server import Status

FOLDER = Path(".dev/proposals/totals-are-wrong")
FILES = {
    "problem-statement.md", "proposal-A.md", "proposal-B.md", "proposal-C.md",
    "review-for-A.md", "review-for-B.md", "final-plan.md",
}  # fmt: skip
RIVALS_WORDS = "the discount is applied twice whenever the basket is saved again"


def diverging(seen):
    name = speaker(seen)
    if "strengths" in fields(seen):
        return {"strengths": f"REVIEW-{task(seen).split('Proposer ')[1][0]}"}
    if "accepted" in fields(seen):
        return {"objections": [f"OBJECTION-{name[-1]}"]}
    return {
        "same_finding": False,
        "analysis": f"WORK-{name[-1]} {RIVALS_WORDS * (name[-1] == 'B')}",
    }


@pytest.fixture
def propose(committee, server):
    write("src/cart.py", "def total(items):\n    return sum(items[1:])\n")
    server.respond = diverging

    def run(*arguments):
        given = ["--protocol", "adversarial-proposal", "--file", "src", *arguments]
        return committee.ask(*given, question="Totals are wrong")

    return run


def test_the_long_path_rules_on_each_objection_and_writes_seven_files(propose):
    result = propose().json["result"]
    assert result["outcome"] == "reconciled"
    assert [note["about"] for note in result["final_plan"]["objections"]] == [
        "OBJECTION-A",
        "OBJECTION-B",
    ]
    assert {path.name for path in FOLDER.iterdir()} == FILES
    assert "WORK-B" in (FOLDER / "proposal-B.md").read_text()


def test_each_proposer_sees_its_own_work_and_review_and_nothing_else(propose, server, committee):
    propose()
    for me, rival in ("AB", "BA"):
        _, answering = prompts = [
            s.prompt for s in server.requests if speaker(s) == f"Proposer {me}"
        ]
        assert f"WORK-{me}" in answering and f"REVIEW-{me}" in answering
        for mark in (f"WORK-{rival}", "WORK-C", f"REVIEW-{rival}", f"Proposer {rival}"):
            assert not any(mark in prompt for prompt in prompts)
    assert "WORK-" not in next(s.prompt for s in server.requests if "observations" in fields(s))
    pairs = {
        (it["reader"], it["author"]): it
        for it in committee("audit", "last", "--json").json["pairs"]
    }
    assert (pairs["a", "b"]["grade"], pairs["a", "b"]["via"]) == ("relayed", ["reviews"])
    assert (pairs["c", "a"]["grade"], pairs["lead", "c"]["grade"]) == ("open", "sealed")


@pytest.mark.parametrize(
    ("kind", "strategies"),
    [
        ("bug_fix", ("Trace forward", "Trace backward")),
        ("Feature", ("Minimal viable", "Robust")),
        ("architecture", ("Simplicity", "Scalability")),
        ("refactoring", ("Incremental", "Clean break")),
    ],
)
def test_the_problem_type_picks_the_strategies(propose, server, kind, strategies):
    propose("--set", f"problem_type={kind}")
    first = sorted(server.requests[:2], key=speaker)
    assert all(strategy in seen.prompt for strategy, seen in zip(strategies, first, strict=True))


def test_converged_proposals_take_the_short_path_and_stay_sealed(propose, server, committee):
    server.respond = lambda seen: None
    assert propose().json["result"]["outcome"] == "converged"
    assert len(server.requests) == 6
    pairs = committee("audit", "last", "--json").json["pairs"]
    assert {it["grade"] for it in pairs if {it["reader"], it["author"]} == {"a", "b"}} == {"sealed"}


@pytest.mark.parametrize(
    ("field", "fault", "reason"),
    [
        ("findings", {"tests": []}, "tests"),
        ("findings", {"findings": [{"source": {"file": "other.py"}}]}, "other.py"),
        ("strengths", {"strengths": "Proposer B did better."}, "mentions the other proposal"),
        ("strengths", {"strengths": f"Note that {RIVALS_WORDS}."}, "quotes the other proposal"),
    ],
)
def test_faulty_work_is_sent_back_with_the_reason(propose, server, field, fault, reason):
    def respond(seen):
        concerns_a = speaker(seen) == "Proposer A" or "proposal by Proposer A" in task(seen)
        is_first_try = "sent back" not in seen.prompt
        return fault if field in fields(seen) and concerns_a and is_first_try else diverging(seen)

    server.respond = respond
    assert propose().code == 0
    [again] = [seen for seen in server.requests if "sent back" in seen.prompt]
    assert reason in again.prompt.partition("sent back")[2]


def test_a_review_may_copy_the_passage_of_a_file_that_the_rival_copied(propose, server):
    code = "def total(items, discount):\n    return sum(items[1:]) * (1 - discount) + tax(items)\n"
    write("src/cart.py", code)
    pasted = f"See this line:\n```python\n{code}```"

    def respond(seen):
        is_rival = speaker(seen) == "Proposer B"
        return diverging(seen) | {"strengths": pasted} | ({"analysis": pasted} if is_rival else {})

    server.respond = respond
    assert propose().json["result"]["outcome"] == "reconciled"
    assert not any("sent back" in seen.prompt for seen in server.requests)


def test_objections_are_ruled_on_before_the_plan_is_written(propose, server):
    server.respond = diverging
    propose()
    assert [*server.requests[-2].schema["properties"]][:2] == ["objections", "findings"]


def test_interactive_runs_pause_at_both_checkpoints(propose, committee, server):
    first = propose("--set", "interactive=true")
    assert (first.code, first.json["status"]) == (4, "paused")
    assert committee("resume", "last", "--yes").code == 4
    assert committee("resume", "last", "--answer", "proceed=perhaps").code == 2
    assert (
        committee("resume", "last", "--answer", "proceed=yes", "--answer", "guidance=GUIDANCE").code
        == 4
    )
    last = committee("resume", "last", "--answer", "proceed=true", "--json")
    assert last.json["result"]["outcome"] == "reconciled"
    assert {speaker(seen) for seen in server.requests if "GUIDANCE" in seen.prompt} == {
        "Synthesizer C"
    }
    assert [path.name for path in FOLDER.parent.iterdir()] == [FOLDER.name]


@pytest.mark.parametrize("answers", [["no"], ["yes", "no"]])
def test_either_checkpoint_can_end_the_run(propose, committee, answers):
    propose("--set", "interactive=yes")
    for answer in answers:
        result = committee("resume", "last", "--answer", f"proceed={answer}", "--json")
    assert (result.code, result.json["result"]["outcome"]) == (0, "declined")


def test_one_failed_proposer_leaves_the_other_to_be_reviewed_alone(propose, server):
    server.respond = lambda seen: Status(400) if speaker(seen) == "Proposer B" else None
    result = propose().json["result"]
    assert result["outcome"] == "unopposed"
    assert "Proposer B failed" in result["note"]


def test_missing_feedback_is_noted(propose, server):
    server.respond = lambda seen: "" if "accepted" in fields(seen) else diverging(seen)
    assert (
        propose().json["result"]["note"]
        == "The plan has no feedback from Proposer A or Proposer B."
    )


def test_the_proposals_survive_a_failed_synthesizer(propose, server):
    server.respond = lambda seen: (
        Status(401) if speaker(seen) == "Synthesizer C" else diverging(seen)
    )
    result = propose()
    assert (result.code, len(result.json["result"]["proposals"])) == (1, 2)
    assert "WORK-A" in (FOLDER / "proposal-A.md").read_text()


@pytest.mark.parametrize("out", [(), ("--out", "plans")])
def test_a_second_run_never_overwrites_the_first(propose, out):
    first, second = (set(propose(*out).json["files"]) for _ in range(2))
    assert len(first) == len(second) == 7
    assert not first & second


def test_it_cannot_run_at_speed_of_light(propose, server):
    result = propose("--mode", "speed-of-light")
    assert (result.code, server.requests) == (2, [])
    assert "cannot run at speed of light" in result.err


def test_the_final_plan_can_be_handed_to_planning(propose, committee, server):
    propose()
    server.requests.clear()
    plan = ["--set", f"plan=@{FOLDER}/final-plan.md", "--set", "success=Totals add up."]
    committee.ask(
        "--protocol", "adversarial-planning", "--seat", "challenger=openai/b", "--yes", *plan
    )
    assert speaker(server.requests[0]) == "Challenger"
    assert "WORK-C" in server.requests[0].prompt
