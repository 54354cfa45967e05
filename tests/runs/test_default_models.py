"""Which model a seat gets when no flag or file chooses one."""

import json

import pytest

from moollm_committee.models.catalog import EMBEDDED
from moollm_committee.runs.planning import make_plan
from moollm_committee.specs.config import Alias, Config
from moollm_committee.specs.library import Library
from tests.support.command import speaker, write

MIXED = Config("a/usual", seats={"Joe": "b/joe", "evaluator": "c/judge", "absent": "d/unused"})


@pytest.fixture
def plan(project):
    def make(config=None, parent=None, **options):
        options = {"question": "Should we?", **options}
        return make_plan(options, Library(project), config or Config(), parent)

    return make


def models(plan, *seats):
    return [plan.seats[id].model for id in seats or plan.seats]


def test_the_narrowest_name_wins(plan):
    seats = {"maya": "a/own", "systems analyst": "a/role", "members": "a/all"}
    made = plan(Config("a/usual", seats=seats), size=6)
    wanted = ["a/own", "a/own", "a/role", "a/all", "a/usual"]
    assert models(made, "maya", "maya_2", "tammy", "joe", "clerk") == wanted


def test_flags_files_and_the_environment_come_first(plan, monkeypatch):
    write("committees/general.yml", "model: x/file\nmembers: [maya, joe]")
    write("committees/own.yml", "members: [maya, {card: joe, model: x/card}]")
    assert models(plan(MIXED), "maya", "joe", "evaluator") == ["a/usual", "b/joe", "c/judge"]
    assert models(plan(MIXED, seats={"joe": "x/flag"}), "joe", "evaluator") == ["x/flag", "c/judge"]
    assert models(plan(MIXED, committee="own"), "joe") == ["x/card"]
    assert set(models(plan(MIXED, committee="general"))) == {"x/file"}
    assert set(models(plan(MIXED, model="x/flag"))) == {"x/flag"}
    monkeypatch.setenv("COMMITTEE_MODEL", "x/environment")
    assert set(models(plan(MIXED))) == {"x/environment"}


def test_a_fork_keeps_each_seats_model_whatever_the_settings_now_say(plan):
    parent = plan(MIXED, rubric="none")
    assert models(plan(Config("x/new"), parent)) == models(parent)
    assert models(plan(MIXED, parent, rubric="decision-quality"), "evaluator") == ["c/judge"]
    assert set(models(plan(MIXED, parent, model="x/flag"))) == {"x/flag"}
    assert set(models(plan(MIXED, plan(model="x/flag", rubric="none"), size=7))) == {"x/flag"}


def test_at_speed_of_light_only_the_fused_seats_share_a_model(plan):
    for made in (
        plan(MIXED, mode="speed-of-light"),
        plan(MIXED, plan(MIXED), mode="speed-of-light"),
    ):
        assert models(made, "joe", "evaluator") == ["a/usual", "c/judge"]
        assert "all are on a/usual" in made.notes[0]


@pytest.mark.parametrize(
    ("protocol", "chosen", "neutral"),
    [
        ("adversarial-committee", {"members": "a/first", "joe": "b/x"}, ["clerk", "evaluator"]),
        ("delphi", {"members": "claude-code/sonnet"}, ["facilitator"]),
        ("quick", {"joe": "a/first"}, ["clerk"]),
        ("adversarial-planning", {"planner": "a/first", "challenger": "b/x"}, ["evaluator"]),
    ],
)
def test_neutral_seats_follow_the_first_member_on_a_real_model(plan, protocol, chosen, neutral):
    first = next(iter(chosen.values()))
    for made in (
        plan(protocol=protocol, seats=chosen),
        plan(Config(seats=chosen), protocol=protocol),
        plan(None, plan(protocol=protocol), seats=chosen),
    ):
        assert set(models(made, *neutral)) == {first}
        assert neutral[0] in made.notes[0] and first in made.notes[0]
        assert models(plan(None, made)) == models(made)


