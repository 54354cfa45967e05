"""The one API that every front end uses: a client starts runs, and a run advances."""

from moollm_committee.journal.outcome import Outcome
from moollm_committee.runs.client import Client
from moollm_committee.runs.options import RunOptions
from moollm_committee.runs.run import Run
from moollm_committee.runs.runtime import Listener, Signal

__all__ = ["Client", "Listener", "Outcome", "Run", "RunOptions", "Signal"]
