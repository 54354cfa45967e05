"""Finds where a text repeats given passages, whatever its case, accents or punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate

from moollm_committee.redaction import Span

RUN = 8  # So many words in a row are a copy, wherever in a passage they start.
LONE_WORD = 8  # Letters. A shorter word alone would turn up anywhere.

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # In these scripts a letter counts as a word.
# An error message may quote a reply with its line breaks spelt out.
_WORD = re.compile(rf"\\[nrt]|([{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+)")
_CLAUSE_GAP = re.compile(r"(?<=[.!?:;])\s+|[。！？；]")
_LIST_MARK = re.compile(r"^\W*(?:\d+(?:\.\d+)*[.)\]]|\d+(?:\.\d+)+|[a-z]\)|[ivx]+\))\s", re.I)
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_HEAD = 12


def spelling(text: str) -> str:
    """The form in which two copies of one passage are equal."""
    return "".join(_words(text))


def wholes(text: str) -> set[str]:
    """The spelling of `text`, if there is enough of it to be told from chance."""
    words = _words(text)
    key = "".join(words)
    is_figure = len(key) >= 3 and any(map(str.isdigit, key))
    return {key} if is_figure or len(key) >= (4 if len(words) > 1 else LONE_WORD) else set()


def parts(text: str) -> set[str]:
    """The spellings of each line and sentence of `text`, and of each run of words."""
    lines = [it for line in text.splitlines() for it in {line, _LIST_MARK.sub("", line)}]
    pieces = {*lines, *(clause for line in lines for clause in _CLAUSE_GAP.split(line))}
    words = _words(text)
    runs = ("".join(words[n : n + RUN]) for n in range(len(words) - RUN + 1))
    # Runs cover a long piece, so only the short ones are needed whole.
    short = (piece for piece in pieces if len(piece) < 400)
    return {*runs, *(key for piece in short for key in wholes(piece))}


class Finder:
    """Indexes spellings by how they start, so a search takes no longer when there are many."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self.spellings = set(filter(None, spellings))
        self._lengths: dict[str, set[int]] = {}
        for key in self.spellings:
            self._lengths.setdefault(key[: _HEAD if len(key) >= _HEAD else 1], set()).add(len(key))

    def find(self, text: str) -> Iterator[tuple[str, Span]]:
        """Each spelling that `text` has as whole words, and where."""
        found = [match for match in _WORD.finditer(text) if match[1]] if self.spellings else []
        words = [_folded(match[1]) for match in found]
        stream, offsets = "".join(words), list(accumulate(map(len, words), initial=0))
        ends = dict(zip(offsets[1:], (match.end() for match in found), strict=True))
        for match, at in zip(found, offsets, strict=False):
            for head in {stream[at : at + 1], stream[at : at + _HEAD]}:
                for length in self._lengths.get(head, ()):
                    if at + length in ends and (key := stream[at : at + length]) in self.spellings:
                        yield key, (match.start(), ends[at + length])


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text) if word]


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKD", word).casefold().translate(_ACCENTS)
