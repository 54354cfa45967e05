"""The one API that every front end uses: a client starts runs, and a run advances."""

from moollm_committee.journal.outcome import Outcome
from moollm_committee.runs.client import Client
from moollm_committee.runs.run import Run
from moollm_committee.runs.runtime import Listener, Signal
from moollm_committee.runs.setup import Setup

__all__ = ["Client", "Listener", "Outcome", "Run", "Setup", "Signal"]