@pytest.mark.parametrize("local", ["local", EMBEDDED])
def test_the_embedded_model_stays_where_it_was_asked_for(plan, local):
    hosted = {"members": "a/first"}
    for made in (
        plan(model=local, seats=hosted),
        plan(Config(local), seats=hosted),
        plan(Config(local, seats=hosted)),
        plan(Config(seats=hosted | {"clerk": local})),
        plan(None, plan(model=local), seats=hosted),
    ):
        assert models(made, "clerk") == [local]


def test_nothing_follows_an_embedded_member_or_a_hosted_evaluator(plan):
    config = Config(aliases={"tiny": Alias("local/some/model")})
    made = plan(config, seats={"members": "tiny", "evaluator": "a/judge"})
    assert (models(made, "clerk"), made.notes) == ([EMBEDDED], ())


def test_a_model_that_only_a_file_names_earns_no_key_by_spreading(plan):
    write("committees/theirs.yml", "members: [{card: maya, model: openai/theirs}, joe]")
    made = plan(committee="theirs")
    endpoint = {"api_base": "http://endpoint.invalid"}
    assert made.seats["clerk"].model_from_file
    assert plan(committee="theirs", **endpoint).pairing.keyless
    assert plan(None, made, committee="default", **endpoint).pairing.keyless
    assert not plan(Config(seats={"members": "openai/mine"}), **endpoint).pairing.keyless


@pytest.fixture
def configured(home, server):
    aliases = {name: {"model": f"openai/{name}", "api_base": server.url} for name in "abc"}
    settings = {"model": "a", "seats": {"joe": "b", "challenger": "b"}, "aliases": aliases}
    write(home / "config.yml", json.dumps(settings))
    return lambda: {(speaker(seen), seen.model) for seen in server.requests if seen.model != "a"}


def test_a_run_a_batch_and_the_console_use_them(committee, configured, server, monkeypatch):
    monkeypatch.setattr("sys.stdin", write("lines", "PROTOCOL vote\nMODEL\n").open())
    assert "b" in next(line for line in committee("console").out.splitlines() if "Joe" in line)
    for command in (("ask", "Go?"), ("batch", write("q.csv", "question\nGo?\n"), "--out", "out")):
        server.requests.clear()
        assert committee(*command, "--protocol", "vote").code == 0
        assert configured() == {("Joe", "b")}


def test_a_model_given_on_resuming_goes_to_every_seat_and_to_a_follow_up(committee, configured):
    assert committee("ask", "Go?", "--protocol", "vote", "--max-calls", 0).code == 4
    resumed = committee("resume", "last", "--model", "c", "--max-calls", 99, "--json")
    later = committee("follow-up", "last", "Now?", "--protocol", "delphi", "--dry-run", "--json")
    assert set(resumed.json["models"].values()) == {"openai/c"}
    assert {seat["model"] for seat in later.json["seats"].values()} == {"openai/c"}


def test_an_endpoint_needs_a_model_when_the_seats_have_several_providers(committee, home, server):
    write(home / "config.yml", "model: openai/a\nseats: {joe: anthropic/b}")
    result = committee("ask", "Go?", "--api-base", server.url)
    assert (result.code, server.requests) == (2, []) and "--model" in result.err
    assert committee.ask("--protocol", "vote").code == 0


def test_the_config_command_sets_them_and_the_doctor_checks_them(committee, home):
    write(home / "config.yml", "seats:\n  Joe: openai/a  # Cautious.\n")
    assert committee("config", "seat", "joe", "anthropic/b").code == 0
    assert "Joe: anthropic/b # Cautious." in (home / "config.yml").read_text()
    assert "anthropic/b needs ANTHROPIC_API_KEY" in committee("doctor").out
    assert "keep their own: Joe" in committee("config", "model", "openai/c").err
    assert committee("config", "unset", "seats").code == 0
    assert committee("config", "--json").json["seats"] == {}


def test_a_run_that_falls_to_the_embedded_model_points_to_setup(committee):
    ask = ("ask", "Go?", "--protocol", "vote", "--max-calls", 0)
    assert "committee setup" in committee(*ask).err
    assert "committee setup" not in committee(*ask, "--model", "local").err
