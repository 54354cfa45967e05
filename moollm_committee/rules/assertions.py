"""Picks out what a text asserts as fact, for a model too small to tell that from advice.

It goes by English wording, and errs towards leaving a sentence out.
"""

import re
from collections.abc import Iterator

from moollm_committee.record import Passage
from moollm_committee.rules.passages import sentences, stems
from moollm_committee.text import FENCED_CODE, one_line

_LEAST_WORDS = 3

_CODE = re.compile(FENCED_CODE, re.MULTILINE)
_SOFT_BREAK = re.compile(r"(?<=[\w,])\n[ \t]*(?=[a-z$€£])")
_MARKS = re.compile(r"^(?:[\s>]|[*+-] |\d+[.)] )+|\*\*")
_NOT_A_SENTENCE = re.compile(r"^\||[?:]$")
_HEADING_WITHOUT_FACTS = re.compile(
    "#+ (?:conditions|assumptions|evidence gaps|unknowns|open questions|next steps"
    "|(?:what )?would change.*)",
    re.IGNORECASE,
)
_REASON = re.compile(r",? (?:because(?! of\b)|and the fact that decides it is that) ")
_ADVICE = (
    "accept|add|adopt|agree|approve|ask|avoid|begin|build|buy|cancel|cap|check|choose|confirm"
    "|consider|cut|decline|defer|delay|do|don't|drop|ensure|find|get|give|go|hire|hold|insist"
    "|invest|keep|launch|limit|make|move|negotiate|offer|open|pay|pilot|plan|proceed|raise|reduce"
    "|refuse|reject|renew|replace|request|require|review|revisit|run|seek|sell|set|ship|sign|spend"
    "|start|stop|switch|take|test|try|use|wait"
)
_AFTER_A_NOUN = "of|is|are|was|were|has|had|will|costs|takes|saves|comes"  # As in "Buy costs $9".
_PROPOSED = re.compile(
    rf"^(?:(?:first|then|next|also|instead),? )?(?:{_ADVICE}|if|unless|provided|suppose)[ ,]"
    rf"(?!(?:{_AFTER_A_NOUN})\b)"
    r"|\b(?:we|I) (?:recommend|propose|suggest|advise|assume|will|would|should|must|need|lack)\b"
    r"|\bour (?:answer|advice|recommendation)\b|\b(?:(?:not|don't) know|unknown|unclear)\b",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(r"\b(?:should|would|could|might)\b")
_ATTRIBUTED = re.compile(
    r"\b(?:according to|says?|said|states|shows?|showed|found|reports|announc\w+|promised"
    r"|the contract|study|studies|survey|analysts?)\b",
    re.IGNORECASE,
)
_FIGURE_OR_NAME = re.compile(r"\d|\w,? \W?[A-Z]\w")


def assertions(text: str, size: int) -> Iterator[str]:
    """Each reason that `text` gives, and each sentence with a figure, a name or a source in it.

    The rest is mostly judgement or common knowledge, which no source need hold.
    """
    prose = _SOFT_BREAK.sub(" ", _CODE.sub("", text))
    unmarked = "\n".join(_MARKS.sub("", line) for line in prose.split("\n"))
    is_speculative = False
    for piece in sentences(Passage("", 1, unmarked), size):
        sentence = one_line(piece.text)
        if sentence.startswith("#"):
            is_speculative = bool(_HEADING_WITHOUT_FACTS.fullmatch(sentence))
        elif not _NOT_A_SENTENCE.search(sentence):
            main, *reasons = _REASON.split(sentence)
            is_particular = _FIGURE_OR_NAME.search(main) or _ATTRIBUTED.search(main)
            clauses = [main, *reasons] if is_particular and not is_speculative else reasons
            yield from filter(_is_asserted, clauses)


def _is_asserted(clause: str) -> bool:
    """That someone said what would happen is a fact, although that it would happen is not."""
    is_supposed = _SUPPOSED.search(clause) and not _ATTRIBUTED.search(clause)
    return len(stems(clause)) >= _LEAST_WORDS and not (is_supposed or _PROPOSED.search(clause))
