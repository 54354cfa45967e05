"""Shows a run's memo, and what it rests on."""

from rich.console import RenderableType

from moollm_committee.journal.outcome import Outcome
from moollm_committee.reports.evidence import evidence
from moollm_committee.reports.summary import summary
from moollm_committee.reports.writers import terminal
from moollm_committee.tui.commands.session import Session
from moollm_committee.tui.commands.view import Guidance


def show(session: Session, outcome: Outcome) -> None:
    memo = terminal.draw(*summary(outcome, session.need_run().state, opener="SOURCES"))
    session.view.show(terminal.heading("Verdict"), memo, wide=True)


async def memo(session: Session, text: str) -> None:
    run = session.need_record()
    if not (run.state.finished or run.outcome.deliberation.recommendation):
        raise Guidance(f"There is no verdict yet. {session.advice}")
    parts = list(map(terminal.draw, summary(run.outcome, run.state, opener="SOURCES")))
    session.view.page("Verdict", parts, _sources(session))


async def sources(session: Session, text: str) -> None:
    session.view.page("Sources", _sources(session))


def _sources(session: Session) -> list[RenderableType]:
    run = session.need_record()
    return list(map(terminal.draw, evidence(run.outcome, run.state)))
