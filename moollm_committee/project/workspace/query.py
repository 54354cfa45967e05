"""What a query asks for, in the terms of one index."""

import math
import re
from collections import Counter

from moollm_committee.project.workspace.index import SearchIndex
from moollm_committee.project.workspace.terms import sought
from moollm_committee.text import well_formed

_LONGEST = 20_000
_SHORT = 300  # A longer query is a report, whose quotation marks are not addressed to us.
_TERMS = 50
_QUOTED = re.compile(r'["“`]([^"“”`]+)["”`]')


class SearchQuery:
    def __init__(self, text: str, index: SearchIndex) -> None:
        self.text = text = well_formed(text[:_LONGEST]).replace("\0", " ").strip()
        literals = (_QUOTED.findall(text) or [text]) if len(text) <= _SHORT else []
        self.literals = [it.strip() for it in literals if it.strip()]
        total = max(1, index.size)
        said = Counter(sought(text))
        counts = {term: index.count(phrase(term)) for term in said}
        weights = {
            term: math.log(1 + total / count) * (1 + math.log(said[term]))
            for term, count in counts.items()
            if count
        }
        best = sorted(weights, key=lambda term: -weights[term])[:_TERMS]
        self.weights = {term: weights[term] for term in best}
        self.phrases = [phrase(term) for term in best for _ in range(said[term].bit_length())]
        self.path_phrases = [phrase(term) for term in said]


def phrase(terms: str) -> str:
    """In the index's own syntax. Terms have no punctuation, so nothing needs escaping."""
    return f'"{terms}"'
