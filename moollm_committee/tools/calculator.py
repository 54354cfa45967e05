"""Runs a model's Python in Monty: another process, whose interpreter has no files or network."""

import asyncio
from contextlib import AsyncExitStack

from pydantic_monty import (
    AsyncMonty,
    CollectString,
    MontyError,
    MontyRuntimeError,
    MontySyntaxError,
    ResourceLimits,
)

from moollm_committee import limits
from moollm_committee.record import ToolOutput

_LIMITS = ResourceLimits(
    max_feed_duration_secs=limits.CALCULATION_SECONDS,
    max_memory=limits.CALCULATION_BYTES,
    max_total_sleep_secs=0,
)
# Monty makes a list of a generator expression, and models often call next on one.
_PRELUDE = """
def next(items, *default, _next=next):
    return _next(iter(items), *default)
"""
_WRITE = f"'' if value is None else f'{{value}}'[:{limits.TOOL_OUTPUT + 1}]"
_MOST_PRINTED = 1 << 20
_SILENT = "It printed nothing. Use print, or end with an expression."


class Calculator:
    """Its workers start when they are first needed. Each calculation has a fresh session."""

    def __init__(self) -> None:
        self._workers = AsyncExitStack()
        self._pool: AsyncMonty | None = None
        self._starting = asyncio.Lock()

    async def run(self, code: str) -> ToolOutput:
        printed = CollectString(_MOST_PRINTED)
        try:
            async with self._starting:
                self._pool = self._pool or await self._workers.enter_async_context(AsyncMonty())
            async with self._pool.checkout(limits=_LIMITS) as session:
                await session.feed_run(_PRELUDE)
                value = await session.feed_run(code, print_callback=printed)
                # Written out here, a value that holds itself many times over would know no limit.
                last = await session.feed_run(_WRITE, inputs={"value": value})
        except (MontyRuntimeError, MontySyntaxError) as error:
            before = printed.output[: limits.TOOL_OUTPUT // 2].rstrip()
            return ToolOutput(f"{before}\n{error.display()}".strip(), failed=True)
        except (MontyError, OSError) as error:  # The worker crashed, or could not be started.
            return ToolOutput(str(error), failed=True)
        return ToolOutput((printed.output + last).rstrip() or _SILENT)

    async def aclose(self) -> None:
        await self._workers.aclose()
