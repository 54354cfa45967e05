"""A committee: its members, and the protocol and rubric that they work under."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from moollm_committee.specs.persona import Persona, overridden, seated, written_keys
from moollm_committee.specs.protocols.types import Protocol
from moollm_committee.specs.rubric import Rubric
from moollm_committee.specs.trust import refuse_private_model
from moollm_committee.specs.yaml.definitions import COMMITTEE, MEMBER
from moollm_committee.specs.yaml.documents import Document, Location
from moollm_committee.specs.yaml.validation import checked, unwrapped
from moollm_committee.text import fold, identifier, title

MAX_MEMBERS = 99

Follow = Callable[[str, str, Location], Any]
"""Loads the persona, protocol or rubric that a key names. None if it has reported a fault."""


class Committee(Struct, frozen=True):
    id: str
    name: str
    members: tuple[Persona, ...]
    purpose: str = ""
    protocol: Protocol | None = None
    rubric: Rubric | None = None
    graded: bool = True
    mode: str | None = None
    model: str | None = None
    max_revisions: int | None = None
    inputs: dict[str, Any] = {}
    source: str = ""


def read_committee(document: Document, path: Path, follow: Follow) -> Committee:
    data, at = unwrapped(document, "committee")
    data, roster = _split_roster(data, at)
    keys = checked(document, data, COMMITTEE, at)
    listed = [((*at, "members", n), m, "") for n, m in enumerate(keys.get("members", []))]
    members: dict[str, Persona] = {}
    if len(listed) + len(roster) > MAX_MEMBERS:
        document.report(at, f"it is over the limit of {MAX_MEMBERS} members.", "Seat fewer.")
        document.raise_problems()
    for where, written, key in [*listed, *roster]:
        member = _member(document, path, follow, where, written, key)
        if member and members.setdefault(member.id, member) is not member:
            fix = "Give one of them a name of its own."
            document.report(where, f'two members are called "{member.id}".', fix)
    if not (listed or roster or document.problems):
        document.report(at, "the committee has no members.", "Add members: [maya, frankie].")
    refuse_private_model(document, (*at, "model"), keys.get("model"))
    ungraded = "none" in (keys.get("evaluation"), fold(keys.get("rubric", "")))
    named = {
        kind: follow(kind, keys[kind], (*at, kind))
        for kind in ("protocol", "rubric")
        if fold(keys.get(kind, "none")) != "none"
    }
    return Committee(
        id=path.stem.lower(),
        name=keys.get("name", title(path.stem.lower())),
        members=tuple(members.values()),
        graded=not ungraded,
        source=str(path),
        **named,
        **{
            k: keys[k] for k in ("purpose", "mode", "model", "max_revisions", "inputs") if k in keys
        },
    )


def _split_roster(data: Any, at: Location) -> tuple[Any, list[tuple[Location, Any, str]]]:
    """Takes out the members that are keyed by name, beside the other keys or under `members`."""
    if not isinstance(data, dict):
        return data, []
    members = next((key for key in data if identifier(key) == "members"), None)
    if members is None:
        names = [
            k for k, v in data.items() if identifier(k) not in COMMITTEE and isinstance(v, dict)
        ]
        rest = {key: value for key, value in data.items() if key not in names}
        return rest, [((*at, name), data[name], name) for name in names]
    if isinstance(data[members], dict) and not data[members].keys() & MEMBER.keys():
        rest = {key: value for key, value in data.items() if key != members}
        return rest, [((*at, members, k), v or {"card": k}, k) for k, v in data[members].items()]
    return data, []


def _member(
    document: Document, path: Path, follow: Follow, at: Location, written: Any, key: str
) -> Persona | None:
    keys = checked(document, {"card": written} if isinstance(written, str) else written, MEMBER, at)
    id = identifier(keys.get("id") or key or keys.get("name", ""))
    if "card" in keys:
        card = follow("persona", keys["card"], (*at, "card"))
        # A faulty card stands in as a blank one, so that the member's own keys are still checked.
        base = card or Persona(identifier(keys["card"]), "")
    elif id:
        base = Persona(id, title(keys.get("id") or key))
    else:
        document.report(at, "this member has no card and no name.", "Add card: or name: to it.")
        return None
    return overridden(seated(base, id), written_keys(keys, document, path, at))
