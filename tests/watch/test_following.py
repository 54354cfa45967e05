"""Which run is shown, and which others a server lets out."""

import sqlite3
from contextlib import closing

import aiohttp

from moollm_committee.watch.feed import Feed
from moollm_committee.watch.pages import MOST_LISTED
from moollm_committee.watch.server import Site
from tests.support.watching import serving


async def reachable(feed, runs):
    """Those of `runs` that can be had by any route."""
    found = set()
    async with serving(Site(feed)) as url, aiohttp.ClientSession() as http:
        for run in runs:
            for path, headers in [
                (f"?run={run}", {}),
                (f"events?run={run}", {}),
                ("events", {"Last-Event-ID": run}),
            ]:
                async with http.get(url + path, headers=headers) as response:
                    assert response.status in (200, 404)
                    found |= {run} if response.status == 200 else set()
    return found


async def test_a_server_for_one_run_lets_out_no_other(journal, start, debate):
    start("mine", debate).finish()
    start("theirs", debate).play(1)
    feed = Feed(journal, "mine")
    start("newer", debate).play(1)
    feed.refresh()

    assert (feed.view.run, feed.view.others) == ("mine", "")
    assert await reachable(feed, ["mine", "theirs", "newer", "last"]) == {"mine"}


async def test_runs_from_before_the_latest_stay_out_of_reach(journal, start, debate):
    for id in ("old", "latest"):
        start(id, debate).finish()
    feed = Feed(journal, None)
    start("new", debate).finish()  # Between two looks.
    feed.refresh()

    assert feed.view.run == "new"
    assert "Latest?" in feed.view.others and "Old?" not in feed.view.others
    assert await reachable(feed, ["old", "latest", "new", "last", "n"]) == {"latest", "new"}


async def test_an_old_run_is_followed_under_a_batch_that_is_listed_in_part(journal, start, debate):
    old = start("old", debate).play(1)
    feed = Feed(journal, None)
    batch = [start(f"row{n}", debate) for n in range(MOST_LISTED + 7)]
    feed.refresh()

    assert feed.view.run == "old"
    assert f"{len(batch)} more running" in feed.view.others
    assert feed.view.others.count("?run=") == MOST_LISTED and "And 7 more" in feed.view.others

    old.finish()
    feed.refresh()
    assert feed.view.run == batch[-1].id
    assert "Old?</span> <small><b" in feed.view.others and "Finished" in feed.view.others


async def test_another_servers_look_at_a_killed_run_is_not_a_start(journal, start, debate):
    start("killed", debate).play(1).kill()
    start("latest", debate).finish()
    feed, [killed], real = Feed(journal, None), journal.runs()[1:], journal.runs
    journal.runs = lambda: [real()[0], killed._replace(status="running")]
    feed.refresh()

    assert (feed.view.run, feed.view.others) == ("latest", "")


async def test_a_run_that_cannot_be_read_says_why(journal, start, debate):
    start("newer", debate).finish()
    with closing(sqlite3.connect(journal.path)) as database, database:
        database.execute("""UPDATE events SET data = '{"event": "unheard-of"}' WHERE seq = 2""")

    assert "upgrade this one" in Feed(journal, None).view.body
