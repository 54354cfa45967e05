import asyncio
import json
import os
import re
import sys
import threading
from contextlib import aclosing, asynccontextmanager
from importlib import metadata

import pytest

from moollm_committee import deliberate_async, resume_async
from tests.support.checking import INVENTED, TERMS
from tests.support.command import write
from tests.support.debates import QUESTION, on
from tests.support.reviewing import finding, repository, reviewers

mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")

from moollm_committee.mcp_server.policy import ServerPolicy  # noqa: E402
from moollm_committee.mcp_server.service import Service  # noqa: E402
from moollm_committee.mcp_server.tools import build  # noqa: E402

BUILDER = """\
protocol: builder
roles: {members: 1..9}
steps: [{id: building, exec: build, sees: [question]}, {stop: built}]
"""


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def ask(self, **arguments):
        return await self("deliberate", **{"question": QUESTION, "protocol": "quick"} | arguments)

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture
def folder(project):
    (project / "folder").mkdir()
    return (project / "folder").resolve()


@pytest.fixture
def connect(folder, server):
    @asynccontextmanager
    async def connected(private=False, **flags):
        policy = ServerPolicy(
            folder, {"model": "openai/mock", "api_base": server.url} | flags, private
        )
        async with aclosing(Service(policy)) as service, mcp.Client(build(service)) as client:
            yield Agent(client)

    return connected


@pytest.fixture
def gate(server):
    """Holds the cross-examination back until it is set."""
    event = threading.Event()
    server.respond = lambda seen: (
        None if "Cross-examine" not in seen.prompt or event.wait(60) else ""
    )
    yield event
    event.set()


async def test_a_server_with_no_model_takes_the_seats_of_config_yml(connect, home):
    (home / "config.yml").write_text("model: openai/usual\nseats: {joe: openai/other}")
    async with connect(model=None) as agent:
        models = (await agent.ask())["models"]
    assert (models["maya"], models["joe"]) == ("openai/usual", "openai/other")


async def test_the_command_serves_a_whole_decision_over_stdio(folder, server):
    (folder / "client.txt").write_text("They pay on net 90 terms.")
    arguments = ["-m", "moollm_committee", "mcp", "--folder", str(folder)]
    arguments += ["--model", "openai/mock", "--api-base", server.url]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments, env={**os.environ})

    async with mcp.Client(command) as client:
        agent = Agent(client)
        listed = await agent("list_committees")
        result = await agent.ask(files=["client.txt"], wait=120)
        record = await agent("get_record", run=result["run"])

    protocols = {it["name"]: it for it in listed["protocols"]}
    assert "Maya" in next(it for it in listed["committees"] if it["name"] == "default")["members"]
    assert "executor" not in protocols["adversarial-planning"]["inputs"]
    assert (result["status"], result["decision"]["winner"]) == ("accepted", "yes")
    assert "net 90" in server.requests[0].prompt
    assert record["result"].startswith(f"# {QUESTION}")


async def test_a_run_outlasts_the_request_that_started_it(connect, server, gate):
    async with connect() as agent:
        progress = asyncio.Event()

        async def heard(done, total, round):
            if round == "Cross-examination":
                progress.set()

        arguments = {"question": QUESTION, "protocol": "quick", "wait": 600}
        call = asyncio.create_task(
            agent.client.call_tool("deliberate", arguments, progress_callback=heard)
        )
        await asyncio.wait_for(progress.wait(), 60)
        call.cancel()  # As a client does at its timeout.

        [listed] = (await agent("list_runs"))["runs"]
        during = await agent("get_run", run=listed["run"], after=0, wait=0)
        gate.set()
        after = await agent("get_run", run=listed["run"], after=during["turns"])

    assert (during["status"], after["status"]) == ("running", "accepted")
    heard_so_far = [turn["round"] for turn in during["new_turns"]]
    assert heard_so_far == ["Framing", *["Opening statements"] * 5]
    assert after["new_turns"][0]["round"] == "Cross-examination"
    assert len(server.requests) == 18


async def test_a_run_can_be_stopped_and_outlasts_the_server(connect, gate):
    async with connect() as agent:
        run = (await agent.ask(wait=0))["run"]
        assert (await agent("stop_run", run=run))["status"] == "interrupted"
        assert (await agent("resume_run", run=run, wait=0))["status"] == "running"
    gate.set()
    async with connect() as agent:
        assert (await agent("get_run", run=run))["status"] == "interrupted"
        assert (await agent("resume_run", run=run))["status"] == "accepted"


async def test_a_client_answers_checkpoints_and_sees_nothing_private(connect, folder, server):
    server.respond = lambda seen: {"same_finding": False, "strengths": "For your eyes only."}
    proceed = {"proceed": True}

    async with connect() as agent:
        asked = {"protocol": "adversarial-proposal", "inputs": {"interactive": True}}
        run = (await agent.ask(**asked, out="plans"))["run"]
        assert "proceed" in await agent.refusal("resume_run", run=run, answer={"procede": True})
        await agent("resume_run", run=run, answer=proceed)
        second = await agent("get_run", run=run, after=0)
        done = await agent("resume_run", run=run, answer=proceed)

    assert (second["status"], done["status"]) == ("paused", "accepted")
    assert second["new_turns"] and second["pending"]["material"] == "[private]"
    assert "For your eyes only." not in str(second)
    assert "For your eyes only." in (folder / "plans" / "review-for-A.md").read_text()


