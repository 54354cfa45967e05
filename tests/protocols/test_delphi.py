import re

import pytest

from tests.support.command import failing_grade, fields, speaker, task

NAMES = ["Maya", "Frankie", "Joe", "Vic", "Tammy"]
WIDE, CLOSE = [4, 8, 12, 20, 40], [9, 10, 11, 12, 30]


def panel(*rounds, kind="quantity", votes=()):
    """Each round lists the estimates of Members A to E, and the last one repeats."""

    def respond(seen):
        if "vote" in fields(seen):
            return {"vote": votes[NAMES.index(speaker(seen))]}
        if "measure" in fields(seen):
            return {"kind": kind, "unit": "weeks", "tolerance": 3}
        if "estimate" in fields(seen):
            round = int(re.search(r"round (\d)", task(seen))[1])
            estimate = rounds[min(round, len(rounds)) - 1]["ABCDE".index(speaker(seen)[-1])]
            return {"estimate": estimate, "reason": f"Reason {round}/{estimate}."}
        return None

    return respond


def asking(server, field):
    return [seen for seen in server.requests if field in fields(seen)]


@pytest.fixture
def estimate(committee):
    question = "How many weeks will the migration take?"
    return lambda *given: committee.ask("--protocol", "delphi", *given, question=question)


def test_convergence_stops_early_and_keeps_the_outliers_reasons(estimate, server):
    server.respond = panel(WIDE, CLOSE)
    found = estimate().json["result"]
    assert (found["outcome"], found["median_by_round"]) == ("converged", [12, 11])
    assert len(asking(server, "estimate")) == 10
    assert found["outliers"] == [
        {"estimate": "9 weeks", "reason": "Reason 2/9."},
        {"estimate": "30 weeks", "reason": "Reason 2/30."},
    ]


def test_a_panel_that_does_not_converge_says_so(estimate, server):
    server.respond = panel(WIDE)
    result = estimate()
    found = result.json["result"]
    assert (result.code, found["outcome"]) == (0, "not_converged")
    assert "did not converge in 4 rounds" in found["note"]
    assert "did not converge" in task(asking(server, "recommendation")[0])


@pytest.mark.parametrize(("tolerance", "outcome"), [(12, "converged"), (0, "not_converged")])
def test_the_users_tolerance_overrules_the_facilitators(estimate, server, tolerance, outcome):
    server.respond = panel(WIDE, CLOSE)
    assert estimate("--set", f"tolerance={tolerance}").json["result"]["outcome"] == outcome


def test_a_negative_tolerance_is_refused_before_any_call(estimate, server):
    result = estimate("--set", "tolerance=-1")
    assert (result.code, server.requests) == (2, [])
    assert "cannot be negative" in result.err


def test_the_first_round_is_blind_and_the_next_hears_reasons_and_statistics(estimate, server):
    server.respond = panel(WIDE, CLOSE)
    estimate()
    calls = asking(server, "estimate")
    assert len(calls) == 10
    assert not any("Reason 1/" in seen.prompt for seen in calls[:5])
    for seen in calls[5:]:
        assert all(f"Reason 1/{number}." in seen.prompt for number in WIDE)
        assert "median: 12" in seen.prompt and "Reason 2/" not in seen.prompt


def test_no_prompt_names_another_member(estimate, server):
    server.respond = panel(WIDE, CLOSE, kind="probability", votes="ABBAB")
    assert estimate("--option", "A", "--option", "B").code == 0
    assert (len(asking(server, "vote")), len(asking(server, "estimate"))) == (5, 10)
    for seen in server.requests:
        named = re.findall(rf"\b(?:{'|'.join(NAMES)})\b", seen.prompt, re.IGNORECASE)
        assert set(named) <= {speaker(seen)}


@pytest.mark.parametrize(("votes", "eligible"), [("ABCCC", ["C"]), ("BBCCD", ["B", "C", "D"])])
def test_of_several_options_it_estimates_the_favourite(estimate, server, votes, eligible):
    server.respond = panel(CLOSE, kind="probability", votes=votes)
    scale = estimate(*(f"--option={option}" for option in "ABCD")).json["result"]["scale"]
    assert asking(server, "measure")[0].schema["properties"]["option"]["enum"] == eligible
    assert (scale["option"], scale["unit"], scale["tolerance"]) == (eligible[0], "percent", 10)


def test_an_impossible_probability_is_not_counted(estimate, server):
    server.respond = panel([60, 62, 64, 66, 150], kind="probability")
    outcome = estimate().json
    assert outcome["result"]["estimate"]["highest"] == 66
    assert "from 0 to 100" in outcome["absent"][0]["reason"]


def test_a_failed_grade_redrafts_the_report_and_leaves_the_estimates(estimate, server):
    respond = panel(CLOSE)
    server.respond = lambda seen: (
        failing_grade(seen) if speaker(seen) == "evaluator" else respond(seen)
    )
    assert estimate("--max-revisions", "1").code == 3
    assert (len(asking(server, "recommendation")), len(asking(server, "estimate"))) == (2, 5)
