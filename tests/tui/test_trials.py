"""CALIBRATE alone: what it will take, what it took, and where its trials are listed."""

import re
import threading

import pytest

from moollm_committee.journal.store import Journal
from moollm_committee.tuning.spending import Meter
from tests.tuning.test_calibration import deadlock, members

QUICK = {"protocol": "quick", "question": "Should we take Client X?"}


@pytest.fixture(autouse=True)
def deadlocked(server):
    server.respond = members(deadlock)


async def run_through(me):
    await me.enter("RUN")
    await me.until(lambda: me.session.state and me.session.state.finished and not me.session.work)


async def ask_for_trials(me):
    await me.enter("CALIBRATE")
    await me.sees("Start the trials?")


async def test_trials_wait_for_a_yes_and_are_counted_and_listed(console, server):
    async with console(**QUICK) as me:
        await run_through(me)
        await ask_for_trials(me)
        await me.sees("48 calls")
        await me.press("n")
        await me.sees("Proposed, and not tried")
        assert len(server.requests) == 18
        await ask_for_trials(me)
        await me.press("y")
        await me.sees("Trial 3 (run")
        await me.sees(f"─ {len(server.requests)} calls")
        run = me.session.run.id
    async with console() as me:
        await me.enter("OPEN last")
        await me.until(lambda: me.session.run)
        await me.press("f2")
        await me.sees("Where things stand")
        await me.press("end")
        await me.sees(f"Run {run}: 18 calls", f"In all: {len(server.requests)} calls")
        await me.press("escape", "ctrl+o")
        await me.sees("Should we take Client X?", "└ trial: Maya paranoia 7")
        assert "paused" not in me.screen
        await me.press("down", "enter")
        await me.sees("This is a trial of run")


async def test_the_total_is_true_in_mid_trial_and_a_new_budget_holds(console, server):
    floor, meter = threading.Event(), Meter(Journal())
    async with console(**QUICK) as me:
        await run_through(me)
        server.respond = lambda seen: floor.wait() and members(deadlock)(seen)
        try:
            await ask_for_trials(me)
            await me.press("y")
            await me.until(lambda: len(server.requests) == 19)
            assert meter.total(me.session.state).calls == 19
            await me.enter("BUDGET 25 calls")
            await me.sees("before it passes 25 calls")
        finally:
            floor.set()
        await me.sees("To try them all")
        assert meter.total(me.session.state).calls == len(server.requests) == 24


def test_a_pipe_is_told_and_the_budget_that_is_named_is_enough(piped, server):
    lines = ["BUDGET 30 calls", "PRESENT Should we?", "RUN", "CALIBRATE"]
    said = piped(*lines, options=("--protocol", "quick")).out
    assert said.index("BUDGET leaves 12 calls") < said.index("Diagnosis")
    assert 18 < len(server.requests) <= 30
    budget = re.search("To try them all: (.*), then CALIBRATE", said)[1]
    assert "Nothing improved in 3 trials" in piped("OPEN last", budget, "CALIBRATE").out


def test_form_smart_says_what_it_took(piped, server):
    assert "The ratings took 1 call" in piped("FORM-SMART Our pricing", options=()).out
    assert len(server.requests) == 1
