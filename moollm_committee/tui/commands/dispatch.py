"""Reads a line, and carries it out."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches

from moollm_committee.errors import CommitteeError, InputError
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.tui.commands.registry import COMMANDS, Command, named, unknown
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import first_word, in_commands

_TAKE_PROSE = ("PRESENT", "SAY", "FORM-SMART", "FORK", "ANSWER", "SET")


async def execute(session: Session, line: str) -> None:
    """Returns when the command has done all its work. Raises nothing but Quit on purpose."""
    with _answered(session):
        async with session.turn:
            with suppress(InputError):  # A command that needs the file will say so.
                await session.reload()
            command, text = _read(session, line.strip())
            if command.waits:
                session.need_quiet()
            try:
                rest = await command.handle(session, text)
            finally:
                session.offer = "" if session.run else session.offer
                session.view.status("")
            if rest is None:
                return
            work = session.work = asyncio.create_task(rest)
            work.add_done_callback(lambda _: setattr(session, "work", None))
        await asyncio.wait([work])
        session.view.status("")
        if not work.cancelled():
            work.result()


def _read(session: Session, line: str) -> tuple[Command, str]:
    word, text = first_word(line)
    command = named(word)
    if command and not _is_sentence(command, word, text):
        if text and not command.takes:
            raise InputError(f"{command.name} takes nothing after it.", session.advice)
        return command, text
    if line.lower() in ("y", "yes") and session.offer:
        return COMMANDS["PRESENT"], ""
    if line.lower() in ("yes", "no") and session.due == "ANSWER":
        return COMMANDS["ANSWER"], line
    is_typo = get_close_matches(word.upper(), COMMANDS, cutoff=0.75) and not command
    if (not text and word.isascii()) or (is_typo and (word.isupper() or " " not in text)):
        raise unknown(word)
    if session.work:
        raise Guidance("That is not a command. To tell the committee, put SAY before it.")
    session.offer = line
    also = " To tell it to the committee instead, put SAY before it." if session.live else ""
    raise Guidance(f"Put that as the question? PRESENT does.{also}")


def _is_sentence(command: Command, word: str, text: str) -> bool:
    """Such as "Open a Berlin office?" or "run the migration tonight"."""
    asks = text.endswith("?") and command.name not in _TAKE_PROSE
    return bool(text) and not word.isupper() and (asks or not command.takes)


@contextmanager
def _answered(session: Session) -> Iterator[None]:
    try:
        yield
    except Guidance as guidance:
        session.view.show(literal(guidance))
    except CommitteeError as error:
        error.remedy = in_commands(error.remedy)
        session.view.complain(error)
    except BrokenPipeError:
        raise  # Nobody is reading any more, as after `| head`.
    except OSError as error:
        cause = ": ".join(str(part) for part in (error.strerror, error.filename) if part)
        session.view.complain(InputError(cause, "Check the path and the free space."))
