"""A live page's server, and runs that go exactly as far as a test says."""

import asyncio
from collections import deque
from contextlib import ExitStack, asynccontextmanager

from msgspec.structs import replace

from moollm_committee.journal.events import Entered


@asynccontextmanager
async def serving(site, port=0):
    url = asyncio.get_running_loop().create_future()
    task = asyncio.create_task(site.serve(port, url.set_result))
    try:
        yield await url
    finally:
        task.cancel()
        await asyncio.wait([task])


class Replay:
    """Writes a real run's events into `journal` again, holding the run as its process would."""

    def __init__(self, journal, id, events, question=None):
        started, *rest = events
        plan = replace(started.plan, question=question or started.plan.question)
        self.id, self.journal, self.left = id, journal, deque(rest)
        self._process = ExitStack()
        self.hold()
        self.state = journal.create(id, replace(started, plan=plan))

    def hold(self):
        self._process.enter_context(self.journal.holding(self.id))

    def kill(self):
        self._process.close()

    def play(self, entries):
        """Goes on until that many more entries are in the transcript, or to the end."""
        while entries and self.left:
            self.journal.append(self.state, event := self.left.popleft())
            entries -= isinstance(event, Entered) and self.state.is_notable(event.entry)
        if not self.left:
            self.kill()
        return self

    def finish(self):
        return self.play(len(self.left))


def last_seat_first(events):
    """As if the seats of each round had answered in the opposite order."""
    turns = [it for it in events if isinstance(it, Entered) and it.entry.kind == "turn"]
    reordered = iter(sorted(turns, key=lambda it: (it.entry.round, -it.entry.slot)))
    return [next(reordered) if it in turns else it for it in events]
