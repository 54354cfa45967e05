"""Caps in the console's words: what BUDGET allows, and what to type to go on."""

from moollm_committee.journal import cap_pauses
from moollm_committee.journal.events import Capped
from moollm_committee.options import BudgetOptions
from moollm_committee.plain_text import money
from moollm_committee.runs import Outcome
from moollm_committee.text import plural
from moollm_committee.tui.commands.session import Session
from moollm_committee.tuning.spending import Spent


def in_force(session: Session) -> Capped:
    """Those that BUDGET shows."""
    return session.live.state.caps if session.live else session.caps


def command(caps: BudgetOptions) -> str:
    calls, cost = caps.get("max_calls"), caps.get("max_cost")
    return "BUDGET" + (f" {calls} calls" if calls else "") + (f" ${cost:.2f}" if cost else "")


def paused(outcome: Outcome) -> str:
    """Why a cap has paused the run, and the way on."""
    cause = cap_pauses.cause(outcome.obstacle)
    if needed := cap_pauses.needed(outcome):
        return f"{cause} To finish even at the worst: {command(needed)}, then RUN."
    # The cap was a batch's or a server's, or the first release stored the pause.
    return f"{cause} RUN goes on, or says what BUDGET it needs."


def what_is_left(caps: Capped, spent: Spent) -> str:
    left = []
    if caps.max_calls is not None:
        left.append(plural(max(0, caps.max_calls - spent.calls), "call"))
    if caps.max_cost is not None:
        left.append(money(max(0, caps.max_cost - spent.against_cap)))
    return f"BUDGET leaves {' and '.join(left)}." if left else ""
