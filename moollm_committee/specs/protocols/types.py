"""A protocol, as the interpreter runs it and the journal stores it."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from moollm_committee.record import Selector
from moollm_committee.specs.protocols.shapes import Shape

EVALUATOR = "evaluator"
MEMBERS = "members"  # The role that a committee's members fill unless they name another.
CRITIQUE = "critique"
REMARKS = "remarks"  # What the person in the chair adds. Every seat that it is meant for sees it.
COLLECTIONS = ("graph", "lessons", "minutes")  # What a project can remember.
COMMON_INPUTS = ("question", "files", "options", "lessons", "manifest")
RESULT_KEYS = ("outcome", "headline", "note")  # What the engine adds to a result.
SEAT_NAMES = ("me", "card", "next", "others")


class Role(Struct, frozen=True, omit_defaults=True):
    fewest: int = 1
    most: int = 1
    brief: str = ""
    among: str | None = None
    otherwise: Literal["first", "last"] = "first"
    cast_from: str | None = None
    unlike: str | None = None


class Input(Struct, frozen=True, omit_defaults=True):
    # Or bool, number, data, command or enum. As a Literal, it would digest anew once stored.
    type: str = "text"
    choices: tuple[str, ...] = ()
    about: str = ""
    default: Any = None
    recall: str | None = None
    key: str | None = None


class Isolation(Struct, frozen=True, omit_defaults=True):
    keep: str
    forbidden: tuple[Selector, ...]
    via: tuple[str, ...] = ()
    line: int = 0


class Check(Struct, frozen=True):
    that: str
    otherwise: str


class SmallForm(Struct, frozen=True, omit_defaults=True):
    """What a small model is given in place of a step's own words."""

    prompt: str | None = None
    returns: Shape | None = None  # Whatever fits this fits the step's own shape too.


class Output(Struct, frozen=True, omit_defaults=True):
    deliverable: tuple[str, ...] = ()
    decision: str | None = None
    headline: str | None = None
    deliberation: str | None = None
    result: dict[str, str] = {}
    remember: dict[str, str] = {}
    folder: str | None = None
    files: dict[str, str] = {}


class BaseStep(Struct, frozen=True, omit_defaults=True, kw_only=True, tag_field="kind"):
    id: str
    path: str  # Its id under those of its blocks.
    title: str
    line: int
    fragment: str = ""  # The file that the line is in, if that is not the protocol's.
    stage: str = "DEBATE"
    when: str | None = None
    into: str | None = None
    quiet: bool = False

    @property
    def name(self) -> str:
        return self.into or self.id


SAME_FORM = SmallForm()  # Only this very object is left out of digests, as a default.


class Ask(BaseStep, frozen=True, kw_only=True, tag="ask"):
    role: str
    returns: Shape
    prompt: str
    sees: tuple[Selector, ...] = ()
    single: bool = False  # It gives one reply, not a list.
    who: str | None = None
    per: str | None = None
    in_turns: bool = False
    anonymous: bool = False
    private: bool = False
    approval: bool = False
    lead_ins: dict[str, str] = {}  # Templates, by field.
    checks: tuple[Check, ...] = ()
    quorum: int | None = None
    temperature: int | float | None = None  # A stored 0 that came back as 0.0 would digest anew.
    small: SmallForm = SAME_FORM
    tools: tuple[str, ...] = ()  # Of `definitions.TOOLS`.
    max_lookups: int = 0
    skips_rest: bool = False  # If it runs, the later steps of its block do not.
    for_small_models: bool = False  # No other is expected to meet its `when`.

    def worded_for(self, small: bool) -> "Ask":
        if not small:
            return self
        prompt, returns = self.small.prompt or self.prompt, self.small.returns or self.returns
        return replace(self, prompt=prompt, returns=returns)


class Compute(BaseStep, frozen=True, kw_only=True, tag="compute"):
    rule: str
    arguments: dict[str, str] = {}


class Exec(BaseStep, frozen=True, kw_only=True, tag="exec"):
    command: str
    sees: tuple[Selector, ...] = ()
    prompt: str = ""


class StepBlock(BaseStep, frozen=True, kw_only=True, tag="block"):
    steps: "tuple[Step, ...]"
    repeat: int = 1
    until: str | None = None
    fusable: bool = False
    in_parts: bool = False  # It runs once for each of the plan's `parts`.


class Stop(BaseStep, frozen=True, kw_only=True, tag="stop"):
    outcome: str
    output: Output
    escalate: bool = False
    note: str = ""


Step = Ask | Compute | Exec | StepBlock | Stop


class Protocol(Struct, frozen=True, omit_defaults=True):
    name: str
    file: str
    roles: dict[str, Role]
    steps: tuple[Step, ...]
    purpose: str = ""
    committee: str | None = None
    rubric: str | None = None
    inputs: dict[str, Input] = {}
    requires: tuple[Check, ...] = ()
    max_revisions: int | None = None
    isolation: tuple[Isolation, ...] = ()
    revise: tuple[Step, ...] = ()
    output: Output = Output()
    # Parts of the result, such as `plan.steps`, by heading. With no sections, all of it is shown.
    lead: dict[str, str] = {}
    sections: dict[str, str] = {}

    @property
    def command_inputs(self) -> list[str]:
        return [name for name, spec in self.inputs.items() if spec.type == "command"]

    @property
    def tools(self) -> set[str]:
        return {tool for step in self.all_steps() if isinstance(step, Ask) for tool in step.tools}

    def place_of(self, step: BaseStep | None) -> str:
        """Where a step was written, as `file:line`."""
        return f"{step.fragment or self.file}:{step.line}" if step else self.file

    def all_steps(self) -> Iterator[Step]:
        return walk((*self.steps, *self.revise))

    def sees(self, name: str) -> bool:
        readers = (step for step in self.all_steps() if isinstance(step, Ask | Exec))
        return any(selector.name == name for step in readers for selector in step.sees)


def walk(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        if isinstance(step, StepBlock):
            yield from walk(step.steps)


def without_lines(value: Any) -> Any:
    """As plain data, without where it was written, so that a new comment changes no digest."""

    def bare(value: Any) -> Any:
        if isinstance(value, dict):
            places = ("line", "fragment") if type(value.get("line")) is int else ()
            return {key: bare(item) for key, item in value.items() if key not in places}
        return list(map(bare, value)) if isinstance(value, list | tuple) else value

    return bare(to_builtins(value))
