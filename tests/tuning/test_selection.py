import pytest

from moollm_committee.errors import BudgetError, CommitteeError, InputError
from moollm_committee.journal.events import Capped
from moollm_committee.rules.diversity import Traits, choose, diversity
from moollm_committee.runs import RunOptions
from moollm_committee.specs.library import Library
from moollm_committee.specs.yaml.definitions import LEAD_INS
from moollm_committee.tuning.saving import save_committee
from moollm_committee.tuning.selection import describe, form_smart
from tests.support.server import Status


@pytest.fixture
def form(client, server):
    async def form(topic="Storing card numbers", favourites=(), **options):
        if favourites:
            server.respond = lambda seen: {
                "fit": {
                    id: 5 if id in favourites else 1
                    for id in seen.schema["properties"]["fit"]["properties"]
                }
            }
        model = RunOptions(model="openai/mock", api_base=server.url)
        return await form_smart(client, topic, model, **options)

    return form


def ids(formation):
    return {member.id for member in formation.committee.members}


async def test_one_call_rates_everyone_and_the_best_fits_are_seated(form, server, client):
    favourites = {"sasha", "lena", "carmen", "noor", "gil"}
    formation = await form(favourites=favourites)
    assert ids(formation) == favourites
    assert len(server.requests) == 1
    assert formation.fits.keys() == client.library.names("persona").keys()
    assert "Abuse, leaked data" in server.requests[0].prompt
    text = describe(formation)
    assert f"diversity {formation.diversity:.0%}" in text
    assert "Carmen, the customer advocate: fit 5 of 5, the committee's optimist." in text


@pytest.mark.parametrize("size", [3, 9])
async def test_a_sceptic_and_an_optimist_sit_however_badly_they_fit(form, size):
    formation = await form(favourites={"joe", "tammy", "gil", "noor", "ezra"}, size=size)
    assert len(ids(formation)) == size
    assert {"sceptic", "optimist"} <= {it.temperament for it in formation.committee.members}


async def test_names_are_included_and_excluded_in_any_case(form, server):
    formation = await form(favourites={"sasha"}, include=["JOE"], exclude=["Sasha"])
    assert "joe" in ids(formation)
    assert "sasha" not in formation.fits
    assert formation.reasons["joe"] == "asked for"


async def test_the_projects_cards_are_candidates_and_their_text_is_literal(form, server, project):
    (project / "personas").mkdir()
    (project / "personas/小明.yml").write_text("surfaces: '{{ x }} {% a | b'", encoding="utf-8")
    formation = await form("{{ topic }}", include=["小明"])
    assert formation.fits["小明"] == 5
    assert "{{ x }} {% a | b" in server.requests[0].prompt
    assert "diversity alone" in describe(formation)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"topic": " "}, "no topic"),
        ({"size": 2}, "Use 3 to 9"),
        ({"size": 10}, "Use 3 to 9"),
        ({"include": ["mya"]}, 'Did you mean "maya"'),
        ({"exclude": ["mya"]}, 'Did you mean "maya"'),
        ({"include": ["maya"], "exclude": ["Maya"]}, "both included and excluded"),
        ({"exclude": ["frankie", "kit", "carmen", "priya"]}, "No optimist is left"),
        ({"include": ["joe", "tammy"], "size": 3}, "ask for 4 seats"),
        (
            {"exclude": ["joe", "tammy", "vic", "gil", "kit", "ines", "omar"], "size": 9},
            "only 8 candidates",
        ),
    ],
)
async def test_an_impossible_request_calls_no_model(form, server, options, says):
    with pytest.raises(InputError) as error:
        await form(**options)
    assert says in str(error.value)
    assert not server.requests


async def test_there_is_no_committee_without_ratings(form, server):
    server.respond = lambda seen: Status(401, "Bad key.")
    with pytest.raises(CommitteeError, match="Bad key"):
        await form()
    with pytest.raises(BudgetError):
        await form(caps=Capped(max_calls=0))


async def test_a_formed_committee_runs_and_can_be_saved(form, client, server):
    formed = (await form(size=3)).committee
    options = RunOptions(question="Do it?", formed=formed, model="openai/mock", api_base=server.url)
    outcome = await (await client.start(client.plan(options))).advance()
    assert outcome.deliberation.positions.keys() == {it.id for it in formed.members}
    save_committee(client.library, formed, "Card numbers")
    assert client.library.committee("card-numbers").members == formed.members


def test_a_near_copy_of_a_member_loses_to_a_stranger_who_fits_less():
    doubter = Traits("a", "sceptic", "doubt", "proof", "critic", 2, fit=1)
    dreamer = Traits("b", "optimist", "hope", "faith", "scout", 8, fit=1)
    twin = doubter._replace(id="c")
    stranger = Traits("d", "neutral", "order", "precedent", "historian", 5, fit=0.25)
    assert choose([doubter, dreamer, twin, stranger], 3, []) == [doubter, dreamer, stranger]
    assert diversity([doubter, twin]) == 0
    assert diversity([doubter, dreamer]) == 1


def test_the_shipped_cards_are_complete_and_distinct(project):
    library = Library(project)
    cards = {name: library.persona(name) for name in library.names("persona")}
    assert len(cards) >= 12
    for name, card in cards.items():
        assert card.name.lower() == name
        assert card.lead_ins.keys() == LEAD_INS.keys()
        assert set(card.challenges) <= cards.keys() - {name}
    for trait in ("role", "propensity", "epistemology", "voice", "character", "surfaces"):
        assert len({getattr(card, trait) for card in cards.values()} - {""}) == len(cards)
    lead_ins = [words for card in cards.values() for words in card.lead_ins.values()]
    assert len(set(lead_ins)) == len(lead_ins)


@pytest.mark.parametrize("name", ["architecture-review", "hiring", "investment"])
def test_each_member_of_a_themed_committee_is_cross_examined_once(name, project):
    members = Library(project).committee(name).members
    assert sorted(id for it in members for id in it.challenges) == sorted(it.id for it in members)
    assert {"sceptic", "optimist"} <= {it.temperament for it in members}
