"""The claim check for a small model, which cannot list a work's claims or quote its sources.

Code picks out the statements of fact, and finds the closest passages for each. The model says only
whether those support it.
"""

import heapq
import json
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import NamedTuple

from moollm_committee.engine.schemas import closed
from moollm_committee.messages import Schema
from moollm_committee.record import Passage
from moollm_committee.rules.assertions import assertions
from moollm_committee.rules.passages import PassageIndex, sentences, stems
from moollm_committee.text import one_line

MOST_STATEMENTS = 8
LENGTH = 400  # Characters, of a statement or of all its passages.

_CANDIDATES = 8  # Passages, for each statement.
_LEAST_OVERLAP = 0.5  # Passages with fewer of a statement's words than this seldom support it.


class Statement(NamedTuple):
    text: str
    passages: tuple[Passage, ...]  # The closest first. There are none if nothing comes close.


def statements(work: str, sources: Sequence[Passage]) -> list[Statement]:
    """What `work` states as fact. A source may be a whole file.

    Of too many statements, those with the most words that no source has are kept.
    """
    index = PassageIndex(it for source in sources for it in sentences(source, LENGTH))
    texts = dict.fromkeys(assertions(work, LENGTH))
    chosen = heapq.nsmallest(MOST_STATEMENTS, texts, key=lambda it: _overlap(it, index.stems))
    return [Statement(it, _evidence(it, index)) for it in texts if it in chosen]


def schema(statements: Sequence[Statement]) -> Schema | None:
    """None if there is nothing to ask. A statement without passages needs no judge."""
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


def _evidence(text: str, index: PassageIndex) -> tuple[Passage, ...]:
    """The closest passages that fit, each of which adds one of the statement's words."""
    chosen, room, missing = [], LENGTH, _telling_words(text)
    for passage in islice(index.closest(text), _CANDIDATES):
        if len(passage.text) <= room and (added := missing & stems(passage.text)):
            chosen.append(passage)
            room, missing = room - len(passage.text), missing - added
    return tuple(chosen) if _overlap(text, _stems_of(chosen)) >= _LEAST_OVERLAP else ()


def _overlap(text: str, known: Set[str]) -> float:
    words = _telling_words(text)
    return sum(word in known for word in words) / len(words)


def _telling_words(text: str) -> frozenset[str]:
    """The shortest words are mostly grammar, and `48,000` is one word however a source has it."""
    words = stems(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    return frozenset(it for it in words if len(it) > 3 or not it.isalpha()) or words


def _stems_of(passages: Iterable[Passage]) -> frozenset[str]:
    return stems(" ".join(it.text for it in passages))


def _question(statement: Statement) -> str:
    in_order = sorted(statement.passages, key=lambda it: (it.file, it.line))
    source, claim = _quoted(" ".join(it.text for it in in_order)), _quoted(statement.text)
    return f"Source: {source}\nClaim: {claim}\nDoes the source support the claim?"


def _quoted(text: str) -> str:
    return json.dumps(one_line(text), ensure_ascii=False)


def _keyed(statements: Sequence[Statement]) -> dict[str, Statement]:
    return {f"claim_{n}": it for n, it in enumerate(statements, 1)}
