"""Which prefixes a request marks, and which calls wait for another."""

import asyncio

import pytest

from moollm_committee.messages import Text
from moollm_committee.models import prompt_cache
from moollm_committee.models.prompt_cache import PromptCache
from tests.support.calling import ballot

FILE, SPEECH, REMARK = "file " * 2000, "speech " * 1000, "remark"


def request(*shared, **settings):
    return ballot(shared=shared, cached=True, **settings)


async def marks(cache, *shared, **settings):
    async with cache.turn(request(*shared, **settings), pytest.fail) as turn:
        return [part.text for part in turn.request.parts if isinstance(part, Text) and part.mark]


async def test_a_request_marks_what_it_can_read_and_what_it_writes():
    cache = PromptCache()
    assert await marks(cache, REMARK) == []
    assert await marks(cache, FILE) == [FILE]
    assert await marks(cache, FILE, *[REMARK] * 30, SPEECH) == [FILE, SPEECH]
    assert await marks(cache, FILE, SPEECH, effort="high") == [SPEECH]


async def test_an_entry_expires(monkeypatch):
    cache = PromptCache()
    await marks(cache, FILE)
    monkeypatch.setattr(prompt_cache, "LIFETIME", -1)
    assert await marks(cache, FILE, SPEECH) == [SPEECH]


@pytest.mark.parametrize(("added", "waits"), [(SPEECH, 2), (REMARK, 0)])
async def test_calls_wait_only_for_a_saving_and_only_until_the_reply_begins(added, waits):
    cache, waited, all_in = PromptCache(), [], asyncio.Barrier(3)
    await marks(cache, FILE)

    async def call():
        async with cache.turn(request(FILE, added), lambda: waited.append(1)) as turn:
            cache.answered(turn.request)
            await all_in.wait()

    await asyncio.wait_for(asyncio.gather(call(), call(), call()), 60)
    assert len(waited) == waits


async def test_a_cancelled_writer_frees_those_who_wait():
    cache, waiting = PromptCache(), asyncio.Event()

    async def call(seconds):
        async with cache.turn(request(FILE), waiting.set) as turn:
            await asyncio.sleep(seconds)
            return len(turn.writes)

    writer, follower = asyncio.create_task(call(60)), asyncio.create_task(call(0))
    await waiting.wait()
    writer.cancel()
    assert await follower == 1


async def test_a_prefix_is_sized_as_the_request_that_chose_to_cache_it_was():
    contract = "契約" * 1000  # Few characters, but many tokens.
    assert await marks(PromptCache(), contract) == [contract]
