"""The real console in a pseudo-terminal: its first paint, and how soon it shows a typed key."""

import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.loopback import COMMITTEE, MODEL, scratch
from benchmarks.ratio import Ratio, report
from benchmarks.streaming import streaming_server

TURNS = 2_000
CALLS = 25  # Streamed in each measure.
CHOICES = ("--model", MODEL, "--protocol", "marathon.yml")
KEY_LIMIT = 0.1  # Seconds.
PATIENCE = 120

BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("hard question")

Bare().run()
"""
# Five seats vote, 500 times over.
MARATHON = """
roles: {members: 5}
steps:
  - id: days
    repeat: 5
    steps:
      - id: sittings
        repeat: 10
        steps:
          - id: hours
            repeat: 10
            steps:
              - id: votes
                ask: members
                sees: [question]
                prompt: Vote.
                returns: {vote: position, reason: text}
  - stop: done
"""


class Terminal:
    def __init__(self, keyboard: int) -> None:
        self.keyboard = keyboard
        self.output = b""
        self._letters = map(chr, count(0x4E00))  # None of these is on the screen until typed.

    def type(self, text: str) -> None:
        os.write(self.keyboard, text.encode())

    def read(self, seconds: float) -> None:
        if select.select([self.keyboard], [], [], seconds)[0]:
            self.output += os.read(self.keyboard, 1 << 16)

    def wait_for(self, text: str) -> None:
        deadline, start = time.perf_counter() + PATIENCE, 0
        while self.output.find(text.encode(), start) < 0:
            if time.perf_counter() > deadline:
                raise TimeoutError(f'The console never showed "{text}".')
            start = max(0, len(self.output) - len(text.encode()))
            self.read(1)

    def command(self, line: str) -> None:
        self.output = b""
        self.type(f"\x15\x1b[200~{line}\x1b[201~\r")

    def key_delays(self, until: str) -> list[float]:
        """Types about twenty keys a second, and times each until it is drawn."""
        delays: list[float] = []
        deadline = time.perf_counter() + PATIENCE
        while not delays or until.encode() not in self.output:
            letter, start = next(self._letters), time.perf_counter()
            if start > deadline:
                raise TimeoutError(f'The console never showed "{until}".')
            self.type(f"\x7f{letter}")
            self.wait_for(letter)
            delays.append(time.perf_counter() - start)
            while (left := start + delays[-1] + 0.05 - time.perf_counter()) > 0:
                self.read(left)
        return delays


@contextmanager
def terminal(command: list[str]) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    environment = os.environ | {"TERM": "xterm-256color", "PYTHONUTF8": "1"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, env=environment, **streams) as process:
        os.close(theirs)
        try:
            yield Terminal(ours)
        finally:
            process.kill()
            os.close(ours)


def first_paint(command: list[str]) -> float:
    start = time.perf_counter()
    with terminal(command) as screen:
        screen.wait_for("hard question")
        return time.perf_counter() - start


def long_run(url: str) -> str:
    """Journals a run that pauses after `TURNS` turns, and returns its id."""
    ask = ["ask", "Should we?", *CHOICES, "--api-base", url, "--max-calls", str(TURNS)]
    done = subprocess.run([*COMMITTEE, *ask, "--quiet", "--json"], capture_output=True)
    return json.loads(done.stdout)["run"]


def measure() -> list[Ratio]:
    with scratch(), streaming_server() as url:
        commands = (COMMITTEE, [sys.executable, "-c", BARE])
        paints = [list(map(first_paint, commands)) for _ in range(5)]
        ours, bare = map(min, zip(*paints, strict=True))
        ratios = [Ratio("First paint over a bare Textual app's", ours / bare, 3)]

        Path("marathon.yml").write_text(MARATHON)
        run = long_run(url)
        # Each command, what the console shows when it is done, and what it is measured as.
        script = [
            ("PRESENT Should we?", "Up to", "litellm imports"),
            ("RUN", "would pass", "five seats stream"),
            (f"OPEN {run}", f"{TURNS:,} calls", f"{TURNS:,} turns are opened"),
            (f"MODEL {url}", "Every seat", ""),
            (f"BUDGET {TURNS + CALLS} calls", "A run pauses", ""),
            ("RUN", f"cap of {TURNS + CALLS:,}", f"five seats stream after {TURNS:,} turns"),
        ]
        options = [*CHOICES, "--api-base", url, "--max-calls", str(CALLS)]
        with terminal([*COMMITTEE, "console", *options]) as screen:
            screen.wait_for("Maya")
            for line, ending, name in script:
                screen.command(line)
                delays = screen.key_delays(ending)
                if name:
                    usual, slowest = median(delays) * 1000, max(delays) * 1000
                    detail = f"({slowest:.0f} ms; median {usual:.0f} ms, {len(delays)} keys)"
                    title = f"Slowest key over 100 ms while {name}"
                    ratios.append(Ratio(title, max(delays) / KEY_LIMIT, 1, detail=detail))
    return ratios


if __name__ == "__main__":
    report(measure())
