"""Tells a command from a misspelt one and from a sentence."""

from difflib import get_close_matches

from moollm_committee.errors import InputError
from moollm_committee.text import identifier
from moollm_committee.tui.commands.registry import COMMANDS, Command, named, unknown
from moollm_committee.tui.commands.session import Proposal, Session
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import first_word

_TAKE_PROSE = ("PRESENT", "SAY", "ASK", "FOLLOW-UP", "FORM-SMART", "FORK", "ANSWER", "SET")
_CHOICES = {
    "PRESENT": "Put that as the question? PRESENT does.",
    "SAY": "Tell that to the committee? SAY does. ASK @member asks one of them, and PRESENT "
    "puts it as a new question.",
    "FOLLOW-UP": "FOLLOW-UP asks that with this run's record before the committee.\n"
    "PRESENT asks it afresh, and ASK @member asks one of them.",
}


def read(session: Session, line: str) -> tuple[Command, str]:
    """A line that is no command raises an error or guidance, and is kept for the next to use."""
    if line.startswith("@"):
        return COMMANDS["ASK"], line
    word, text = first_word(line)
    command = named(word)
    if command and not _is_sentence(session, command, word, text):
        if text and not command.takes:
            raise InputError(f"{command.name} takes nothing after it.", session.advice)
        return command, text
    if line.lower() in ("y", "yes") and session.offer:
        return COMMANDS["PRESENT"], ""
    if line.lower() in ("yes", "no") and session.due == "ANSWER":
        return COMMANDS["ANSWER"], line
    meant = None if command else _nearest(word)
    if meant and (word.isupper() or " " not in text) and _fits(meant, text):
        corrected = f"{meant.name} {text}".strip()
        session.proposal = Proposal(corrected, f"Enter runs {corrected}")
        raise unknown(word, meant)
    if not text and word.isascii() and not word.endswith("?"):
        raise unknown(word)
    session.offer = line
    raise Guidance(_CHOICES[session.use_for_offer])


def _is_sentence(session: Session, command: Command, word: str, text: str) -> bool:
    """Such as "Open a Berlin office?", "run the migration tonight" or "Ask for a refund?"."""
    if not text or word.isupper():
        return False
    if command.name == "ASK":
        return not (text.startswith("@") or identifier(first_word(text)[0]) in session.seats)
    return not _fits(command, text)


def _fits(command: Command, text: str) -> bool:
    asks = text.endswith("?") and command.name not in _TAKE_PROSE
    return not text or bool(command.takes and not asks)


def _nearest(word: str) -> Command | None:
    """Two letters that are swapped leave too little of a short name to be a close match."""
    typed = word.upper()
    swapped = [name for name in COMMANDS if sorted(name) == sorted(typed) and name[0] == typed[0]]
    names = swapped or get_close_matches(typed, COMMANDS, cutoff=0.75)
    return COMMANDS[names[0]] if names else None
