import pytest

from moollm_committee.errors import FileError
from moollm_committee.journal.store import Journal
from tests.support import samples
from tests.support.command import speaker


def turns(outcome):
    """Who spoke, and to whom, in each round of the debate."""
    journal = Journal()
    state = journal.state(outcome["run"])
    journal.close()
    return [
        (began.title, [it.by + (f">{it.to}" if it.to else "") for it in spoken])
        for began in state.rounds
        if (spoken := [e for e in state.record if e.round == began.round and e.kind == "turn"])
        and spoken[0].id.startswith("debate/")
    ]


@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
def test_the_debate_block_runs_as_it_reads(mode, committee, write, server):
    write("protocols/mine.yml", samples.DEBATE)
    result = committee.ask("--protocol", "mine", "--mode", mode)
    everyone = ["maya", "frankie", "joe", "vic", "tammy"]
    assert turns(result.json) == [
        ("Opening statements", everyone),
        ("Cross examination", ["maya>joe", "frankie>joe", "joe>tammy", "vic>tammy", "tammy>vic"]),
        ("Evidence phase", ["vic"]),
        ("Evidence phase", ["maya", "frankie", "joe", "tammy"]),
        ("Synthesis", ["tammy"]),
        ("Synthesis", everyone),
        ("Final positions", everyone),
    ]
    assert result.json["status"] == "accepted"
    assert list(result.json["deliberation"]["positions"]) == everyone
    assert any("The goal: Bring out what is assumed" in seen.prompt for seen in server.requests)


def test_the_roster_block_debates_without_cards(committee, write, server):
    write("roster.yml", samples.ROSTER)
    write("debate.yml", samples.DEBATE)
    result = committee.ask("--committee", "roster.yml", "--protocol", "debate.yml")
    assert result.json["status"] == "accepted"
    rounds = turns(result.json)
    assert rounds[1][1] == ["maya>frankie", "frankie>tammy", "tammy>maya"]
    assert rounds[2] == ("Evidence phase", ["maya"])  # There is no Vic, so the first member leads.
    prompt = next(seen.prompt for seen in server.requests if speaker(seen) == "Maya")
    for trait in ("paranoid realism", "assume bad faith", "Risk tolerance 2/10", "this offer?"):
        assert trait in prompt


def test_the_formation_block_brings_its_protocol_and_rubric(committee, write):
    write("committee/COMMITTEE.yml", samples.FORMATION)
    outcome = committee.ask("--committee", "committee/COMMITTEE.yml").json
    assert (outcome["status"], outcome["protocol"]) == ("accepted", "roberts-rules")
    assert list(outcome["deliberation"]["positions"]) == ["maya", "frankie", "vic"]
    assert "stakeholder_impact" in outcome["evaluation"]["scores"]


def test_rounds_can_have_any_names_and_changes_of_vote_are_counted(committee, write, server):
    write(
        "mine.yml",
        "Debate:\n  Rounds:\n  - 1st thoughts: {Each Member: Vote early}\n"
        "  - report: {clerk_leads: Sum up}\n  - 讨论: {all_contribute: Talk}\n"
        "  - 讨论: {all_contribute: Talk again}\n",
    )
    server.respond = lambda seen: {"vote": "no (oppose)"} if "Vote early" in seen.prompt else None
    outcome = committee.ask("--protocol", "mine.yml", "--size", 2).json
    titles = [title for title, _ in turns(outcome)]
    assert titles == ["1st thoughts", "Report", "讨论", "讨论", "Closing vote"]
    assert [change["from"] for change in outcome["decision"]["changed"]] == ["no (oppose)"] * 2


@pytest.mark.parametrize(
    ("right", "wrong", "line", "says"),
    [
        ('each_member: "Say', 'each_membr: "Say', 4, 'Did you mean "each_member"'),
        ("vic_leads", "vic_lead", 11, "NAME_leads"),
        ('"Say where you stand"', "", 4, "is empty"),
        ('"Say where you stand"', "{a: b}", 4, "should be text"),
        ('"What is established?"', '"{{ x }}"', 11, '"x" is not a known name'),
        ("        each_member", "      each_member", 3, "not a round"),
        ("rounds", "round", 1, "a list of rounds"),
    ],
)
def test_a_fault_is_reported_on_its_own_line(right, wrong, line, says, library, write):
    write("mine.yml", samples.DEBATE.replace(right, wrong, 1))
    with pytest.raises(FileError) as error:
        library.protocol("mine.yml")
    [problem] = error.value.problems
    assert problem.line == line
    assert says in str(problem)
