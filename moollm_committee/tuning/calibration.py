"""Diagnoses a debate, and tries changes to the members' dials in forks of its run."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from moollm_committee.errors import InputError
from moollm_committee.journal import cap_pauses
from moollm_committee.journal.events import Capped
from moollm_committee.journal.state import RunState
from moollm_committee.models.budget import Budget
from moollm_committee.options import stored
from moollm_committee.rules import health
from moollm_committee.runs import Client, Run, RunOptions
from moollm_committee.specs.protocols.types import Exec, walk
from moollm_committee.text import plural, title
from moollm_committee.tuning.diagnosis import DEBATE, Examination, Proposal
from moollm_committee.tuning.spending import Spent

MOST_TRIALS = 3
LEAST_GAIN = 0.05  # In summed severity. Less is taken for chance.

Dials = dict[str, dict[str, int]]

_SIGNS = {
    "opening_spread": "Pairs who disagreed at first",
    "closing_spread": "Pairs who disagreed at last",
    "movement": "Members who moved",
    "copying": "Phrases repeated",
    "novelty": "New words",
}
_EVIDENCE = {
    health.EXCESSIVE_CONFLICT: "{closing_spread} of pairs still disagree, and nobody moved.",
    health.PREMATURE_CONSENSUS: "{opening_spread} of pairs disagreed at the first vote.",
    health.DEAD_AIR: "a turn repeats {copying} of its phrases, and {novelty} of its words are new.",
}


@dataclass(frozen=True)
class Trial:
    """One debate. Its `changes` are all that set it apart from the original."""

    run: str
    signs: health.Signs
    changes: tuple[Proposal, ...] = ()

    @property
    def faults(self) -> dict[str, float]:
        return health.faults(self.signs)

    @property
    def severity(self) -> float:
        return sum(self.faults.values())

    def beats(self, other: "Trial") -> bool:
        """To swap one fault for another is no cure."""
        was, now = other.faults.keys(), self.faults.keys()
        return now < was or (now == was and self.severity <= other.severity - LEAST_GAIN)


@dataclass
class Calibration:
    before: Trial
    names: dict[str, str]
    trials: list[Trial] = field(default_factory=list)
    untried: tuple[Proposal, ...] = ()
    status: str = "decided"  # Or, if a trial could not finish, paused or failed.
    note: str = ""  # Why the proposals in `untried` were not tried.
    spent: Spent = field(default_factory=Spent)  # By the trials, finished or not.

    @property
    def best(self) -> Trial | None:
        better = (trial for trial in self.trials if trial.beats(self.before))
        return min(better, key=lambda trial: trial.severity, default=None)

    @property
    def dials(self) -> Dials:
        """The best trial's levels, by seat and dial. Empty when nothing improved."""
        return _dials(self.best.changes if self.best else ())


