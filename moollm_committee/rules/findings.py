"""A review's findings: merged, marked and ordered."""

from typing import Any


def findings(raised: Any) -> Any:
    raise NotImplementedError
