"""What a query asks for, in the terms of one index."""

import math
import re
from collections import Counter
from heapq import nlargest
from typing import NamedTuple

from moollm_committee.project.workspace.index import SearchIndex
from moollm_committee.rules.terms import indexed, sought
from moollm_committee.text import one_line, well_formed

_LONGEST = 20_000
_SHORT = 300  # Anything longer was pasted, so its quotation marks are not meant for us.
_LOOKED_UP = 1_000
_TERMS = 25  # The rest of a long query only blurs it.
_COMMON = 1_000  # A term in more stretches than this, and than half of them, only costs time.
# Questions are full of these and files often are not, which would make them pass for rare words.
_FILLER = re.compile(
    "a|an|and|are|as|at|be|but|by|can|did|do|does|for|how|i|if|in|is|it|my|of|on|or|our|should"
    "|that|the|there|this|to|was|we|were|what|when|where|which|who|why|with|would|you"
)
_QUOTED = re.compile(r'["“`]([^"“”`]+)["”`]')


class Term(NamedTuple):
    text: str
    match: str  # In the index's syntax. A term has no punctuation, so nothing needs escaping.
    stress: int  # How much the query makes of it.
    stretches: int  # How many hold it.


class ExactWords(NamedTuple):
    """Words that are best found just as they were written."""

    text: str
    match: str
    pattern: re.Pattern[str]


class SearchQuery:
    def __init__(self, text: str, index: SearchIndex) -> None:
        self.text = text = well_formed(text[:_LONGEST]).replace("\0", " ").strip()
        self.is_short = len(text) <= _SHORT
        self.quoted = [one_line(it) for it in _QUOTED.findall(text) if self.is_short and it.strip()]
        whole = one_line(text.strip("\"“”`'")) if self.is_short else ""
        self.wordings = [_wording(it) for it in dict.fromkeys([whole, *self.quoted]) if it]
        self.is_one_phrase = self.quoted == [whole]

        title = set(sought(text.partition("\n")[0]))
        said = sought(text)
        said = [term for term in said if not _FILLER.fullmatch(term)] or said
        self.terms = [
            self._term(index, term, times.bit_length() * (2 if term in title else 1))
            for term, times in Counter(said).most_common(_LOOKED_UP)
        ]
        total = index.size
        found = [it for it in self.terms if it.stretches]
        telling = [it for it in found if it.stretches <= max(_COMMON, total / 2)] or found
        weights = {it: it.stress * math.log(1 + total / it.stretches) for it in telling}
        self.weights = dict(nlargest(_TERMS, weights.items(), key=lambda it: it[1]))

    def _term(self, index: SearchIndex, text: str, stress: int) -> Term:
        stretches = index.count(match := f'"{text}"')
        if not stretches and self.is_short and len(text) > 3:  # It may be the start of a word.
            stretches = index.count(match := f"{match}*")
        return Term(text, match, stress, stretches)


def _wording(text: str) -> ExactWords:
    """Its case counts if it has a capital. It may be wrapped, but not lie inside a longer name."""
    body = r"\s+".join(map(re.escape, text.split()))
    before, after = (re.match(r"\w", end, re.ASCII) for end in (text[0], text[-1]))
    pattern = f"{'(?<![A-Za-z0-9_])' if before else ''}{body}{'(?![A-Za-z0-9_])' if after else ''}"
    terms = indexed(text)
    return ExactWords(
        text, terms and f'"{terms}"', re.compile(pattern, re.I if text.islower() else 0)
    )
