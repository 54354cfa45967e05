"""The API's functions. Each is written once, as a coroutine, and has a twin that blocks."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Generator, Mapping, Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Unpack

from moollm_committee.api.background import in_background, wait_for
from moollm_committee.api.conversion import event_of, result_of
from moollm_committee.api.types import Event, Notice, Result, Started
from moollm_committee.options import (
    BatchOptions,
    EvaluateOptions,
    Options,
    ResumeOptions,
    ReviewOptions,
    StrPath,
    checked,
    only,
)
from moollm_committee.reports.saving import with_record
from moollm_committee.runs import Client, Run, RunOptions, Signal
from moollm_committee.runs.evaluate import evaluate_options
from moollm_committee.runs.review import review_options


def deliberate(question: str, **options: Unpack[Options]) -> Result:
    """Puts a question to a committee, and returns when the run ends, pauses or fails.

    Bad input raises `InputError` before any model is called.
    """
    return wait_for(deliberate_async(question, **options))


async def deliberate_async(question: str, **options: Unpack[Options]) -> Result:
    """As `deliberate`. Cancelling it leaves the run resumable."""
    return await _deliberate(question, options, tell=lambda event: None)


def stream(question: str, **options: Unpack[Options]) -> Generator[Event, None, None]:
    """Deliberates, and yields `Started`, each `Turn` and `Notice`, and last the `Result`.

    Closing it early stops the run, which stays resumable.
    """
    queue: SimpleQueue[Event | None] = SimpleQueue()
    with in_background(_deliberate(question, options, queue.put)) as future:
        future.add_done_callback(lambda _: queue.put(None))
        yield from iter(queue.get, None)
    yield future.result()


async def stream_async(question: str, **options: Unpack[Options]) -> AsyncGenerator[Event, None]:
    """As `stream`."""
    queue: asyncio.Queue[Event | None] = asyncio.Queue()
    task = asyncio.create_task(_deliberate(question, options, queue.put_nowait))
    task.add_done_callback(lambda _: queue.put_nowait(None))
    try:
        while event := await queue.get():
            yield event
    finally:
        task.cancel()
        await asyncio.wait([task])
    yield task.result()


def resume(
    run: str, *, answer: Mapping[str, Any] | None = None, **options: Unpack[ResumeOptions]
) -> Result:
    """Goes on with a run, given its id, a unique prefix or "last". No finished call is repeated.

    `answer` answers its pause. A run that has finished is returned as it is.
    """
    return wait_for(resume_async(run, answer=answer, **options))


async def resume_async(
    run: str, *, answer: Mapping[str, Any] | None = None, **options: Unpack[ResumeOptions]
) -> Result:
    """As `resume`."""
    options = checked(options, ResumeOptions)
    async with Client() as client:
        opened = client.open(run)
        with opened.held():
            if answer is not None or not opened.state.finished:
                await opened.amend(options, answer)
            return await _advance(opened, options.get("yes", False))


def review(
    paths: StrPath | Sequence[StrPath] = (),
    *,
    diff: bool | str = False,
    **options: Unpack[ReviewOptions],
) -> Result:
    """Reviews files or, with `diff`, a change. The findings are in `data["result"]["findings"]`.

    `diff` is True for the uncommitted changes, or a git reference to compare with. A review that
    fails its `fail_on` or lacks a reviewer has the status "escalated".
    """
    return wait_for(review_async(paths, diff=diff, **options))


async def review_async(
    paths: StrPath | Sequence[StrPath] = (),
    *,
    diff: bool | str = False,
    **options: Unpack[ReviewOptions],
) -> Result:
    """As `review`."""
    return await _run_job(review_options(paths, diff, options))


def evaluate(work: StrPath, **options: Unpack[EvaluateOptions]) -> Result:
    """Grades the document at the path `work`, and checks its facts against `files`.

    The status is "accepted" or "escalated", and the details are in `data["evaluation"]`.
    """
    return wait_for(evaluate_async(work, **options))


async def evaluate_async(work: StrPath, **options: Unpack[EvaluateOptions]) -> Result:
    """As `evaluate`."""
    return await _run_job(evaluate_options(work, options))


def run_batch(file: StrPath, *, out: StrPath, **options: Unpack[BatchOptions]) -> dict[str, Any]:
    """Runs a file of questions as `committee batch` does, and returns its summary.

    Calling it again with the same `out` goes on where it stopped.
    """
    return wait_for(run_batch_async(file, out=out, **options))


async def run_batch_async(
    file: StrPath, *, out: StrPath, **options: Unpack[BatchOptions]
) -> dict[str, Any]:
    """As `run_batch`."""
    from moollm_committee.batch import running
    from moollm_committee.batch.options import Batch

    return await running.run_batch(Batch(Path(file), Path(out), checked(options, BatchOptions)))


async def _deliberate(question: str, options: Options, tell: Callable[[Event], None]) -> Result:
    return await _run_job(
        only(checked(options, Options), RunOptions) | {"question": question}, tell
    )


async def _run_job(options: RunOptions, tell: Callable[[Event], None] = lambda _: None) -> Result:
    async with Client() as client:
        plan = await asyncio.to_thread(client.plan, options)
        run = await client.start(plan, client.caps(options))

        def hear(signal: Signal) -> None:
            if event := event_of(signal, run.state):
                tell(event)

        run.listeners.append(hear)
        tell(Started(run=run.id))
        for note in run.state.notes:
            tell(Notice(text=note))
        return await _advance(run, options.get("yes", False))


async def _advance(run: Run, yes: bool) -> Result:
    if run.state.finished:
        return result_of(run.outcome, run.state)
    return result_of(with_record(run.state, await run.advance(yes=yes)), run.state)
