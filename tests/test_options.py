"""One declaration gives an option to the command, the console, Python and MCP."""

import io
import subprocess
import sys
from enum import Enum

import pytest

from moollm_committee import InputError, deliberate, resume, run_batch
from moollm_committee.cli import committee as commands
from moollm_committee.mcp_server.policy import ServerPolicy
from moollm_committee.mcp_server.service import Service
from moollm_committee.mcp_server.tools import build
from moollm_committee.options import Options, declared
from moollm_committee.tui.commands.registry import COMMANDS
from tests.support.command import YES_OR_NO, speaker, write
from tests.support.debates import QUESTION, on

CHOSEN = {"size": 2, "exclude": ["old.md"], "effort": "low", "files": ["notes"]}


@pytest.fixture
def check(server):
    """Asserts that a run took `CHOSEN`."""
    write("notes/new.md", "NEW-RENT")
    write("notes/old.md", "OLD-RENT")

    def took_them():
        assert set(map(speaker, server.requests)) == {"Maya", "Frankie", "Clerk", "evaluator"}
        for seen in server.requests:
            assert "NEW-RENT" in seen.prompt and "OLD-RENT" not in seen.prompt
            assert seen.body["reasoning_effort"] == "low"

    return took_them


def test_as_flags(committee, check):
    flags = ["--size", 2, "--exclude", "old.md", "--effort", "LOW", "--file", "notes"]
    committee.ask("--protocol", "quick", *flags)
    check()


def test_in_the_console(committee, check, monkeypatch):
    typed = f"SET size=2\nSET exclude old.md\nSET effort=low\nATTACH notes\nPRESENT {QUESTION}\nRUN"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    committee("console", "--protocol", "quick", *committee.model)
    check()


def test_in_python(server, check):
    deliberate(QUESTION, **on(server, **CHOSEN))
    check()


def test_in_a_batch(server, check):
    run_batch(write("q.txt", QUESTION), out="out", **on(server, **CHOSEN))
    check()


async def test_over_mcp(server, project, check):
    service = Service(ServerPolicy(project, on(server)))
    tools = build(service)
    [tool] = [it for it in await tools.list_tools() if it.name == "deliberate"]
    offered = tool.input_schema["properties"].keys() - {"question", "wait"}
    assert declared(Options).keys() - offered == {
        *("model", "seats", "api_base", "max_cost", "max_calls", "yes", "tools")
    }
    async with pytest.importorskip("mcp").Client(tools) as client:
        asked = {"question": QUESTION, "wait": 600, "model": "openai/other", "max_calls": 1}
        await client.call_tool("deliberate", asked | CHOSEN)
    await service.aclose()
    check()
    assert {seen.model for seen in server.requests} == {"mock"}


def test_every_option_has_a_flag_and_a_console_command():
    flags = {it.opts[0] for it in commands.get_command(None, "ask").params}
    for option in declared(Options).values():
        assert option.flag in flags and option.command in COMMANDS


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"effort": "hihg"}, 'no effort "hihg".\n  Did you mean "high"'),
        ({"size": 0}, "size cannot be 0"),
        ({"exclude": "old.md"}, "exclude must be a list"),
        ({"confine": "/"}, 'no option "confine"'),
    ],
)
def test_a_wrong_option_is_named(server, given, complaint):
    with pytest.raises(InputError, match=complaint):
        deliberate(QUESTION, **on(server, **given))


def test_a_choice_can_be_a_programs_own_enum(server):
    mode = Enum("Mode", {"FAST": "speed-of-light"}, type=str).FAST
    assert deliberate(QUESTION, **on(server, mode=mode)).data["mode"] == "speed-of-light"


def test_a_stored_option_outlasts_a_pause_and_can_change_at_it(committee, server):
    paused = deliberate(QUESTION, **on(server, size=2, effort="low", max_calls=3))
    resume(paused.run, max_calls=5)
    resume(paused.run, max_calls=99, effort="high")
    assert committee("fork", "last", "--rubric", "technical-plan").code == 0
    efforts = [seen.body["reasoning_effort"] for seen in server.requests]
    assert efforts == ["low"] * 5 + ["high"] * (4 + 1)


def test_the_flag_goes_before_an_aliass_effort(committee, server):
    committee("config", "alias", "m", "openai/x", "--api-base", server.url, "--effort", "low")
    committee("ask", QUESTION, "--protocol", "solo", *YES_OR_NO, "--model", "m", "--effort", "high")
    assert [seen.body["reasoning_effort"] for seen in server.requests] == ["high"]


def test_a_batch_compares_efforts(server):
    asked = on(server, protocol="solo", compare=["effort=high"], judge="none")
    assert len(run_batch(write("q.txt", QUESTION), out="out", **asked)["arms"]) == 2
    assert {seen.body.get("reasoning_effort") for seen in server.requests} == {None, "high"}


def test_a_batchs_judge_has_its_effort(server):
    asked = on(server, protocol="solo", compare=["vote"], size=2, effort="low")
    assert run_batch(write("q.txt", QUESTION), out="out", **asked)["judge"]["runs"]["finished"] == 2
    assert {seen.body.get("reasoning_effort") for seen in server.requests} == {"low"}


def test_declaring_them_loads_no_library():
    script = "import sys, moollm_committee.options; print('msgspec' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"
