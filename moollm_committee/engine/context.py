"""A run in progress: its record, its seats, and what names mean at this moment."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import asdict, replace

from moollm_committee.engine.host import Pause, RunError
from moollm_committee.engine.unshared import unshared
from moollm_committee.journal import events
from moollm_committee.journal.outcome import Pending
from moollm_committee.journal.state import RunState
from moollm_committee.messages import Image, Text
from moollm_committee.record import Entry, Record, Selector, Version
from moollm_committee.rules.votes import as_list
from moollm_committee.seat_names import HUMAN, Names
from moollm_committee.specs.plan import Plan, Seat
from moollm_committee.specs.protocols import expressions
from moollm_committee.specs.protocols.filters import FILE_TEXTS, NAMES, UNSHARED
from moollm_committee.specs.protocols.types import REMARKS, Ask, BaseStep, StepBlock
from moollm_committee.text import identifier, one_line, title


class Context:
    def __init__(
        self, state: RunState, emit: Callable[[events.Event], None], stage: str | None = None
    ) -> None:
        self.state = state
        self.emit = emit
        self.stage = stage  # If set, the run pauses before new work of any other stage.
        self.record = Record()
        self.round = 0
        self.repeat = 1  # The pass that the innermost repeating block is on.
        self.part = 0  # The part of the files that prompts show, from 1. With 0 they show all.
        self.rendered: dict[str, list[Text | Image]] = {}  # Entries as prompts show them.
        self._runs: Counter[str] = Counter()
        self._cast: dict[str, tuple[list[str], tuple[str, ...]]] = {}
        # For each cast seat: its original, name and brief.
        self._copies: dict[str, tuple[str, str, str]] = {}
        self._lists = {
            name
            for step in self.plan.protocol.all_steps()
            if isinstance(step, Ask) and not step.single
            for name in (step.id, step.name)
        }
        self._publish_inputs()

    @property
    def plan(self) -> Plan:
        return self.state.plan

    @property
    def plan_in_view(self) -> Plan:
        return self.plan.in_part(self.part) if self.part else self.plan

    def parts_for(self, block: StepBlock) -> Sequence[int]:
        """The part that each pass of a block is shown."""
        if block.in_parts and self.plan.parts and not self.part:
            return range(1, len(self.plan.parts) + 1)
        return [self.part] * block.repeat

    def show_part(self, part: int) -> None:
        if part != self.part:
            self.part = part
            self.rendered.pop("files", None)

    def seat(self, id: str) -> Seat:
        if id not in self._copies:
            return self.plan.seats[id]
        original, name, brief = self._copies[id]
        seat = self.plan.seats[original]
        brief = f"{seat.brief}\n{brief}".strip()
        return replace(seat, card=replace(seat.card, id=id, name=name), brief=brief)

    def original(self, id: str) -> str:
        """The seat of the plan that gives this one its card and model."""
        return self._copies[id][0] if id in self._copies else id

    def seats_of(self, role: str) -> list[str]:
        if self.plan.protocol.roles[role].cast_from is None:
            return list(self.plan.roles[role])
        if role not in self._cast:
            self._cast_role(role)
        return self._cast[role][0]

    def recall_cast(self) -> None:
        """Seats the roles as the journal has them, for a call that goes through no steps."""
        for role, seats in self.state.cast.items():
            for seat in seats:
                original = self.state.original(seat.id)
                brief = seat.brief.removeprefix(self.plan.seats[original].brief).strip()
                self._copies[seat.id] = original, seat.card.name, brief
            self._cast[role] = [seat.id for seat in seats], ()

    def is_cast(self, role: str) -> bool:
        return role in self._cast

    def roles_of(self, seat: str) -> list[str]:
        roles = self.plan.roles | {role: tuple(ids) for role, (ids, _) in self._cast.items()}
        return [role for role, ids in roles.items() if seat in ids]

    def origins(self, role: str) -> tuple[str, ...]:
        """The entries that a role was cast from. Its seats know them through their briefs."""
        return self._cast[role][1] if role in self._cast else ()

    @property
    def names(self) -> Names:
        fixed = {id: seat.card.name for id, seat in self.plan.seats.items()}
        cast = {id: copy[1] for id, copy in self._copies.items()}
        return Names({HUMAN: "The chair"} | fixed | cast, self.state.options)

    def title_of(self, entry: Entry) -> str:
        is_round = entry.kind not in ("input", "remark", "aside")
        return self.state.rounds[entry.round - 1].title if is_round else title(entry.name)

    def begin(self, step: BaseStep, speakers: Iterable[str] = (), work: bool = True) -> int:
        """Opens the next round, and returns how many times this step has now run."""
        is_new = self.round >= len(self.state.rounds)
        if is_new and work and self.stage not in (None, step.stage):
            raise Pause(Pending(f"Next comes {step.stage}.", {}, stage=step.stage))
        self.round += 1
        if is_new:
            speakers = tuple(dict.fromkeys(speakers))
            heading = step.title + f", part {self.part} of {len(self.plan.parts)}" * bool(self.part)
            self.emit(events.Began(self.round, step.id, heading, step.stage, speakers, step.quiet))
        for remark in self.state.remarks:
            if remark.round < self.round and remark.id not in self.record.entries:
                self.record.publish([REMARKS], [remark], single=False)
        self._runs[step.id] += 1
        return self._runs[step.id]

    def enter(self, entry: Entry) -> None:
        """Journals an entry, unless an earlier pass over this run already did."""
        known = self.state.entries.get(entry.id)
        if known is None or known.value != entry.value:
            self.emit(events.Entered(entry))

    def conclude(self, step: BaseStep, count: int, value: Any, **details: Any) -> None:
        """Enters and publishes the one result of a step that is no seat's turn."""
        place = f"{step.path}#{count}"
        entry = Entry(place, step.id, step.name, value=value, round=self.round, **details)
        self.enter(entry)
        self.record.publish([step.id, step.name], [entry], single=True)

    def lookup(self, name: str, visible: Callable[[Entry], bool] = lambda entry: True) -> Any:
        """What a name means, counting only the entries that are `visible`."""
        if name == NAMES:
            return self.names
        if name == FILE_TEXTS:
            return [file.text for file in self.plan.files]
        if name == UNSHARED:
            return lambda ids: unshared([*map(self.seat, ids)], self.state, self.record, self.round)
        if name == "round":
            return self.repeat
        if name == "absent":
            return [asdict(it) for it in self.state.absent if it.round <= self.round]
        if name == "files":
            return self.plan.source_names
        if name in self.plan.protocol.roles:
            return self.seats_of(name)
        every, name = name.startswith("all."), name.removeprefix("all.")
        if name not in self.record.versions:
            return [] if every or name in self._lists else None
        entries, single = self.record.select(Selector(name, every=every))
        return _value_of(Version(list(filter(visible, entries)), single))

    def value(self, source: str, step: BaseStep | None, **given: Any) -> Any:
        with self.blaming(step):
            return expressions.evaluate(
                source, lambda n: given[n] if n in given else self.lookup(n)
            )

    def text(self, template: str, step: BaseStep | None) -> str:
        with self.blaming(step):
            return expressions.render(template, self.lookup)

    def sources(self, sources: Iterable[str]) -> tuple[str, ...]:
        """The entries that these expressions read."""
        used = [expressions.uses(source) for source in sources]
        latest = [Selector(name) for it in used for name in it.names]
        every = [Selector(name, every=True) for it in used for name in it.history]
        return tuple(entry.id for entry in self.record.view([*latest, *every]))

    @contextmanager
    def blaming(self, step: BaseStep | None) -> Iterator[None]:
        try:
            yield
        except expressions.ExpressionError as error:
            where = self.plan.protocol.place_of(step)
            fork = "Fix the protocol, then fork this run with --protocol to reuse its calls."
            raise RunError(f"{where}: {error.message}", f"{error.remedy} {fork}") from error

    def give(self, name: str, value: Any, slot: int) -> None:
        entry = Entry(name, name, name, "input", value, slot=slot)
        self.record.publish([name], [entry], single=True)

    def _publish_inputs(self) -> None:
        given = {"question": self.plan.question, "files": self.plan.files, **self.plan.inputs}
        lessons = given.pop("lessons", [])
        for slot, (name, value) in enumerate(given.items()):
            self.give(name, value, slot)
        entries = [
            Entry(
                f"lessons/{n}", "lessons", "lessons", "input",
                {"trigger": lesson["trigger"], "action": lesson["action"]},
                to=lesson.get("for"), private="for" in lesson, slot=len(given) + n,
            )
            for n, lesson in enumerate(lessons, 1)
        ]  # fmt: skip
        self.record.publish(["lessons"], entries, single=False)

    def _cast_role(self, name: str) -> None:
        role, originals = self.plan.protocol.roles[name], self.plan.roles[name]
        assert role.cast_from
        wanted = as_list(self.value(role.cast_from, None))
        if not role.fewest <= len(wanted) <= role.most:
            raise RunError(
                f'"{name}" was cast with {len(wanted)} seats, not {role.fewest} to {role.most}.',
                "Add a check on the step that it is cast from, then fork this run with --protocol.",
            )
        taken = {HUMAN, *self._copies, *self.plan.seats} - set(originals)
        ids: list[str] = []
        for n, item in enumerate(wanted):
            part = item if isinstance(item, dict) else {"name": item}
            label = one_line(str(part.get("name") or part.get("id") or ""))[:60]
            id = identifier(str(part.get("id") or label)) or name
            while id in taken or id in ids:
                id, label = f"{id}_{n + 1}", f"{label} {n + 1}"
            brief = " ".join(str(part[key]) for key in ("about", "brief") if key in part)
            original = id if id in originals else originals[n % len(originals)]
            self._copies[id] = original, label.strip() or title(id), brief
            ids.append(id)
        self._cast[name] = ids, self.sources([role.cast_from])
        seats = tuple(map(self.seat, ids))
        if self.state.cast.get(name) != seats:
            self.emit(events.Seated(name, seats))


def _value_of(version: Version) -> Any:
    """Replies read as their fields, with `by` and `to`."""
    values = [
        {**entry.value, "by": entry.by, "to": entry.to} if entry.kind == "turn" else entry.value
        for entry in version.entries
    ]
    return next(iter(values), None) if version.single else values
