"""The ways of answering that a batch compares, from words such as `vote+size=match`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from moollm_committee.digests import digest
from moollm_committee.engine.forecast import forecast
from moollm_committee.errors import InputError, suggest
from moollm_committee.messages import ModelSettings, Profile
from moollm_committee.models.access import Access
from moollm_committee.models.backend import Model
from moollm_committee.options import MODES, Options, declared, from_text, stored
from moollm_committee.runs import Client, RunOptions
from moollm_committee.runs.attachments import private_files
from moollm_committee.runs.options import applicable, merged
from moollm_committee.runs.planning import convene
from moollm_committee.specs.committee import Committee
from moollm_committee.specs.library import SUFFIXES, Library, kind_of
from moollm_committee.specs.plan import EndpointPairing, Plan
from moollm_committee.specs.protocols.types import MEMBERS, Protocol, without_lines
from moollm_committee.specs.yaml.documents import Document
from moollm_committee.text import fold, identifier

KEYS = ("committee", "protocol", "mode", "model", "rubric", "size", *stored(declared(Options)))
MATCH = "match"

_KINDS = ("protocol", "committee")  # A name that is both means the protocol.
_ANY_QUESTION = "Is it so?"


@dataclass(frozen=True)
class Arm:
    name: str
    options: RunOptions
    sample: Plan  # Its plan for a question that adds nothing.
    models: frozenset[Model]
    fingerprint: str  # Changes with whatever could change an answer.
    matches: "Arm | None" = None  # It is sized, for each question, to spend what this arm does.

    @property
    def endpoints(self) -> list[str]:
        return sorted({model.api_base or "" for model in self.models})

    def plan(self, client: Client, row: RunOptions) -> Plan:
        own = self.options
        options = (
            own
            | row
            | {
                "attachments": [*own.get("attachments", ()), *row["attachments"]],
                "options": row["options"] or own.get("options", ()),
                "dealt": [*own.get("dealt", ()), *row["dealt"]],
            }
        )
        plan = client.plan(options)
        if not self.matches:
            return plan
        seated, role = len(plan.roles[MEMBERS]), plan.protocol.roles[MEMBERS]
        size = seated * _tokens(client, self.matches.plan(client, row)) / _tokens(client, plan)
        odd = int(size) | 1  # The nearest number that cannot split evenly.
        return client.plan(options | {"size": min(max(odd, role.fewest), role.most)})


def read_arms(client: Client, options: RunOptions, compare: Sequence[str]) -> list[Arm]:
    """The arm that `options` describes, and then each of `compare` that differs from it."""
    first = make_arm(client, None, _fitted(client, options))
    arms = {first.fingerprint: first}
    named: dict[str, str] = {}
    for name in filter(None, (name.strip() for item in compare for name in item.split(","))):
        try:
            arm = _variant(
                client, name, options | {"paired": endpoint_pairing(arms.values())}, first
            )
        except InputError as error:
            raise InputError(f"--compare {name}: {error.message}", error.remedy) from error
        if arm.endpoints != arms.get(arm.fingerprint, arm).endpoints:
            arm = replace(arm, fingerprint=digest([arm.fingerprint, arm.endpoints]))
        if (twin := named.setdefault(arm.fingerprint, name)) != name:
            raise InputError(f'"{twin}" and "{name}" are the same arm.', "Keep one.")
        arms[arm.fingerprint] = arm
    _refuse_unused(client, options, [arm.options for arm in arms.values()])
    if first.fingerprint not in named and first.name in named.values():
        arms[first.fingerprint] = replace(first, name=f"{first.name} (as given)")
    return list(arms.values())


def make_arm(
    client: Client, name: str | None, options: RunOptions, matches: Arm | None = None
) -> Arm:
    committee, protocol = convene(options, client.library)
    by_committee = options.keys() & {"committee", "formed"} and not options.get("protocol")
    name = name or (committee.id if by_committee else protocol.name)
    path = (chosen := options.get("protocol")) and client.library.find("protocol", chosen)
    options = options | {"formed": committee, "protocol": path}  # Not looked up for each row.
    plan = client.plan(options | {"question": _ANY_QUESTION, "seed": 0})
    if matches and MEMBERS not in plan.roles:
        raise InputError(f"{protocol.name} has no members to multiply.", "Leave out size=match.")
    access = Access(plan, client.config)
    models = {id: access.model(seat.model) for id, seat in plan.seats.items()}
    identity: list[object] = [
        _essence(plan),
        {id: model.id for id, model in models.items()},
        matches and matches.fingerprint,
    ]
    # Only where they are set, so that an arm of an earlier release keeps its name.
    identity += [plan.options] * bool(plan.options)
    identity += [(scope.root, scope.exclude)] if (scope := plan.workspace) else []
    identity += [plan.servers] * bool(plan.servers)
    identity += [
        (id, it) for id, seat in plan.seats.items() if (it := access.fingerprint(seat.model))
    ]
    return Arm(name, options, plan, frozenset(models.values()), digest(identity), matches)


def endpoint_pairing(arms: Iterable[Arm]) -> EndpointPairing | None:
    """The model that --api-base was given for. Another arm's model does not take its place."""
    return next((arm.sample.paired for arm in arms if arm.sample.pairing.models), None)


