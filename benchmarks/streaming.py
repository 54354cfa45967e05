"""A model server that streams as a capable model does: long Markdown, a token at a time.

`python -m benchmarks.streaming` prints its URL and serves until it is ended.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from benchmarks.loopback import ROOT
from tests.support.filling import prose
from tests.support.server import Answer, Fault, Json, Server, _Handler

TOKEN = 4  # Characters.
TOKENS_A_SECOND = 80


def reply(seed: int) -> str:
    """About 2,700 characters, with most of what Markdown has. No two are alike."""
    parts = count()

    def words(size: int) -> str:
        return prose(size, f"{seed} {next(parts)}").strip()

    points = [f"- **{words(20)}**: {words(140)} `{words(12)}`" for _ in range(4)]
    rows = [f"| {words(12)} | {n * 1200:,} | {words(50)} |" for n in range(1, 5)]
    return "\n\n".join(
        [
            f"## {words(30)}",
            f"{words(250)} *{words(30)}* {words(200)}",
            "\n".join(points),
            "\n".join(["| Option | Cost | Risk |", "|---|---:|---|", *rows]),
            f"> {words(160)}",
            "```python\nfor month in range(12):\n    cash += income[month] - rent\n```",
            "\n".join(f"{n}. {words(120)}" for n in (1, 2, 3)),
            words(450),
        ]
    )


class _Paced(_Handler):
    def _send_stream(self, events: list[str], fault: Fault | None) -> None:
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in map(str.encode, [*events, ""]):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(event), event))
            time.sleep(1 / TOKENS_A_SECOND)


class Streaming(Server):
    def __init__(self) -> None:
        super().__init__()
        seeds = count()
        self.respond = lambda seen: {"reason": reply(next(seeds))}
        self._http.RequestHandlerClass = _Paced

    def deltas_of(self, answer: Answer) -> tuple[list[Json], str]:
        starts = range(0, len(answer.text), TOKEN)
        return [{"content": answer.text[at : at + TOKEN]} for at in starts], "stop"


@contextmanager
def streaming_server() -> Iterator[str]:
    """Yields its URL."""
    command = [sys.executable, "-m", __name__]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


if __name__ == "__main__":
    with Streaming() as running:
        print(running.url, flush=True)
        running.closing.wait()
