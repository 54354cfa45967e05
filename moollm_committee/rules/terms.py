"""Turns text into the terms that are indexed and searched for, alike for code and any language."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

# Thai, Lao, Tibetan, Burmese, Khmer, kana, Han and Hangul. No space marks where a word ends.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_RUN_OR_WORD = re.compile(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)")
# All that is not ASCII gets through, since \w would cut words at their vowel signs.
_WORD = re.compile(r"\d{1,3}(?:,\d{3})+\b|[\w\x80-\U0010ffff]{1,200}", re.ASCII)
_JOINT = re.compile(
    r"[_,]+|(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")


def indexed(text: str) -> str:
    """With spaces between. `maxRetries` and `max_retries` are both `maxretries max retries`."""
    return " ".join(filter(None, map(_indexed, _WORD.findall(text))))


def sought(text: str) -> list[str]:
    """As `indexed`, but a script without spaces gives each pair of neighbours as a phrase."""
    found: list[str] = []
    for word in _WORD.findall(text):
        for run, spaced in _RUN_OR_WORD.findall(_plain(word)):
            found += (
                _with_parts(spaced) if spaced else map(" ".join, pairwise(run) if run[1:] else run)
            )
    return found


@lru_cache(maxsize=1 << 16)
def _indexed(word: str) -> str:
    found = _RUN_OR_WORD.findall(_plain(word))
    return " ".join(term for run, spaced in found for term in run or _with_parts(spaced))


def _with_parts(word: str) -> list[str]:
    parts = [part.casefold() for part in _JOINT.split(word) if part]
    return ["".join(parts), *parts] if parts[1:] else parts


def _plain(word: str) -> str:
    """Without accents or invisible characters, and with a space for any punctuation."""
    if word.isascii():
        return word
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", word)))
    kinds = zip(bare, map(unicodedata.category, bare), strict=True)
    return "".join(c if kind[0] in "LMN" or c in "_," else " " for c, kind in kinds if kind != "Cf")
