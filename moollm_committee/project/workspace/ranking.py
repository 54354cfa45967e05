"""Puts the stretches of a workspace in order for a query.

Exact wording comes first. After that a file counts for its best stretch by BM25, and half as much
each for its path and for the names that it defines.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from heapq import nsmallest
from itertools import pairwise

from moollm_committee.project.workspace.index import SearchIndex, Stretch
from moollm_committee.project.workspace.query import ExactWords, SearchQuery, Term
from moollm_committee.project.workspace.standing import Standing

PLACES = 9
FILES = 5  # So many get a place, however good the other places in the best file are.

_CANDIDATES = 1_000
_WORD = re.compile(r"\w+")


class Ranking:
    def __init__(
        self, index: SearchIndex, query: SearchQuery, standing: Standing, text: Callable[[str], str]
    ) -> None:
        self._index, self._query, self._text = index, query, text
        self._match = _any_of(query.weights)
        self._stretches = index.stretches(self._match, _CANDIDATES)
        self._files = self._score_files(standing)
        self._exactness: Counter[Stretch] = Counter()
        self.absent = [it.text for it in query.wordings if not self._find(it)]

    def best(self) -> list[Stretch]:
        by_file: dict[str, list[Stretch]] = defaultdict(list)
        for stretch in {*self._stretches, *self._exactness}:
            by_file[stretch.file].append(stretch)
        keys = {}
        for name in {*by_file, *self._files}:
            places = by_file[name] or [Stretch(name, 0)]
            places.sort(key=lambda it: (-self._exactness[it], -self._stretches.get(it, 0), it))
            for nth, it in enumerate(places[:PLACES], 1):
                keys[it] = (-self._exactness[it], -self._files.get(name, 0) / nth, name, nth)
        order = sorted(keys, key=keys.__getitem__)
        firsts = [it for it in order if keys[it][-1] == 1][:FILES]
        chosen = list(dict.fromkeys([*firsts, *order[:PLACES]]))[:PLACES]
        return sorted(chosen, key=keys.__getitem__)

    def _score_files(self, standing: Standing) -> dict[str, float]:
        texts = {it.file: score for it, score in reversed(self._stretches.items())}
        paths = self._index.paths(_any_of(self._query.terms))
        scores: dict[str, float] = defaultdict(float)
        for weight, signal in ((1, texts), (0.5, paths), (0.5, self._definitions())):
            top = max(signal.values(), default=0)
            for name, score in signal.items():
                scores[name] += weight * score / top
        likely = nsmallest(_CANDIDATES, scores, key=lambda name: (-scores[name], name))
        pairs = set(pairwise(_WORD.findall(self._query.text.lower())))
        for name in paths.keys() & likely:  # As in `config.py`, `flask/config` or `flask.config`.
            if pairs.intersection(pairwise(_WORD.findall(name.lower())[-3:])):
                scores[name] += 0.25
        lesser = standing.lesser(likely, self._query)
        return {name: scores[name] / (2 if name in lesser else 1) for name in likely}

    def _definitions(self) -> Mapping[str, float]:
        scores: dict[str, float] = defaultdict(float)
        for term in self._query.weights:
            for name in (names := self._index.defining(term.match)):
                scores[name] += term.stress * math.log(1 + len(self._index.files) / len(names))
        return scores

    def _find(self, wording: ExactWords) -> bool:
        """One point for the words in their order, one for the very characters, more for a path."""
        if not wording.match:  # Such as an operator.
            found = self._index.holding(wording.text)
        elif set(self._match.split(" OR ")) == {wording.match}:
            found = list(self._stretches)
        else:
            found = list(self._index.stretches(wording.match, _CANDIDATES))
        self._exactness.update(found)
        files: set[str] = set()
        for stretch in sorted(found, key=lambda it: (-self._files.get(it.file, 0), it)):
            if len(files) == PLACES:
                break
            text = self._text(stretch.file)
            if wording.pattern.search(text, *stretch.span(text)):
                self._exactness[stretch] += 1
                files.add(stretch.file)
        ending = "/" + wording.text.replace("\\", "/").removeprefix("./").lower()
        for name in self._files:
            if (path := f"/{name.lower()}").endswith(ending):
                self._exactness[Stretch(name, 0)] = 3
            elif name not in files and posixpath.splitext(path)[0].endswith(ending):
                self._exactness[Stretch(name, 0)] = 2
        return bool(found)


def _any_of(terms: Iterable[Term]) -> str:
    """BM25 adds up over phrases, so one that is given twice counts double."""
    return " OR ".join(term.match for term in terms for _ in range(term.stress))
