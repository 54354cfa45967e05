import json

import pytest

from tests.support.command import failing_grade, fields, speaker, write

CRITERIA = ("cost", "risk", "fit", "people")


@pytest.fixture
def grade(committee, server):
    """Runs a short debate whose evaluator gives each list of scores in turn."""

    def run(*attempts, weights=(0.20, 0.30, 0.25, 0.25), accept=3.5, remark="Fine."):
        criteria = {
            name: {"weight": w, "scale": "1-5"} for name, w in zip(CRITERIA, weights, strict=True)
        }
        write(
            "rubrics/mine.yml",
            json.dumps({"rubric": {"criteria": criteria, "thresholds": {"accept": accept}}}),
        )
        scores = iter(attempts)

        def respond(seen):
            if speaker(seen) != "evaluator":
                drafts = sum("recommendation" in fields(it) for it in server.requests)
                return {"recommendation": f"Draft {drafts}"}
            given = zip(CRITERIA, next(scores), strict=True)
            return {name: {"score": score, "reason": remark} for name, score in given}

        server.respond = respond
        options = [
            "--protocol",
            "quick",
            "--size",
            2,
            "--rubric",
            "mine",
            "--max-revisions",
            len(attempts) - 1,
        ]
        return committee.ask(*options)

    return run


@pytest.mark.parametrize(
    "weights", [(0.20, 0.30, 0.25, 0.25), (20, 30, 25, 25), ("20%", 0.3, "25%", 0.25)]
)
def test_the_total_is_the_weighted_mean(grade, weights):
    result = grade([4, 2, 4, 3], weights=weights, remark="Pass.")
    evaluation = result.json["evaluation"]
    assert (result.code, evaluation["weighted_total"], evaluation["passed"]) == (3, 3.15, False)


def test_a_total_of_exactly_the_threshold_passes_whatever_the_words(grade):
    assert grade([4, 2, 4, 3], accept=3.15, remark="Rejected.").json["status"] == "accepted"


def test_escalation_hands_over_the_best_attempt_and_what_it_missed(grade):
    result = grade([1, 1, 1, 1], [4, 2, 4, 3], [2, 2, 2, 2])
    evaluation = result.json["evaluation"]
    assert (result.code, result.json["deliberation"]["recommendation"]) == (3, "Draft 2")
    assert (evaluation["attempts"], evaluation["best_attempt"]) == (3, 2)
    assert list(evaluation["missed"]) == ["risk", "people"]


def test_there_are_two_revisions_by_default(committee, server):
    server.respond = lambda seen: failing_grade(seen) if speaker(seen) == "evaluator" else None
    worst = committee.ask("--dry-run", "--max-lookups", 0).json["worst_case_calls"]
    assert committee.ask().json["evaluation"]["attempts"] == 3
    assert len(server.requests) == worst == 43


@pytest.mark.parametrize("reply", ["{}", '{"answer": {"reason": "Pass."}}'])
def test_an_incomplete_grade_is_never_a_pass(committee, server, reply):
    server.respond = lambda seen: reply if speaker(seen) == "evaluator" else None
    result = committee.ask("--protocol", "quick", "--size", 2)
    assert (result.code, result.json["evaluation"]) == (1, None)
    assert "is a required property" in result.json["error"]["message"]
    assert result.json["deliberation"]["recommendation"]


def test_the_evaluator_sees_the_question_files_and_work_alone(committee, server):
    write("notes.md", "FILE-MARK")
    server.respond = lambda seen: {"statement": "TURN-MARK", "recommendation": "WORK-MARK"}
    committee.ask("--protocol", "quick", "--file", "notes.md")
    prompt = server.requests[-1].prompt
    assert all(mark in prompt for mark in ("Client X", "FILE-MARK", "WORK-MARK"))
    for mark in ("TURN-MARK", "Maya", "Clerk", "5 yes"):
        assert mark in server.requests[-2].prompt and mark not in prompt


def test_without_revise_steps_the_author_is_asked_again(committee, server):
    write(
        "protocols/memo.yml",
        """
        roles: {writer: 1}
        steps:
          - {id: memo, ask: writer}
          - {stop: written, deliverable: memo}
        """,
    )
    first = iter([True])
    server.respond = lambda s: (
        failing_grade(s)
        if speaker(s) == "evaluator" and next(first, False)
        else {"statement": "MEMO"}
    )
    assert committee.ask("--protocol", "memo").json["evaluation"]["attempts"] == 2
    assert all(mark in server.requests[2].prompt for mark in ("MEMO", "Not met", "Write it again"))


def test_a_run_with_no_rubric_is_decided(committee):
    outcome = committee.ask("--protocol", "quick", "--size", 2, "--rubric", "none").json
    assert (outcome["status"], outcome["evaluation"]) == ("decided", None)


@pytest.mark.parametrize("protocol", ["solo", "vote", "pool-facts"])
def test_a_redraft_is_counted_again(committee, server, protocol):
    def respond(seen):
        grades = sum(speaker(it) == "evaluator" for it in server.requests)
        if speaker(seen) == "evaluator":
            return failing_grade(seen) if grades == 1 else None
        return {"correct_answer": "no" if grades else "yes"}

    server.respond = respond
    outcome = committee.ask("--protocol", protocol, "--rubric", "decision-quality").json
    assert (outcome["status"], outcome["decision"]["winner"]) == ("accepted", "no")
