"""The report's links to its runs' records."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from moollm_committee.batch.results import report
from moollm_committee.journal.events import Noted
from moollm_committee.journal.store import Journal
from tests.release.conftest import RELEASES
from tests.release.record import DATABASES
from tests.support.browser import browser_page, needs_chromium
from tests.support.debates import saying
from tests.support.server import Status

SECRET = "The landlord has agreed to sell the whole building to a rival."


def linked():
    """The text of each record that the report links to, by run."""
    page = BeautifulSoup(Path("out/report.html").read_text("utf-8"), "lxml")
    paths = [Path("out", link["href"]) for link in page("a")]
    return {path.stem: path.read_text("utf-8") for path in paths}


def test_each_arm_and_repeat_links_to_its_own_record(batch, committee):
    batch.write([{"id": "../../a b?#", "question": "Is it?"}, {"id": "b", "question": "Is it so?"}])
    assert batch("--compare", "solo", "--repeats", 2).code == 0

    runs = [line["run"] for line in batch.results]
    assert len(runs) == 8
    assert linked() == {run: committee("show", run, "--format", "html").out for run in runs}
    assert len(list(Path("out/report-records").iterdir())) == 8


def test_no_record_holds_a_private_fact_although_the_judge_saw_it(batch, server):
    batch.write(1, private_facts=[SECRET])
    server.respond = saying(SECRET)
    assert batch("--compare", "solo").json["judge"]["runs"]["finished"]

    assert SECRET in Path("out/results.jsonl").read_text("utf-8")
    assert len(linked()) == 2
    for path in (Path("out/report.html"), *Path("out/report-records").iterdir()):
        assert SECRET not in path.read_text("utf-8")


def test_going_on_writes_only_the_records_that_changed(batch, server):
    batch.write(3)
    server.respond = lambda seen: Status(400, "Not today.") if "Is 1 " in seen.prompt else None
    batch(protocol="solo")
    kept, failed, added_to = (line["run"] for line in batch.results)
    assert "Not today." in linked()[failed]
    for run in (kept, added_to):  # A file that is written again is no longer the linked one.
        Path(run).hardlink_to(f"out/report-records/{run}.html")

    server.respond = lambda seen: None
    Journal().append(Journal().state(added_to), Noted("An afterthought."))
    batch(protocol="solo")

    assert "Not today." not in linked()[failed]
    assert Path(kept).samefile(f"out/report-records/{kept}.html")
    assert not Path(added_to).samefile(f"out/report-records/{added_to}.html")


def test_only_the_questions_that_the_report_names_get_records(batch, server, monkeypatch):
    monkeypatch.setattr(report, "MOST_QUESTIONS", 1)
    batch.write(3)
    server.respond = lambda seen: Status(400) if "Is 2 " in seen.prompt else None
    batch(protocol="solo")

    listed, _, failed = (line["run"] for line in batch.results)
    written = {path.stem for path in Path("out/report-records").iterdir()}
    assert linked().keys() == written == {listed, failed}


def test_a_lost_journal_keeps_the_records_and_leaves_no_dead_link(batch, home):
    batch.write(2)
    batch(protocol="solo")
    kept, deleted = (line["run"] for line in batch.results)
    shutil.rmtree(home)
    Path(f"out/report-records/{deleted}.html").unlink()

    assert batch(protocol="solo").code == 0
    assert linked().keys() == {kept}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_folder_gains_its_records(release, committee, server, home, project):
    for part in ("yaml", "project"):
        shutil.copytree(release / part, project, dirs_exist_ok=True)
    Path("out").mkdir()
    for name, path in DATABASES.items():
        dump = (release / name).read_text("utf-8")
        dump = dump.replace("<project>", str(project)).replace("<server>", server.url)
        with closing(sqlite3.connect(path.format(home=home))) as database:
            database.executescript(dump)
    batch = ["batch", "questions.csv", "--out", "out", "--committee", "board.yml"]
    assert committee(*batch, *committee.model).code == 0

    assert len(linked()) == 3
    for run, record in linked().items():
        assert record == committee("show", run, "--format", "html").out


def test_a_record_is_not_sent_to_a_model_with_its_folder(batch, committee, server):
    batch.write(1)
    batch(protocol="solo")
    Path("notes.txt").write_text("Mine.")
    Path("questions.jsonl").unlink()
    committee.ask("--protocol", "solo", "--file", "notes.txt", "--file", "out/*/*.html")

    assert "Mine." in server.requests[-1].prompt
    assert "Is 0 lucky?" not in server.requests[-1].prompt


@needs_chromium
def test_a_link_works_from_a_copy_of_the_folder(batch, tmp_path):
    batch.write(2)
    batch(protocol="solo")
    sent = Path("out").rename(tmp_path / "sent #1")

    async def follow():
        async with browser_page() as page:
            await page.goto((sent / "report.html").as_uri())
            await page.get_by_role("row", name="Is 1 lucky?").get_by_role("link").click()
            await page.locator("#verdict").wait_for()
            return await page.inner_text("h1")

    assert asyncio.run(follow()) == "Is 1 lucky?"
