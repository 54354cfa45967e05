"""Steps that are written once and used by name."""

import pytest

from moollm_committee.specs.library import Library
from moollm_committee.specs.protocols.types import without_lines
from tests.support.command import speaker, write

PROBE = """
    purpose: One question
    parameters:
      role: members
      topic: the price
      returns: {statement: text}
    steps:
      - id: probe
        ask: $role
        prompt: Is $topic over $$US or $5?
        returns: $returns
"""


def protocol(*steps, more=""):
    lines = "".join(f"  - {step}\n" for step in (*steps, "stop: done"))
    write("protocols/mine.yml", f"roles: {{members: 1..9, clerk: 1}}\nsteps:\n{lines}{more}")


def problems(committee, path="protocols/mine.yml"):
    found = committee("validate", path, "--json").json["problems"]
    return [(f"{it['file']}:{it['line']}", f"{it['cause']} {it['fix']}") for it in found]


@pytest.fixture(autouse=True)
def probe():
    write("fragments/probe.yml", PROBE)


def test_it_is_as_if_its_steps_were_written_there(project):
    protocol("{use: probe, with: {topic: $rent, returns: {why: [text, 1..2]}}}")
    used = Library(project).protocol("mine")
    prompt = "prompt: 'Is $rent over $US or $5?'"
    protocol(f"{{id: probe, ask: members, {prompt}, returns: {{why: [text, 1..2]}}}}")
    assert without_lines(used) == without_lines(Library(project).protocol("mine"))


def test_a_users_fragment_runs_beside_a_shipped_one(committee, server):
    protocol("use: framing", "{USE: Probe, With: {role: clerk}}")
    assert committee.ask("--protocol", "mine").code == 0
    framing, seen = server.requests
    assert "Set the ballot" in framing.prompt
    assert speaker(seen) == "Clerk" and "Is the price over" in seen.prompt
    assert "probe" in [it["name"] for it in committee("list", "--json").json["fragments"]]


def test_a_parameter_can_be_steps_and_pass_through_another_fragment(project):
    twice = """
        parameters: {round: , topic: }
        steps:
          - {repeat: 2, steps: [$round, {use: probe, with: {topic: $topic}}]}
    """
    write("fragments/twice.yml", twice)
    protocol("{use: twice, with: {topic: rent, round: [{id: first, ask: clerk}]}}")
    first, probe = Library(project).protocol("mine").steps[0].steps
    assert (first.id, first.fragment, probe.fragment) == ("first", "", "fragments/probe.yml")
    assert probe.prompt.startswith("Is rent over")


def test_a_projects_fragment_replaces_a_shipped_one(committee, server):
    write(
        "fragments/cross-examination.yml", "steps: {id: cross_examination, ask: clerk, prompt: OWN}"
    )
    committee.ask("--protocol", "quick")
    assert [speaker(seen) for seen in server.requests if "task\nOWN" in seen.prompt] == ["Clerk"]


@pytest.mark.parametrize(
    ("old", "new", "step", "place", "words"),
    [
        ("ask: $role", "ask: $rol", "use: probe", "fragments/probe.yml:8", 'Did you mean "role"'),
        ("prompt:", "promt:", "use: probe", "fragments/probe.yml:9", "at protocols/mine.yml:3"),
        ("Is $topic", "Is {{ nothing }}", "use: probe", "fragments/probe.yml:9", "known name"),
        ("role: members", "role: jury", "use: probe", "fragments/probe.yml:3", "is not a role"),
        ("purpose:", "\tpurpose:", "use: probe", "fragments/probe.yml:", "not valid YAML"),
        ("- id: probe", "- use: probe\n      - id: x",
         "use: probe", "fragments/probe.yml:7", "uses itself"),
        (PROBE, "", "{use: probe, with: {role: x}}", "fragments/probe.yml:1", "nothing is here"),
        ("", "", "use: prob", "protocols/mine.yml:3", 'Did you mean "probe"'),
        ("", "", "use: ../../secrets", "protocols/mine.yml:3", "no fragment called"),
        ("", "", "{use: probe, when: x}", "protocols/mine.yml:3", "not a known key"),
        ("", "", "{use: probe, with: {rol: x}}", "protocols/mine.yml:3", 'Did you mean "role"'),
        ("", "", "{use: probe, with: {role: jury}}", "protocols/mine.yml:3", "is not a role"),
        ("", "", "{use: probe, with: {topic: [a]}}", "protocols/mine.yml:3", "inside a text"),
    ],
)  # fmt: skip
def test_a_fault_is_reported_where_it_was_written(committee, old, new, step, place, words):
    write("fragments/probe.yml", PROBE.replace(old, new) if old else PROBE)
    protocol(step)
    [(where, said)] = problems(committee)
    assert where.startswith(place) and words in said


def test_the_steps_after_it_keep_their_own_lines(committee):
    protocol("use: framing", "use: probe", "{id: probe, ask: clerk}")
    [(where, said)] = problems(committee)
    assert where == "protocols/mine.yml:5" and "line 7 of fragments/probe.yml" in said


def test_isolation_and_cost_are_checked_through_it(committee):
    write("fragments/peek.yml", "steps:\n  - {id: peek, ask: members, sees: [probe]}")
    protocol("use: probe", "use: peek")
    assert committee.ask("--protocol", "mine", "--dry-run").json["calls"] == 10
    protocol("use: probe", "use: peek", more="isolation: [{keep: members, from: [others probe]}]")
    [(where, said)] = problems(committee)
    assert where == "fragments/peek.yml:2" and "line 6 of protocols/mine.yml forbids" in said


def test_a_fault_in_a_run_points_to_the_fragment(committee):
    write("fragments/sum.yml", "steps:\n  - {id: n, compute: first, with: {of: question + 1}}")
    protocol("use: sum")
    assert (
        committee.ask("--protocol", "mine")
        .json["error"]["message"]
        .startswith("fragments/sum.yml:2")
    )


def test_a_fragment_is_checked_by_itself_too(committee):
    assert problems(committee, "fragments/probe.yml") == []
    write("fragments/probe.yml", PROBE.replace("statement: text", "statement: txt"))
    assert [where for where, _ in problems(committee, ".")] == ["fragments/probe.yml:5"]


@pytest.mark.parametrize(
    "steps", ["[{use: NEXT, with: {a: '%s'}}]" % ("$a" * 50), "[%s]" % ("{use: NEXT}, " * 50)]
)
def test_fragments_cannot_multiply_past_the_limit(committee, steps):
    for n in range(9):
        write(
            f"fragments/f{n}.yml",
            f"parameters: {{a: x}}\nsteps: {steps.replace('NEXT', f'f{n + 1}')}",
        )
    write("fragments/f9.yml", "parameters: {a: x}\nsteps: [{id: s, ask: clerk, prompt: $a}]")
    protocol("use: f0")
    assert "10,000 values" in problems(committee)[-1][1]
