"""One run's record, kept up to date from the journal, whichever process is running it."""

from moollm_committee.errors import StorageError
from moollm_committee.journal.state import RunState
from moollm_committee.journal.store import Journal
from moollm_committee.reports.disclosure import disclose
from moollm_committee.reports.document import compose
from moollm_committee.reports.writers import html
from moollm_committee.watch import pages


class LiveRecord:
    """With no `run`, it is the page that waits for one."""

    def __init__(self, journal: Journal, run: str | None, private: bool) -> None:
        self.run = run
        self.title, self.body = html.waiting()
        self.status = ""
        self.detail = ""  # The round that it is in, or its verdict.
        self._journal = journal
        self._private = private
        self._state: RunState | None = None
        self.refresh()

    def refresh(self) -> None:
        """A finished run is read too, since the chair can still put a question to a member."""
        try:
            if self.run:
                self._read(self.run)
        except StorageError as error:
            self.title, self.status, self.detail = "This run cannot be read", "", ""
            self.body = pages.notice(self.title, f"{error.message} {error.remedy}")

    def _read(self, run: str) -> None:
        journal, state = self._journal, self._state
        # Before reading, so that a run that ends in between is not taken for a killed one.
        is_held = journal.is_held(run)
        if state is None:
            state = self._state = journal.state(run)
        elif not journal.catch_up(state) and state.current(is_held).status == self.status:
            return
        outcome = state.current(is_held)
        report = compose(disclose(state, outcome, self._private))
        self.title, self.body = html.contents(report)
        self.status = outcome.status
        self.detail = report.verdict.text if outcome.finished else ""
        if outcome.status == "running" and state.rounds:
            self.detail = state.rounds[-1].title
