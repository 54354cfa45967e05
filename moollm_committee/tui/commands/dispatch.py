"""Carries out a line."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from moollm_committee.errors import CommitteeError, InputError
from moollm_committee.reports.writers.terminal import literal
from moollm_committee.tui.commands.reading import read
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.commands.view import Guidance
from moollm_committee.tui.commands.words import in_commands


async def execute(session: Session, line: str) -> None:
    """Returns when the command has done all its work. Raises nothing but Quit on purpose."""
    with _answered(session):
        async with session.turn:
            await _catch_up(session)
            session.proposal = None
            command, text = read(session, line.strip())
            if command.waits:
                session.need_quiet()
            try:
                rest = await command.handle(session, text)
            finally:
                session.offer = "" if session.run else session.offer
                session.view.status("")
            if rest is None:
                return
            await _catch_up(session)  # Once seats stream, planning in a thread would hold keys up.
            work = session.begin(rest, beside=command.beside)
        await asyncio.wait([work])
        session.view.status("")
        if not work.cancelled():
            work.result()


async def _catch_up(session: Session) -> None:
    with suppress(InputError):  # A command that needs the file will say so.
        await session.reload()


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
