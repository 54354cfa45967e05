"""Finds a phrase in text that has been wrapped to fit the screen."""

import re
from typing import NamedTuple

from rich.cells import cell_len

_EDGE = r"[\u2500-\u259f]"  # Of a table's cell, or a quotation's bar.
_BETWEEN_CELLS = rf"(?:  |{_EDGE})"
# From the end of a line, or of a cell, to the start of one on the next line.
_WRAP = rf" ?(?:{_BETWEEN_CELLS}.*)?\n(?:.*?{_BETWEEN_CELLS})?? ?"
_LONG_WORD = 16  # Letters. A longer one, such as an address, may have been broken.


class Span(NamedTuple):
    line: int
    start: int  # In characters.
    end: int


Match = list[Span]


class Phrase:
    """Letter case and the spaces between words do not count."""

    def __init__(self, typed: str) -> None:
        words = typed.split()
        self._letters = [letters(word) for word in words]
        self._pattern = re.compile(f"(?: +|{_WRAP})".join(map(_word, words)), re.IGNORECASE)

    def could_be_in(self, some_letters: str) -> bool:
        return all(word in some_letters for word in self._letters)

    def matches(self, text: str) -> list[Match]:
        return [
            [_span(text, *found.span(n + 1)) for n in range(self._pattern.groups)]
            for found in self._pattern.finditer(text)
        ]


def letters(text: str) -> str:
    """What is left of a text however it is marked up and laid out."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _word(word: str) -> str:
    # Chinese and Japanese have no spaces to break at.
    may_break = len(word) > _LONG_WORD or cell_len(word) > len(word)
    return f"(?:{_WRAP})??".join(f"({re.escape(it)})" for it in (word if may_break else [word]))


def _span(text: str, start: int, end: int) -> Span:
    margin = text.rfind("\n", 0, start) + 1
    return Span(text.count("\n", 0, start), start - margin, end - margin)
