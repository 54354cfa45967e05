"""The top of a record states the true result in plain words, however the run ended."""

import asyncio
import html
import re
import shlex
from collections import Counter
from dataclasses import replace

import pytest

from moollm_committee.journal.index import Index
from moollm_committee.reports.blocks import Round
from moollm_committee.reports.disclosure import disclose
from moollm_committee.reports.formats import render
from moollm_committee.reports.summary import with_transcript
from moollm_committee.reports.writers import terminal
from moollm_committee.specs.protocols import expressions
from moollm_committee.text import one_line
from tests.support import endings
from tests.support.browser import browser_page, needs_chromium
from tests.support.command import write
from tests.support.endings import ATTACK, BUILD, BUY, ENDINGS, play
from tests.support.protocols import PROTOCOLS

CODES = r"\b(in_part|bug_fix|no_ship|need_data|IN|OUT|UNDECIDED|Node|Converged|Settled|Tier|Kind)\b"
SCRIPTED = "The term|The fee is known"  # Every long reply has these.


def words(page):
    return one_line(html.unescape(re.sub(r"(?s)<style.*</style>|<.*?>", " ", page)))


def record(state, format="markdown"):
    return render(state, state.current(is_held=False), format)


def tops(state):
    """What a reader sees first of the page, the Markdown and the terminal's text."""
    page = re.search(r'(?s)<section id="verdict".*?</section>', record(state, "html"))[0]
    markdown = record(state).split("\n## ")[1]
    markdown = re.sub(r"(?m)^>|[\\*]", "", markdown)
    blocks = with_transcript(disclose(state, state.current(is_held=False)))
    text = terminal.write(it for it in blocks if not isinstance(it, Round))
    return words(page), one_line(markdown), one_line(text)


def lacking(text, parts):
    """The first of these that does not come after the one before it."""
    for part in parts:
        _, found, text = text.lower().partition(part.lower())
        if not found:
            return part
    return None


def test_every_shipped_protocol_has_its_endings():
    assert {it.protocol for it in ENDINGS.values()} == {*PROTOCOLS, "evaluate"}


@pytest.mark.parametrize("name", ENDINGS)
async def test_every_view_gives_the_same_plain_result(server, name):
    ending = ENDINGS[name]
    state = await play(ending, server)

    assert Index().runs(1)[0].verdict == ending.headline
    parts = re.split(r" \(|\)$", ending.headline) if state.finished else []
    page, markdown, text = tops(state)
    for top in (page, markdown, text):
        assert lacking(top, [*filter(None, parts), *ending.says]) is None
    sentences = Counter(re.findall(r"[A-Z][^.:]{20,}[.:]", page))
    assert [it for it, n in sentences.items() if n > 1 and not re.search(SCRIPTED, it)] == []
    assert "Decided" not in page + markdown

    above_the_transcript = words(record(state, "html").partition('id="transcript"')[0])
    assert re.findall(CODES, above_the_transcript + text) == []


async def test_a_ruling_is_the_decision_and_the_majority_is_the_dissent(server):
    state = await play(ENDINGS["conjecture-criticism: ruling for the one"], server)

    decision = state.outcome.decision
    assert (decision.winner, [it["choice"] for it in decision.dissent]) == (BUILD, [BUY] * 3)
    assert f"| {BUY} | 3 |" in record(state) and f"| **{BUILD}** | 1 |" in record(state)


async def test_a_headline_that_names_another_choice_is_not_given_the_winners_count(server):
    protocol = """
        roles: {members: 5}
        steps:
          - {id: votes, ask: members, returns: {correct_answer: choice}}
          - {id: count, compute: tally, with: {votes: votes}}
          - {stop: overruled, decision: count, headline: Wait a year}
        """
    replies = {"correct_answer": endings.each(BUY, BUY, BUY, BUY, BUILD)}
    own = endings.Ending(
        str(write("own.yml", protocol)), "", (), replies, {"options": [BUY, BUILD]}
    )

    page, *_ = tops(state := await play(own, server))

    assert page.startswith(f"Wait a year 4 {BUY}, 1 {BUILD} For {BUY}: Maya, Frankie, Joe and Vic.")
    assert f"| {BUY} | 4 |" in record(state) and "## Dissent" not in record(state)


