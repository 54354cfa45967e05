"""The protocol language: what it computes, and how it reports a mistake."""

import pytest

from moollm_committee.specs.protocols.expressions import ExpressionError, evaluate, render
from tests.support.command import write

VALUES = {
    "votes": [{"by": "a", "to": "b", "ok": True}, {"by": "b", "to": None, "ok": False}],
    "box": {"items": 3},
    "nothing": None,
}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("box.items", 3),
        ("nothing.at.all", None),
        ("not votes | selectattr('by', 'eq', 'z')", True),
        ("(votes | to('b')).by", "a"),
        ("[1, 3, 5] | alternate([2])", [1, 2, 3, 5]),
        ("votes | index('by', 'ok') | keys(true)", ["a"]),
        (
            "votes | reshape({'say': '{by} is {ok}'}) | map(attribute='say') | join",
            "a is yes, b is no",
        ),
        ("['a'] is within(votes | map(attribute='by'))", True),
        ("1 if nothing", None),
        ("'It costs $1.5m. Should we buy a.com? Be brief.' | gist", "Should we buy a.com?"),
        (
            "'It rains. Should the U.S. Navy\\nhire Dr. Lee?' | gist",
            "Should the U.S. Navy hire Dr. Lee?",
        ),
        ("'Which is it, Go vs. Rust?' | gist", "Which is it, Go vs. Rust?"),
        ("'Should we go?' | forms", ["yes_or_no"]),
        ("'It rains. What now?' | forms", ["open"]),
        ("'Should we buy or lease?' | forms", ["yes_or_no", "open"]),
    ],
)
def test_expressions(source, value):
    assert evaluate(source, VALUES.get) == value


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{% for a in votes %}{% endfor %}", "for cannot"),
        ("{% set a = 1 %}", "assign cannot"),
        ("{{ 'a' * 99999999999 }}", "mul cannot"),
        ("{{ 9 ** 9 ** 9 }}", "pow cannot"),
        ("{{ box.keys() }}", "call cannot"),
        ("{{ ''.__class__ }}", "not a field of a str"),
        ("{{ box.missing }}", "there is no field"),
        ("{{ votes | map('attr', 'x') }}", "No filter named 'attr'"),
        ("{% include 'x' %}", "include cannot"),
        ("{{ " + "(" * 500 + "1" + ")" * 500 + " }}", "nested too deeply"),
        ("{{ " + "[1, 1, 1, 1, 1, 1, 1, 1, 1] | join(" * 9 + "'abc'" + ")" * 9 + " }}", "limit"),
    ],
)
def test_a_template_cannot_loop_call_or_grow(template, cause):
    with pytest.raises(ExpressionError, match=cause):
        render(template, VALUES.get)


@pytest.mark.parametrize(
    ("step", "cause", "fix"),
    [
        ("{id: b, ask: membres}", '"membres" is not a role', 'Did you mean "members"?'),
        (
            "{id: b, ask: members, sees: [openigs]}",
            '"openigs" is not an input or a step',
            '"openings"',
        ),
        ("{id: b, ask: members, promt: Hi}", '"promt" is not a known key', '"prompt"'),
        ("{id: b, ask: members, prompt: '{{ openings }}'}", '"openings" is not in view', "sees"),
        (
            "{id: b, ask: members, when: openings.statement}",
            "is a list of replies",
            "by(SEAT)",
        ),
        ("{id: b, ask: members, when: openings | lenght}", '"lenght" is not a filter', '"length"'),
        ("{id: b, ask: members, returns: {x: txet}}", '"txet" is not a shape', '"text"'),
        (
            "{id: b, ask: members, returns: {x: [{why: text}, 1..2]}, lead_in: {x.wy: So}}",
            'no text field "x.wy"',
            '"x.why"',
        ),
        ("{id: b, ask: members, sees: [target openings]}", "needs a target", "per"),
        ("{id: openings, ask: members}", "is also", "into: openings"),
        ("{id: b, compute: taly}", '"taly" is not a rule', '"tally"'),
        ("{id: b, compute: tally, with: {votes: b.winer}}", "not a field of b", '"winner"'),
        ("{id: b, ask: members, sees: [c]}\n  - {id: c, ask: members}", "only after", "move"),
        ("{id: b, compute: tally}", 'tally needs "votes"', "with"),
        ("{id: b, ask: members, prompt: '{{ all.openings }}'}", "not in view", "sees"),
        (
            "{id: b, ask: members, check: {that: reply.statment, else: No}}",
            "of reply",
            '"statement"',
        ),
        ("{id: b, ask: human, approval: true, returns: {a: text}}", "one bool", "proceed"),
        ("{stop: done, decision: openings}", "not a tally", "compute: tally"),
        ("{stop: done, result: {note: question}}", "is taken", "another"),
        ("{id: b}", "not clear what this step does", "ask, compute"),
        ("{steps: [{id: b, ask: members}], repeat: 1000}", '"repeat" cannot be 1000', "at most 20"),
        ("{steps: [{id: b, ask: human}], fusable: true}", "cannot be fused", "Move it"),
        ("{stop: done, files: {../x.md: question}}", "cannot name a file", "bare name"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_fix(committee, step, cause, fix):
    steps = ["{id: openings, ask: members}", step, "stop: done"]
    write("mine.yml", "\n  - ".join(["roles: {members: 2}\nsteps:", *steps]))
    result = committee("validate", "mine.yml", "--json")
    [problem] = result.json["problems"]
    assert (result.code, problem["file"], problem["line"]) == (2, "mine.yml", 4)
    assert cause in problem["cause"] and fix in problem["fix"]


def test_a_protocol_must_end_with_a_stop(committee):
    write("mine.yml", "roles: {members: 2}\nsteps: [{id: openings, ask: members}]")
    assert "can run off its end" in committee("validate", "mine.yml").err


def test_a_fault_that_only_shows_at_run_time_keeps_the_paid_replies(committee, server):
    text = "roles: {a: 2}\nsteps:\n  - {id: s, ask: a}\n  - {stop: done, result: {x: %s}}"
    write("mine.yml", text % "(s | first).missing")
    failed = committee.ask("--protocol", "mine.yml")
    assert failed.code == 1
    assert failed.json["error"]["message"].startswith("mine.yml:4:")
    write("mine.yml", text % "s | length")
    fixed = committee("fork", "last", "--protocol", "mine.yml", "--json").json
    assert (fixed["result"]["x"], len(server.requests)) == (2, 2)


@pytest.mark.parametrize("folder", ["../outside", ".git/hooks", "."])
def test_a_protocol_writes_only_to_a_new_folder_of_the_project(committee, project, folder):
    write(
        "mine.yml",
        f"roles: {{a: 1}}\nsteps: [{{stop: done, folder: '{folder}', files: {{x.md: question}}}}]",
    )
    result = committee.ask("--protocol", "mine.yml")
    assert result.code == 1
    assert "not a folder of the project" in result.err
    assert not (project / folder / "x.md").exists()
