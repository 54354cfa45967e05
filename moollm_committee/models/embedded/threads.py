"""Blocking work that reports to the event loop, and stops when its caller is cancelled."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from moollm_committee.models.backend import Observer

T = TypeVar("T")


class Abandoned(Exception):
    """Nobody waits for this work any more."""


class ThreadObserver:
    """An observer that a thread may call. Once the caller is cancelled, it raises `Abandoned`."""

    def __init__(self, observer: Observer) -> None:
        self.abandoned = False
        self._observer = observer
        self._loop = asyncio.get_running_loop()

    def delta(self, text_so_far: str) -> None:
        self._pass_on(self._observer.delta, text_so_far)

    def status(self, text: str) -> None:
        self._pass_on(self._observer.status, text)

    def notice(self, text: str) -> None:
        self._pass_on(self._observer.notice, text)

    def _pass_on(self, method: Callable[[str], None], text: str) -> None:
        if self.abandoned:
            raise Abandoned
        with suppress(RuntimeError):  # The loop has just closed.
            self._loop.call_soon_threadsafe(lambda: None if self.abandoned else method(text))


async def in_thread(work: Callable[[ThreadObserver], T], observer: Observer, *, daemon: bool) -> T:
    """Run `work` in a thread of its own. Unless that is a daemon, the process's exit awaits it."""
    relay, outcome = ThreadObserver(observer), Future[T]()

    def run() -> None:
        try:
            outcome.set_result(work(relay))
        except Exception as error:
            outcome.set_exception(error)

    outcome.set_running_or_notify_cancel()
    try:
        threading.Thread(target=run, daemon=daemon).start()
        return await asyncio.wrap_future(outcome)
    finally:
        relay.abandoned = True
