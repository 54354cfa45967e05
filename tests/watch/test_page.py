"""What a reader sees, in a real browser."""

import re
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest
from msgspec.structs import replace
from playwright.async_api import expect

from moollm_committee.journal.events import Began, Entered
from moollm_committee.watch.feed import Feed
from moollm_committee.watch.server import Site
from tests.support.browser import browser_page, needs_chromium
from tests.support.debates import HOSTILE
from tests.support.watching import Replay, last_seat_first, serving

pytestmark = needs_chromium
expect.set_options(timeout=30_000)

PHONE, LAPTOP = {"width": 390, "height": 720}, {"width": 1280, "height": 720}
TO_THE_END = "scrollTo(0, document.documentElement.scrollHeight)"
FROM_THE_END = "document.documentElement.scrollHeight - scrollY - innerHeight"


@asynccontextmanager
async def watching(journal, size=LAPTOP):
    async with browser_page() as page, serving(Site(Feed(journal, None))) as url:
        await page.set_viewport_size(size)
        await visit(page, url)
        yield page


async def visit(page, url):
    await page.goto(url)
    await expect(page).to_have_title(re.compile(" · "))  # The first view has come.


async def read(page, selector):
    """Scrolls an element to the middle of the screen, and returns it with its place there."""
    element = await page.query_selector(selector)
    await element.evaluate("it => it.scrollIntoView({block: 'center'})")
    return element, pytest.approx(await top(element), abs=1)


async def top(element):
    return (await element.bounding_box())["y"]


def add_a_turn(run, text):
    turn, round = run.state.record[0], len(run.state.rounds) + 1
    run.journal.append(run.state, Began(round, "later", "A later question", "later"))
    run.journal.append(run.state, Entered(replace(turn, id="later", round=round, value=text)))


async def count_turns(page, count):
    await expect(page.locator(".turn")).to_have_count(count)


@pytest.mark.parametrize("size", [PHONE, LAPTOP], ids=["phone", "laptop"])
async def test_nothing_moves_when_the_run_ends(size, journal, start, debate):
    run = start("long", debate).play(12)
    async with watching(journal, size) as page:
        # As in Safari, the browser gives no help.
        assert await page.evaluate("getComputedStyle(document.body).overflowAnchor") == "none"
        await page.locator(".round > summary").nth(1).click()
        entry, place = await read(page, "#entry-3")
        await entry.evaluate("it => getSelection().selectAllChildren(it)")
        selected, scrolled = await page.evaluate("[String(getSelection()), scrollY]")

        run.finish()
        await expect(page).to_have_title("Finished · Long?")

        assert await page.evaluate("scrollY") > scrolled + size["height"]
        assert await top(entry) == place
        assert await page.evaluate("String(getSelection())") == selected != ""
        rounds = await page.locator(".round").evaluate_all("all => all.map(it => it.open)")
        assert rounds == [True, False, *[True] * len(rounds[2:])]


async def test_a_late_reply_above_moves_nothing_although_it_takes_the_id(journal, start, debate):
    run = start("long", last_seat_first(debate)).play(3)
    async with watching(journal) as page:
        entry, place = await read(page, "#entry-1")
        speaker = await entry.eval_on_selector("header b", "it => it.textContent")

        run.play(2)
        await count_turns(page, 5)

        assert await entry.get_attribute("id") == "entry-3"
        assert await entry.eval_on_selector("header b", "it => it.textContent") == speaker
        assert await top(entry) == place


@pytest.mark.parametrize("protocol", ["quick", "adversaria"])
async def test_every_step_keeps_each_entry_and_ends_as_the_record(
    protocol, journal, start, recorded
):
    run = start("long", last_seat_first(await recorded(protocol=protocol))).play(1)
    is_drawn = """html => {
        const [ours, theirs] = [0, 1].map(() => document.createElement("div"));
        ours.innerHTML = document.querySelector("main").innerHTML;
        theirs.innerHTML = html;
        for (const it of [ours, theirs]) it.querySelectorAll("details").forEach(d => d.open = true);
        return ours.isEqualNode(theirs);
    }"""
    async with watching(journal) as page:
        while run.left:
            turns = await page.evaluate_handle("[...document.querySelectorAll('.turn')]")
            run.play(1)
            await page.wait_for_function(is_drawn, arg=Feed(journal, run.id).view.body)
            assert await turns.evaluate("all => all.every(it => it.isConnected)")


async def test_a_reader_at_the_end_follows_it_until_they_select(journal, start, debate):
    run = start("long", debate).play(3)
    async with watching(journal) as page:
        await page.get_by_role("link", name="Latest").click()
        run.play(4)
        await count_turns(page, 7)
        assert await page.evaluate(FROM_THE_END) < 2

        entry = await page.query_selector("#entry-7")
        await entry.evaluate("it => getSelection().selectAllChildren(it)")
        place = await top(entry)
        run.play(3)
        await count_turns(page, 10)
        assert await top(entry) == pytest.approx(place, abs=1)


