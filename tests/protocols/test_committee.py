import pytest
import yaml

from tests.support.command import SMALL_MOCK, failing_grade, fields, speaker, task, write
from tests.support.server import Status

MEMBERS = ["maya", "frankie", "joe", "vic", "tammy"]


def voting(first, last):
    def respond(seen):
        votes = last if "final vote" in task(seen) else first
        return {
            "vote": votes.get(speaker(seen), "yes (support)"),
            "reason": f"{speaker(seen)} says so.",
        }

    return respond


def test_passing_first_time_takes_29_calls_and_gives_the_output_format(committee, server):
    result = committee.ask()
    said = result.json["deliberation"]
    assert (result.code, result.json["status"]) == (0, "accepted")
    assert result.json["usage"]["calls"] == len(server.requests) == 29
    assert said["positions"] == {
        m: {"stance": "support", "confidence": 1.0, "choice": "yes"} for m in MEMBERS
    }
    assert said["key_tensions"] and said["evidence_gaps"] and said["recommendation"]
    assert (said["question"], said["for_evaluator"]) == ("Should we take Client X?", True)
    assert yaml.safe_load(committee("show", "last", "--format", "yaml").out) == result.json


def test_speed_of_light_makes_the_same_entries_in_four_calls(committee):
    def places():
        return {call["place"] for call in committee("audit", "last", "--json").json["calls"]}

    committee.ask()
    turns = places()
    fused = committee.ask("--mode", "speed-of-light").json
    assert (fused["usage"]["calls"], fused["simulated"]) == (4, True)
    report = committee("audit", "last", "--json").json["calls"][2]
    debate = {place for place in turns if place.startswith("debate/")}
    assert len(debate) == 26 and debate <= set(report["saw"])
    assert "not independent votes" in committee("show", "last").out


def test_openings_are_blind_and_later_rounds_hear_them(committee, server):
    server.respond = lambda seen: {"statement": f"MARK-{speaker(seen)}."}
    committee.ask()
    openings, later = server.requests[1:6], server.requests[6:27]
    assert len(later) == 21
    assert not any("MARK-" in seen.prompt for seen in openings)
    assert all(f"MARK-{name.title()}." in seen.prompt for seen in later for name in MEMBERS)


def test_code_counts_the_vote_whatever_the_clerk_writes(committee, server):
    votes = voting(first={"Joe": "no (oppose)"}, last={"Maya": "no (oppose)"})
    claim = {"recommendation": "It was unanimous.", "choice": "no"}
    server.respond = lambda seen: claim if "recommendation" in fields(seen) else votes(seen)
    decision = committee.ask().json["decision"]
    assert (decision["winner"], decision["counts"]) == ("yes", {"yes": 4, "no": 1})
    assert [(it["seat"], it["reason"]) for it in decision["dissent"]] == [("maya", "Maya says so.")]
    assert {it["seat"]: it["to"] for it in decision["changed"]} == {
        "maya": "no (oppose)",
        "joe": "yes (support)",
    }
    shown = committee("show", "last").out
    assert shown.index("Decision: yes (4 yes, 1 no)") < shown.index("It was unanimous.")
    assert "Maya (no, 100% sure): Maya says so." in shown
    assert "departs from the vote" in shown


def test_a_tie_is_undecided(committee, server):
    votes = {"Maya": "no (oppose)", "Joe": "no (oppose)", "Vic": "abstain (need_data)"}
    server.respond = voting({}, votes)
    outcome = committee.ask().json
    assert outcome["decision"]["winner"] is None
    assert outcome["deliberation"]["positions"]["vic"]["stance"] == "need_data"
    assert "Decision: undecided" in committee("show", "last").out


def test_a_small_models_second_vote_recalls_the_question_and_the_first(committee, server, home):
    write(home / "config.yml", SMALL_MOCK)
    server.respond = lambda seen: (
        failing_grade(seen) if speaker(seen) == "evaluator" else {"vote": "no (oppose)"}
    )
    committee.ask("--protocol", "quick", "--max-revisions", 1)
    seen = next(it for it in server.requests if "sent the report back" in task(it))
    assert 'your vote on "Should we take Client X?" again' in task(seen)
    assert 'Your vote is "no". You said: "' in task(seen)
    assert next(iter(seen.schema["properties"])) == "vote"


def test_given_options_need_no_framing(committee):
    outcome = committee.ask("--option", "Lease", "--option", "no", question="What now?").json
    assert (outcome["decision"]["counts"], outcome["usage"]["calls"]) == ({"Lease": 5, "no": 0}, 28)


def test_citations_are_looked_up_by_code(committee, server):
    write("notes.md", "Intro.\nThe budget is forty thousand.\n")
    quotes = ["budget is forty thousand", "budget is unlimited"]
    citations = {"citations": [{"file": "notes.md", "quote": quote} for quote in quotes]}
    server.respond = lambda seen: citations if "known" in fields(seen) else None
    shown = committee.ask("--file", "notes.md").err
    assert '"budget is forty thousand" (notes.md, line 2)' in shown
    assert '"budget is unlimited" (NOT FOUND in notes.md)' in shown


def test_private_knowledge_reaches_its_owner_alone(committee, server):
    write("notes/ledger.txt", "LEDGER-FACT")
    write(
        "committees/mine.yml",
        """
        members:
          - {card: Maya, knows: [SPOKEN-FACT, {file: notes/ledger.txt}]}
          - frankie
        """,
    )
    committee.ask("--committee", "mine")
    for secret in ("SPOKEN-FACT", "LEDGER-FACT"):
        assert {speaker(seen) for seen in server.requests if secret in seen.prompt} == {"Maya"}
    refused = committee.ask("--committee", "mine", "--mode", "speed-of-light")
    assert refused.code == 2
    assert "what only Maya knows" in refused.err


@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
def test_a_failed_grade_is_revised_with_the_critique(committee, server, mode):
    def respond(seen):
        is_first = sum(speaker(it) == "evaluator" for it in server.requests) == 1
        return failing_grade(seen) if speaker(seen) == "evaluator" and is_first else None

    server.respond = respond
    outcome = committee.ask("--protocol", "quick", "--mode", mode).json
    assert (outcome["status"], outcome["evaluation"]["attempts"]) == ("accepted", 2)
    assert "Not met: Does the work recommend a specific action?" in server.requests[-2].prompt
    assert "Not met" not in server.requests[-1].prompt


@pytest.mark.parametrize("name", ["Vic", "Tammy"])
def test_the_debate_goes_on_without_a_member_who_leads_a_round(committee, server, name):
    server.respond = lambda seen: Status(401) if speaker(seen) == name else None
    outcome = committee.ask().json
    assert (outcome["status"], outcome["decision"]["counts"]["yes"]) == ("accepted", 4)


def test_a_vote_that_most_abstain_from_says_so(committee, server):
    server.respond = voting({}, dict.fromkeys(["Joe", "Vic", "Tammy"], "abstain (defer)"))
    committee.ask("--protocol", "quick")
    assert "Most members abstained" in committee("show", "last").out
