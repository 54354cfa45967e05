"""Isolation rules. One function holds them, in a rehearsal at load and before each real call."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from moollm_committee.errors import Problem
from moollm_committee.record import Entry, Record, Selector
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.expressions import uses
from moollm_committee.specs.protocols.revision import revisions
from moollm_committee.specs.protocols.types import (
    COMMON_INPUTS,
    CRITIQUE,
    Ask,
    Compute,
    Exec,
    Isolation,
    Protocol,
    Step,
    StepBlock,
    Stop,
)
from moollm_committee.specs.yaml.documents import Document


class Leak(NamedTuple):
    rule: Isolation
    step: Ask
    seat: str
    path: list[Entry]  # From what the seat is shown, back to what it must not learn.

    def problem(self, file: str) -> Problem:
        secret = self.path[-1]
        cause = f'step "{self.step.id}" would show {self.seat} the {_describe(secret)}.'
        if len(self.path) == 1:
            scoped = "received" if secret.to else "own"
            fix = f'Did you mean "{scoped} {secret.name}"?'
        else:
            route = " -> ".join([*map(_describe, reversed(self.path)), self.step.id])
            fix = f'The path is: {route}. Break it, or admit it with "via: [{self.path[0].step}]".'
        whose = f" of {file}" * bool(self.step.fragment)
        forbids = f"The isolation rule on line {self.rule.line}{whose} forbids that."
        return Problem(self.step.fragment or file, self.step.line, cause, f"{forbids} {fix}")


def find_leak(
    rules: Iterable[Isolation],
    record: Record,
    step: Ask,
    seat: str,
    roles: Iterable[str],
    sources: Sequence[str],
) -> Leak | None:
    """The first rule that `seat`, which holds `roles`, would break by reading `sources`."""
    for rule in rules:
        if rule.keep not in (step.id, step.name, *roles):
            continue
        for path in record.ancestry(sources, rule.via):
            entry = path[-1]
            named = (s for s in rule.forbidden if s.name in (entry.step, entry.name))
            if any(selector.admits(entry, seat) for selector in named):
                return Leak(rule, step, seat, path)
    return None


def texts_of(step: Ask | Exec) -> list[tuple[str, bool]]:
    """A step's own templates and expressions, each with whether it is a template."""
    templates, sources = [step.prompt], []
    if isinstance(step, Ask):
        templates += filter(None, [step.small.prompt])
        templates += [*step.lead_ins.values(), *(check.otherwise for check in step.checks)]
        sources = [*(part.source for part in step.returns.parts()), *(c.that for c in step.checks)]
    return [*((it, True) for it in templates), *((it, False) for it in sources if it)]


def inputs_read(protocol: Protocol, step: Ask | Exec) -> list[str]:
    """The inputs that a step's own text uses. They reach its seats as surely as what it sees."""
    used = [uses(source, template=is_template) for source, is_template in texts_of(step)]
    names = {name for it in used for name in it.entries} - {selector.name for selector in step.sees}
    return sorted(names & {*COMMON_INPUTS, *protocol.inputs})


def rehearse(document: Document, protocol: Protocol) -> None:
    """Plays every branch with stand-in seats and empty replies, and reports what leaks."""
    if protocol.isolation:
        rehearsal = _Rehearsal(protocol)
        rehearsal.play(protocol.steps)
        stops = (step for step in protocol.all_steps() if isinstance(step, Stop))
        graded = tuple(sorted({name for stop in stops for name in stop.output.deliverable}))
        for steps in revisions(protocol, graded):
            rehearsal.play(steps * 2)
        document.problems += (leak.problem(document.name) for leak in rehearsal.leaks.values())


class _Rehearsal:
    """Errs towards finding a leak: any step may run, so any version of a name may be the latest."""

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.record = Record()
        self.leaks: dict[str, Leak] = {}
        self.repeated: set[str] = set()
        self.seats = {HUMAN: [HUMAN]}
        for name, role in protocol.roles.items():
            labels = "AB"[: role.most] if role.most > 1 else [""]
            self.seats[name] = [f"{name} {label}".strip() for label in labels]
        for name, role in protocol.roles.items():
            if role.among:
                self.seats[name] = self.seats[role.among][:1]
        for name in (*COMMON_INPUTS, *protocol.inputs):
            self.record.publish([name], [Entry(name, name, name, "input", None)], single=True)

    def play(self, steps: Sequence[Step]) -> None:
        for step in steps:
            match step:
                case StepBlock():
                    # A second pass shows what one round leaks to the next. More add nothing.
                    again = (step.repeat > 1 or step.in_parts) and step.id not in self.repeated
                    self.repeated.add(step.id)
                    self.play(step.steps * (1 + again))
                case Ask():
                    self.ask(step)
                case Compute():
                    names = {n for source in step.arguments.values() for n in uses(source).entries}
                    self.publish(step, [self.entry(step, self.seen(map(Selector, names)))])
                case Exec():
                    self.publish(step, [self.entry(step, self.seen(step.sees))])
                case Stop():
                    graded = self.seen(
                        map(Selector, ("question", "files", *step.output.deliverable))
                    )
                    id = str(len(self.record.entries))
                    critique = Entry(id, CRITIQUE, CRITIQUE, "computed", None, sources=graded)
                    self.record.publish([CRITIQUE], [critique], single=True)

    def ask(self, step: Ask) -> None:
        role = self.protocol.roles.get(step.role)
        read = set(inputs_read(self.protocol, step))
        read |= uses(role.cast_from).entries if role and role.cast_from else set()
        entries = []
        for seat in self.seats[step.role]:
            roles = [name for name, seats in self.seats.items() if seat in seats]
            for target in self.targets(step, seat):
                sources = self.seen([*step.sees, *map(Selector, read)], seat, target)
                rules = self.protocol.isolation
                if leak := find_leak(rules, self.record, step, seat, roles, sources):
                    self.leaks.setdefault(step.id, leak)
                entries.append(self.entry(step, sources, seat, target))
                if step.in_turns:
                    self.publish(step, entries[-1:])
        self.publish(step, entries)

    def targets(self, step: Ask, seat: str) -> Sequence[str | None]:
        if not step.per:
            return [None]
        named = [self.seats[name] for name in sorted(uses(step.per).names & self.seats.keys())]
        peers = [other for other in self.seats[step.role] if other != seat]
        everyone = [other for seats in self.seats.values() for other in seats if other != HUMAN]
        return [other for seats in named for other in seats] or peers or everyone

    def seen(
        self, selectors: Iterable[Selector], seat: str | None = None, target: str | None = None
    ) -> tuple[str, ...]:
        every = [Selector(selector.name, selector.scope, every=True) for selector in selectors]
        return tuple(e.id for e in self.record.view(every, None if seat == HUMAN else seat, target))

    def entry(
        self, step: Step, sources: tuple[str, ...], by: str | None = None, to: str | None = None
    ) -> Entry:
        id = f"{len(self.record.entries)}/{by}>{to}"
        private = isinstance(step, Ask) and step.private
        return Entry(id, step.id, step.name, "turn", None, by, to, private, sources)

    def publish(self, step: Step, entries: list[Entry]) -> None:
        self.record.publish([step.id, step.name], entries, single=False)


def _describe(entry: Entry) -> str:
    parts = [entry.step, entry.by and f"by {entry.by}", entry.to and f"to {entry.to}"]
    return " ".join(filter(None, parts))
