"""What the engine adds to a model's own time, and how much of its prompts a cache can reuse."""

import asyncio
from itertools import takewhile
from pathlib import Path

from benchmarks.loopback import MODEL, ROOT, model_server, requests_seen, scratch
from benchmarks.ratio import Ratio, report
from moollm_committee.journal.state import RunState
from moollm_committee.runs import Client, RunOptions
from moollm_committee.specs.protocols.types import Ask
from tests.support.billing import OpenAIBilling
from tests.support.filling import prose

DELAY = 1.0
DISAGREEMENT = {"same_finding": False, "satisfied": False}  # Keeps protocols on their long paths.


async def deliberate(url: str, protocol: str, stream: bool = False, **more: object) -> RunState:
    async with Client() as client:
        roles = client.library.protocol(protocol).roles
        seats = {name: "openai/other" for name, role in roles.items() if role.unlike}
        options = RunOptions(
            question="Should we take the client?", protocol=protocol, seats=seats,
            model=MODEL, api_base=url, seed=1, remember=False,
        )  # fmt: skip
        run = await client.start(client.plan(options | more))
        outcome = await run.advance(yes=True, stream=stream)
        assert outcome.status != "failed", outcome.error
        return run.state


def waits(state: RunState) -> int:
    """The critical path: the calls of each round's longest turn, or of all that go in turn."""
    steps = state.plan.protocol.all_steps()
    in_turns = {step.id for step in steps if isinstance(step, Ask) and step.in_turns}
    step_of = {began.round: began.step for began in state.rounds}
    longest: dict[object, int] = {}
    for it in state.requests:
        group = it.place if step_of[it.round] in in_turns else it.round
        longest[group] = max(longest.get(group, 0), len(state.replies[it.place]))
    return sum(longest.values())


def critical_path(url: str, protocol: str, stream: bool) -> Ratio:
    before = len(requests_seen(url))
    state = asyncio.run(deliberate(url, protocol, stream))
    log = requests_seen(url)[before:]
    return Ratio(
        f"Time over the critical path, {protocol}{', streamed' * stream}",
        span(log) / (waits(state) * DELAY),
        1.10 if stream else 1.05,
        detail=f"({len(log)} calls, {waits(state)} in sequence)",
    )


def critical_path_with_cache(url: str) -> Ratio:
    """Options are given, so that the members' round comes first, and one of them goes ahead."""
    Path("large.md").write_text(prose(200_000), "utf-8")
    before = len(requests_seen(url))
    given = {"model": OpenAIBilling.model, "files": ["large.md"], "options": ["yes", "no"]}
    state = asyncio.run(deliberate(url, "adversarial-committee", **given))
    log = requests_seen(url)[before:]
    steps = waits(state) + sum(seen["stream"] for seen in log)  # Only one that goes ahead streams.
    name = "Time over the critical path, adversarial-committee, 200 KB file cached"
    return Ratio(name, span(log) / (steps * DELAY), 1.05, detail=f"({steps} in sequence)")


def critical_path_with_lookups() -> Ratio:
    """Each turn that has tools makes two or three look-ups at once, and then replies."""
    uses = {
        "search": {"query": "fork reuses a reply"},
        "calculate": {"code": "sum(1.05**n for n in range(36))"},
        "read_file": {"path": "runs.md"},
    }
    with model_server(DELAY, use=uses) as url:
        state = asyncio.run(deliberate(url, "adversarial-committee", workspace=ROOT / "docs"))
        log, lookups = requests_seen(url), sum(map(len, state.lookups.values()))
    detail = f"({lookups} look-ups, {len(log)} calls, {waits(state)} in sequence)"
    name = "Time over the critical path, adversarial-committee, with look-ups"
    return Ratio(name, span(log) / (waits(state) * DELAY), 1.05, detail=detail)


def span(log: list[dict]) -> float:
    return max(seen["answered"] for seen in log) - min(seen["received"] for seen in log)


def common_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def prefix_reuse(url: str) -> Ratio:
    Path("brief.md").write_text((ROOT / "docs/protocols.md").read_text("utf-8")[:10_000], "utf-8")
    before = len(requests_seen(url))
    asyncio.run(deliberate(url, "adversarial-committee", files=["brief.md"]))
    log = requests_seen(url)[before:]

    def reusable(seen: dict) -> int:
        finished = (it["prompt"] for it in log if it["answered"] <= seen["received"])
        return max((common_start(seen["prompt"], it) for it in finished), default=0)

    share = sum(map(reusable, log)) / sum(len(seen["prompt"]) for seen in log)
    return Ratio("Prompt text that repeats a finished prefix, 10 KB file", share, 0.8, True)


def measure() -> list[Ratio]:
    with scratch(), model_server(DELAY, DISAGREEMENT) as url:
        protocols = sorted(Client().library.names("protocol"))
        paths = [critical_path(url, name, stream) for stream in (False, True) for name in protocols]
        return [
            *paths,
            critical_path_with_cache(url),
            critical_path_with_lookups(),
            prefix_reuse(url),
        ]


if __name__ == "__main__":
    report(measure())
