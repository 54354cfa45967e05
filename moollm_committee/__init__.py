"""Put a hard question to a committee of personas with opposing values.

The names in `__all__` are the public API. Each loads on first use, so importing this is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "CommitteeError",
    "Event",
    "InputError",
    "Notice",
    "Options",
    "Result",
    "Started",
    "Turn",
    "deliberate",
    "deliberate_async",
    "evaluate",
    "evaluate_async",
    "resume",
    "resume_async",
    "review",
    "review_async",
    "run_batch",
    "run_batch_async",
    "stream",
    "stream_async",
]

if TYPE_CHECKING:
    from moollm_committee.api.functions import (
        deliberate,
        deliberate_async,
        evaluate,
        evaluate_async,
        resume,
        resume_async,
        review,
        review_async,
        run_batch,
        run_batch_async,
        stream,
        stream_async,
    )
    from moollm_committee.api.types import Event, Notice, Result, Started, Turn
    from moollm_committee.errors import CommitteeError, InputError
    from moollm_committee.options import Options
else:  # Hidden from type checkers, so that they still catch a misspelt name.

    def __getattr__(name: str) -> object:
        for module in (
            ("errors", "options", "api.types", "api.functions") if name in __all__ else ()
        ):
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
