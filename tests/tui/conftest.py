import asyncio
import io
from contextlib import asynccontextmanager

import pytest
from textual import events
from textual._xterm_parser import XTermParser

from moollm_committee.journal.events import Began, Entered, Started
from moollm_committee.record import Entry
from moollm_committee.runs import Client, RunOptions
from moollm_committee.tui.app import ConsoleApp
from moollm_committee.tui.commands.session import Session

PATIENCE = 90  # Seconds. Only a failing test waits this long.
QUICK = {
    "protocol": "quick",
    "size": 3,
    "question": "Should we take Client X?",
    "options": ["yes", "no"],
}


async def store_run(statements):
    """Journals a run in which Maya has made each statement."""
    async with Client() as client:
        plan = await asyncio.to_thread(client.plan, RunOptions(model="openai/mock", **QUICK))
        state = client.create(Started(plan), client.caps({})).state
        client.journal.append(state, Began(1, "talk", "Talk", "DEBATE"))
        for n, statement in enumerate(statements):
            words = {"statement": statement}
            entry = Entry(f"talk#{n}", "talk", "talk", "turn", words, "maya", round=1, slot=n)
            client.journal.append(state, Entered(entry))


@pytest.fixture
def piped(committee, monkeypatch):
    """Pipes lines into `committee console`, with three members and the shortest protocol."""

    def pipe(*lines, options=("--protocol", "quick", "--size", "3")):
        data = "\n".join(lines).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return committee("console", *committee.model, *options)

    return pipe


class Person:
    """Presses keys, and reads what is on the screen."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.press = pilot.press

    @property
    def session(self):
        return self.app.controller.session

    @property
    def screen(self):
        return "\n".join(line.text for line in self.app.screen._compositor.render_strips())

    def type_ahead(self, keys):
        """As a terminal sends them, and with no wait for the screen between two."""
        for event in XTermParser().feed(keys):
            self.app.post_message(event)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def enter(self, line):
        await self.paste(line)
        await self.press("enter")

    async def until(self, condition):
        try:
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    await asyncio.sleep(0.05)
        except TimeoutError:
            pytest.fail(f"It never happened. The screen shows:\n{self.screen}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))


@pytest.fixture
def console(server):
    @asynccontextmanager
    async def opened(window=(80, 24), **choices):
        options = RunOptions(**{"model": "openai/mock", "api_base": server.url} | choices)

        def open_session(view):
            client = Client()
            return Session(client, view, options)

        app = ConsoleApp(open_session)
        app.animation_level = "none"
        async with app.run_test(size=window, notifications=True) as pilot:
            person = Person(pilot)
            await person.until(app.ready.is_set)
            yield person

    return opened
