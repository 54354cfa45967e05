"""Runs a model's Python in Monty: another process, whose interpreter has no files or network."""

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


async def calculate(code: str) -> ToolOutput:
    printed = CollectString(_MOST_PRINTED)
    try:
        # A worker starts in milliseconds, so each has its own and inherits nothing.
        async with AsyncMonty() as pool, pool.checkout(limits=_LIMITS) as session:
            await session.feed_run(_PRELUDE)
            value = await session.feed_run(code, print_callback=printed)
            # Written out here, a value that holds itself many times over would know no limit.
            last = await session.feed_run(_WRITE, inputs={"value": value})
        text = printed.output + last
    except (MontyRuntimeError, MontySyntaxError) as error:
        before = printed.output[: limits.TOOL_OUTPUT // 2].rstrip()
        return ToolOutput(f"{before}\n{error.display()}".strip(), failed=True)
    except (MontyError, OSError) as error:  # The worker crashed, or could not be started.
        return ToolOutput(str(error), failed=True)
    return ToolOutput(text.rstrip() or _SILENT)