async def calibrate(
    client: Client,
    run: Run,
    *,
    iterations: int = MOST_TRIALS,
    on_trial: Callable[[Run], None] | None = None,
    options: RunOptions | None = None,
    caps: Capped | None = None,
    budget: Budget | None = None,
) -> Calibration:
    """Each trial keeps the changes before it and adds more. `run` itself is left as it is.

    `options` carries other models for the trials. `caps`, by default the run's, hold for all the
    trials together. So does a `budget`, which may have been spent from already.
    """
    _check_debated(run)
    options, caps = options or {}, caps or run.state.caps
    budget = budget or Budget(caps.max_calls, caps.max_cost)
    seen = Examination(run.state)
    plan_names = {id: seat.card.name for id, seat in run.state.plan.seats.items()}
    result = Calibration(Trial(run.id, seen.signs), plan_names, note=_obstacle(seen))

    async def attempt(changes: tuple[Proposal, ...]) -> Examination | None:
        # Whatever files the protocol writes, a trial's are kept out of the project.
        out = client.journal.path.parent / "trials" / secrets.token_hex(5)
        label = _in_brief(changes, plan_names) or "another model"
        fork = await client.fork(
            run.id, options | {"dials": _dials(changes), "out": out}, caps=caps, trial=label
        )
        if on_trial:
            on_trial(fork)
        outcome = await fork.advance(stage=DEBATE, budget=budget)
        result.spent += Spent.by(fork.state)
        if error := outcome.error:
            result.status, result.note = "failed", f"Trial {fork.id} failed. {error.message}"
        elif outcome.out_of_budget:
            result.status, result.note = "paused", cap_pauses.cause(outcome.obstacle)
        return None if result.note else Examination(fork.state)

    # Another model would take the credit that is due to the dials, so it gets its own baseline.
    if not result.note and changes_models(options, run.state) and (control := await attempt(())):
        seen, result.before = control, Trial(control.state.id, control.signs)
    changes: tuple[Proposal, ...] = ()
    while proposals := tuple(seen.proposals({(it.seat, it.dial) for it in changes})):
        changes += proposals
        if result.note or not iterations or not (tried := await attempt(changes)):
            result.untried = proposals
            break
        seen = tried
        result.trials.append(Trial(seen.state.id, seen.signs, changes))
        if len(result.trials) >= iterations:
            break
    return result


def most_debates(run: Run, iterations: int, options: RunOptions) -> int:
    """How many `calibrate` could hold."""
    _check_debated(run)
    seen = Examination(run.state)
    if _obstacle(seen):
        return 0
    return (
        1 + iterations
        if changes_models(options, run.state)
        else iterations * bool(seen.proposals())
    )


def turned_dials(client: Client, run: Run) -> Dials:
    """The dials that the chair or any fork has changed since the question was first put."""
    first = run.state
    while first.start.parent:
        first = client.open(first.start.parent).state
    dials: Dials = {}
    for id, seat in run.state.plan.seats.items():
        for name, dial in seat.card.dials.items():
            if first.start.plan.seats.get(id, seat).card.dials.get(name) != dial:
                dials.setdefault(id, {})[name] = dial.level
    return dials


def describe(result: Calibration) -> str:
    """Plain text. Its table needs a fixed-width font."""
    parts = (_diagnosis(result.before), _attempts(result), _table(result), _conclusion(result))
    spent = [f"The trials took {result.spent}."] * bool(result.spent.calls)
    return "\n\n".join(filter(None, ("\n".join(lines) for lines in (*parts, spent))))


def as_json(result: Calibration) -> dict[str, Any]:
    def debate(trial: Trial) -> dict[str, Any]:
        return {"run": trial.run, "signs": trial.signs._asdict(), "faults": list(trial.faults)}

    return {
        **debate(result.before),
        "status": result.status,
        "trials": [debate(it) | {"dials": _dials(it.changes)} for it in result.trials],
        "best": result.best and result.best.run,
        "dials": result.dials,
        "untried": _dials(result.untried),
        "note": result.note or None,
        "calls": result.spent.calls,
        "cost": result.spent.cost,
    }


def _check_debated(run: Run) -> None:
    state, pending = run.state, run.outcome.pending
    if not state.plan.protocol.roles:
        message = f"Run {run.id} only grades a document, so it has no debate to tune."
        raise InputError(message, "To grade it another way, fork it with another rubric.")
    stages = {it.stage for it in state.rounds} | {(pending and pending.stage) or DEBATE}
    # A deadlock goes to a person, and it is just what a chair would want diagnosed.
    is_with_chair = run.outcome.checkpoint and any(it.kind == "turn" for it in state.record)
    if not state.finished and stages == {DEBATE} and not is_with_chair:
        remedy = f"Finish the debate first, with DEBATE or: committee resume {run.id}"
        if run.outcome.out_of_budget:
            remedy = "A cap has paused it. Raise that, and finish the debate first."
        raise InputError(f"The debate of run {run.id} is not over.", remedy)


