"""Cuts a source into passages, and finds those that bear on a text."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from moollm_committee.record import Passage
from moollm_committee.rules.terms import sought

_STEM = 5  # Letters. Two words that begin alike for so long count as one, in any language.
_LEAST_WEIGHT = 0.01  # Once the weights stop falling, the rest need not be weighed again.
# A stop after an initial, or after a title such as "Dr", does not end a sentence.
_SENTENCE_END = r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?][\"'”’)]* +(?![a-z\d])|[。！？]"
_PIECE_END = re.compile(rf"\n|{_SENTENCE_END}")


def sentences(source: Passage, size: int) -> list[Passage]:
    """Each sentence of each line. One of more than `size` characters is cut between words."""
    return _passages(source, _pieces(source.text, size))


def split(source: Passage, size: int) -> list[Passage]:
    """Runs of whole lines or sentences, each of at most `size` characters."""
    runs: list[tuple[int, int]] = []
    for start, end in _pieces(source.text, size):
        if runs and end - runs[-1][0] <= size:
            start, _ = runs.pop()
        runs.append((start, end))
    return _passages(source, runs)


def stems(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_stems, text.split())))


class PassageIndex:
    """Reads the passages once, however many texts they are then ranked for."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._passages = [(passage, stems(passage.text)) for passage in passages]
        self._holders = Counter(stem for _, held in self._passages for stem in held)
        self.stems = self._holders.keys()

    def closest(self, text: str) -> Iterator[Passage]:
        """The passages that share a word with `text`, the closest first.

        A rare word counts for most, and for less each time that a passage has supplied it. So the
        first few cover the whole of the text, and do not all repeat one part.
        """
        wanted = self.stems & stems(text)
        weights = {it: math.log(1 + len(self._passages) / self._holders[it]) for it in wanted}

        def ranked(n: int) -> tuple[float, int]:
            return -math.fsum(weights[stem] for stem in self._passages[n][1] & wanted), n

        queue = sorted(ranked(n) for n, (_, held) in enumerate(self._passages) if held & wanted)
        while queue:
            # Weights only fall, so a passage that still leads when it is weighed again is the best.
            _, n = leader = ranked(heapq.heappop(queue)[1])
            if queue and leader > queue[0]:
                heapq.heappush(queue, leader)
                continue
            passage, held = self._passages[n]
            yield passage
            for stem in held & wanted:
                weights[stem] = max(weights[stem] / 4, _LEAST_WEIGHT)


@lru_cache(maxsize=1 << 16)
def _stems(word: str) -> tuple[str, ...]:
    return tuple(term[:_STEM] if term.isalpha() else term for term in sought(word))


def _pieces(text: str, size: int) -> Iterator[tuple[int, int]]:
    bounded = re.compile(rf"\S(?:.{{0,{size - 1}}}(?<=\S)(?!\S)|\S{{0,{size - 1}}})")
    start = 0
    for end in (*(match.end() for match in _PIECE_END.finditer(text)), len(text)):
        yield from (match.span() for match in bounded.finditer(text, start, end))
        start = end


def _passages(source: Passage, spans: Iterable[tuple[int, int]]) -> list[Passage]:
    found, line, counted = [], source.line, 0
    for start, end in spans:
        line, counted = line + source.text.count("\n", counted, start), start
        found.append(Passage(source.file, line, source.text[start:end]))
    return found
