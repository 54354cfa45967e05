"""Answers a query with the lines that match it best."""

import re
from collections.abc import Iterator
from functools import lru_cache

from moollm_committee.project.workspace.excerpts import Excerpts, around, passage_at
from moollm_committee.project.workspace.index import SearchIndex, defined_in
from moollm_committee.project.workspace.query import SearchQuery, Term
from moollm_committee.project.workspace.ranking import PLACES, Ranking
from moollm_committee.project.workspace.standing import Standing
from moollm_committee.redaction import Span
from moollm_committee.rules.terms import indexed

SEARCH_CHARACTERS = 4_500

_PASSAGE_CHARACTERS = 1_200
_PIECE = re.compile(r".{1,160}\w{0,40}")  # A line, or a line's worth of a long one.


def search(index: SearchIndex, standing: Standing, text: str) -> Excerpts:
    query = SearchQuery(text, index)
    if not query.text:
        return Excerpts((), "The query is empty. Give some words to look for.")
    read = lru_cache(2 * PLACES)(index.read)
    ranking = Ranking(index, query, standing, lambda name: read(name).text)
    if not (best := ranking.best()):
        return Excerpts((), "No file holds these words.")
    if query.is_one_phrase:  # Whoever quotes it wants nothing else, unless it is nowhere.
        exact = query.wordings[0].pattern
        texts = ((it, read(it.file).text) for it in best)
        best = [it for it, text in texts if exact.search(text, *it.span(text))] or best
    room = min(_PASSAGE_CHARACTERS, SEARCH_CHARACTERS // len(best))
    places: list[tuple[str, Span]] = []
    for stretch in best:
        if text := read(stretch.file).text:
            match = _best_match(text, stretch.span(text), query)
            _add(places, stretch.file, around(text, *match, room))
    shown = [passage_at(read(name), *span) for name, span in places]
    notes = [*_misses(query, ranking), *(note for _, note in shown if note)]
    for file in (index.files[it.file] for it in best if not read(it.file).text):
        notes.append(f"{file.name} {file.problem or 'is empty.'}")
    return Excerpts(tuple(passage for passage, _ in shown), " ".join(notes))


def _best_match(text: str, span: Span, query: SearchQuery) -> Span:
    """The piece with the exact words, or else the weightiest terms in it and about it."""
    pieces = list(_PIECE.finditer(text, *span))
    held = [_terms_in(piece[0], query) for piece in pieces]
    exact = [match for it in query.wordings for match in it.pattern.finditer(text, *span)]

    def worth(n: int) -> tuple[float, Span]:
        start, end = pieces[n].span()
        defined = _terms_in(" ".join(defined_in(pieces[n][0])), query)
        near = {term: share for it in held[max(0, n - 2) : n + 4] for term, share in it.items()}
        terms = [*held[n].items(), *defined.items(), *near.items()]
        score = sum(query.weights[term] * share for term, share in terms)
        inside = [it.span() for it in exact if start <= it.start() < end]
        return (score + 1e6, inside[0]) if inside else (score, (start, end))

    return max(map(worth, range(len(pieces))), key=lambda it: it[0], default=(0, span))[1]


def _terms_in(text: str, query: SearchQuery) -> dict[Term, float]:
    """The index knows a word's other forms. Here one that begins alike passes for half."""
    terms = f" {indexed(text)} "
    alike = (it for it in query.weights if f" {it.text[: max(3, len(it.text) - 4)]}" in terms)
    return {it: 1 if f" {it.text} " in terms else 0.5 for it in alike}


def _add(places: list[tuple[str, Span]], name: str, span: Span) -> None:
    """Passages that overlap become one, which stands where the best of them did."""
    met = [
        n
        for n, (file, it) in enumerate(places)
        if file == name and it[0] <= span[1] and span[0] <= it[1]
    ]
    ends = [*span, *(end for n in reversed(met) for end in places.pop(n)[1])]
    places.insert(met[0] if met else len(places), (name, (min(ends), max(ends))))


def _misses(query: SearchQuery, ranking: Ranking) -> Iterator[str]:
    """Without these a model would take the nearest passage for what it asked for."""
    for words in (it for it in ranking.absent if it in query.quoted):
        yield f'No file holds "{words}".'
    unknown = {term.text for term in query.terms if not term.stretches and query.is_short}
    words_asked = dict.fromkeys(re.findall(r"\w+", query.text))
    if missing := [it for it in words_asked if indexed(it).partition(" ")[0] in unknown]:
        yield f"Not in the text of any file: {', '.join(missing)}."