async def test_only_a_person_gives_an_approval(connect, server):
    async with connect(seats={"challenger": "openai/other"}) as agent:
        run = (await agent.ask(protocol="adversarial-planning"))["run"]

        refusal = await agent.refusal("resume_run", run=run, answer={"proceed": True})
        assert f"committee resume {run}" in refusal
        assert (await agent("resume_run", run=run, yes=True))["status"] == "paused"
        assert not server.requests

        await resume_async(run, yes=True)
        assert (await agent("get_run", run=run))["result"]["outcome"] == "planned"
        assert (await agent.ask())["status"] == "accepted"  # It has no challenger.


async def test_one_budget_covers_every_run(connect, server):
    async with connect(max_calls=20) as agent:
        first, second = await agent.ask(), await agent.ask(max_calls=99)
        again = await agent("resume_run", run=second["run"])

    assert [it["status"] for it in (first, second, again)] == ["accepted", "paused", "paused"]
    assert "only a person can raise it" in again["next"]
    assert len(server.requests) == 18 + 1  # The second run has its ballot.


async def test_the_command_for_a_spent_budget_finishes_the_run(connect, committee):
    async with connect(max_calls=3) as agent:
        paused = await agent.ask()
    command = paused["next"].partition("with: committee ")[2].split()
    assert (await asyncio.to_thread(committee, *command)).code == 0


async def test_a_checkpoint_comes_with_answers_that_fit(connect):
    async with connect() as agent:
        paused = await agent.ask(protocol="adversarial-proposal", inputs={"interactive": True})
        yes, no = map(json.loads, re.findall("{.*?}", paused["next"]))
        ended = await agent("resume_run", run=paused["run"], answer=no)
    assert (yes, ended["result"]["outcome"]) == ({"proceed": True}, "declined")


async def test_nothing_outside_the_folder_is_read_or_written(connect, project, folder, server):
    (project / "outside.yml").write_text("committee: {name: Outside, members: [maya, joe]}")
    (folder / "committees").mkdir()
    (folder / "committees" / "linked.yml").symlink_to(project / "outside.yml")
    (folder / "up").symlink_to(project)
    elsewhere = await deliberate_async(QUESTION, **on(server, max_calls=0))
    paths = ["../outside.yml", str(project / "outside.yml"), "up/outside.yml"]
    attempts = [{key: path} for key in ("committee", "protocol", "rubric", "out") for path in paths]
    attempts += [{"files": [path]} for path in paths] + [{"committee": "linked"}]

    async with connect() as agent:
        for attempt in attempts:
            assert "lies outside" in await agent.refusal("deliberate", question="Go?", **attempt)
        assert "git" in await agent.refusal("deliberate", question="Go?", out=".git/hooks")
        assert "not a path" in await agent.refusal("deliberate", question="Go?", out="a\0b")
        for tool in ("get_run", "get_record", "resume_run", "stop_run"):
            assert "outside" in await agent.refusal(tool, run=elsewhere.run)
        assert await agent("list_runs") == {"runs": []}
    assert not server.requests


async def test_a_client_chooses_no_model_or_command(connect, home, folder, server):
    (home / "config.yml").write_text("commands: {build: {run: [echo, built]}}")
    (folder / "builder.yml").write_text(BUILDER)
    (folder / "own.yml").write_text("committee: {name: Own, members: [joe], model: local/a.gguf}")
    attempts = [
        ({"protocol": "builder.yml"}, "would run a command"),
        ({"protocol": "adversarial-planning", "inputs": {"executor": "build"}}, "a command"),
        ({"committee": "own.yml"}, "a shared file cannot name"),
    ]

    async with connect() as agent:
        for attempt, cause in attempts:
            assert cause in await agent.refusal("deliberate", question="Go?", **attempt)
        await agent.ask(protocol="solo", model="openai/other", seats={"maya": "openai/other"})

    assert {seen.model for seen in server.requests} == {"mock"}


def test_a_missing_extra_or_folder_names_the_remedy(committee, monkeypatch):
    def missing(name):
        raise metadata.PackageNotFoundError(name)

    assert "does not exist" in committee("mcp", "--folder", "nowhere").err
    for version in (missing, lambda name: "1.9.0"):
        monkeypatch.setattr(metadata, "version", version)
        refused = committee("mcp")
        assert refused.code == 2
        assert 'pip install "moollm-committee[mcp]"' in refused.err


async def test_a_review_reads_only_the_change_inside_the_folder(connect, folder, server):
    repository()
    write("shop/cart.py", "OUTSIDE = 1\n")
    write(folder / "fees.py", "fee = price * 100\n")
    server.respond = reviewers(Ines=[finding(file="fees.py", quote="fee = price * 100")])
    async with connect() as agent:
        result = await agent("review", diff="main", fail_on="high", wait=120, model="openai/other")
        record = await agent("get_record", run=result["run"], format="sarif")
        for asked in (
            {"paths": ["../shop/cart.py"]},
            {"paths": ["../shop"], "diff": True},
            {"workspace": ".."},
        ):
            assert "lies outside" in await agent.refusal("review", **asked)
    assert (result["status"], result["result"]["reviewed"]) == ("escalated", ["fees.py"])
    assert '"startLine": 1' in record["result"]
    assert not any("OUTSIDE" in seen.prompt or seen.model != "mock" for seen in server.requests)


async def test_a_work_inside_the_folder_is_graded_against_its_sources(connect, folder):
    write(folder / "memo.md", INVENTED)
    write(folder / "terms.md", TERMS)
    outside = str(write("secret.md", TERMS).resolve())
    async with connect() as agent:
        result = await agent("evaluate", work="memo.md", files=["terms.md"], wait=120)
        assert "outside" in await agent.refusal("evaluate", work=outside)
        assert "outside" in await agent.refusal("evaluate", work="memo.md", files=[outside])
    assert (result["status"], result["evaluation"]["unsourced"]) == ("escalated", ["$1,500"])
