"""A debate on the embedded model, over the time that llama.cpp itself reports."""

import asyncio
import logging
import resource
import time
from logging.handlers import BufferingHandler

from benchmarks.loopback import scratch
from benchmarks.quality import CASES, finished
from benchmarks.ratio import Ratio, report


def measure() -> list[Ratio]:
    calls, log = (
        BufferingHandler(10_000),
        logging.getLogger("moollm_committee.models.embedded.completion"),
    )
    log.addHandler(calls)
    log.setLevel(logging.DEBUG)
    with scratch():
        start = time.monotonic()  # The model's loading is included.
        asyncio.run(finished("DEBATE", question=CASES["cases"][1]["question"], protocol="quick"))
        took = time.monotonic() - start
    keys = ("prompt_n", "prompt_ms", "predicted_n", "predicted_ms")
    read, reading, written, writing = (sum(it.timings[key] for it in calls.buffer) for key in keys)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    detail = (
        f"({took:.0f} s, {memory:.1f} GB; read {read} tokens at {1000 * read / reading:.0f} a "
        f"second, wrote {written} at {1000 * written / writing:.1f})"
    )
    ratio = 1000 * took / (reading + writing)
    return [Ratio("Embedded run, over llama.cpp's own time", ratio, 1.15, detail=detail)]


if __name__ == "__main__":
    report(measure())
