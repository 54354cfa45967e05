"""Runs that the command line began, in the console: capped ones, reviews and gradings."""

import asyncio
import json
import re

import pytest

from tests.support.command import write
from tests.support.server import Status

JOBS = {
    "review": ["review", "a.py"],
    "evaluate": ["evaluate", "memo.md", "--rubric", "decision-quality"],
}


@pytest.fixture(autouse=True)
def files(home):
    write("a.py", "def half(x):\n    return x / 0\n")
    write("memo.md", "We should renew the lease.")
    write(home / "config.yml", "prices: {openai/mock: {input: 3, output: 15}}")


@pytest.fixture(params=JOBS)
def job(request):
    return request.param


@pytest.fixture
def begin(job, committee):
    return lambda *flags: committee(*JOBS[job], *committee.model, "--json", *flags).json


@pytest.mark.parametrize("cap", [("--max-calls", 0), ("--max-cost", 0.001)], ids=["calls", "cost"])
async def test_the_budget_that_is_named_finishes_the_run(cap, server, console, begin):
    await asyncio.to_thread(begin, *cap)
    async with console((120, 24)) as me:
        await me.press("ctrl+o")
        await me.sees("paused")
        assert "No question" not in me.screen
        await me.press("enter")
        await me.until(lambda: me.session.run)
        await me.press("f2")
        await me.sees("Where things stand", "RUN.")
        words = " ".join(me.screen.replace("│", " ").split())
        await me.press("escape")
        await me.enter(re.search("(BUDGET [^,]*), then RUN", words)[1])
        await me.enter("RUN")
        await me.until(lambda: me.session.state.finished)


def test_a_failed_one_goes_on(begin, piped, server):
    server.respond = lambda seen: Status(401)
    assert begin()["status"] == "failed"
    server.respond = lambda seen: None
    result = piped("OPEN last", "STATUS", "INSPECT", "RUN")
    assert (result.code, "RUN tries again" in result.err) == (0, True)
    assert " saw · " in result.out


def test_a_finished_one_takes_each_command_or_says_why_not(job, begin, piped, server, project):
    run = begin()["run"]
    server.requests.clear()
    lines = ["OPEN last", "STATUS", "RUN", "EXPORT sarif", "CALIBRATE", "FORK protocol quick"]
    result = piped(*lines, "FORK rubric technical-plan")
    assert "This run has finished" in result.out and "Side by side" in result.out
    assert len(server.requests) == 1
    if job == "review":
        assert json.loads((project / f"committee-{run}.sarif").read_text())["runs"]
        assert "not a protocol for reviews" in result.err
    else:
        for reason in ("is not a review", "no debate to tune", "quick has no part in it"):
            assert reason in result.err
