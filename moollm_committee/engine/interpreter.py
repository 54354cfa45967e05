"""Runs a protocol from the top. Whatever the journal already holds is replayed, not asked again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import msgspec

from moollm_committee import limits
from moollm_committee.engine import evaluation
from moollm_committee.engine.asking import ask
from moollm_committee.engine.context import Context
from moollm_committee.engine.endings import (
    Ending,
    ending,
    unfinished,
    verdict,
    with_nothing_to_grade,
)
from moollm_committee.engine.fusion import fuse
from moollm_committee.engine.host import Host
from moollm_committee.engine.human_and_exec import consult, execute
from moollm_committee.record import Selector
from moollm_committee.rules.registry import RULES
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.plan import SPEED_OF_LIGHT
from moollm_committee.specs.protocols.expressions import ExpressionError
from moollm_committee.specs.protocols.revision import authors, redraft
from moollm_committee.specs.protocols.types import Ask, Compute, Exec, Step, StepBlock, Stop


class Interpreter:
    """With a `stage`, it pauses before new work of any other. `approve` answers approvals."""

    def __init__(self, host: Host, stage: str | None = None, approve: bool = False) -> None:
        self.host = host
        self.approve = approve
        self.context = Context(host.state, host.emit, stage)
        self.protocol = host.state.plan.protocol
        self.attempts: list[Ending] = []
        self._output = self.protocol.output
        self._fusions: Counter[str] = Counter()
        self._computed = 0

    async def run(self) -> Ending:
        """Raises Pause, RunError or BudgetError if the run cannot finish now."""
        if self.protocol.sees("manifest"):
            self.context.give(
                "manifest", self.host.manifest(), slot=len(self.context.record.entries)
            )
        stop = await self._steps(self.protocol.steps)
        while True:
            assert stop, "a protocol ends with a stop that always applies"
            self._output = stop.output
            attempt = ending(self.context, stop)
            if not attempt.outcome.deliberation.for_evaluator:
                if self.context.plan.rubric and stop.output.deliverable:
                    return with_nothing_to_grade(self.attempts, attempt)
                return verdict(self.attempts, ungraded=attempt)
            grade = await evaluation.evaluate(self.host, self.context, stop.output.deliverable)
            self.attempts.append(attempt._replace(grade=grade))
            revision = self._revision(stop)
            if grade["passed"] or not revision:
                return verdict(self.attempts)
            stop = await self._steps(revision) or stop

    def so_far(self) -> Ending:
        """What a run that has not finished can still hand over."""
        return unfinished(self.context, self._output, self.attempts)

    async def _steps(self, steps: Sequence[Step]) -> Stop | None:
        for step in self._due(steps):
            if stop := await self._step(step):
                return stop
        return None

    def _due(self, steps: Sequence[Step]) -> Iterator[Step]:
        """Lazy, since a `when` may read what the step before it made."""
        for step in steps:
            if step.when is None or self.context.value(step.when, step):
                yield step
                if isinstance(step, Ask) and step.skips_rest:
                    return

    async def _step(self, step: Step) -> Stop | None:
        match step:
            case Stop():
                return step
            case StepBlock():
                return await self._block(step)
            case Ask() if step.role == HUMAN:
                consult(self.host, self.context, step, self.approve)
            case Ask():
                await ask(self.host, self.context, step)
            case Exec():
                await execute(self.host, self.context, step)
            case Compute():
                self._compute(step)
        return None

    async def _block(self, block: StepBlock) -> Stop | None:
        context, stop = self.context, None
        outer, outer_part = context.repeat, context.part
        for n, part in enumerate(context.parts_for(block), 1):
            context.repeat = n if block.repeat > 1 else outer
            context.show_part(part)
            if block.fusable and context.plan.mode == SPEED_OF_LIGHT:
                await self._fused(block)
            else:
                stop = await self._steps(block.steps)
            if stop or (block.until and context.value(block.until, block)):
                break
        context.repeat = outer
        context.show_part(outer_part)
        return stop

    async def _fused(self, block: StepBlock) -> None:
        """One call for the whole block, and another after each step that computes."""
        waiting: list[Ask] = []
        for step in chain(self._due(block.steps), [None]):
            if isinstance(step, Ask):
                waiting.append(step)
                continue
            self._fusions[block.id] += 1
            await fuse(self.host, self.context, block, waiting, self._fusions[block.id])
            waiting = []
            if step:
                await self._step(step)

    def _compute(self, step: Compute) -> None:
        context = self.context
        count = context.begin(step, work=False)  # First, since it lets in the chair's remarks.
        arguments = {name: context.value(it, step) for name, it in step.arguments.items()}
        with context.blaming(step):
            try:
                value = RULES[step.rule](**arguments)
            except KeyError as error:
                message = f"{step.rule} was given a value with no field {error}."
                raise ExpressionError(message, "Check the returns of that step.") from error
            except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
                message = f"{step.rule} cannot use what it was given ({error!r})."
                raise ExpressionError(message, "See its arguments in docs/protocols.md.") from error
            sources = context.sources(step.arguments.values())
            encoded = msgspec.json.encode(value)
            self._computed += len(encoded) + sum(map(len, sources))
            if self._computed > limits.COMPUTED_SIZE:
                raise ExpressionError(
                    f"the computed values pass the limit of {limits.COMPUTED_SIZE:,} characters.",
                    "Repeat less, or keep smaller values.",
                )
        # Through JSON, so that the value is the same now as when the journal gives it back.
        stored = msgspec.json.decode(encoded)
        context.conclude(step, count, stored, kind="computed", sources=sources)

    def _revision(self, stop: Stop) -> Sequence[Step]:
        """The steps that answer a critique, or none if there may be no more attempts."""
        if len(self.attempts) > self.context.plan.max_revisions or self.host.state.launches:
            return ()
        if self.protocol.revise:
            return self.protocol.revise
        latest = self.context.record.view(map(Selector, stop.output.deliverable))
        written = {entry.step for entry in latest}
        author = next(
            (it for it in authors(self.protocol, stop.output.deliverable) if it.id in written), None
        )
        # A computed step that was never reached has nothing to bring up to date.
        reached = self.context.record.versions
        return [it for it in redraft(self.protocol, author) if it.id in reached] if author else []
