"""Which of a repository's files a query is least likely to be after, by their names alone."""

import re
from collections.abc import Collection

from moollm_committee.project.workspace.query import SearchQuery

_SOURCE = re.compile(
    r"\.(c|cc|cjs|clj|cpp|cs|cxx|dart|erl|exs?|f90|go|h|hpp|hs|java|jl|jsx?|kt|lua|m|mjs|ml|php|pl"
    r"|pyx?|r|rb|rs|scala|sh|sql|svelte|swift|tf|tsx?|vue|zig)$",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(?i:(?:^|[/_.-])(test|spec|fixture|example|benchmark|vendor|third.party|node_modules|min"
    r"|changelog|changes|history|news|locale)(?:s|ing|ed)?(?=$|[/_.-]))|[a-z](Test)s?\."
)
_CODE = re.compile(r"\w_\w|[a-z][A-Z]|\w\(|`|\w::\w|[a-z]{2}\.[a-z_]{2}")


class Standing:
    """Among documents all are equal, since there `test-results.pdf` is no side matter."""

    def __init__(self, names: Collection[str], attached: Collection[str]) -> None:
        self._is_code = sum(bool(_SOURCE.search(name)) for name in names) > len(names) / 10
        self._attached = attached

    def lesser(self, names: Collection[str], query: SearchQuery) -> set[str]:
        if not self._is_code:
            return set()
        wants_source = not query.is_short or _CODE.search(query.text)
        asked = query.text.lower() if query.is_short else ""
        lesser = set()
        for name in names:
            if aside := _ASIDE.search(name):
                if (aside[1] or aside[2]).lower() not in asked:
                    lesser.add(name)
            elif wants_source and not _SOURCE.search(name):
                lesser.add(name)
        return lesser.difference(self._attached)
