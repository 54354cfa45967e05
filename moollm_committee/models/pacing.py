"""When to try again, for one request and for a whole provider."""

import asyncio
import itertools
import math
import random
import time
from collections.abc import Awaitable, Callable

from moollm_committee.models.backend import Observer, RetryableError

FIRST_WAIT = 1.0
LONGEST_WAIT = 60.0
LONGEST_THROTTLING = 600.0  # From a request's first 429 to its last try.


def backoff(failure: RetryableError, failures: int) -> float:
    """Seconds to wait after this many failures in a row."""
    growing = min(FIRST_WAIT * 2.0 ** min(failures - 1, 20), LONGEST_WAIT)
    if failure.retry_after is not None:
        return max(failure.retry_after, growing / 20)  # Even "Retry-After: 0" must not spin.
    return growing * random.uniform(0.75, 1)


async def pause(seconds: float, reason: str, observer: Observer) -> None:
    observer.status(f"{reason}: trying again in {math.ceil(seconds)} s")
    await asyncio.sleep(seconds)


class Retries:
    """Whether and when one request goes again. Throttling uses up time, and the rest use up tries.

    A `patient` request waits for as long as the provider asks.
    """

    def __init__(self, tries: int, *, patient: bool = False) -> None:
        self._tries = tries
        self._patient = patient
        self._failures = 0
        self._throttles = 0
        self._throttled_until = math.inf

    def wait_after(self, failure: RetryableError) -> float:
        """The seconds until the next try. Raises `failure` if there is to be none."""
        if failure.kind == "throttled":
            self._throttles += 1
            now = time.monotonic()
            self._throttled_until = min(self._throttled_until, now + LONGEST_THROTTLING)
            wait, longest = backoff(failure, self._throttles), self._throttled_until - now
            is_spent = longest <= 0
        else:
            self._failures += 1
            wait, longest = backoff(failure, self._failures), 2 * LONGEST_WAIT
            is_spent = self._failures == self._tries
        if is_spent or (wait > longest and not self._patient):
            if wait > LONGEST_WAIT:
                failure.remedy = f"It asks for a wait of {wait:,.0f} s. Try again after that."
            raise failure
        return wait


class Pace:
    """What all the calls to one provider share: its rate limit and its outages."""

    def __init__(self) -> None:
        self.outages = 0
        self._quiet_until = 0.0
        self._probing = asyncio.Lock()

    def cool_down(self, seconds: float) -> None:
        self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    async def until_cool(self, observer: Observer) -> None:
        while (left := self._quiet_until - time.monotonic()) > 0:
            await pause(left, "429", observer)

    async def until_up(self, observer: Observer) -> None:
        if self._probing.locked():
            observer.status("waiting for the provider to come back")
            async with self._probing:
                pass

    async def outlast(
        self,
        known_outages: int,
        probe: Callable[[], Awaitable[RetryableError | None]],
        observer: Observer,
    ) -> bool:
        """Probe until the provider answers. True if it has been down since `known_outages`."""
        await self.until_up(observer)
        async with self._probing:
            if self.outages == known_outages:
                for failures in itertools.count(1):
                    if (failure := await probe()) is None:
                        break
                    self.outages = known_outages + 1
                    reason = f"the provider is down ({failure.label})"
                    await pause(backoff(failure, failures), reason, observer)
        return self.outages > known_outages
