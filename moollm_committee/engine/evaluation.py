"""The independent evaluator: it answers questions about the work, and code does the grading."""

from fractions import Fraction
from functools import cached_property
from typing import Any

from msgspec import to_builtins

from moollm_committee.engine import fact_check, prompts, sources, tools
from moollm_committee.engine.asking import ask_required
from moollm_committee.engine.context import Context
from moollm_committee.engine.fact_check import FactCheck, with_faults_of
from moollm_committee.engine.host import Call, Host, Wording
from moollm_committee.engine.room import lookup_room
from moollm_committee.engine.schemas import closed
from moollm_committee.engine.turns import CheckError, shown
from moollm_committee.journal.events import Draft, LookedUp
from moollm_committee.messages import Schema, Text, estimate_tokens, tokens_in
from moollm_committee.plain_text import is_blank, outline
from moollm_committee.record import Entry, Selector
from moollm_committee.rules.facts import Facts
from moollm_committee.rules.scoring import exact, score_of_checks, weighted_total
from moollm_committee.rules.sources import Sources
from moollm_committee.specs.plan import Seat
from moollm_committee.specs.protocols.types import CRITIQUE, EVALUATOR, REMARKS, BaseStep
from moollm_committee.specs.rubric import Criterion, Rubric
from moollm_committee.text import slug, title

STEP = BaseStep(id="evaluation", path="evaluation", title="Evaluation", line=0, stage="EVALUATE")

_TASK = (
    "Grade the work above. You took no part in it. Judge its reasoning, not whether you like its "
    "conclusion: a well-argued no is as good as a well-argued yes. Answer a question true only if "
    "the work's own words show it."
)
_SCRUTINY = (
    "Read it as someone who must act on it: a fact or a reason that is wrong or invented does not "
    "count as one. If it fails, its authors will see only the facts that failed, your reasons and "
    "the questions that it missed, so say exactly what to put right."
)
_REASON = {"type": "string", "description": "what it does well, or lacks"}
_LOOK_AGAIN = (
    "Mend your quotation or your script. A quotation is a whole sentence or row, copied exactly. "
    "But if the work is at fault, say so instead."
)
_BYTES_PER_TOKEN = 3  # On the safe side, for code and figures.


async def evaluate(host: Host, context: Context, deliverable: tuple[str, ...]) -> dict[str, Any]:
    """Grades the deliverable in a fresh context, and publishes the result as the critique."""
    attempt = context.begin(STEP, [EVALUATOR])
    place = f"{STEP.path}/{EVALUATOR}#{attempt}"
    # A grade stands, even if a later release would check the work more strictly.
    if not (entry := host.state.entries.get(place)):
        call = _Grading(host, context, deliverable, place, attempt).call
        [entry] = await ask_required(host, context, call, STEP.title)
    context.record.publish([CRITIQUE], [entry], single=True)
    evaluation: dict[str, Any] = entry.value
    return evaluation


class _Grading:
    def __init__(
        self, host: Host, context: Context, deliverable: tuple[str, ...], place: str, attempt: int
    ) -> None:
        assert context.plan.rubric
        self.host, self.context, self.place, self.attempt = host, context, place, attempt
        self.rubric, self.seat = context.plan.rubric, context.seat(EVALUATOR)
        self.profile = host.model(self.seat.model)[0]
        self.given = context.record.view([Selector("question"), Selector("files")])
        work = context.record.view(map(Selector, deliverable))
        self.work = [it for it in work if not is_blank(it.value)]
        remarks = context.record.view([Selector(REMARKS, every=True)], EVALUATOR)
        self.view = tuple(entry.id for entry in (*self.given, *remarks, *self.work))
        self.check = FactCheck(
            [it.value for it in self.work if _is_written(it)],
            Sources(sources.gather(context, self.work)),
            [file.name for file in context.plan.shown_files if file.picture],
            self.profile.small,
        )
        self._is_first_reply = True
        self._first_reply: dict[str, Any] = {}  # These two are kept only if it is sent back.
        self._first_grade: list[Entry] = []
        self._calculated: LookedUp | None = None

    @cached_property
    def call(self) -> Call:
        given, check, round = shown(self.context, self.given), self.check, self.context.round
        work = [work_to_grade(entry.value) for entry in self.work]
        held = sum(map(tokens_in, given)) + sum(map(estimate_tokens, work))
        quoted = check.material(lookup_room(self.profile, held) * _BYTES_PER_TOKEN)
        texts = (*prompts.knowledge(self.seat), *quoted, *work)
        wording = grading(self.rubric, self.seat, self.profile.small, check.task(), check.fields())
        # Where facts do not count, a reply without them will do, such as one from an older run.
        optional = list(check.fields())[bool(self.rubric.accuracy) :]
        required = [key for key in wording.schema["required"] if key not in optional]

        def drafts(reply: dict[str, Any]) -> list[Draft]:
            said = {key: it for key, it in reply.items() if key not in fact_check.KEYS}
            reasons = {key: it.get("reason") for key, it in said.items() if isinstance(it, dict)}
            return [Draft(self.place, round, EVALUATOR, None, reasons)]

        return Call(
            place=self.place,
            round=round,
            seats=(EVALUATOR,),
            view=self.view,
            model=self.seat.model,
            material=(*given, *(Text(text, shared=True) for text in texts)),
            wording=lambda small: wording,
            schema=wording.schema | {"required": required},
            temperature=self.seat.card.temperature or 0,
            prepare=self._calculate,
            accept=self._accept,
            fallback=lambda: self._first_grade,
            drafts=drafts,
        )

    async def _calculate(self, n: int, reply: dict[str, Any]) -> None:
        self._is_first_reply = n == 0
        made = (it for it in self.host.state.lookups.get(self.place, ()) if it.reply == n)
        self._calculated = next(made, None)
        if not self._calculated and (script := self.check.script(reply)):
            allowed = tools.named([script.name], ())
            self._calculated = await self.host.look_up(self.call, n, script, allowed)

    def _accept(self, reply: dict[str, Any]) -> list[Entry]:
        run, own = self._calculated, None
        if run and not run.output.failed:
            own = sources.calculation(self.context, run, sources.OWN_CALCULATION)
        found, slips = self.check.result(with_faults_of(self._first_reply, reply), own)
        value = {"_type": "evaluation", "attempt": self.attempt} | graded(self.rubric, reply, found)
        entry = Entry(
            self.place, STEP.id, CRITIQUE, "turn", value, EVALUATOR,
            sources=self.view, round=self.context.round,
        )  # fmt: skip
        # The evaluator's own slip should not cost a revision, so it may look once more.
        if slips and self._is_first_reply:
            self._first_reply, self._first_grade = reply, [entry]
            printed = [prompts.quoted("Your script's output", run.output.text)] if run else []
            raise CheckError("\n".join([*slips, *printed, _LOOK_AGAIN]))
        return [entry]


