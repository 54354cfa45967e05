import msgspec
import pytest

from moollm_committee.batch.cluster.messages import JobMessage, ResultMessage
from moollm_committee.journal.events import Capped
from moollm_committee.runs import Client
from tests.support.command import write
from tests.support.debates import on
from tests.support.looking import READ, inquiry, looking, office, results

worker = pytest.importorskip("moollm_committee.batch.cluster.worker")


@pytest.mark.parametrize("is_inside", [True, False])
async def test_a_worker_searches_only_its_own_folder(server, project, home, monkeypatch, is_inside):
    office()
    write("there/office/terms/lease.md", "The worker's copy.")
    server.respond = looking(READ)
    root = "office" if is_inside else home
    async with Client() as here:
        asked = on(server, question="Is it?", protocol=inquiry()[1], size=2, workspace=root)
        job = JobMessage(
            here.journal.bundle((await here.start(here.plan(asked))).id), Capped(), False
        )
    monkeypatch.setenv("COMMITTEE_HOME", str(project / "its-home"))
    async with Client(project / "there") as there:
        answer = await worker._Worker(there, "w", print).run_job(msgspec.json.encode(job).decode())
    refusal = msgspec.json.decode(answer, type=ResultMessage).refusal
    if is_inside:
        assert not refusal and "The worker's copy." in results(server)[0]
    else:
        assert "outside the worker's folder" in refusal[0] and not server.requests
