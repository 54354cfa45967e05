from moollm_committee.errors import InputError
from moollm_committee.journal.outcome import Outcome
from tests.support.command import write


def test_json_goes_in_and_out_unchanged(committee):
    results = [
        committee.ask("--protocol", "quick", *flags).json
        for flags in ((), ("--max-calls", 1), ("--rubric", "no-such"))
    ]
    assert [it["status"] for it in results] == ["accepted", "paused", "invalid"]
    assert [Outcome.from_json(it).to_json() for it in results] == results


def test_a_run_that_never_started_has_an_error_and_no_protocol():
    data = Outcome.unstarted(InputError("No.", "Fix it."), "invalid").to_json()
    assert data["error"] == {"message": "No.", "remedy": "Fix it."}
    assert not data.keys() & {"protocol", "pending"}


def test_a_protocols_own_tally_is_kept_whole(committee):
    own = {"winner": "a", "counts": {"a": 1.5}, "dissent": [], "changed": []}
    tally = own | {"_type": "tally", "votes": {}}
    write("mine.yml", f'roles: {{a: 1}}\nsteps: [{{stop: done, decision: "{tally}"}}]')
    committee.ask("--protocol", "mine.yml")
    decision = committee("show", "last", "--json").json["decision"]
    assert decision == own | {"recommendation_departs": False, "conditional": []}
