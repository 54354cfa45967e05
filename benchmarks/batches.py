"""What a batch adds to its calls: in throughput, in CPU, and as the file grows.

`python -m benchmarks.batches bare URL` is the yardstick: it sends the requests on its standard
input through litellm alone.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.loopback import COMMITTEE, MODEL, ROOT, model_server, requests_seen, scratch
from benchmarks.ratio import Ratio, report

IN_FLIGHT = 50
DELAY = 1.0
DEBATE = ("--protocol", "quick")
# A run's own overhead, with nothing to spread it over.
ONE_CALL = ("--protocol", "solo", "--option", "yes", "--option", "no")


class Cost(NamedTuple):
    seconds: float
    cpu: float
    memory: int


def spawn(command: list[str], given: str = "") -> Cost:
    began = time.monotonic()
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True, env=environment
    ) as process:
        process.stdin.write(given)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def batch(url: str, questions: int, arm: tuple[str, ...]) -> Cost:
    file = Path(tempfile.mkdtemp(dir="."), "questions.txt")
    file.write_text("".join(f"Should we renew client {n}?\n" for n in range(questions)))
    options = ["--model", MODEL, "--api-base", url, "--concurrency", str(IN_FLIGHT), "--quiet"]
    return spawn([*COMMITTEE, "batch", str(file), "--out", f"{file}.out", *options, *arm])


def throughput(calls: list[dict[str, Any]]) -> float:
    span = max(it["answered"] for it in calls) - min(it["received"] for it in calls)
    return len(calls) * DELAY / IN_FLIGHT / span


def against_litellm(name: str, questions: int, arm: tuple[str, ...]) -> list[Ratio]:
    """Each side's CPU is net of a run with one question, which holds the imports."""
    with model_server(DELAY) as url:
        start = batch(url, 1, arm)
        few = len(requests_seen(url))
        whole = batch(url, questions, arm)
        seen = requests_seen(url)
        bare_start, bare_whole = (
            spawn([sys.executable, "-m", __spec__.name, "bare", url], json.dumps(part))
            for part in ([it["body"] for it in part] for part in (seen[:few], seen[few:]))
        )
        bare_calls = requests_seen(url)[len(seen) + few :]
    calls = seen[few:]
    ours, bare = whole.cpu - start.cpu, bare_whole.cpu - bare_start.cpu
    each = 1000 / (len(calls) - few)
    return [
        Ratio(
            f"{name}: throughput over what {IN_FLIGHT} in flight allow",
            throughput(calls),
            0.9,
            at_least=True,
            detail=f"{len(calls):,} calls; bare litellm reaches {throughput(bare_calls):.2f}",
        ),
        Ratio(
            f"{name}: CPU for each call over bare litellm's",
            ours / bare,
            1.5,
            detail=f"{ours * each:.1f} ms against {bare * each:.1f} ms",
        ),
    ]


def growth() -> list[Ratio]:
    """With no delay, so that nothing hides the batch's own time."""
    with model_server(0) as url:
        start, small, large = (batch(url, n, ("--protocol", "vote")) for n in (1, 200, 2000))
    slow, quick = (large.seconds - start.seconds) / 1999, (small.seconds - start.seconds) / 199
    return [
        Ratio("Batch: time for each of 2,000 questions over each of 200", slow / quick, 1.1),
        Ratio("Batch: peak memory for 2,000 questions over 200", large.memory / small.memory, 1.2),
    ]


def measure() -> list[Ratio]:
    with scratch():
        return [
            *against_litellm("Batch of debates", 200, DEBATE),
            *against_litellm("Batch of single calls", 1500, ONE_CALL),
            *growth(),
        ]


async def bare(url: str, bodies: list[dict[str, Any]]) -> None:
    os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_MODE="PRODUCTION")
    import litellm

    async def caller() -> None:
        while bodies:
            await litellm.acompletion(**bodies.pop() | {"model": MODEL}, api_base=url, api_key="-")

    await asyncio.gather(*(caller() for _ in range(IN_FLIGHT)))


if __name__ == "__main__":
    if sys.argv[1:2] == ["bare"]:
        asyncio.run(bare(sys.argv[2], json.load(sys.stdin)))
    else:
        report(measure())