def _variant(client: Client, name: str, base: RunOptions, first: Arm) -> Arm:
    changes: dict[str, Any] = dict(
        _change(part.strip(), client.library) for part in name.split("+")
    )
    inputs = {key: changes.pop(key) for key in list(changes) if key not in KEYS}
    matches = first if fold(changes.get("size", "")) == MATCH else None
    if "size" in changes:
        changes["size"] = base.get("size") if matches else _size(changes["size"])
    changes |= {key: from_text(key, text) for key, text in stored(changes).items()}
    options = merged(base, changes)
    committee, protocol = convene(options, client.library)
    options = _with_inputs(options, inputs, protocol)
    if "protocol" in changes and "committee" not in changes and not protocol.committee:
        options = options | {"formed": first.options["formed"]}
        committee, _ = convene(options, client.library)
    is_baseline = protocol != first.sample.protocol and fold(protocol.rubric or "") == "none"
    if is_baseline and "rubric" not in changes:
        options = options | {"rubric": None}  # Revising it would make it something else.
    if MEMBERS not in protocol.roles and not protocol.committee:
        options = _knowing_all(options, committee)
    return make_arm(client, name, _fitted(client, options), matches)


def _with_inputs(options: RunOptions, inputs: Mapping[str, str], protocol: Protocol) -> RunOptions:
    known = list(map(identifier, protocol.inputs))
    for key in inputs:
        if key not in known:
            message = f'an arm cannot set "{key}", which is no input of {protocol.name}.'
            raise InputError(message, suggest(key, [*KEYS, *known]))
    kept = {k: it for k, it in options.get("inputs", {}).items() if identifier(k) not in inputs}
    return options | RunOptions(inputs={**kept, **inputs})


def _knowing_all(options: RunOptions, committee: Committee) -> RunOptions:
    """With no members to hold them, their own facts and files go where the row's go."""
    facts = [fact for member in committee.members for fact in member.knows]
    owners = {file: it.id for it in committee.members for file in private_files(it).files}
    # Two files with one name would be taken for the same file.
    files = [msgspec.structs.replace(it, name=f"{id}/{it.name}") for it, id in owners.items()]
    return options | {
        "dealt": [*options.get("dealt", ()), *facts],
        "attachments": [*options.get("attachments", ()), *files],
        "size": 1,
    }


def _fitted(client: Client, options: RunOptions) -> RunOptions:
    """Without the seats and inputs that only other arms have."""
    bare = options | {"question": _ANY_QUESTION, "seats": {}, "inputs": {}}
    return applicable(options, client.plan(bare))


def _refuse_unused(client: Client, options: RunOptions, fitted: Sequence[RunOptions]) -> None:
    """Planning with the seats and inputs that no arm took raises the error that names them."""
    seats = {
        k: v
        for k, v in options.get("seats", {}).items()
        if all(k not in it["seats"] for it in fitted)
    }
    inputs = {
        k: v
        for k, v in options.get("inputs", {}).items()
        if all(k not in it["inputs"] for it in fitted)
    }
    client.plan(options | {"question": _ANY_QUESTION, "seats": seats, "inputs": inputs})


def _change(part: str, library: Library) -> tuple[str, str]:
    key, equals, value = (it.strip() for it in part.partition("="))
    if equals:
        if not value:
            raise InputError(f"{key} has no value.", "Give one after the = sign.")
        return identifier(key), value
    if part.lower().endswith(SUFFIXES) and (path := library.project / part).is_file():
        kind = kind_of(Document.read(path, part), path)
        return "protocol" if kind == "protocol" else "committee", part
    known = {"mode": MODES, **{kind: list(library.names(kind)) for kind in _KINDS}}
    for key, names in known.items():
        if identifier(part) in map(identifier, names):
            return key, part
    everything = {name for names in known.values() for name in names}
    message = f'there is no mode, protocol or committee called "{part}".'
    raise InputError(message, suggest(part, everything))


def _size(written: str) -> int:
    if not written.isdecimal() or int(written) < 1:
        raise InputError(f'the size cannot be "{written}".', f'Give a number, or "{MATCH}".')
    return int(written)


def _tokens(client: Client, plan: Plan) -> int:
    access = Access(plan, client.config)
    calls = forecast(plan, lambda name: (Profile(small=access.model(name).small), ModelSettings()))
    return sum(call.input_tokens + call.output_tokens for call in calls.first_pass) or 1


def _essence(plan: Plan) -> list[Any]:
    """A plan without where its files lie, or what the project happens to remember today."""
    bare = msgspec.structs.replace
    protocol = without_lines(bare(plan.protocol, file="", purpose=""))
    seats = [
        bare(
            seat,
            model="",
            pinned=False,
            model_from_file=False,
            by_default=False,
            card=bare(seat.card, source="", known_files=(), overrides=None),
        )
        for seat in plan.seats.values()
    ]
    recalled = {"lessons", *(name for name, it in plan.protocol.inputs.items() if it.recall)}
    inputs = {name: value for name, value in plan.inputs.items() if name not in recalled}
    rubric = plan.rubric and bare(plan.rubric, source="")
    revisions = plan.rubric and plan.max_revisions
    return [protocol, seats, inputs, plan.files, rubric, plan.mode, revisions]
