"""What is put to the vote, and when nothing wins it."""

import pytest

from moollm_committee.rules.votes import tally
from moollm_committee.specs.library import SHIPPED
from tests.support.command import SMALL_MOCK, failing_grade, fields, speaker, task, write

FRAMED = ["adversarial-committee", "quick", "solo", "vote", "pool-facts"]
SIX = ["Postgres", "MySQL", "SQLite", "MongoDB", "Redis", "Cassandra"]
NEEDS = {name: f"{name} needs the accounts." for name in ("Frankie", "Joe", "Vic", "Tammy")}


def framed(options):
    return {"asks": "which", "options": options}


def four_abstain(seen):
    need = NEEDS.get(speaker(seen))
    return {"amends": False} | ({"vote": "abstain (need_data)", "reason": need} if need else {})


def test_no_shipped_file_guesses_from_the_wording():
    files = [path for kind in ("protocols", "fragments") for path in (SHIPPED / kind).glob("*.yml")]
    guessing = [it.name for it in files for f in ("| forms", "| gist") if f in it.read_text()]
    assert files and guessing == []


@pytest.mark.parametrize("protocol", FRAMED)
def test_the_clerk_decides_what_a_question_asks(committee, server, protocol):
    given = ("--protocol", protocol, "--rubric", "none", "--size", 2)
    server.respond = lambda seen: framed(SIX)
    outcome = committee.ask(*given, question="Can you recommend a database?").json
    assert list(outcome["decision"]["counts"]) == SIX
    server.respond = lambda seen: framed(SIX) | {"asks": "whether"}
    outcome = committee.ask(*given, question="What about moving to Leeds?").json
    assert list(outcome["decision"]["counts"]) == ["yes", "no"]


@pytest.mark.parametrize("first", [["Yes", "No"], ["SQLite", "sqlite"], ["SQLite", "Abstain"]])
def test_an_open_question_is_never_put_as_yes_or_no(committee, server, first):
    server.respond = lambda seen: framed(SIX if "was sent back" in seen.prompt else first)
    assert list(committee.ask("--protocol", "solo").json["decision"]["counts"]) == SIX


def test_a_small_model_lists_the_alternatives_in_a_call_of_their_own(committee, server, home):
    assert committee.ask("--dry-run").json["calls"] == 29
    write(home / "config.yml", SMALL_MOCK)
    assert committee.ask("--dry-run").json["calls"] == 30
    server.respond = lambda seen: {"asks": "which", "names_of_all_options": SIX}
    assert list(committee.ask("--protocol", "solo").json["decision"]["counts"]) == SIX
    assert list(map(fields, server.requests[:2])) == [{"asks"}, {"names_of_all_options"}]


def test_a_long_list_of_alternatives_reaches_the_ballot(committee, server):
    sites = [f"Site {n}" for n in range(12)]
    server.respond = lambda seen: framed(sites)
    assert list(committee.ask("--protocol", "solo").json["decision"]["counts"]) == sites


@pytest.mark.parametrize(
    ("asks", "words"), [("whether", "aye means yes"), ("which", "one definite action")]
)
def test_the_chair_decides_what_a_motion_must_do(committee, server, asks, words):
    server.respond = lambda seen: {"asks": asks, "moves": False}
    committee.ask("--protocol", "roberts-rules", question="Can you recommend a database?")
    assert words in task(server.requests[1])


@pytest.mark.parametrize("protocol", FRAMED)
def test_a_prompt_that_repeats_the_question_repeats_it_all(committee, server, home, protocol):
    write(home / "config.yml", SMALL_MOCK)
    question = "Should the U.S. office\nhire Dr. Lee vs. an agency?"
    committee.ask("--protocol", protocol, "--size", 2, "--rubric", "none", question=question)
    quoting = [task(seen) for seen in server.requests if "agency" in task(seen)]
    assert quoting and all(" ".join(question.split()) in it for it in quoting)


def test_a_long_question_is_given_once(committee, server, home):
    write(home / "config.yml", SMALL_MOCK)
    question = "We have thought hard. " * 60 + "Should we hire Dr. Lee?"
    committee.ask("--protocol", "quick", "--size", 2, question=question)
    assert {seen.prompt.count("Lee?") for seen in server.requests} == {1}
    assert 'vote on "the question above"' in task(server.requests[1])


@pytest.mark.parametrize(
    ("choices", "winner"),
    [("yes abstain abstain", None), ("yes abstain", "yes"), ("no no yes abstain abstain", "no")],
)
def test_nothing_wins_if_most_abstain(choices, winner):
    votes = [{"by": str(n), "choice": it} for n, it in enumerate(choices.split())]
    assert tally(votes)["winner"] == winner


@pytest.mark.parametrize("protocol", ["adversarial-committee", "quick", "roberts-rules"])
def test_one_yes_and_four_abstentions_is_undecided(committee, server, protocol):
    server.respond = four_abstain
    outcome = committee.ask("--protocol", protocol).json
    decision = outcome["decision"]
    assert (decision["winner"], outcome["result"]["outcome"]) == (None, "undecided")
    needs = [it["reason"] for it in decision["dissent"] if it["stance"] == "need_data"]
    assert needs == list(NEEDS.values())
    shown = committee("show", "last").out
    assert "decision: undecided" in shown.lower() and all(need in shown for need in needs)


def test_a_second_vote_can_decide_what_the_first_did_not(committee, server):
    def respond(seen):
        grades = sum(speaker(it) == "evaluator" for it in server.requests)
        if speaker(seen) == "evaluator":
            return failing_grade(seen) if grades == 1 else None
        return four_abstain(seen) if "vote" in fields(seen) and not grades else None

    server.respond = respond
    outcome = committee.ask("--protocol", "quick").json
    assert (outcome["decision"]["winner"], outcome["result"]["outcome"]) == ("yes", "decided")
