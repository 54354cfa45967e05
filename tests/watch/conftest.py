import pytest

from moollm_committee import deliberate_async
from moollm_committee.journal.store import Journal
from moollm_committee.watch import server as watch
from tests.support.debates import QUESTION, on, saying
from tests.support.watching import Replay

SPEECH = "They pay late, and the margin is too thin to carry that for a whole year. " * 8


@pytest.fixture
def journal(tmp_path):
    """The one that is watched. Runs are recorded in the usual one, and replayed into this."""
    return Journal(tmp_path / "watched" / "journal.db")


@pytest.fixture
def recorded(server):
    server.respond = saying(SPEECH)

    async def record(**options):
        result = await deliberate_async(QUESTION, **on(server, **options))
        return [stamped.event for stamped in Journal().events(result.run)]

    return record


@pytest.fixture
async def debate(recorded):
    return await recorded(options=["yes", "no"])


@pytest.fixture
def start(journal, monkeypatch):
    """Starts a replay. Its question is its id, as a sentence."""
    monkeypatch.setattr(watch, "POLL_SECONDS", 0.02)
    replays = []

    def start(id, events):
        replays.append(Replay(journal, id, events, f"{id.capitalize()}?"))
        return replays[-1]

    yield start
    for replay in replays:
        replay.kill()
