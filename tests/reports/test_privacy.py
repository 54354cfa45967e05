import pytest

from moollm_committee import deliberate, resume
from moollm_committee.runs import Client
from tests.support.debates import QUESTION, on, saying

READABLE = ("text", "markdown", "html")
SECRETS = ("The founder is leaving in May", "PIN 4417", "Maya has seen the accounts", "Tell nobody")

# Its output copies the private replies in each way that an expression can.
WHISPERS = """\
protocol: whispers
roles: {members: 2}
steps:
  - {id: gate, ask: human, sees: [question], prompt: "Begin?", returns: {begin: bool}}
  - id: whispers
    ask: members
    private: true
    sees: [question]
    prompt: Whisper.
    returns: {vote: position, reason: text, code: phrase}
  - {id: count, compute: tally, with: {votes: whispers}}
  - {id: loudest, compute: first, with: {of: whispers}}
  - {id: speeches, ask: members, sees: [question], prompt: Speak., returns: {statement: text}}
  - id: review
    ask: human
    sees: [whispers]
    prompt: "Is this so: {{ whispers[0].reason }}"
    returns: {so: bool}
  - stop: done
    note: "It was said that {{ whispers[0].reason }}"
output:
  decision: count
  deliberation: {recommendation: "whispers[0].reason"}
  result: {everything: whispers, first: loudest, codes: "whispers | map(attribute='code')"}
"""
PAIR = """\
committee:
  name: Pair
  members: [{card: maya, knows: [Maya has seen the accounts]}, joe]
"""


@pytest.fixture
async def paused(project, server):
    (project / "whispers.yml").write_text(WHISPERS)
    (project / "pair.yml").write_text(PAIR)
    server.respond = lambda seen: {"reason": SECRETS[0], "code": SECRETS[1], "statement": "Hello."}
    options = on(server, protocol="whispers.yml", committee="pair.yml", rubric="none")
    run = deliberate(QUESTION, **options).run
    async with Client() as client:
        client.open(run).say(SECRETS[3], to="joe")
    return resume(run, answer={"begin": True})


def test_private_words_stay_out_wherever_the_protocol_copies_them(paused):
    finished = resume(paused.run, answer={"so": True})

    assert (paused.status, finished.status) == ("paused", "decided")
    for format in READABLE:
        for result in (paused, finished):
            record = " ".join(result.render(format).split())
            assert not [secret for secret in SECRETS if secret in record]
            assert "2 private messages left out" in record
            assert "A paraphrase cannot be caught" in record
            assert "2 yes" in record
            assert "Hello." in record


def test_a_secret_ballot_gives_its_count_and_no_names(paused):
    assert paused.render().count("| **yes** | 2 |  |") == 2
    assert paused.render(private=True).count("| **yes** | 2 | Maya, Joe |") == 2
    assert "support" not in paused.render("text")


def test_the_flag_includes_them_under_the_same_numbers(committee, paused):
    for format in READABLE:
        record = committee("show", "last", "--format", format, "--private").out
        assert all(secret in record for secret in SECRETS)
        assert "includes private" in record
    assert "**7. Maya**" in paused.render(private=True)
    assert "**7. Maya**" in paused.render()


def test_a_run_with_nothing_private_does_not_mention_it(server):
    assert "private" not in deliberate(QUESTION, **on(server)).render().lower()


def test_a_fact_that_a_member_pools_word_for_word_is_still_private(project, server):
    (project / "pair.yml").write_text(PAIR)
    result = deliberate(QUESTION, **on(server, protocol="pool-facts", committee="pair.yml"))

    assert SECRETS[2] in result.render(private=True).partition("## Transcript")[2]
    assert not [format for format in READABLE if SECRETS[2] in result.render(format)]


def test_words_that_were_already_public_stay_so(server):
    said = saying("Add an index.")
    server.respond = lambda seen: said(seen).replace(
        '"same_finding": true', '"same_finding": false'
    )
    result = deliberate(QUESTION, **on(server, protocol="adversarial-proposal"))

    assert "2 private messages left out" in result.render()
    assert "[private" not in result.render("text")