async def test_each_voter_is_named_above_their_words(server):
    state = await play(ENDINGS["vote: tie"], server)

    assert f"Reasons Maya ({BUY}, 70% sure) I vote" in words(record(state, "html"))


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        ("Use **`a_b`** *now*", "Plan: Use a_b now"),
        ("Keep 2*3*4 in src/*.py and lib/*.py", "Plan: Keep 2*3*4 in src/*.py and lib/*.py"),
        ("Go\n- unless it rains", "Plan"),
        (f"Go {'far ' * 30}unless it rains", "Plan"),
        (None, "Plan"),
    ],
)
def test_a_headline_has_a_text_whole_and_plain_or_not_at_all(text, headline):
    assert expressions.render("{{ text | headline('Plan') }}", {"text": text}.get) == headline


def test_a_part_that_the_result_lacks_is_refused(committee):
    write(
        "own.yml", "roles: {a: 1}\nsteps: [{stop: done, result: question}]\nlead: {Q: questoin.x}"
    )

    problem = committee.ask("--protocol", "own.yml").err

    assert 'own.yml:3: "questoin" is not a name in the result' in problem and "question" in problem


@pytest.mark.parametrize("name", ["solo: answer", "conjecture-criticism: quick with options"])
async def test_one_voice_is_not_drawn_as_a_vote(server, name):
    state = await play(ENDINGS[name], server)

    assert "## The vote" not in record(state) and "Positions" not in record(state, "text")


@pytest.mark.parametrize(
    "name", ["adversarial-planning: disputed", "adversaria: falls", "roberts-rules: defeated"]
)
async def test_a_result_that_goes_against_the_idea_is_not_called_accepted(server, name):
    for top in tops(state := await play(ENDINGS[name], server)):
        assert "The write-up passed its evaluation" in top and "Accepted" not in top
    assert "**Status:** finished" in record(state)


async def test_a_finding_quotes_its_argument_in_place_of_an_id(server):
    falls = ENDINGS["adversaria: falls"]
    finding = {"findings": [{"node": "n7", "meaning": "We would be locked in."}]}

    state = await play(replace(falls, replies=falls.replies | finding), server)

    said = words(record(state, "html")).partition("What the arguments mean ")[2]
    assert re.match(rf"{ATTACK}[^;]*Adversary; never attacked We would be locked in", said)


@pytest.mark.parametrize(
    ("name", "material", "results"),
    [
        ("conjecture-criticism: deadlock", "Hold or concede|Vote again", f"{BUY}, by the chair's"),
        ("adversarial-proposal: checkpoint", "Proposals, from Proposer B", "No plan"),
        ("adversarial-planning: approval", "estimated cost", "No plan"),
    ],
)
def test_a_paused_record_has_its_material_and_a_command_that_works(
    server, committee, name, material, results
):
    state = asyncio.run(play(ENDINGS[name], server))
    for format in ("html", "markdown", "text"):
        assert re.search(material, record(state, format).partition("Before you answer")[2])

    commands = re.findall(r"committee (resume \w+ --answer \S+)", tops(state)[0])
    [chosen] = [it for it in commands if it.endswith(("=no", "=running_cost"))]
    resumed = committee(*shlex.split(chosen))
    assert resumed.code == 0 and results in resumed.out


async def test_a_pause_shows_private_material_only_on_request(server):
    state = await play(ENDINGS["adversarial-proposal: second checkpoint"], server)

    whole = render(state, state.outcome, "markdown", private=True).partition("## Transcript")[0]
    assert "You found the cause." in whole and "You found the cause." not in record(state)
    assert "Synthesis, from Synthesizer C" in record(state)


@needs_chromium
async def test_the_first_screen_of_a_phone_has_the_result_and_the_dissent(
    server, project, monkeypatch
):
    background = "Our billing system is old, and each release of it breaks an invoice or two. " * 2
    monkeypatch.setattr(endings, "QUESTION", f"{background[:115]} {endings.QUESTION}")
    names = [
        "adversarial-committee: escalated",
        "quick: tie",
        "roberts-rules: tie",
        "conjecture-criticism: ruling for the one",
    ]
    lowest = "all => Math.max(...all.map(it => it.getBoundingClientRect().bottom))"
    too_wide = "all => all.filter(it => it.scrollWidth > it.clientWidth).length"

    async with browser_page() as page:
        await page.set_viewport_size({"width": 390, "height": 720})
        for name in names:
            state = await play(ENDINGS[name], server)
            await page.goto(write(project / f"{state.id}.html", record(state, "html")).as_uri())

            result = page.locator("#verdict :is(.answer, .sides, .standing)")
            assert await result.count() == 3
            assert await result.evaluate_all(lowest) <= 720
            assert await page.locator("html, .wide").evaluate_all(too_wide) == 0
