"""Builds a protocol from its YAML."""

import re
from pathlib import Path
from typing import Any

import msgspec

from moollm_committee import limits
from moollm_committee.errors import suggest
from moollm_committee.record import Selector
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.checks import check_names
from moollm_committee.specs.protocols.isolation import rehearse
from moollm_committee.specs.protocols.shapes import Shape, bounds, read_returns
from moollm_committee.specs.protocols.types import (
    SAME_FORM,
    Ask,
    Check,
    Compute,
    Exec,
    Input,
    Isolation,
    Output,
    Protocol,
    Role,
    SmallForm,
    Step,
    StepBlock,
    Stop,
    walk,
)
from moollm_committee.specs.yaml import definitions
from moollm_committee.specs.yaml.documents import Document, Location
from moollm_committee.specs.yaml.validation import checked
from moollm_committee.text import fold, identifier, title

MAX_SEATS = 99
MAX_STEPS = 200

_SCOPES = ("own", "others", "target", "received")
_NAME = re.compile(r"[^\W\d_]\w*")


def read_protocol(document: Document, path: Path) -> Protocol:
    keys = checked(document, document.data, definitions.PROTOCOL)
    reader = _Reader(document, keys)
    protocol = Protocol(
        name=keys.get("protocol", path.stem),
        file=document.name,
        roles=reader.roles,
        inputs={name: reader.input(name, spec) for name, spec in keys.get("inputs", {}).items()},
        isolation=tuple(reader.isolation(n, r) for n, r in enumerate(keys.get("isolation", []))),
        requires=_checks(keys.get("requires", [])),
        steps=reader.steps(keys.get("steps", []), ("steps",)),
        revise=reader.revision(keys.get("revise", [])),
        output=reader.shared_output,
        **_given(keys, "purpose", "committee", "rubric", "max_revisions", "lead", "sections"),
    )
    if len(reader.locations) > MAX_STEPS:
        document.report(("steps",), f"it has over {MAX_STEPS} steps.", "Use repeat.")
    elif (runs := _most_runs(protocol)) > limits.STEPS:
        cause = (
            f"with its repeats it could take {runs:,} steps, over the limit of {limits.STEPS:,}."
        )
        document.report(("steps",), cause, "Lower a repeat, or nest fewer of them.")
    elif "roles" in keys and protocol.steps:
        protocol = _with_blocks_opened(protocol)
        check_names(document, protocol, reader.locations)
    if not document.problems:
        rehearse(document, protocol)
    return protocol


def check_steps(document: Document) -> None:
    """Checks each step by itself. What its names mean depends on the protocol around it."""
    _Reader(document, {}).steps(document.data["steps"], ("steps",))


def _most_runs(protocol: Protocol) -> int:
    def runs(steps: tuple[Step, ...]) -> int:
        return sum(
            it.repeat * (runs(it.steps) or 1) if isinstance(it, StepBlock) else 1 for it in steps
        )

    revisions = protocol.max_revisions
    revisions = definitions.MAX_REVISIONS if revisions is None else revisions
    return runs(protocol.steps) + revisions * runs(protocol.revise)


