import asyncio
import re
import subprocess
import sys
import threading
from contextlib import aclosing, closing
from pathlib import Path

import openpyxl
import pytest

import moollm_committee as mc
from moollm_committee.journal.store import Journal
from tests.support.command import speaker
from tests.support.debates import QUESTION, on, split_vote
from tests.support.server import Stall, Status

MANUAL = Path(__file__).parents[2] / "docs" / "integrations.md"


def test_importing_the_package_loads_nothing_else():
    code = (
        "import sys, moollm_committee; print([m for m in sys.modules if 'moollm_committee.' in m])"
    )

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_public_names_resolve_and_no_others_do():
    assert {"deliberate", "resume", "stream", "run_batch"} <= set(mc.__all__)
    assert all(getattr(mc, name) for name in mc.__all__)
    assert not hasattr(mc, "Client")


def test_a_result_is_what_the_command_reports(committee, project, server):
    (project / "client.txt").write_text("They pay on net 90 terms.")
    server.respond = split_vote()

    result = mc.deliberate(QUESTION, **on(server, files=[project / "client.txt"]))

    assert (result.status, result.winner, result.confidence) == ("accepted", "yes", 0.65)
    assert result.data == committee("show", result.run, "--json").json
    assert result.render("html") == committee("show", result.run, "--format", "html").out
    assert "net 90" in server.requests[0].prompt


async def test_blocking_calls_work_inside_a_running_loop(server):
    paused = mc.deliberate(QUESTION, **on(server, max_calls=5))
    finished = mc.resume(paused.run, max_calls=99)

    assert (paused.status, finished.status) == ("paused", "accepted")
    assert len(server.requests) == finished.data["usage"]["calls"] == 18
    assert mc.resume("last") == finished


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"answer": {"proceed": "perhaps"}}, "does not fit"),
        ({"model": "nowhere/model"}, "no known provider"),
    ],
)
def test_a_refused_resume_changes_nothing(server, bad, cause):
    choices = on(server, protocol="adversarial-proposal", inputs={"interactive": True})
    paused = mc.deliberate(QUESTION, **choices)
    before = Journal().events(paused.run)
    good = {"answer": {"proceed": False}, "model": "openai/other", "max_calls": 99}

    with pytest.raises(mc.InputError, match=cause):
        mc.resume(paused.run, **good | bad)

    assert Journal().events(paused.run) == before
    assert mc.resume(paused.run, **good).data["result"]["outcome"] == "declined"


async def test_a_stream_gives_the_start_the_turns_and_the_result(server):
    server.respond = lambda seen: Status(400) if speaker(seen) == "Vic" else None

    blocking = list(mc.stream(QUESTION, **on(server)))
    awaited = [event async for event in mc.stream_async(QUESTION, **on(server))]

    for started, *events, result in (blocking, awaited):
        assert started == mc.Started(run=result.run)
        turns = [event for event in events if isinstance(event, mc.Turn)]
        votes = {turn.speaker: turn.choice for turn in turns if turn.round == "Final positions"}
        assert votes == dict.fromkeys(["Maya", "Frankie", "Joe", "Tammy"], "yes")
        assert any(isinstance(it, mc.Notice) and "Vic is absent" in it.text for it in events)


async def test_leaving_a_stream_or_cancelling_stops_the_run_and_keeps_it(server):
    asked = threading.Event()
    server.respond = lambda seen: asked.set() or Stall()

    task = asyncio.create_task(mc.deliberate_async(QUESTION, **on(server)))
    await asyncio.to_thread(asked.wait, 60)
    task.cancel()
    await asyncio.wait([task])
    with closing(mc.stream(QUESTION, **on(server))) as events:
        next(events)
    async with aclosing(mc.stream_async(QUESTION, **on(server))) as events:
        started = await anext(events)

    assert [listing.status for listing in Journal().runs()] == ["interrupted"] * 3
    server.respond = lambda seen: None
    assert (await mc.resume_async(started.run)).status == "accepted"


def test_a_failure_is_a_result_that_another_model_can_finish(server):
    server.respond = lambda seen: Status(401) if seen.model == "mock" else None

    failed = mc.deliberate(QUESTION, **on(server))

    assert (failed.status, failed.winner, failed.recommendation) == ("failed", None, None)
    assert "401" in failed.data["error"]["message"]
    assert mc.resume(failed.run, model="openai/other").status == "accepted"


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"comittee": "x"}, 'Did you mean "committee"'),
        ({"files": "client.txt"}, "files=['client.txt']"),
        ({"protocol": "quik"}, 'Did you mean "quick"'),
        ({"max_calls": -1}, "0 or more"),
    ],
)
def test_bad_input_raises_before_any_call(server, options, remedy):
    for call in (mc.deliberate, lambda *args, **kwargs: list(mc.stream(*args, **kwargs))):
        with pytest.raises(mc.InputError, match=re.escape(remedy)):
            call(QUESTION, **on(server, **options))
    assert not server.requests


def test_a_batch_is_not_paid_for_twice(project, server):
    (project / "questions.csv").write_text("question,answer\nIs it?,yes\nWas it?,no\n")
    options = on(server, protocol="solo", options=["yes", "no"], out="results")

    summary = mc.run_batch("questions.csv", **options)
    calls = len(server.requests)

    assert summary["status"] == mc.run_batch("questions.csv", **options)["status"] == "finished"
    assert calls == len(server.requests) == 2


def test_a_batch_takes_the_commands_options(project, server):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Renewals")
    book.active.append(["Notes"])
    sheet.append(["Client", "private_facts"])
    sheet.append(["Acme", "Alpha.|Beta."])
    book.save("clients.xlsx")
    options = on(server, protocol="vote", out="results", compare=["solo"], judge="none")
    options |= {"sheet": "Renewals", "question": "Should we renew {Client}?", "share_facts": True}

    summary = mc.run_batch("clients.xlsx", **options)

    assert (summary["status"], summary["judge"]) == ("finished", None)
    wanted = ("Should we renew Acme?", "Alpha.", "Beta.")
    assert {text in seen.prompt for seen in server.requests for text in wanted} == {True}
    with pytest.raises(mc.InputError, match="concurrency cannot be 0"):
        mc.run_batch("clients.xlsx", concurrency=0, **options)


def test_the_manuals_examples_run(home, project, server, capsys):
    config = f"model: mock\naliases: {{mock: {{model: openai/mock, api_base: '{server.url}'}}}}"
    (home / "config.yml").write_text(config)
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)

    scope = {}
    for example in examples:
        exec(example, scope)

    assert len(examples) >= 4
    assert "Maya" in capsys.readouterr().out
    assert (project / "decision.html").read_text("utf-8").startswith("<!doctype html>")
    assert scope["summary"]["status"] == "finished"
