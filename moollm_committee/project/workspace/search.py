"""Finds the passages that best answer a query."""

import re

from moollm_committee.project.workspace.excerpts import Excerpts, around, passage_at
from moollm_committee.project.workspace.index import SearchIndex, Stretch
from moollm_committee.project.workspace.query import SearchQuery


def search(index: SearchIndex, text: str) -> Excerpts:
    query = SearchQuery(text, index)
    scores = index.stretches(query.phrases, 3, 1000) if query.phrases else {}
    best: dict[str, Stretch] = {}
    for stretch in sorted(scores, key=lambda it: (-scores[it], it)):
        best.setdefault(stretch.file, stretch)
    found = []
    for stretch in list(best.values())[:8]:
        file = index.read(stretch.file)
        start, end = stretch.span(file.text)
        patterns = (re.compile(re.escape(it), re.IGNORECASE) for it in query.weights)
        match = next(filter(None, (it.search(file.text, start, end) for it in patterns)), None)
        span = match.span() if match else (start, start)
        found.append(passage_at(file, *around(file.text, *span, 600)))
    if not found:
        return Excerpts((), "No file holds these words.")
    return Excerpts(tuple(it for it, _ in found), " ".join(note for _, note in found if note))
