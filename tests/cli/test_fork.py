import asyncio

import pytest

from moollm_committee.runs import Client, RunOptions
from tests.support.command import YES_OR_NO, speaker, write

QUICK = ("--protocol", "quick", "--size", 3, *YES_OR_NO)


@pytest.fixture
def fork(committee, server):
    """Forks the last run, and returns the requests that this really made."""

    def run(*arguments):
        server.requests.clear()
        result = committee("fork", "last", *arguments)
        assert result.code == 0, result.err
        return list(server.requests)

    return run


def test_changing_only_the_rubric_repeats_no_debate_call(committee, fork):
    committee.ask(*QUICK)
    assert list(map(speaker, fork("--rubric", "technical-plan"))) == ["evaluator"]
    assert fork() == []


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        (("--dial", "Maya.paranoia=7"), "Paranoia 7/10: You suspect"),
        (("--fact", "@maya The client is bankrupt."), "The client is bankrupt."),
        (("--card", "maya"), "NEW-VOICE"),
    ],
)
def test_a_change_to_one_member_reuses_the_others_openings(committee, fork, change, mark):
    committee.ask(*QUICK)
    write("personas/maya.yml", "voice: NEW-VOICE")
    requests = fork(*change)
    assert (speaker(requests[0]), len(requests)) == ("Maya", 11 - 2)
    assert {speaker(seen) for seen in requests if mark in seen.prompt} == {"Maya"}


def test_a_shared_fact_reaches_everyone(committee, fork):
    committee.ask(*QUICK)
    assert ["They pay late." in seen.prompt for seen in fork("--fact", "They pay late.")] == [
        True
    ] * 11


def test_a_fork_can_run_again_from_a_round(committee, fork):
    committee.ask(*QUICK)
    assert len(fork("--from", "Final positions")) == 3 + 2
    assert "final_positions" in committee("fork", "last", "--from", "finl_positions").err


def test_a_fused_call_is_made_again_as_a_whole(committee, fork):
    committee.ask(*QUICK, "--mode", "speed-of-light")
    assert len(fork("--from", "final_positions")) == 3


def test_the_two_verdicts_are_shown_side_by_side(committee, server):
    committee.ask(*QUICK)
    server.respond = lambda seen: {"vote": "no (oppose)"}
    shown = committee("fork", "last", "--model", "openai/other").out
    [row] = [line for line in shown.splitlines() if line.startswith("Decision ")]
    assert row.split()[1:] == ["yes", "(3", "yes)", "no", "(3", "no)"]


def test_a_fork_repeats_what_the_chair_did_and_when(server, fork):
    async def chair():
        async with Client() as client:
            options = RunOptions(
                question="Should we?",
                protocol="quick",
                size=3,
                model="openai/mock",
                api_base=server.url,
            )
            run = await client.start(client.plan(options), client.caps({"max_calls": 4}))
            await run.advance()
            run.calibrate("maya", "paranoia", 2)
            run.say("REMARK", to="joe")
            run.cap({"max_calls": 99})
            await run.advance()

    asyncio.run(chair())
    assert [speaker(seen) for seen in server.requests if "Paranoia 2/10" in seen.prompt] == [
        "Maya"
    ] * 2
    assert [speaker(seen) for seen in server.requests if "REMARK" in seen.prompt] == ["Joe"] * 2
    assert list(map(speaker, fork("--rubric", "technical-plan"))) == ["evaluator"]


def test_a_follow_up_has_the_same_committee_and_its_record(committee, server):
    server.respond = lambda seen: {"statement": "SAID-BEFORE"}
    committee.ask(*QUICK, "--option", "Now", "--option", "Later")
    server.requests.clear()
    outcome = committee("follow-up", "last", "Should we raise the price?", "--json").json
    assert list(outcome["deliberation"]["positions"]) == ["maya", "frankie", "joe"]
    assert outcome["decision"]["winner"] == "yes"
    assert all(
        mark in server.requests[0].prompt for mark in ("raise the price", "Client X", "SAID-BEFORE")
    )
