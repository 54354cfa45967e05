import asyncio
import json
import socket
import threading
import webbrowser
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import aiohttp

from moollm_committee import deliberate, deliberate_async, resume_async
from moollm_committee.journal.store import Journal
from moollm_committee.runs import Client
from moollm_committee.watch import server as watch
from moollm_committee.watch.feed import Feed
from tests.support.browser import browser_page, needs_chromium
from tests.support.command import speaker
from tests.support.debates import HOSTILE, QUESTION, on, saying
from tests.support.looking import READ, inquiry, looking, office


@asynccontextmanager
async def serving(site, port=0):
    url = asyncio.get_running_loop().create_future()
    task = asyncio.create_task(site.serve(port, url.set_result))
    try:
        yield await url
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_only_this_machines_browser_with_the_token_gets_in(server):
    await deliberate_async(QUESTION, **on(server, max_calls=0))

    async with serving(watch.Site(Feed(Journal(), "last"))) as url, aiohttp.ClientSession() as http:
        origin = url.rsplit("/", 2)[0]

        async def status(url, **headers):
            async with http.get(url, headers=headers) as response:
                return response.status

        assert urlsplit(url).hostname == "127.0.0.1"
        for path in ("", "events", "live.js"):
            assert await status(url + path) == 200
            assert await status(url + path, Origin=origin) == 200
            assert await status(url + path, Origin="http://127.0.0.1:1") == 403
            assert await status(url + path, Origin="null") == 403
            assert await status(url + path, Host="localhost.invalid") == 403
            assert await status(f"{origin}/guéss/{path}") == 404
        assert await status(f"{origin}/") == 404


async def test_a_reader_who_comes_back_has_missed_nothing(server):
    paused = await deliberate_async(QUESTION, **on(server, max_calls=5))
    site = watch.Site(Feed(Journal(), paused.run))

    async with serving(site) as url, aiohttp.ClientSession(read_bufsize=2**20) as http:

        async def first_view_with(text):
            async with asyncio.timeout(30), http.get(f"{url}events") as response:
                async for line in response.content:
                    if text.encode() in line:
                        return json.loads(line.removeprefix(b"data:"))
            raise AssertionError("The stream ended.")

        assert "Final positions" not in (await first_view_with("Paused"))["body"]
        finished = await resume_async(paused.run, max_calls=99)
        body = (await first_view_with("Accepted"))["body"]
        assert "Final positions" in body and body in finished.render("html")


async def test_private_messages_need_the_flag(server):
    paused = await deliberate_async(QUESTION, **on(server, max_calls=5))
    async with Client() as client:
        client.open(paused.run).say("Tell nobody.", to="maya")

    assert "Tell nobody." not in Feed(Journal(), None).view.body
    assert "Tell nobody." in Feed(Journal(), None, private=True).view.body


@needs_chromium
async def test_the_page_follows_runs_without_losing_the_readers_place(server):
    go_on, hostile = threading.Event(), saying(HOSTILE)

    def respond(seen):
        if "Cross-examine" in seen.prompt:
            go_on.wait(60)
        return hostile(seen)

    server.respond = respond
    async with browser_page() as page:
        async with serving(watch.Site(Feed(Journal(), None))) as url:
            await page.goto(url)
            assert await page.inner_text("h1") == "Waiting for a run"

            run = asyncio.create_task(
                deliberate_async(QUESTION, **on(server, options=["yes", "no"]))
            )
            await page.locator("#entry-5").wait_for()
            assert await page.text_content(".status") == "running"
            assert HOSTILE.partition("**")[0] in await page.inner_text("#entry-1")
            await page.locator("summary", has_text="Opening statements").click()

            go_on.set()
            await page.get_by_text("Accepted by the evaluator").wait_for()
            assert await page.locator(".turn").count() == 18
            assert not await page.locator("#entry-1").is_visible()
            assert not await page.locator("main script, img").count()
            await run

            await deliberate_async("Is it a graph?", **on(server, protocol="adversaria"))
            await page.locator("svg .node").first.wait_for()
            assert await page.title() == "Is it a graph?"
            assert not await page.get_by_text("Opening statements").count()
        await page.locator("body.offline").wait_for()


def test_it_opens_the_browser_unless_told_not_to_and_exits_when_idle(committee, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr(watch, "IDLE_SECONDS", 0.1)

    first, second = committee("watch"), committee("watch", "--no-open")

    assert (first.code, second.code) == (0, 0)
    assert opened == [first.out.strip()]
    assert urlsplit(first.out).path != urlsplit(second.out).path
    assert "Stopped after" in first.err


def test_a_taken_port_or_an_unknown_run_names_the_remedy(committee, server):
    deliberate(QUESTION, **on(server, max_calls=0))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = committee("watch", "--no-open", "--port", taken.getsockname()[1])
    unknown = committee("watch", "nothing", "--no-open")

    assert (busy.code, unknown.code) == (2, 2)
    assert "leave out --port" in busy.err
    assert "committee runs" in unknown.err


@needs_chromium
async def test_opened_lookups_stay_open_as_their_round_goes_on(server):
    go_on, respond = threading.Event(), looking(READ)
    server.respond = lambda seen: (
        (speaker(seen) != "Maya" and go_on.wait(60) and None) or respond(seen)
    )
    options = on(server, protocol=inquiry()[1], size=2, workspace=office()[1])
    async with browser_page() as page, serving(watch.Site(Feed(Journal(), None))) as url:
        await page.goto(url)
        run = asyncio.create_task(deliberate_async(QUESTION, **options))
        summary, place = page.get_by_text("Looked up: 1 read"), page.get_by_text("lease.md:1-4")
        await summary.wait_for()
        assert not await place.is_visible()
        await summary.click()
        go_on.set()
        await run
        await page.locator("#entry-2").wait_for()
        assert await place.is_visible()