def _obstacle(seen: Examination) -> str:
    """Why this debate cannot be run again unattended, if it cannot."""
    plan = seen.state.plan
    steps = (it for it in walk(plan.protocol.steps) if it.stage == DEBATE)
    if any(isinstance(step, Exec) and plan.command(step) for step in steps):
        return "This debate runs a command, which a trial must not do."
    kinds = [entry.kind for entry in seen.entries]
    if "answer" in kinds and "turn" in kinds[kinds.index("answer") :]:
        return "This debate waits for a person's answer, which a trial never gives."
    return ""


def changes_models(options: RunOptions, state: RunState) -> bool:
    general = {seat.model for seat in state.plan.seats.values() if not seat.pinned}
    model, settings = options.get("model"), stored(options).items() - state.plan.options.items()
    return bool(options.get("seats") or settings or (model and general - {model}))


def _dials(changes: tuple[Proposal, ...]) -> Dials:
    dials: Dials = {}
    for change in changes:
        dials.setdefault(change.seat, {})[change.dial] = change.after
    return dials


def _in_brief(changes: tuple[Proposal, ...], names: dict[str, str]) -> str:
    """The latest first, since that is what sets a trial apart from the one before."""
    return ", ".join(
        f"{names[it.seat]} {it.dial.replace('_', ' ')} {it.after}" for it in reversed(changes)
    )


def _diagnosis(trial: Trial) -> Iterator[str]:
    if all(sign is None for sign in trial.signs):
        yield f"Run {trial.run} has too little debate to measure."
    elif not trial.faults:
        yield f"Run {trial.run} shows no excessive conflict, premature consensus or dead air."
    else:
        yield f"Diagnosis of run {trial.run}"
    shares = {name: _share(sign) for name, sign in trial.signs._asdict().items()}
    yield from (f"  {title(it)}: {_EVIDENCE[it].format(**shares)}" for it in trial.faults)


def _attempts(result: Calibration) -> Iterator[str]:
    told = 0
    for n, trial in enumerate(result.trials, 1):
        yield f"Trial {n} (run {trial.run}){', with the changes above' if told else ''}"
        yield from (_change(it, result.names) for it in trial.changes[told:])
        told = len(trial.changes)
    if result.untried:
        yield "Proposed, and not tried"
        yield from (_change(it, result.names) for it in result.untried)


def _table(result: Calibration) -> Iterator[str]:
    debates = [result.before, *result.trials]
    rows = {"": ["Before", *(f"Trial {n}" for n in range(1, len(debates)))]}
    for name, label in _SIGNS.items():
        if any(getattr(it.signs, name) is not None for it in debates):
            rows[label] = [_share(getattr(it.signs, name)) for it in debates]
    for fault in dict.fromkeys(fault for it in debates for fault in it.faults):
        rows[title(fault)] = ["yes" if fault in it.faults else "no" for it in debates]
    for label, cells in rows.items() if len(rows) > 1 else ():
        yield f"{label:28}" + "".join(f"{cell:>9}" for cell in cells)


def _conclusion(result: Calibration) -> Iterator[str]:
    if result.note and (result.untried or result.status != "decided"):
        yield result.note
    if best := result.best:
        n = result.trials.index(best) + 1
        yield f"Trial {n} is better{', though not cured' if best.faults else ''}. Its changes:"
        yield from (_change(it, result.names) for it in best.changes)
        yield "A trial is one sample, so chance can play a part."
    elif result.trials:
        yield f"Nothing improved in {plural(len(result.trials), 'trial')}, so the dials stay."
        yield "Members with different facts or models may do more than dials can."
    elif not result.before.faults:
        yield "There is nothing to change."
    elif not result.untried:
        yield "Every dial that could help is already at its end."


def _change(change: Proposal, names: dict[str, str]) -> str:
    verb = "Increase" if change.after > change.before else "Reduce"
    dial = f"{names[change.seat]}'s {change.dial.replace('_', ' ')}"
    return f"  {verb} {dial} from {change.before} to {change.after}."


def _share(sign: float | None) -> str:
    return "-" if sign is None else f"{sign:.0%}"
