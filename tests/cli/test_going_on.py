"""What a paused run prints is run as it stands, and the run goes on."""

import json
import re
import shlex

import pytest

import moollm_committee as mc
from tests.runs.test_caps import server
from tests.support.command import failing_grade, speaker, write
from tests.support.debates import QUESTION, on
from tests.support.protocols import PROTOCOLS, arguments, finish
from tests.tuning.test_calibration import deadlock, members

__all__ = ["server"]


def commands(text):
    return [shlex.split(it) for it in re.findall(r"committee (resume .*)", text)]


def never_satisfied(seen):
    return failing_grade(seen) if speaker(seen) == "evaluator" else None


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_one_command_takes_a_capped_run_through_every_revision(protocol, committee, server):
    server.respond, server.long_winded = never_satisfied, True
    asked = [*arguments(protocol), "--file", write("lease.md", "The rent is 4,000.")]
    paused = committee.ask(*asked, "--max-calls", 1, "--max-cost", 0.6)
    assert paused.json["pending"]["budget"]
    [command] = commands(paused.err)
    result = committee(*command, "--json")
    assert not result.json.get("pending", {}).get("budget")
    assert finish(committee, result).code in (0, 3)


@pytest.mark.parametrize("mode", ["per-persona", "speed-of-light"])
@pytest.mark.parametrize("cap", [{"max_calls": 2}, {"max_cost": 0.2}], ids=["calls", "cost"])
def test_a_cap_from_the_config_is_raised_and_no_other_is_added(cap, mode, committee, server, home):
    config = home / "config.yml"
    write(config, json.dumps(json.loads(config.read_text()) | cap))
    server.respond, server.long_winded = never_satisfied, True
    [command] = commands(committee.ask("--mode", mode).err)
    assert [it for it in command if it.startswith("--")] == [
        f"--{next(iter(cap)).replace('_', '-')}"
    ]
    assert commands(committee("show", "last").out) == [command]
    assert committee(*command).code == 3


def test_the_cap_allows_only_for_what_is_left(committee, server):
    asked = ["--protocol", "quick", "--max-revisions", 0, "--max-lookups", 0]
    [command] = commands(committee.ask(*asked, "--max-calls", 16).err)
    assert command[2:] == ["--max-calls", "19"]  # The report, the grade and one to spare.
    assert (committee(*command).code, len(server.requests)) == (0, 18)


def test_python_is_told_the_caps_too(server):
    paused = mc.deliberate(QUESTION, **on(server, max_calls=5))
    calls = re.search(r"--max-calls to (\d+)", paused.data["pending"]["prompt"])[1]
    assert mc.resume(paused.run, max_calls=int(calls)).status == "accepted"


def test_a_deadlock_has_a_command_for_each_choice(committee, server):
    def backs_itself(seen):
        me = re.search(r"backing yourself \((.*?)\)", seen.prompt)
        return {"backs": me[1]} if me else None

    server.respond = backs_itself
    paused = committee.ask("--protocol", "conjecture-criticism", "--set", "escalate=false")
    choices = paused.json["pending"]["schema"]["properties"]["winner"]["enum"]
    printed = commands(paused.err)
    assert [it[-1] for it in printed] == [f"winner={choice}" for choice in choices]
    assert committee(*printed[-1]).code == 0


def test_a_choice_reaches_the_run_whatever_the_shell_makes_of_it(committee):
    write(
        "choose.yml",
        """
        roles: {members: 2..9}
        rubric: none
        steps:
          - {id: ruling, ask: human, returns: {pick: one of options, note: optional text}}
          - {stop: ruled, result: {pick: ruling.pick}}
        """,
    )
    odd = "Ann's $(plan); x=1"
    paused = committee.ask("--protocol", "choose.yml", "--option", "wait", "--option", odd)
    assert committee(*commands(paused.err)[1], "--json").json["result"]["pick"] == odd


def test_calibrating_is_priced_first_and_names_a_cap_for_all_its_trials(committee, server):
    server.respond = members(deadlock)
    committee.ask("--protocol", "quick")
    capped = committee("calibrate", "--max-calls", 15)
    calls, cost = re.search(r"likely to take (\d+) calls and \$([\d.]*\d)", capped.err).groups()
    flags = capped.err.partition("calibrate again with: ")[2].split()
    result = committee("calibrate", *flags, "--json")
    assert (capped.code, result.code, len(result.json["trials"])) == (4, 0, 3)
    assert 0.5 < result.json["calls"] / int(calls) <= 1
    assert 0.5 < result.json["cost"] / float(cost) <= 1


@pytest.mark.parametrize(
    ("typed", "flags", "trials"), [("n", [], 0), ("y", [], 1), ("", ["--yes"], 1)]
)
def test_a_person_at_a_terminal_is_asked_before_trials(
    typed, flags, trials, committee, server, monkeypatch
):
    server.respond = members(deadlock)
    committee.ask("--protocol", "quick")
    for stream in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda _: typed)
    result = committee("calibrate", "--iterations", 1, *flags)
    assert ("Diagnosis" in result.out, result.out.count("Trial 1 (run")) == (True, trials)
    assert (len(server.requests) > 18) == bool(trials)