def _is_written(entry: Entry) -> bool:
    """A reply that code only picked out, such as a motion, is still its author's."""
    is_reply = isinstance(entry.value, dict) and "by" in entry.value
    return is_reply or entry.kind not in ("computed", "command")


def work_to_grade(value: Any) -> str:
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if key not in ("by", "to")}
    return prompts.quoted("The work to grade", outline(value))


def grading(
    rubric: Rubric, seat: Seat, small: bool, check: str, check_fields: dict[str, Schema]
) -> Wording:
    card = prompts.card(seat, seat.card.name, small)
    criteria = []
    for name, criterion in rubric.criteria.items():
        anchors = [] if criterion.checks else [f"  {n}: {a}" for n, a in criterion.anchors.items()]
        criteria += [f"- {title(name)}: {criterion.description}".rstrip(": "), *anchors]
    task = prompts.sections(
        f"## Your part\n{card if seat.member else 'You are an independent evaluator.'}",
        f"## Your task\n{_TASK}",
        "" if small else _SCRUTINY,
        check,
        "\n".join([f"The rubric: {rubric.name}", *criteria]),
    )
    # A capable model's marks should follow from its check. A small one's are better without it.
    marks = _marks(rubric, small)
    return Wording(task, closed(marks | check_fields if small else check_fields | marks))


def _marks(rubric: Rubric, small: bool) -> dict[str, Schema]:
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
    return {key: closed(answers(rubric.criteria[name])) for key, name in keys.items()}


def graded(rubric: Rubric, reply: dict[str, Any], facts: Facts) -> dict[str, Any]:
    """Scores, the total and the verdict. None of them is the evaluator's to announce."""
    scores: list[Fraction] = []
    criteria = {}
    for key, name in _keyed(tuple(rubric.criteria)).items():
        criterion, said = rubric.criteria[name], reply[key]
        met = {check: said[key] for key, check in _keyed(criterion.checks).items()}
        low, high = criterion.low, criterion.high
        scores.append(score_of_checks([*met.values()], low, high) if met else exact(said["score"]))
        if name == rubric.accuracy and facts.failures():
            scores[-1] = Fraction(low)
        missed = [check for check, yes in met.items() if not yes]
        criteria[name] = {"score": _number(scores[-1]), "reason": said["reason"], "missed": missed}
    total = weighted_total([criterion.weight for criterion in rubric.criteria.values()], scores)
    marked = zip(rubric.criteria.items(), scores, strict=True)
    vetoed = [name for (name, it), score in marked if it.required and score < exact(rubric.accept)]
    return {
        "criteria": criteria,
        "weighted_total": _number(total),
        "threshold": rubric.accept,
        "passed": total >= exact(rubric.accept) and not vetoed,
        "rejected": rubric.reject is not None and total < exact(rubric.reject),
        "vetoed": vetoed,
        **to_builtins(facts),
    }


def _keyed(texts: tuple[str, ...]) -> dict[str, str]:
    """Keys that spell out what they ask, so that a model reads each as it answers."""
    keys: dict[str, str] = {}
    for n, text in enumerate(texts, 1):
        key = slug(text.encode("ascii", "ignore").decode(), "_", limit=60) or "item"
        keys[f"{key}_{n}" if key in (*keys, "reason", "item", *fact_check.KEYS) else key] = text
    return keys


def _number(value: Fraction) -> float:
    return int(value) if value.denominator == 1 else round(float(value), 4)
