"""A seat sees only what its step lists."""

import json
import random
import re

import pytest

from tests.support.command import speaker, task, write

LEAKY = """
roles: {proposers: 2, editor: 1}
isolation:
  - {keep: proposers, from: [others proposals]%s}
steps:
  - {id: proposals, ask: proposers}
  - {id: digest, ask: editor, sees: [proposals]}
  - {id: feedback, ask: proposers, sees: [%s]}
  - stop: done
"""


@pytest.mark.parametrize(
    ("sees", "explanation"),
    [
        ("proposals", 'Did you mean "own proposals"?'),
        ("digest", "proposals by proposers B -> digest by editor -> feedback"),
    ],
)
def test_a_protocol_that_breaks_its_own_rule_is_refused_at_load(
    committee, server, sees, explanation
):
    write("protocols/mine.yml", LEAKY % ("", sees))
    result = committee.ask("--protocol", "mine")
    assert (result.code, server.requests) == (2, [])
    assert 'protocols/mine.yml:7: step "feedback" would show proposers A' in result.err
    assert "rule on line 3" in result.err and explanation in result.err


def test_a_declared_relay_is_allowed(committee):
    write("protocols/mine.yml", LEAKY % (", via: [digest]", "digest, own proposals"))
    assert committee.ask("--protocol", "mine").code == 0


def test_the_rule_is_checked_again_before_each_call(committee, server):
    """Even with no rehearsal at load, the leaking call is never sent."""
    text = """
        roles: {members: 2, editor: {among: members}}
        isolation: [{keep: editor, from: [notes]}]
        steps:
          - {id: notes, ask: members, who: "members | reject('in', editor)", per: others}
          - {id: peek, ask: editor, sees: [received notes]}
          - stop: done
        """
    write("protocols/mine.yml", text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("moollm_committee.specs.protocols.reader.rehearse", lambda *_: None)
        result = committee.ask("--protocol", "mine", "--size", 2)
    assert (result.code, len(server.requests)) == (1, 1)
    assert "isolation rule" in result.json["error"]["remedy"]


def generated(chance):
    steps = []
    for n in range(chance.randint(3, 6)):
        step = {"id": f"s{n}", "ask": "members", "prompt": f"STEP-{n}", "sees": []}
        if chance.random() < 0.4:
            step |= {"per": "[next]", "private": chance.random() < 0.5}
        if chance.random() < 0.3:
            step["order"] = "turns"
        scopes = ["", "own ", "others ", "received ", *["target "] * ("per" in step)]
        step["sees"] = [
            f"{chance.choice(scopes)}s{k}" for k in range(n + 1) if chance.random() < 0.6
        ]
        steps.append(step)
    return steps


def allowed(steps, n, seat, seats):
    """The marks that a seat may see, worked out apart from the engine."""

    def target(step, author):
        return seats[(seats.index(author) + 1) % len(seats)] if "per" in step else None

    for sight in steps[n]["sees"]:
        *scope, name = sight.split()
        k = int(name[1:])
        earlier = seats[: seats.index(seat)] if "order" in steps[n] else []
        for author in seats if k < n else earlier:
            to = target(steps[k], author)
            fits = {
                "own": author == seat,
                "others": seat not in (author, to),
                "received": to == seat,
            }
            fits["target"] = author == target(steps[n], seat)
            if all(map(fits.get, scope)) and (not steps[k].get("private") or seat in (author, to)):
                yield f"MARK-{k}-{author}"


# In the protocol of seed 10 nobody may see anything.
@pytest.mark.parametrize("seed", range(13))
def test_each_prompt_holds_exactly_the_entries_of_its_view(committee, server, seed):
    steps, seats = generated(random.Random(seed)), ["Maya", "Frankie", "Joe"]
    write(
        "protocols/mine.yml",
        json.dumps({"roles": {"members": 3}, "steps": [*steps, {"stop": "done"}]}),
    )
    server.respond = lambda seen: {"statement": f"MARK-{task(seen)[5]}-{speaker(seen)}"}
    assert committee.ask("--protocol", "mine", "--size", 3).code == 0
    assert len(server.requests) == 3 * len(steps)
    assert any("MARK-" in seen.prompt for seen in server.requests) == (seed != 10)
    for seen in server.requests:
        expected = set(allowed(steps, int(task(seen)[5]), speaker(seen), seats))
        assert set(re.findall(r"MARK-\d-\w+", seen.prompt)) == expected


def test_the_audit_prints_the_exact_prompt(committee, server):
    committee.ask("--protocol", "quick", "--size", 2)
    call = committee("audit", "last", "--call", "report/clerk#1", "--json").json
    assert f"{call['system']}\n\n{call['user']}" == server.requests[-2].prompt
    assert "opening_statements (maya, frankie)" in committee("audit", "last").out
    assert committee("audit", "last", "--call", "99").code == 2


def test_seats_of_one_fused_call_are_shared(committee):
    committee.ask("--protocol", "quick", "--size", 2, "--mode", "speed-of-light")
    pairs = committee("audit", "last", "--json").json["pairs"]
    assert {it["grade"] for it in pairs if {it["reader"], it["author"]} == {"maya", "frankie"}} == {
        "shared"
    }
