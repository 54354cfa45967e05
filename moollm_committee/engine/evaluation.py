"""The independent evaluator: it answers questions about the work, and code does the grading."""

from fractions import Fraction
from functools import partial
from typing import Any

from moollm_committee.engine import prompts
from moollm_committee.engine.asking import ask_required
from moollm_committee.engine.context import Context
from moollm_committee.engine.host import Call, Host, Wording
from moollm_committee.engine.schemas import closed
from moollm_committee.engine.turns import shown
from moollm_committee.journal.events import Draft
from moollm_committee.messages import Schema, Text
from moollm_committee.plain_text import is_blank, outline
from moollm_committee.record import Entry, Selector
from moollm_committee.rules.scoring import exact, score_of_checks, weighted_total
from moollm_committee.specs.plan import Seat
from moollm_committee.specs.protocols.types import CRITIQUE, EVALUATOR, BaseStep
from moollm_committee.specs.rubric import Criterion, Rubric
from moollm_committee.text import slug, title

STEP = BaseStep(id="evaluation", path="evaluation", title="Evaluation", line=0, stage="EVALUATE")

_TASK = (
    "Grade the work above. You took no part in it. Judge its reasoning, not whether you like its "
    "conclusion: a well-argued no is as good as a well-argued yes. Answer a question true only if "
    "the work's own words show it."
)
_SCRUTINY = (
    "Read it as someone who must act on it. Check its facts and its arithmetic against the "
    "question and the files: a fact or a reason that is wrong or invented does not count as one. "
    "If it fails, its authors will see only your reasons and the questions that it missed, "
    "so say exactly what to put right."
)
_REASON = {"type": "string", "description": "what it does well, or lacks"}


async def evaluate(host: Host, context: Context, deliverable: tuple[str, ...]) -> dict[str, Any]:
    """Grades the deliverable in a fresh context, and publishes the result as the critique."""
    rubric, seat = context.plan.rubric, context.seat(EVALUATOR)
    assert rubric
    attempt = context.begin(STEP, [EVALUATOR])
    place, round = f"{STEP.path}/{EVALUATOR}#{attempt}", context.round
    given = context.record.view([Selector("question"), Selector("files")])
    work = [it for it in context.record.view(map(Selector, deliverable)) if not is_blank(it.value)]
    view = tuple(entry.id for entry in (*given, *work))
    texts = (*prompts.knowledge(seat), *(work_to_grade(entry.value) for entry in work))

    def accept(reply: dict[str, Any]) -> list[Entry]:
        value = {"_type": "evaluation", "attempt": attempt, **graded(rubric, reply)}
        return [Entry(place, STEP.id, CRITIQUE, "turn", value, EVALUATOR, None, False, view, round)]

    def drafts(reply: dict[str, Any]) -> list[Draft]:
        reasons = {key: said.get("reason") for key, said in reply.items() if isinstance(said, dict)}
        return [Draft(place, round, EVALUATOR, None, reasons)]

    call = Call(
        place=place,
        round=round,
        seats=(EVALUATOR,),
        view=view,
        model=seat.model,
        material=(*shown(context, given), *(Text(text, shared=True) for text in texts)),
        wording=partial(grading, rubric, seat),
        schema=_schema(rubric, small=False),
        temperature=seat.card.temperature or 0,
        accept=accept,
        drafts=drafts,
    )
    [entry] = await ask_required(host, context, call, STEP.title)
    context.record.publish([CRITIQUE], [entry], single=True)
    evaluation: dict[str, Any] = entry.value
    return evaluation


def work_to_grade(value: Any) -> str:
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if key not in ("by", "to")}
    return prompts.quoted("The work to grade", outline(value))


def grading(rubric: Rubric, seat: Seat, small: bool) -> Wording:
    card = prompts.card(seat, seat.card.name, small)
    criteria = []
    for name, criterion in rubric.criteria.items():
        anchors = [] if criterion.checks else [f"  {n}: {a}" for n, a in criterion.anchors.items()]
        criteria += [f"- {title(name)}: {criterion.description}".rstrip(": "), *anchors]
    task = prompts.sections(
        f"## Your part\n{card if seat.member else 'You are an independent evaluator.'}",
        f"## Your task\n{_TASK}",
        "" if small else _SCRUTINY,
        "\n".join([f"The rubric: {rubric.name}", *criteria]),
    )
    return Wording(task, _schema(rubric, small))


def _schema(rubric: Rubric, small: bool) -> Schema:
    reason = {"reason": _REASON | {"x-sentences": 1} if small else _REASON}

    def answers(criterion: Criterion) -> dict[str, Schema]:
        if not criterion.checks:
            score = {"type": "integer", "minimum": criterion.low, "maximum": criterion.high}
            return reason | {"score": score}
        checks = {
            key: {"type": "boolean", "description": check, "x-alone": f"{check} Answer yes or no."}
            for key, check in _keyed(criterion.checks).items()
        }
        # A small model explains answers that it has given. A capable one reasons its way to them.
        return checks | reason if small else reason | checks

    keys = _keyed(tuple(rubric.criteria))
    return closed({key: closed(answers(rubric.criteria[name])) for key, name in keys.items()})


def graded(rubric: Rubric, reply: dict[str, Any]) -> dict[str, Any]:
    """Scores, the total and the verdict, from the evaluator's answers alone."""
    scores: list[Fraction] = []
    criteria = {}
    for key, name in _keyed(tuple(rubric.criteria)).items():
        criterion, said = rubric.criteria[name], reply[key]
        met = {check: said[key] for key, check in _keyed(criterion.checks).items()}
        low, high = criterion.low, criterion.high
        scores.append(score_of_checks([*met.values()], low, high) if met else exact(said["score"]))
        missed = [check for check, yes in met.items() if not yes]
        criteria[name] = {"score": _number(scores[-1]), "reason": said["reason"], "missed": missed}
    total = weighted_total([criterion.weight for criterion in rubric.criteria.values()], scores)
    return {
        "criteria": criteria,
        "weighted_total": _number(total),
        "threshold": rubric.accept,
        "passed": total >= exact(rubric.accept),
        "rejected": rubric.reject is not None and total < exact(rubric.reject),
    }


def _keyed(texts: tuple[str, ...]) -> dict[str, str]:
    """Keys that spell out what they ask, so that a model reads each as it answers."""
    keys: dict[str, str] = {}
    for n, text in enumerate(texts, 1):
        key = slug(text.encode("ascii", "ignore").decode(), "_", limit=60) or "item"
        keys[f"{key}_{n}" if key in (*keys, "reason", "item") else key] = text
    return keys


def _number(value: Fraction) -> float:
    return int(value) if value.denominator == 1 else round(float(value), 4)
