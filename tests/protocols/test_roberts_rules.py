import pytest

from tests.support.command import fields, speaker, task

BOARD = ("--committee", "strategy-review-board")


def context(**replies):
    """No amendments, unless a reply for that field says otherwise."""

    def respond(seen):
        given = {field: reply(speaker(seen)) for field, reply in replies.items()}
        return {"amends": False, "text": f"Motion of {speaker(seen)}."} | given

    return respond


def test_a_motion_is_carried_and_minuted(committee, server):
    server.respond = context(moves=lambda name: name == "Joe")
    outcome = committee.ask(*BOARD).json
    assert (outcome["result"]["outcome"], outcome["result"]["motion"]) == (
        "carried",
        "Motion of Joe.",
    )
    assert {"minority_view", "action_items"} <= outcome["result"]["minutes"].keys()
    assert len(outcome["deliberation"]["positions"]) == 5
    sides = {speaker(seen) for seen in server.requests if "side" in fields(seen)}
    assert sides == {"Maya", "Frankie", "Vic", "Tammy"}  # Not Joe, who moved it.


def test_speakers_alternate_and_hear_those_before_them(committee, server):
    server.respond = context(
        side=lambda name: "con" if name in ("Vic", "Tammy") else "pro",
        speech=lambda name: f"SPEECH-{name}",
    )
    committee.ask(*BOARD)
    speeches = [seen for seen in server.requests if "speech" in fields(seen)]
    assert [speaker(seen) for seen in speeches] == ["Maya", "Vic", "Frankie", "Tammy", "Joe"]
    assert [seen.prompt.count("SPEECH-") for seen in speeches] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("replies", "ending"),
    [
        ({"moves": lambda name: False}, "no_motion"),
        ({"seconds": lambda name: False}, "died"),
        ({"vote": lambda name: "no (oppose)"}, "defeated"),
    ],
)
def test_the_other_ways_in_which_a_meeting_ends(committee, server, replies, ending):
    server.respond = context(**replies)
    result = committee.ask(*BOARD)
    assert (result.code, result.json["result"]["outcome"]) == (0, ending)


@pytest.mark.parametrize(
    ("seconder", "vote", "motion"),
    [
        ("Joe", "yes", "Vic's wording."),
        ("Joe", "no", "Motion of Maya."),
        ("Vic", "yes", "Motion of Maya."),
    ],
)
def test_an_amendment_needs_a_second_and_a_majority(committee, server, seconder, vote, motion):
    def respond(seen):
        if "speech" in fields(seen) and speaker(seen) == "Vic":
            return {"amends": True, "text": "Vic's wording."}
        if fields(seen) == {"seconds", "vote"}:
            return {"seconds": speaker(seen) == seconder, "vote": vote}
        return context()(seen)

    server.respond = respond
    assert committee.ask(*BOARD).json["result"]["motion"] == motion
    roll = [task(seen) for seen in server.requests if "roll is called" in task(seen)]
    assert [motion in call for call in roll] == [True] * 5


def test_the_next_meeting_reads_the_minutes(committee, server):
    server.respond = context(recommendation=lambda name: "MINUTED.")
    committee.ask(*BOARD)
    server.requests.clear()
    committee.ask(*BOARD, question="Should we renew?")
    assert "MINUTED." in server.requests[0].prompt


def test_speed_of_light_fuses_each_round_of_speeches_and_votes(committee, server):
    quiet = {
        "speeches": {seat: {"amends": False} for seat in ("maya", "frankie", "joe", "vic", "tammy")}
    }
    server.respond = lambda seen: quiet
    assert committee.ask(*BOARD, "--mode", "speed-of-light").code == 0
    assert [fields(seen) for seen in server.requests[1:5]] == [
        {"offers"},
        {"seconds"},
        {"speeches"},
        {"roll_call"},
    ]
    assert len(server.requests) == 7
