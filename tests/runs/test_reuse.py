"""A fork pays again for just the calls whose step, seat, view or model has changed."""

import pytest

from moollm_committee.engine import prompts
from moollm_committee.specs.library import SHIPPED
from tests.support.command import YES_OR_NO, speaker, write
from tests.support.protocols import PROTOCOLS, arguments, finish

TWO_STEPS = """
    rubric: none
    roles: {members: 1..9}
    steps:
      - {id: first, ask: members, sees: [question], prompt: One.}
      - {id: second, ask: members, sees: [question], prompt: "Two, after {{ next }}."}
      - stop: done
"""


@pytest.fixture
def paid(committee, server):
    def fork(*changes):
        server.requests.clear()
        assert finish(committee, committee("fork", "last", "--json", "--yes", *changes)).code == 0
        return sorted(map(speaker, server.requests))

    return fork


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_reworded_prompts_cost_nothing(committee, paid, monkeypatch, protocol):
    finish(committee, committee.ask(*arguments(protocol), "--size", 3))
    monkeypatch.setattr(prompts, "card", lambda seat, name, small: f"You are {name}. Reworded.")
    assert paid() == []
    assert paid("--protocol", protocol, "--size", 3) == []  # Read again, and not from the journal.


@pytest.mark.parametrize(
    ("old", "new", "calls"),
    [
        ("roles:", "# A comment moves every line.\n    roles:", 0),
        ("One.", "One., quorum: 1, check: {that: 'true', else: Never.}", 0),
        ("One.", "Uno.", 2),
        ("One.", "One., temperature: 0", 2),
        ("One.", "One., returns: {why: text}", 2),
        ('[question], prompt: "', '[question, first], prompt: "', 2),
    ],
)
def test_a_change_to_a_step(committee, paid, old, new, calls):
    write("mine.yml", TWO_STEPS)
    committee.ask("--protocol", "mine.yml", "--size", 2)
    write("mine.yml", TWO_STEPS.replace(old, new))
    assert len(paid("--protocol", "mine.yml")) == calls


@pytest.mark.parametrize(
    ("steps", "old", "new", "flags", "calls"),
    [
        ("{id: a, title: Facts, ask: one, prompt: Go}, {id: b, ask: one, sees: [a]}",
         "Facts", "Lies", (), 1),
        ("{repeat: 2, steps: {repeat: 1, steps: {id: a, ask: one, prompt: '{{ round }}'}}}",
         "repeat: 1", "repeat: 2", (), 4),
        ("{fusable: true, steps: [{id: a, ask: one, when: deep}, {id: b, ask: one}]}",
         "", "", ("--set", "deep=no"), 1),
    ],
)  # fmt: skip
def test_what_reaches_a_prompt_from_outside_its_step(
    committee, paid, steps, old, new, flags, calls
):
    protocol = f"inputs: {{deep: bool}}\nroles: {{one: 1}}\nsteps: [{steps}, stop: done]"
    write("mine.yml", protocol)
    committee.ask("--protocol", "mine.yml", "--set", "deep=yes", "--mode", "speed-of-light")
    write("mine.yml", protocol.replace(old, new))
    assert len(paid("--protocol", "mine.yml", *flags)) == calls


def test_a_new_name_changes_the_calls_that_use_it(committee, paid):
    write("mine.yml", TWO_STEPS.replace("next", "next | name"))
    committee.ask("--protocol", "mine.yml", "--size", 2)
    write("personas/frankie.yml", "name: Fran")
    assert paid("--card", "frankie") == ["Fran", "Fran", "Maya"]


def test_fewer_seats_change_only_the_calls_that_name_the_others(committee, paid):
    write("mine.yml", TWO_STEPS)
    committee.ask("--protocol", "mine.yml", "--size", 3)
    assert paid("--size", 2) == ["Frankie", "Maya"]


@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
def test_a_new_pass_mark_or_no_rubric_costs_nothing(committee, paid, mode):
    committee.ask("--protocol", "quick", "--size", 2, "--mode", mode)
    rubric = (SHIPPED / "rubrics/decision-quality.yml").read_text()
    assert "accept: 4.0" in rubric
    write("strict.yml", rubric.replace("accept: 4.0", "accept: 4.5"))
    assert paid("--rubric", "strict.yml") == paid("--rubric", "none") == []


@pytest.mark.parametrize(
    "setting",
    [
        "effort: low",
        "profile: small",
        "profile: capable",
        "max_tokens: 999",
        "params: {top_p: 0.5}",
    ],
)
def test_an_aliass_new_setting_asks_again(committee, paid, server, home, setting):
    alias = f"aliases:\n  mine:\n    model: openai/mock\n    api_base: {server.url}\n"
    write(home / "config.yml", alias)
    committee("ask", "Should we?", "--protocol", "solo", *YES_OR_NO, "--model", "mine")
    write(home / "config.yml", f"{alias}    {setting}")
    assert (paid(), paid()) == (["Adviser"], [])


def test_a_reply_that_was_sent_back_is_reused_with_its_retry(committee, paid, server):
    replies = iter(["No JSON."])
    server.respond = lambda seen: next(replies, None)
    assert committee.ask("--protocol", "solo", *YES_OR_NO).json["usage"]["calls"] == 2
    assert paid() == []
