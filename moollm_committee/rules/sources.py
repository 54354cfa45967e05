"""Traces a quotation or a figure to the source that holds it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from textwrap import shorten
from typing import Literal, NamedTuple

from moollm_committee.record import Passage
from moollm_committee.rules import citations
from moollm_committee.rules.facts import PRIVATE, Origin
from moollm_committee.rules.figures import Figure, SourceFigures, results_of, stated
from moollm_committee.rules.passages import PassageIndex, sentences, split, stems

_DENIAL = re.compile(r"\b(?:no|not|never|none|neither|nor|without|cannot|lacks?)\b|n['’]t\b", re.I)
_QUOTE_LENGTH = 400
_PASSAGE_LENGTH = 1_200
_PRIVATE_SHARE = 0.6  # Of a claim's words, that one private passage must hold to bear it out.

# Every prompt has what is `given`. Whatever else is not private may be `quoted`.
Reach = Literal["given", "quoted", "private"]


class Source(NamedTuple):
    name: str
    text: str
    reach: Reach
    line: int | None = None  # That of its first line, if it is from a file.
    pages: tuple[int, ...] = ()
    code: str = ""  # For a calculation, whose output is the text.

    @property
    def passage(self) -> Passage:
        return Passage(self.name, self.line or 1, self.text)

    def origin(self, quote: str, line: int) -> Origin:
        """For a quotation that starts in that line of the text."""
        if self.reach == "private":
            return Origin(source=PRIVATE, found=True)
        page = citations.page_of(line, self.text, self.pages) if self.pages else None
        number = self.line + line - 1 if self.line and not page else None
        return Origin(source=self.name, quote=quote, found=True, line=number, page=page)


class Sources:
    """Where several hold something, the earliest is named, and a private one last of all."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.all = sorted(sources, key=lambda it: it.reach == "private")
        self.calculations = {it.name: it for it in self.all if it.code}

    def of_quote(self, quote: str, named: str) -> Origin | None:
        """The right words under the wrong name are still the right words."""
        for source in sorted(self.all, key=lambda it: it.name != named):
            if (place := citations.locate(quote, source.text, ()))["found"]:
                return source.origin(quote, place["line"])
            # A row such as `2024,420` is too short to look for, but will do if it is whole.
            if source.name == named and quote and quote in (lines := source.text.split("\n")):
                return source.origin(quote, lines.index(quote) + 1)
        return None

    def of_figure(self, figure: Figure) -> Origin | None:
        if not (place := self._figures.find(figure)):
            return None
        source, line = self.all[place[0]], place[1]
        text = source.text.split("\n")[line - 1]
        holding = (it for it in citations.passages(text) if SourceFigures([it]).find(figure))
        return source.origin(shorten(next(holding, text), _QUOTE_LENGTH, placeholder="…"), line)

    def of_private_claim(self, claim: str) -> Origin | None:
        """No judge may read private text, so words and figures in common have to do."""
        words = stems(claim)
        private = (it.passage for it in self.all if it.reach == "private")
        for passage in (it for text in private for it in split(text, _QUOTE_LENGTH)):
            if words and len(words & stems(passage.text)) >= _PRIVATE_SHARE * len(words):
                said = (it.text for it in sentences(passage, _QUOTE_LENGTH))
                closest = max(said, key=lambda it: len(words & stems(it)))
                agrees = bool(_DENIAL.search(closest)) == bool(_DENIAL.search(claim))
                if agrees and all(map(self.of_figure, stated(claim))):
                    return Origin(source=PRIVATE, found=True)
        return None

    def bearing_on(self, work: str, room: int) -> list[Source]:
        """What is to be quoted, in at most `room` bytes. The closest to `work` go in first."""
        quoted = [it for it in self.all if it.reach == "quoted"]
        if sum(map(_size, quoted)) <= room:
            return quoted
        pieces = {it.passage: it for source in quoted for it in _pieces(source)}
        index = PassageIndex(pieces)
        said = sentences(Passage("", 1, work), _QUOTE_LENGTH)
        # Each sentence gets its closest passage before any gets a second.
        ranked = chain.from_iterable(zip_longest(*(index.closest(it.text) for it in said)))
        behind = {it.source for it in map(self.of_figure, stated(work)) if it}
        first = (passage for passage, it in pieces.items() if it.code and it.name in behind)
        chosen: set[Passage] = set()
        for passage in chain(first, filter(None, ranked)):
            if passage not in chosen and _size(pieces[passage]) <= room:
                chosen.add(passage)
                room -= _size(pieces[passage])
            if room < _PASSAGE_LENGTH:
                break
        return [it for passage, it in pieces.items() if passage in chosen]

    @cached_property
    def _figures(self) -> SourceFigures:
        return SourceFigures(
            [results_of(it.code, it.text) if it.code else it.text for it in self.all]
        )


def _pieces(source: Source) -> Iterator[Source]:
    if source.code:
        yield source
        return
    for piece in split(source.passage, _PASSAGE_LENGTH):
        yield source._replace(text=piece.text, line=source.line and piece.line, pages=())


def _size(source: Source) -> int:
    return len(f"{source.name}{source.code}{source.text}".encode(errors="replace")) + 40


def as_passages(sources: Sequence[Source]) -> list[Passage]:
    return [it.passage for it in sources if it.reach != "private"]
