import re
from collections import Counter

import pytest
import yaml

from moollm_committee.plain_text import outline
from moollm_committee.rules.votes import tally
from tests.support.command import fields, speaker, task
from tests.support.server import Status

NAMES = ["Cost", "Safety", "Morale", "Novelty"]


def critics(backing=None, **frame):
    """`backing` gives the approach that a critic backs, from its own and the round."""

    def respond(seen):
        if "perspectives" in fields(seen):
            count = seen.schema["properties"]["perspectives"]["maxItems"]
            return {"perspectives": [{"name": name} for name in NAMES[:count]]}
        if "approach" in fields(seen):
            return {"approach": f"Plan {NAMES.index(speaker(seen))}"}
        labels = {
            plan: label
            for label, plan in re.findall(
                r"Conjectures, (Member \w)\n(?:> option.*\n)?> approach: (.*)", seen.prompt
            )
        }
        if "backs" in fields(seen) and backing:
            own = next(plan for plan, label in labels.items() if label == speaker(seen))
            return {"backs": labels[backing(own, "Vote again" in task(seen))]}
        if "score" in fields(seen):
            return {"score": 5 - int(re.search(r"Plan (\d)", task(seen))[1])}
        return frame

    return respond


@pytest.fixture
def decide(committee):
    return lambda *given: committee.ask("--protocol", "conjecture-criticism", *given)


@pytest.mark.parametrize(
    "frame", [{"tier": "quick"}, {"kind": "factual"}, {"kind": "already_decided"}]
)
def test_small_matters_get_the_quick_tier(decide, server, frame):
    server.respond = critics(**frame)
    assert decide().json["result"]["tier"] == "quick"
    assert len(server.requests) == 3


def test_the_moderate_tier_gives_a_verdict_scorecard_and_killed_conjectures(decide, server):
    server.respond = critics(lambda own, again: "Plan 0")
    result = decide()
    found = result.json["result"]
    assert (found["tier"], result.json["decision"]["winner"], found["runner_up"]) == (
        "moderate",
        "Plan 0",
        "Plan 1",
    )
    assert [(row["seat"], row["mean"]) for row in found["scorecard"]["rows"]] == [
        ("cost", 5),
        ("safety", 4),
        ("morale", 3),
    ]
    for row in found["scorecard"]["rows"]:
        assert set(row["marks"]) == {"cost", "safety", "morale"} - {row["seat"]}
    assert [killed["option"] for killed in found["killed_conjectures"]] == ["Plan 1", "Plan 2"]
    assert "oppose the leading option" in result.err and "others will miss" in result.err


def test_conjectures_are_independent_and_criticism_is_anonymous(decide, server):
    server.respond = critics(lambda own, again: "Plan 0")
    decide()
    conjecturing = [seen for seen in server.requests if "approach" in fields(seen)]
    assert ["Plan " in seen.prompt for seen in conjecturing] == [False] * 3
    judging = [seen for seen in server.requests if fields(seen) & {"score", "backs"}]
    assert len(judging) == 6 + 3
    assert not any(name in seen.prompt for seen in judging for name in NAMES)


def test_disagreement_escalates_and_only_those_who_differ_debate(decide, server):
    def backing(own, again):
        return "Plan 0" if again else {"Plan 1": "Plan 0", "Plan 3": "Plan 2"}.get(own, own)

    server.respond = critics(backing)
    assert decide("--set", "tier=deep").json["decision"]["counts"] == {"Plan 0": 4}
    assert sum("Argue the one" in task(seen) for seen in server.requests) == 2 * 2 * 2
    server.respond = critics(lambda own, again: "Plan 1" if again else own)
    assert decide("--set", "tier=moderate").json["result"]["tier"] == "deep"


def test_after_three_rounds_a_deadlock_goes_to_the_user(decide, server, committee):
    server.respond = critics(lambda own, again: own)
    paused = decide()
    assert paused.code == 4
    assert sum("Vote again" in task(seen) for seen in server.requests) == 3 * 3
    assert paused.json["pending"]["material"].count("reason:") == 3
    outcome = committee("resume", "last", "--answer", "winner=Morale", "--json").json
    assert outcome["decision"]["winner"] == "Plan 2"
    assert "Decision: Plan 2, by the chair's ruling" in committee("show", "last").out


def test_a_count_names_a_long_option_no_more_than_it_must():
    long = "Rewrite the proposal so that the brackets are needed only beside the word as"
    votes = [{"by": by, "choice": it} for by, it in zip("abc", [long, long, "Wait"], strict=True)]
    assert outline(tally(votes)) == f"Result: {long}\n- {long}: a, b\n- Wait: c"
    assert outline(tally(votes[2:])) == "Result: Wait (1 Wait)\n- Wait: c"


def test_critics_who_hold_the_same_option_agree(decide, server):
    server.respond = critics(lambda own, again: own)
    outcome = decide("--option", "Postgres", "--option", "SQLite").json
    assert (outcome["decision"]["counts"], outcome["result"]["tier"]) == (
        {"Postgres": 3},
        "moderate",
    )


def test_the_remedy_for_failed_critics_works(decide, server, committee):
    answer = critics(lambda own, again: "Plan 0")
    server.respond = lambda s: (
        Status(401) if s.model == "mock" and "thesis" in fields(s) else answer(s)
    )
    assert "--seat critic=MODEL" in decide().err
    assert committee("resume", "last", "--seat", "critic=openai/other").code == 0


def test_a_model_that_always_prefers_the_first_candidate_favours_nobody(decide, server):
    server.respond = critics()
    ballots = Counter()
    for seed in range(12):
        outcome = decide("--seed", seed, "--set", "escalate=no", "--rubric", "none").json
        ballots.update((outcome["decision"] or {}).get("counts", {}))
    assert ballots.total() >= 24
    assert min(ballots[f"Plan {n}"] for n in range(3)) >= ballots.total() / 6


def test_lessons_are_queued_and_only_accepted_ones_reach_later_runs(
    decide, server, committee, project
):
    server.respond = critics(lambda own, again: "Plan 0", domain="pricing")
    decide()
    queued = committee("lessons", "--json").json
    assert [lesson["action"].split()[0] for lesson in queued] == ["avoid", "avoid", "check", "note"]
    assert {(it["domain"], it["source"], it["confidence"]) for it in queued} == {
        ("pricing", "conjecture-criticism", 0.5)
    }
    assert yaml.safe_load((project / ".committee/lessons.yml").read_text())
    committee("lessons", "accept", queued[0]["id"])
    server.respond = lambda seen: None
    server.requests.clear()
    committee.ask("--protocol", "quick")
    assert "avoid Plan 1" in server.requests[1].prompt
    assert "avoid Plan 2" not in server.requests[1].prompt
