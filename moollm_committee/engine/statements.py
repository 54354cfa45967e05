"""The claim check for a small model, which cannot list a work's claims or quote its sources.

Code picks out the statements of fact, and finds the closest passages for each. The model says only
whether those support it.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from moollm_committee.engine.schemas import closed
from moollm_committee.messages import Schema
from moollm_committee.record import Passage
from moollm_committee.rules.passages import PassageIndex, sentences, stems
from moollm_committee.text import one_line

MOST_STATEMENTS = 8
MOST_PASSAGES = 3  # For each statement.
LENGTH = 400  # Characters, of a statement or a passage.

_LEAST_WORDS = 3
_LABEL = re.compile(r"^(?:[\s>*+-]|\d+[.)] |[a-z ]{1,30}:(?: |$))*")
_REASON = re.compile(r"\bbecause\b|\bthe fact that decides it is that\b", re.IGNORECASE)
_NOT_FACT = re.compile(
    r"^#|[?:]$|\b(?:should|would|could|might|if|unless|recommend|our answer|not know)\b", re.I
)


class Statement(NamedTuple):
    text: str
    passages: tuple[Passage, ...]  # The closest first.


def statements(work: str, sources: Sequence[Passage]) -> list[Statement]:
    """What `work` states as fact. A source may be a whole file."""
    index = PassageIndex(it for source in sources for it in sentences(source, LENGTH))
    facts = list(dict.fromkeys(_facts(work)))[:MOST_STATEMENTS]
    return [Statement(it, tuple(islice(index.closest(it), MOST_PASSAGES))) for it in facts]


def schema(statements: Sequence[Statement]) -> Schema | None:
    """None if there is nothing to ask. A statement that no passage is close to needs no judge."""
    asked = {
        key: {"type": "boolean", "description": _question(it), "x-apart": True}
        for key, it in _keyed(statements).items()
        if it.passages
    }
    return closed(asked) if asked else None


def judged(
    statements: Sequence[Statement], answers: Mapping[str, bool] | None
) -> list[tuple[Statement, bool, Passage | None]]:
    """Whether each is supported and, if so, the passage that does most for it."""
    supported = {key for key, yes in (answers or {}).items() if yes}
    return [
        (it, True, it.passages[0]) if key in supported else (it, False, None)
        for key, it in _keyed(statements).items()
    ]


def _facts(work: str) -> Iterator[str]:
    for sentence in sentences(Passage("", 1, work), LENGTH):
        text = one_line(_REASON.split(_LABEL.sub("", sentence.text), maxsplit=1)[-1])
        if len(stems(text)) >= _LEAST_WORDS and not _NOT_FACT.search(text):
            yield text


def _question(statement: Statement) -> str:
    source = _quoted(" ".join(it.text for it in statement.passages))
    return f"Source: {source} Claim: {_quoted(statement.text)} Does the source support the claim?"


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def _keyed(statements: Sequence[Statement]) -> dict[str, Statement]:
    return {f"claim_{n}": it for n, it in enumerate(statements, 1)}