class _Reader:
    def __init__(self, document: Document, keys: dict[str, Any]) -> None:
        self.document = document
        self.locations: dict[str, Location] = {}
        self.stage = "DEBATE"
        self.roles = {name: self.role(name, role) for name, role in keys.get("roles", {}).items()}
        self.shared_output = self.output(Output(), keys.get("output", {}), ("output",))

    def role(self, name: str, keys: dict[str, Any]) -> Role:
        fewest, most = bounds(keys.get("seats", 1)) or (0, 0)
        if not 1 <= fewest <= most <= MAX_SEATS:
            cause = f'"{keys["seats"]}" is not a number of seats.'
            fix = f"Write 1, or a range such as 2..9, up to {MAX_SEATS}."
            self.document.report(("roles", name, "seats"), cause, fix)
        given = _given(keys, "brief", "among", "otherwise", "unlike")
        return Role(int(fewest), int(most), cast_from=keys.get("from"), **given)

    def input(self, name: str, keys: dict[str, Any]) -> Input:
        kind = keys.get("type", "data" if "recall" in keys else "text")
        choices = tuple(choice.strip() for choice in kind.split("|")) if "|" in kind else ()
        known = ("text", "bool", "number", "data", "command")
        if kind not in known and not choices:
            at = ("inputs", name, "type")
            self.document.report(at, f'"{kind}" is not a type.', suggest(kind, [*known, "a | b"]))
        for key in ("default", "recall") if kind == "command" else ():
            if keys.get(key) is not None:
                fix = "Remove it. Only the user chooses a command, with --set."
                self.document.report(("inputs", name, key), f"a command has no {key}.", fix)
        given = _given(keys, "about", "default", "recall", "key")
        return Input("enum" if choices else kind, choices, **given)

    def isolation(self, n: int, keys: dict[str, Any]) -> Isolation:
        at = ("isolation", n)
        forbidden = self.selectors(keys["from"], (*at, "from"))
        return Isolation(
            keys["keep"], forbidden, tuple(keys.get("via", ())), self.document.line(at)
        )

    def revision(self, written: list[Any]) -> tuple[Step, ...]:
        self.stage = "DEBATE"
        return self.steps(written, ("revise",))

    def steps(
        self,
        written: list[Any],
        at: Location,
        parent: str = "",
        sees: tuple[Selector, ...] | None = None,
    ) -> tuple[Step, ...]:
        steps = (self.step(step, (*at, n), parent, sees) for n, step in enumerate(written))
        return tuple(step for step in steps if step)

    def step(
        self, written: Any, at: Location, parent: str, sees: tuple[Selector, ...] | None
    ) -> Step | None:
        present = map(identifier, written) if isinstance(written, dict) else ()
        kinds = [key for key in present if key in definitions.STEPS]
        if len(kinds) != 1:
            fix = f"Give it exactly one of: {', '.join(definitions.STEPS)}, use."
            self.document.report(at, "it is not clear what this step does.", fix)
            return None
        keys = checked(self.document, written, definitions.STEPS[kinds[0]], at)
        if kinds[0] not in keys:
            return None
        common = self.common(keys, at, parent, named=kinds[0] not in ("steps", "stop"))
        if "sees" in keys:
            sees = self.selectors(keys["sees"], (*at, "sees"))
        match kinds[0]:
            case "ask":
                return self.ask(keys, at, common, sees)
            case "compute":
                return Compute(
                    **common,
                    rule=keys["compute"],
                    arguments={k: str(v) for k, v in keys.get("with", {}).items()},
                )
            case "exec":
                prompt = keys.get("prompt", "")
                return Exec(**common, command=keys["exec"], sees=sees or (), prompt=prompt)
            case "steps":
                inner = self.steps(keys["steps"], (*at, "steps"), common["path"], sees)
                given = _given(keys, "repeat", "until", "fusable", "in_parts")
                return StepBlock(**common, steps=inner, **given)
        output = self.output(self.shared_output, keys, at)
        given = _given(keys, "escalate", "note")
        return Stop(**common, outcome=keys["stop"], output=output, **given)

    def common(
        self, keys: dict[str, Any], at: Location, parent: str, named: bool
    ) -> dict[str, Any]:
        id = keys.get("id", f"step_{len(self.locations) + 1}")
        if named and "id" not in keys:
            self.document.report(at, "this step has no id.", "Add one, such as id: openings.")
        for key in keys.keys() & {"id", "into"}:
            if not _NAME.fullmatch(keys[key]):
                fix = "Start with a letter, and use letters, digits and underscores."
                self.document.report((*at, key), f'"{keys[key]}" cannot be a name.', fix)
        if self.locations.setdefault(id, at) != at:
            cause = f'the step on {self.document.place(self.locations[id], at)} is also "{id}".'
            self.document.report((*at, "id"), cause, f"Give it another id, and add into: {id}.")
        self.stage = keys.get("stage", self.stage)
        return {
            "id": id,
            "path": f"{parent}/{id}" if parent else id,
            "title": keys.get("title", title(id)),
            "line": self.document.line(at),
            "fragment": origin.file if (origin := self.document.origin(at)) else "",
            "stage": self.stage,
            "when": keys.get("when"),
            "into": keys.get("into"),
            "quiet": keys.get("quiet", False),
        }

    def ask(
        self,
        keys: dict[str, Any],
        at: Location,
        common: dict[str, Any],
        sees: tuple[Selector, ...] | None,
    ) -> Ask:
        default = {"proceed": "bool"} if keys.get("approval") else {"statement": "text"}
        returns = read_returns(self.document, keys.get("returns", default), (*at, "returns"))
        sees = (Selector("question"), Selector("files")) if sees is None else sees
        needs = {"options": ("position", "choice"), "files": ("citation", "location")}
        for name, kinds in needs.items():
            if Selector(name) not in sees and any(part.kind in kinds for part in returns.parts()):
                sees = (*sees, Selector(name))
        tools = self.tools(keys, at)
        if Selector("files") not in sees and {*tools} & {*definitions.FILE_TOOLS}:
            sees = (*sees, Selector("files"))
        role = self.roles.get(keys["ask"], Role())
        passed = ("who", "per", "anonymous", "private", "approval", "quorum", "temperature")
        return Ask(
            **common,
            role=keys["ask"],
            sees=sees,
            single=keys["ask"] == HUMAN or (role.most == 1 and "per" not in keys),
            in_turns=keys.get("order") == "turns",
            prompt=keys.get("prompt", common["title"]),
            returns=returns,
            lead_ins=self.lead_ins(keys.get("lead_in"), returns, (*at, "lead_in")),
            checks=_checks(keys.get("check", [])),
            small=self.small_form(keys.get("small", {}), returns, (*at, "small")),
            tools=tools,
            max_lookups=keys.get("max_lookups", definitions.USUAL_LOOKUPS) if tools else 0,
            **_given(keys, *passed, "skips_rest", "for_small_models"),
        )

    def tools(self, keys: dict[str, Any], at: Location) -> tuple[str, ...]:
        named = keys.get("tools", ())
        if named and keys["ask"] == HUMAN:
            self.document.report((*at, "tools"), "a person is given no tools.", "Remove it.")
        if keys.get("max_lookups") and "tools" not in keys:
            cause = "this step has nothing to look things up with."
            self.document.report((*at, "max_lookups"), cause, "Add tools: all, or list them.")
        return tuple(it for it in definitions.TOOLS if it in named or "all" in named)

    def small_form(self, keys: dict[str, Any], own: Shape, at: Location) -> SmallForm:
        if "returns" not in keys:
            return SmallForm(keys["prompt"]) if "prompt" in keys else SAME_FORM
        returns = read_returns(self.document, keys["returns"], at := (*at, "returns"))
        if not returns.fits(own):
            cause = "a small model's reply would not fit the step's own returns."
            fix = (
                "Give the same fields, or leave out any that may be empty. Change no field's type."
            )
            self.document.report(at, cause, fix)
        return SmallForm(keys.get("prompt"), returns)

    def lead_ins(self, written: Any, returns: Shape, at: Location) -> dict[str, str]:
        prose = list(returns.prose())
        if not isinstance(written, dict):
            written = {} if written is None else {next(iter(prose), ""): written}
        for name in written.keys() - set(prose):
            self.document.report(at, f'there is no text field "{name}".', suggest(name, prose))
        return {name: str(template) for name, template in written.items()}

    def selectors(self, written: list[str], at: Location) -> tuple[Selector, ...]:
        selectors = []
        for n, item in enumerate(written):
            *words, name = item.split() or [""]
            scopes: list[Any] = [fold(word) for word in words if fold(word) != "all"]
            if len(scopes) > 1 or not set(scopes) <= set(_SCOPES):
                fix = f"Put a comma between names. Before one, write all or: {', '.join(_SCOPES)}."
                self.document.report((*at, n), f'"{item}" cannot be read.', fix)
                scopes = []
            selectors.append(Selector(name, next(iter(scopes), "any"), "all" in map(fold, words)))
        return tuple(selectors)

    def output(self, base: Output, keys: dict[str, Any], at: Location) -> Output:
        changes = _given(keys, *definitions.OUTPUT)
        if "deliverable" in keys:
            changes["deliverable"] = tuple(keys["deliverable"])
        if isinstance(fields := keys.get("deliberation"), dict):
            pairs = (f"{name!r}: ({expression})" for name, expression in fields.items())
            changes["deliberation"] = "{" + ", ".join(pairs) + "}"
        elif fields is not None:
            changes["deliberation"] = str(fields)
        result = keys.get("result", {})
        if not isinstance(result, dict):
            result = {
                str(name): name for name in (result if isinstance(result, list) else [result])
            }
        changes["result"] = base.result | {name: str(source) for name, source in result.items()}
        return msgspec.structs.replace(base, **changes)


