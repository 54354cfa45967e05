"""Stored runs as the rows of a table. It imports little, so that listing runs is quick."""

import time
from collections.abc import Iterable, Iterator

from moollm_committee.journal.index import Listing

HEADINGS = ("RUN", "STARTED", "STATUS", "DECISION", "QUESTION")

_DEEPEST = 4  # Forks of forks are indented no further, to leave room for their words.


def rows(families: Iterable[tuple[int, Listing]], brief: bool) -> Iterator[tuple[str, ...]]:
    """`brief` ones leave room for the question in 80 columns."""
    for depth, run in families:
        # A trial is meant to stop after its debate, so it waits for nobody.
        status = "ended" if run.trial and run.status in ("paused", "interrupted") else run.status
        # Beside a "no" or a tie, "accepted" and "decided" would mislead.
        status = "finished" if status in ("accepted", "decided") else status
        verdict = _cut(run.verdict.partition(" (")[0], 13) if brief else _cut(run.verdict, 32)
        yield run.id, _started(run, brief), status, verdict, _about(run, depth)


def _started(run: Listing, brief: bool) -> str:
    then, now = time.localtime(run.created), time.localtime()
    if not brief:
        return time.strftime("%Y-%m-%d %H:%M", then)
    if then[:3] == now[:3]:
        return time.strftime("%H:%M", then)
    return time.strftime("%b %d" if then.tm_year == now.tm_year else "%b %Y", then)


def _about(run: Listing, depth: int) -> str:
    question = run.question.partition("\n\n")[0]
    branch = "└" + "─" * min(depth - 1, _DEEPEST) + " " if depth else ""
    if run.trial:
        return f"{branch}trial: {run.trial}"
    return f"{branch}fork: {question}" if run.parent else question


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"
