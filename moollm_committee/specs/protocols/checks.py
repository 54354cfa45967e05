"""Checks that every name in a protocol means something where it is used."""

import inspect
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from moollm_committee.errors import suggest
from moollm_committee.record import Selector
from moollm_committee.rules.registry import RULES, fields_of
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.expressions import ExpressionError, uses
from moollm_committee.specs.protocols.shapes import VOTE_FIELDS
from moollm_committee.specs.protocols.types import (
    COLLECTIONS,
    COMMON_INPUTS,
    CRITIQUE,
    EVALUATOR,
    REMARKS,
    RESULT_KEYS,
    SEAT_NAMES,
    Ask,
    Compute,
    Exec,
    Output,
    Protocol,
    Step,
    StepBlock,
    Stop,
    walk,
)
from moollm_committee.specs.yaml.documents import Document, Location
from moollm_committee.text import identifier

_RESERVED = {*COMMON_INPUTS, *SEAT_NAMES, CRITIQUE, EVALUATOR, HUMAN, "target", "reply", "round"}
_RESERVED |= {"all", "absent", "evaluation", REMARKS, "self", "true", "false", "none"}


def check_names(document: Document, protocol: Protocol, locations: dict[str, Location]) -> None:
    _Checker(document, protocol, locations).check()


class _Checker:
    def __init__(
        self, document: Document, protocol: Protocol, locations: dict[str, Location]
    ) -> None:
        self.report = document.report
        self.protocol = protocol
        self.locations = locations
        self.publishers: dict[str, list[Step]] = {}
        for step in protocol.all_steps():
            for name in {step.id, step.name} if isinstance(step, Ask | Compute | Exec) else ():
                self.publishers.setdefault(name, []).append(step)
        self.inputs = {*COMMON_INPUTS, *protocol.inputs}
        self.entries = {*self.inputs, *self.publishers, CRITIQUE}
        self.given = {*protocol.roles, "round", "absent", "all"}
        self.everything = {*self.entries, *self.given}

    def check(self) -> None:
        self.declarations()
        self.isolation()
        self.output(self.protocol.output, ("output",))
        for step in self.protocol.all_steps():
            self.step(step, self.locations[step.id])
        self.order()
        self.shown_parts()
        last = self.protocol.steps[-1]
        if not isinstance(last, Stop) or last.when:
            fix = "End with a stop that has no when, such as: - stop: decided"
            self.report(self.locations[last.id], "the protocol can run off its end.", fix)

    def declarations(self) -> None:
        roles, inputs = self.protocol.roles, self.protocol.inputs
        for name, role in roles.items():
            at = ("roles", name)
            self.unused(name, at, {*_RESERVED, *inputs})
            plain = [other for other, it in roles.items() if not (it.among or it.cast_from)]
            self.known(role.among, (*at, "among"), plain, "a role with seats of its own")
            self.known(role.unlike, (*at, "unlike"), roles.keys() - {name}, "another role")
            self.expression(role.cast_from, (*at, "from"), {*self.entries, *plain, "all"})
        for n, check in enumerate(self.protocol.requires):
            given = {"question", "files", "options", *inputs}
            self.expression(check.that, ("requires", n, "that"), given)
            self.expression(check.otherwise, ("requires", n, "else"), given, template=True)
        spellings: dict[str, str] = {}
        for name, spec in inputs.items():
            if (twin := spellings.setdefault(identifier(name), name)) != name:
                self.report(("inputs", name), f'--set cannot tell it from "{twin}".', "Rename one.")
            self.unused(name, ("inputs", name), _RESERVED)
            plain = [other for other, it in inputs.items() if not it.recall]
            self.expression(spec.key, ("inputs", name, "key"), {"question", *plain})

    def order(self) -> None:
        """A step that sees what only a later one makes would see nothing, and not say so."""
        later = self.publishers.keys() - self.inputs
        for outermost in self.protocol.steps:
            steps = list(walk([outermost]))  # Within a block, a repeat can reach back.
            later -= {name for step in steps for name in (step.id, step.name)}
            for step in steps:
                seen = {it.name for it in step.sees} if isinstance(step, Ask | Exec) else set()
                for name in sorted(seen & later):
                    at, fix = (*self.locations[step.id], "sees"), "Remove it, or move the step."
                    self.report(at, f'"{name}" is made only after this step.', fix)

    def shown_parts(self) -> None:
        stops = (step for step in self.protocol.all_steps() if isinstance(step, Stop))
        given = {name for stop in stops for name in stop.output.result}
        for key, parts in (("lead", self.protocol.lead), ("sections", self.protocol.sections)):
            for heading, path in parts.items():
                self.known(path.partition(".")[0], (key, heading), given, "a name in the result")

    def isolation(self) -> None:
        for n, rule in enumerate(self.protocol.isolation):
            at = ("isolation", n)
            kept = {*self.protocol.roles, *self.publishers}
            self.known(rule.keep, (*at, "keep"), kept, "a role or a step")
            self.selectors(rule.forbidden, (*at, "from"), targeted=False)
            for name in rule.via:
                self.known(name, (*at, "via"), {*self.publishers, CRITIQUE}, "a step")

    def step(self, step: Step, at: Location) -> None:
        self.unused(step.id, (*at, "id"), {*_RESERVED, *self.protocol.roles, *self.inputs})
        if step.into and step.into != "options":
            self.unused(step.into, (*at, "into"), {*_RESERVED, *self.protocol.roles})
        self.expression(step.when, (*at, "when"), self.everything)
        match step:
            case Ask():
                self.ask(step, at)
            case Compute():
                self.compute(step, at)
            case Exec():
                self.selectors(step.sees, (*at, "sees"), targeted=False)
                self.expression(step.prompt, (*at, "prompt"), self.visible(step), template=True)
            case StepBlock():
                self.expression(step.until, (*at, "until"), self.everything)
                if step.in_parts and (step.repeat > 1 or step.until):
                    self.report(at, "every part is read once.", "Remove repeat and until.")
                if step.fusable:
                    self.fusable(step, at)
            case Stop():
                self.output(step.output, at)
                self.expression(step.note, (*at, "note"), self.everything, template=True)

    def ask(self, step: Ask, at: Location) -> None:
        self.known(step.role, (*at, "ask"), {*self.protocol.roles, HUMAN}, "a role")
        self.selectors(step.sees, (*at, "sees"), targeted=bool(step.per))
        self.expression(step.who, (*at, "who"), self.everything)
        self.expression(step.per, (*at, "per"), {*self.everything, *SEAT_NAMES})
        if step.role == HUMAN and (step.who or step.per or step.anonymous):
            self.report(at, "a person is asked once, by name.", "Remove who, per and anonymous.")
        if step.approval and step.role != HUMAN:
            self.report((*at, "approval"), "only a person can approve.", "Write ask: human.")
        if step.approval and [it.kind for it in step.returns.fields.values()] != ["bool"]:
            self.report((*at, "returns"), "an approval is one bool.", "Write {proceed: bool}.")
        if step.skips_rest and step.path == step.id:
            self.report(
                (*at, "skips_rest"), "this step is in no block.", "Use a stop to end a run."
            )
        if step.into == "options":
            fix = "Pass its reply to a step with compute: ballot and into: options."
            self.report((*at, "into"), "a reply cannot be the options.", fix)
        names = self.visible(step) | set(() if step.role == HUMAN else SEAT_NAMES)
        names |= {"target"} if step.per else set()
        self.expression(step.prompt, (*at, "prompt"), names, template=True)
        self.expression(step.small.prompt, (*at, "small", "prompt"), names, template=True)
        for template in step.lead_ins.values():
            self.expression(template, (*at, "lead_in"), names, template=True)
        for part in step.returns.parts():
            self.expression(part.source, (*at, "returns"), names)
        for n, check in enumerate(step.checks):
            where, known = (*at, "check", n), {*names, "reply"}
            self.expression(check.that, (*where, "that"), known, reply=step)
            self.expression(check.otherwise, (*where, "else"), known, template=True, reply=step)

    def visible(self, step: Ask | Exec) -> set[str]:
        """What a step's own text may use: what it sees, and inputs that no step rewrites."""
        seen = {selector.name for selector in step.sees}
        shown = {s.name for name in seen for s in self.publishers.get(name, ())}
        return (
            seen
            | shown
            | self.given
            | (self.inputs - self.publishers.keys() - {"lessons", "manifest"})
        )

    def compute(self, step: Compute, at: Location) -> None:
        for name, source in step.arguments.items():
            self.expression(source, (*at, "with", name), self.everything)
        if not self.known(step.rule, (*at, "compute"), RULES, "a rule"):
            return
        parameters = inspect.signature(RULES[step.rule]).parameters
        for name in step.arguments:
            self.known(name, (*at, "with", name), parameters, f"an argument of {step.rule}")
        for name, parameter in parameters.items():
            if parameter.default is parameter.empty and name not in step.arguments:
                self.report(at, f'{step.rule} needs "{name}".', f"Add it: with: {{{name}: ...}}")

    def fusable(self, block: StepBlock, at: Location) -> None:
        """All the turns of a fused call are laid out before any is spoken."""
        asks = (step for step in block.steps if isinstance(step, Ask))
        made_here = {name for step in asks for name in (step.id, step.name)}
        for step in block.steps:
            if isinstance(step, Compute):  # It comes between two calls, if its `when` allows.
                self.laid_out(step, [step.when], made_here)
                continue
            if not isinstance(step, Ask) or step.role == HUMAN or step.anonymous:
                fix = "Move it out of the block. One call can only hold the named turns of seats."
                self.report(self.locations[step.id], "this step cannot be fused.", fix)
                continue
            role = self.protocol.roles.get(step.role)
            layout = [step.when, step.who, step.per, role.cast_from if role else None]
            layout += [part.source for part in step.returns.parts()]
            layout += [check.that for check in step.checks]
            self.laid_out(step, layout, made_here)

    def laid_out(self, step: Step, layout: Iterable[str | None], made_here: set[str]) -> None:
        if early := made_here & _names_in(layout):
            cause = f'its turns depend on "{min(early)}", which the same call would write.'
            self.report(self.locations[step.id], cause, "Split the fusable block in two.")

    def output(self, output: Output, at: Location) -> None:
        shared = self.protocol.output if at != ("output",) else Output()
        for name in set(output.deliverable) - set(shared.deliverable):
            self.known(name, (*at, "deliverable"), self.entries, "a step or an input")
        makers = self.makers(output.decision or "") if output.decision != shared.decision else []
        if any(not isinstance(it, Compute) or it.rule != "tally" for it in makers):
            cause = f'"{output.decision}" is not a tally.'
            self.report((*at, "decision"), cause, "Name a step that has compute: tally.")
        for name in output.result.keys() - shared.result.keys():
            self.unused(name, (*at, "result", name), RESULT_KEYS)
        for key in ("decision", "deliberation", "folder", "headline"):
            if (source := getattr(output, key)) != getattr(shared, key):
                self.expression(
                    source, (*at, key), self.everything, template=key in ("folder", "headline")
                )
        for key in ("result", "remember", "files"):
            for name, source in getattr(output, key).items() - getattr(shared, key).items():
                self.expression(source, (*at, key, name), self.everything)
        for name in output.remember.keys() - shared.remember.keys():
            self.known(name, (*at, "remember", name), COLLECTIONS, "a collection")
        for name in output.files.keys() - shared.files.keys():
            if PurePosixPath(name).name != name or "\\" in name or not name.endswith(".md"):
                fix = "Use a bare name that ends in .md. The folder key says where it goes."
                self.report((*at, "files", name), f'"{name}" cannot name a file.', fix)

    def selectors(self, selectors: Iterable[Selector], at: Location, targeted: bool) -> None:
        for selector in selectors:
            self.known(selector.name, at, self.entries, "an input or a step")
            if selector.scope == "target" and not targeted:
                self.report(at, f'"{selector}" needs a target.', "Add per: to the step.")

    def expression(
        self,
        source: str | None,
        at: Location,
        names: Collection[str],
        template: bool = False,
        reply: Ask | None = None,
    ) -> None:
        if source is None:
            return
        try:
            used = uses(source, template=template)
        except ExpressionError as error:
            self.report(at, error.message, error.remedy)
            return
        for name in (used.names | used.history & self.entries) - set(names):
            if name in self.entries:
                self.report(at, f'"{name}" is not in view here.', "Add it to the step's sees.")
            else:
                self.report(at, f'"{name}" is not a known name.', suggest(name, names))
        for name, field in used.fields:
            if name == "all":
                self.known(field, at, self.entries, "an input or a step")
            elif self.is_list(name):
                fix = f"Use {name} | map(attribute='{field}'), or ({name} | by(SEAT)).{field}."
                self.report(at, f'"{name}" is a list of replies, and has no fields.', fix)
            elif fields := self.fields([reply] if name == "reply" and reply else self.makers(name)):
                self.known(field, at, fields, f"a field of {name}")

    def is_list(self, name: str) -> bool:
        makers = self.makers(name)
        return bool(makers) and all(isinstance(it, Ask) and not it.single for it in makers)

    def makers(self, name: str) -> list[Step]:
        return [] if name in self.inputs else self.publishers.get(name, [])

    def fields(self, steps: list[Step]) -> set[str]:
        """The fields of these steps' replies, or none if they cannot be known beforehand."""
        each = list(map(_fields, steps))
        return set().union(*each) if all(each) else set()

    def known(self, name: str | None, at: Location, names: Collection[str], what: str) -> bool:
        if name is not None and name not in names:
            self.report(at, f'"{name}" is not {what}.', suggest(name, names))
        return name in names

    def unused(self, name: str, at: Location, taken: Collection[str]) -> None:
        if name in taken:
            self.report(at, f'the name "{name}" is taken.', "Choose another.")


def _names_in(sources: Iterable[str | None]) -> set[str]:
    try:
        found = [uses(source) for source in sources if source]
    except ExpressionError:
        return set()  # Reported where the expression stands.
    return {name for used in found for name in used.entries}


def _fields(step: Step) -> set[str]:
    if not isinstance(step, Ask):
        return fields_of(step.rule) if isinstance(step, Compute) else set()
    shapes = step.returns.fields.items()
    return {"by", "to"}.union(*(VOTE_FIELDS if it.is_vote else [name] for name, it in shapes))