def _checks(written: list[dict[str, str]]) -> tuple[Check, ...]:
    return tuple(Check(check["that"], check["else"]) for check in written)


def _given(keys: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: keys[name] for name in names if name in keys}


def _with_blocks_opened(protocol: Protocol) -> Protocol:
    """To see a block is to see every version of every reply in it."""
    blocks = {step.id: step for step in protocol.all_steps() if isinstance(step, StepBlock)}

    def opened(selectors: tuple[Selector, ...]) -> tuple[Selector, ...]:
        result: list[Selector] = []
        for selector in selectors:
            if block := blocks.get(selector.name):
                asks = (step for step in walk(block.steps) if isinstance(step, Ask))
                result += (Selector(ask.id, selector.scope, every=True) for ask in asks)
            else:
                result.append(selector)
        return tuple(result)

    def rewritten(step: Step) -> Step:
        if isinstance(step, StepBlock):
            return replace(step, steps=tuple(map(rewritten, step.steps)))
        return replace(step, sees=opened(step.sees)) if isinstance(step, Ask | Exec) else step

    replace = msgspec.structs.replace
    return replace(
        protocol,
        steps=tuple(map(rewritten, protocol.steps)),
        revise=tuple(map(rewritten, protocol.revise)),
        isolation=tuple(replace(r, forbidden=opened(r.forbidden)) for r in protocol.isolation),
    )
