"""Every error that a user can meet. Each names its cause and a remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal, NamedTuple


class CommitteeError(Exception):
    """The base of all errors that this package raises on purpose."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message, remedy)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.message}\n  {self.remedy}" if self.remedy else self.message


class InputError(CommitteeError):
    """Bad input or configuration, found before any model was called."""


class Problem(NamedTuple):
    """One fault in a user's file. Line 0 means the file as a whole."""

    file: str
    line: int
    cause: str
    fix: str

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return f"{where}: {self.cause}\n  {self.fix}"


class FileError(InputError):
    """All the faults found in one or more files."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        *earlier, last = self.problems
        message, _, _ = str(last).rpartition(f"\n  {last.fix}")
        super().__init__("\n".join([*map(str, earlier), message]), last.fix)


ProviderFault = Literal["refused", "unavailable", "too_long", "rejected"]


class ProviderError(CommitteeError):
    """A model gave no reply.

    `refused` is a bad key, no credit or an unknown model, so no request can succeed. `unavailable`
    outlasted the retries. `too_long` and `rejected` concern this one request. It may be `billed`
    if the model could have been at work when the reply was lost.
    """

    def __init__(
        self, message: str, remedy: str, fault: ProviderFault, *, billed: bool = False
    ) -> None:
        super().__init__(message, remedy)
        self.fault = fault
        self.billed = billed


class ToolsRefusedError(ProviderError):
    """A model turned down a request's tools or earlier tool calls, and may take it without."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "Choose another model, or add --max-lookups 0.", "rejected")


class ReplyError(CommitteeError):
    """A model replied, but not in a form that can be used."""


class BudgetError(CommitteeError):
    """Going on would pass a cap on calls or cost."""


class StorageError(CommitteeError):
    """The journal, a project's store or an output file cannot be read or written."""


def suggest(name: object, known: Iterable[object]) -> str:
    """The remedy for an unknown name: the nearest valid one, or else all of them."""
    names = sorted(map(str, known))
    if nearest := get_close_matches(str(name).lower(), names, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Use one of: {', '.join(names)}." if names else "None is defined."