@pytest.mark.parametrize(
    ("status", "link"),
    [("Finished", "Verdict"), ("Paused", "What to do"), ("Interrupted", "What to do")],
)
async def test_the_end_of_a_run_is_told_in_view(status, link, journal, start, recorded):
    events = await recorded(options=["yes", "no"], max_calls=10 if status == "Paused" else 99)
    run = start("long", events).play(5)
    async with watching(journal, PHONE) as page:
        await page.evaluate(TO_THE_END)
        assert await page.title() == "Running · Long?"

        run.kill() if status == "Interrupted" else run.finish()
        await expect(page).to_have_title(f"{status} · Long?")

        assert await page.evaluate(FROM_THE_END) < 2
        await expect(page.locator("#live-status").get_by_text(status)).to_be_in_viewport(ratio=1)
        await expect(page.locator("#verdict")).not_to_be_in_viewport()
        await page.get_by_role("link", name=link).click()
        bar = await page.locator("#live").bounding_box()
        assert bar["height"] <= await top(page.locator("#verdict")) < PHONE["height"] / 2


async def test_a_finished_run_can_gain_a_turn(journal, start, debate):
    run = start("long", debate).finish()
    async with watching(journal) as page:
        add_a_turn(run, "Since.")
        await expect(page.get_by_text("Since.")).to_be_visible()


async def test_it_follows_what_is_running_and_lists_the_others(journal, start, debate):
    older = start("older", debate).play(2)
    older.kill()
    start("latest", debate).finish()
    async with watching(journal, PHONE) as page:
        assert await page.title() == "Finished · Latest?"
        older.hold()
        await expect(page).to_have_title("Running · Older?")

        short = start("short", debate).play(1)
        await page.get_by_text("1 more running").click()
        await page.reload()
        await expect(page).to_have_title("Running · Older?")
        await page.get_by_text("1 more running").click()
        short.finish()
        link = page.get_by_role("link", name="Short? Finished")
        await expect(link).to_be_in_viewport(ratio=1)
        assert await page.title() == "Running · Older?"

        await link.click()
        await expect(page).to_have_title("Finished · Short?")
        older.finish()
        start("next", debate).play(1)
        await page.locator("#live summary").click()
        await expect(page.get_by_role("link", name="Next? Running")).to_be_visible()
        assert await page.title() == "Finished · Short?"  # The reader chose it.
        await page.get_by_role("link", name="Follow whatever is running").click()
        await expect(page).to_have_title("Running · Next?")


async def test_it_does_not_leave_a_verdict_for_the_rest_of_a_batch(journal, start, debate):
    other, shown = start("other", debate), start("shown", debate).play(1)
    async with watching(journal) as page:
        shown.finish()
        await expect(page).to_have_title("Finished · Shown?")
        hostile = Replay(journal, "third", debate, HOSTILE)
        await page.get_by_text("2 more running").click()
        assert await page.title() == "Finished · Shown?"
        assert HOSTILE in await page.inner_text("#live ul")

        await page.get_by_role("link", name="Other? Running").hover()
        other.kill()
        hostile.kill()
        add_a_turn(shown, "Since.")
        await page.get_by_text("Since.").wait_for()
        assert await page.inner_text("#live summary") == "2 more running"  # Under the mouse.
        await page.mouse.move(0, 700)
        await page.get_by_text("Other runs").wait_for()


async def test_a_stopped_server_leaves_no_stale_status_and_says_what_to_do(journal, start, debate):
    start("other", debate)
    start("long", debate).play(7)
    async with browser_page() as page:
        await page.set_viewport_size(PHONE)
        async with serving(Site(Feed(journal, None))) as url:
            await visit(page, url)
            assert "Still running" in await page.inner_text("main")
            entry, place = await read(page, "#entry-3")
        await expect(page).to_have_title("Not connected · Long?")
        assert "running" not in (await page.text_content("body")).lower()
        await expect(page.get_by_text("start it again")).to_be_in_viewport(ratio=1)
        assert await top(entry) == place

        async with serving(Site(Feed(journal, None)), urlsplit(url).port):
            await expect(page).to_have_title("Out of date · Long?")
            await expect(page.get_by_text("Open the new address")).to_be_in_viewport(ratio=1)
            assert (await page.reload()).status == 404
            assert await page.inner_text("h1") == "This address is incomplete or out of date"
            assert "Open the whole address" in await page.inner_text("main")
            assert "Long?" not in await page.content()


async def test_a_page_that_gets_its_server_back_keeps_its_run(journal, start, debate):
    start("other", debate)
    run = start("long", debate).play(3)
    feed = Feed(journal, None)
    site = Site(feed)
    feed.close = lambda: None  # The server lives on, as when a tunnel drops.
    async with browser_page() as page:
        async with serving(site) as url:
            await visit(page, url)
        await expect(page).to_have_title("Not connected · Long?")
        run.finish()
        async with serving(site, urlsplit(url).port):
            await expect(page).to_have_title("Finished · Long?")
            assert "Accepted" in await page.inner_text("#verdict")
            await page.get_by_text("1 more running").wait_for()
