"""The largest request about a 4 MB workspace, when every seat reads all that it may."""

import asyncio
import json
from pathlib import Path

from benchmarks.cost import reply
from benchmarks.engine import DISAGREEMENT, deliberate
from benchmarks.loopback import scratch
from benchmarks.ratio import Ratio, report
from tests.support.filling import prose
from tests.support.server import Json, Seen, Server, Use

FILES, FILE_BYTES = 100, 40_000
TEXT_TOKENS = 300
PROTOCOLS = ("adversarial-committee", "adversarial-proposal", "adversarial-planning", "adversaria")


def respond(seen: Seen) -> Use | Json:
    if seen.tools:
        return Use(read_file={"path": f"{len(seen.results)}.md"})
    return reply(seen, TEXT_TOKENS) | DISAGREEMENT


def measure() -> list[Ratio]:
    ratios = []
    with scratch(), Server() as server:
        server.respond = respond
        Path("papers").mkdir()
        for n in range(FILES):
            Path(f"papers/{n}.md").write_text(prose(FILE_BYTES, str(n)).replace(". ", ".\n"))
        for protocol in PROTOCOLS:
            server.requests.clear()
            asyncio.run(deliberate(server.url, protocol, workspace="papers"))
            largest = max(len(json.dumps(seen.body)) for seen in server.requests)
            name, detail = f"Largest request in KB, {protocol}", f"({len(server.requests)} calls)"
            ratios.append(Ratio(name, largest / 1000, 100, detail=detail))
    return ratios


if __name__ == "__main__":
    report(measure())
