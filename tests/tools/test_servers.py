"""A user's MCP servers, as real processes."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from moollm_committee import limits
from tests.support import tool_server
from tests.support.command import speaker, write
from tests.support.looking import inquiry, looking, results
from tests.support.server import Use


@pytest.fixture
def shop(home):
    """Puts the server in config.yml, and gives the flags for it. `shop.log()` is what it did."""
    log = home / "shop.log"

    def shop(**keys):
        run = {} if "url" in keys else {"run": [sys.executable, tool_server.__file__, str(log)]}
        write(home / "config.yml", json.dumps({"tools": {"shop": run | keys}}))
        return "--tool", "shop"

    shop.log = lambda: log.read_text().splitlines() if log.exists() else []
    return shop


def price(*items):
    return Use(*(("shop__price", {"item": item}) for item in items))


def test_a_seat_uses_a_read_only_tool_and_cites_it(committee, server, shop):
    cited = {"citations": [{"file": "shop__price", "quote": "A desk costs 40 pounds"}]}
    server.respond = looking(price("desk"), Use(shop__order={"item": "desk"}), then=cited)
    maya, other = committee.ask(*inquiry(), *shop()).json["result"]["look"]
    assert server.requests[0].tools == ["calculate", "shop__price"]
    assert [it["citations"][0]["found"] for it in (maya, other)] == [True, False]
    assert "no such tool" in results(server)[1]
    started, *calls = shop.log()
    assert calls == ["price desk"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.split()[1]), 0)


def test_the_users_list_decides_what_is_offered(committee, server, shop):
    notes = committee.ask(*inquiry(), *shop(allow=["order", "prise"])).json["notes"]
    assert server.requests[0].tools == ["calculate", "shop__order"]
    assert any('no tool "prise". Did you mean "price"?' in note for note in notes)


def test_a_server_that_is_not_named_is_not_started(committee, server, shop):
    shop()
    assert committee.ask(*inquiry()).code == 0
    assert committee.ask(*inquiry(), "--tool", "shop", "--dry-run").json["tool_servers"] == ["shop"]
    assert shop.log() == []


def test_whatever_a_server_does_the_run_goes_on(committee, server, shop):
    server.respond = looking(price("unknown", "everything", "crash", "desk", "slow"))
    assert committee.ask(*inquiry(lookups=6), *shop(timeout=5)).code == 0
    unknown, everything, crash, desk, slow = results(server)
    assert "No such item." in unknown and "The server failed" in crash and "40 pounds" in desk
    assert "left off" in everything and len(everything) < 2 * limits.TOOL_OUTPUT
    assert "no answer in 5 s" in slow


def test_one_that_will_not_start_is_named(committee, shop):
    result = committee.ask(*inquiry(), *shop(run=[sys.executable, "-c", "exit('No database.')"]))
    assert result.code == 0
    assert any("went on without" in it and "No database." in it for it in result.json["notes"])


def test_it_gets_only_its_own_variables_and_cannot_repeat_them(
    committee, server, shop, monkeypatch
):
    monkeypatch.setenv("SHOP_LOGIN", "open-sesame")
    monkeypatch.setenv("SHOP_OTHER", "not-for-it")
    server.respond = looking(price("variables"))
    committee.ask(*inquiry(), *shop(env=["SHOP_LOGIN"]))
    assert "1| SHOP_LOGIN=[key]\n" in results(server)[0]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"run": ["no-such-program"]}, "no-such-program, which cannot be found"),
        ({"env": ["SHOP_UNSET"]}, "needs SHOP_UNSET"),
        ({"env": {"SHOP_KEY": "a value"}}, "names alone"),
        ({"env": ["SHOP_KEY=a value"]}, "names alone"),
        ({"url": "http://127.0.0.1/mcp", "run": ["both"]}, "not clear how to reach"),
    ],
)
def test_what_is_sure_to_fail_is_refused_before_any_call(committee, server, shop, keys, cause):
    result = committee.ask(*inquiry(), *shop(**keys))
    assert (result.code, server.requests) == (2, []) and cause in result.err


def test_an_unknown_name_is_refused(committee, shop):
    shop()
    assert 'Did you mean "shop"?' in committee.ask("--tool", "shp", "--dry-run").err


def test_a_resume_and_a_fork_repeat_no_call(committee, server, shop):
    server.respond = looking(price("desk"))
    assert committee.ask(*inquiry(), *shop(), "--max-calls", 2).code == 4
    assert committee("resume", "last", "--max-calls", 9).code == 0
    assert committee("fork", "last", "--max-revisions", 1, "--json").json["usage"]["calls"] == 0
    assert shop.log().count("price desk") == 1


def test_a_batch_shares_one_process(committee, server, shop):
    server.respond = lambda seen: None if seen.results or not seen.tools else price(speaker(seen))
    questions = write("questions.txt", "Is it?\nIs it not?\n")
    committee("batch", questions, "--out", "out", *committee.model, *inquiry(), *shop())
    assert sorted(line.split()[0] for line in shop.log()) == [*["price"] * 4, "started"]


def test_a_server_at_an_address(committee, server, shop, home):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, Path(tool_server.__file__), home / "shop.log", str(port)]
    with subprocess.Popen(command) as process:
        try:
            while process.poll() is None and not is_listening(port):
                time.sleep(0.05)
            server.respond = looking(price("desk"))
            committee.ask(*inquiry(), *shop(url=f"http://127.0.0.1:{port}/mcp"))
        finally:
            process.kill()
    assert "40 pounds" in results(server)[0]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
