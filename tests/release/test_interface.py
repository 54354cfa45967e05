"""A program that was written against a release keeps working."""

import os
import signal
import threading
from pathlib import Path

import pytest

from tests.release import interface, session
from tests.release.interface import broken
from tests.support import processes

PROTOCOLS = sorted({path.stem for path in Path(__file__).parent.glob("*/yaml/protocols/*.yml")})


def test_commands_and_flags(promised):
    assert broken(promised["commands"], interface.commands()) == []


def test_the_python_api(promised):
    assert broken(promised["python"], interface.python()) == []


def test_mcp_tools(promised, own_copies, committee):
    assert broken(promised["mcp"], interface.mcp_server(committee.model)) == []


def test_json_keys_and_exit_codes(promised, own_copies, committee, server):
    assert broken(promised["results"], session.results(committee, server)) == []


def test_ctrl_c_exits_with_130(committee, server):
    asked, free = threading.Event(), threading.Event()
    server.respond = lambda seen: asked.set() or (free.wait(60) and None)
    process = processes.start("ask", "Should we?", *committee.model)
    assert asked.wait(60)
    os.kill(process.pid, signal.SIGINT)
    process.join()
    free.set()
    assert process.exitcode == 130


def test_every_shipped_name_is_still_there(promised, committee):
    assert broken(promised["names"], session.names(committee)) == []


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_shipped_protocol_keeps_its_result_keys(protocol, promised, committee):
    assert broken(promised["shipped"][protocol], session.run_of(committee, protocol, 2)) == []


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_copy_of_a_protocol_runs_as_it_did(protocol, promised, own_copies, committee, server):
    facts = [*session.run_of(committee, protocol, 3), f"{len(server.requests)} calls"]
    assert broken(promised["copied"][protocol], facts) == []


def test_every_copied_file_loads_and_every_committee_runs(release, own_copies, committee):
    checked = committee("validate", "--json").json
    assert (checked["problems"], len(checked["files"])) == ([], len([*release.glob("yaml/*/*")]))
    statuses = set()
    for path in sorted(Path("committees").iterdir()):
        second = ["--protocol", "adversarial-planning"] * (path.stem == "planning-pair")
        statuses.add(session.to_the_end(committee, "--committee", path, *second).json["status"])
    assert statuses == {"accepted"}


def test_a_loss_or_a_new_demand_is_noticed_and_an_addition_is_not():
    released = ["ask --file: value", "ask --file: repeats", "f(a=)", ".cost"]
    added = [*released[:3], ".cost: number", "ask --new: flag", "g(b): required"]
    assert broken(released, added) == []
    changed = ["ask --file: value", "f(a=)", "f(b): required"]
    assert broken(released, changed) == [".cost", "ask --file: repeats", "f(b): required"]
