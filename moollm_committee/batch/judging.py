"""Where no answer is expected, a judge compares the first arm with each other one.

A judgement is an ordinary run, so it is budgeted, resumed and audited like any other.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from moollm_committee.batch.arms import Arm, endpoint_pairing, make_arm
from moollm_committee.batch.jobs import Job, Workload, make_job
from moollm_committee.batch.ledger import Ledger
from moollm_committee.options import stored
from moollm_committee.plain_text import outline
from moollm_committee.runs import Outcome, RunOptions
from moollm_committee.runs.options import merged
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import fold

_PROTOCOL = Path(__file__).with_name("judge.yml")
_POINTS = {"first": 1, "second": -1, "neither": 0}


class Pairing(NamedTuple):
    ours: Job
    theirs: Job
    ours_first: Job
    theirs_first: Job


class Judgement(NamedTuple):
    row: str
    against: str
    runs: tuple[str | None, str | None]
    points: tuple[int, int] | None  # For the first arm, in each order. None unless both finished.


def judge_arm(workload: Workload) -> Arm | None:
    """The judge, if there is anything for one to do."""
    options, chosen = workload.options, workload.batch.options.get("judge")
    unmarked = any(row.expected is None for row in workload.rows)
    if len(workload.arms) < 2 or not unmarked or fold(chosen or "") == "none":
        return None
    seats = workload.arms[0].sample.seats.values()
    model = chosen or options.get("model") or next(iter(seats)).model
    # Becoming the judge must not earn a key for a model that only a file has named.
    paired = endpoint_pairing(workload.arms)
    judge = RunOptions(protocol=_PROTOCOL, model=model, paired=paired, size=1)
    judge = merged(judge, {"api_base": options.get("api_base"), **stored(options)})
    return make_arm(workload.client, "judge", judge)


def pairings(workload: Workload, judge: Arm, ledger: Ledger) -> Iterator[Pairing]:
    finished = {line.key for line in ledger.lines() if line.finished}
    for start in range(0, len(workload.jobs), len(workload.arms)):
        ours, *others = workload.jobs[start : start + len(workload.arms)]
        for theirs in others:
            if ours.row.expected is None and {ours.key, theirs.key} <= finished:
                orders = (
                    make_job(ours.row, judge, ours.repeat, partial(_case, workload, ledger, *order))
                    for order in ((ours, theirs), (theirs, ours))
                )
                yield Pairing(ours, theirs, *orders)


def judgement(pairing: Pairing, ledger: Ledger) -> Judgement:
    one, other = (ledger.outcome(job.key) for job in pairing[2:])
    points = None
    if one and other and one.finished and other.finished:
        points = _POINTS[one.result["better"]], -_POINTS[other.result["better"]]
    runs = one.run if one else None, other.run if other else None
    return Judgement(pairing.ours.row.id, pairing.theirs.arm.name, runs, points)


def _case(workload: Workload, ledger: Ledger, *answers: Job) -> RunOptions:
    asked = workload.question(answers[0].row, answers[0].repeat, share_facts=True)
    files: Sequence[Attachment] = [
        Attachment(f"{place} answer", _unsigned(outcome, job.options))
        for place, job in zip(("first", "second"), answers, strict=True)
        if (outcome := ledger.outcome(job.key))
    ]
    return asked | {
        "attachments": [*workload.options["attachments"], *asked["attachments"], *files]
    }


def _unsigned(outcome: Outcome, options: Sequence[str]) -> str:
    """An answer in the one form that every arm has, with no count, seat or grade to know it by."""
    said, decision = outcome.deliberation, outcome.decision
    winner = decision and (decision.winner or "undecided")
    # A memo spreads over several fields what a single call says in one.
    rest = (said.more.get(key) for key in ("conditions", "reasons", "working", "case_against"))
    case = "\n".join(filter(None, map(outline, (said.recommendation, *rest))))
    return outline(
        {
            "answer": None if winner in outcome.models.keys() - set(options) else winner,
            "reasons": case or _anonymous(outcome.result),
        }
    )


def _anonymous(value: object) -> object:
    if isinstance(value, dict):
        return {k: _anonymous(v) for k, v in value.items() if k not in ("by", "to", "outcome")}
    return list(map(_anonymous, value)) if isinstance(value, list) else value
