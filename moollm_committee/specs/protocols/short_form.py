"""The short way to write a protocol: a list of rounds, set into the default protocol's frame."""

import json
import re
from typing import Any

from moollm_committee.specs.protocols.types import COMMON_INPUTS, CRITIQUE, MEMBERS, REMARKS
from moollm_committee.specs.yaml.definitions import Definition, text
from moollm_committee.specs.yaml.documents import Document, Location
from moollm_committee.specs.yaml.validation import checked, unwrapped
from moollm_committee.text import fold, identifier, title

ROUND: Definition = {
    "each_member": text("Every member's task. First or last in the debate, it is also a vote."),
    "pattern": text('Who challenges whom, as in "Maya challenges Frankie".'),
    "goal": text("What the round is for. It is added to each task."),
    "others_contribute": text("The task of the members who did not lead this round."),
    "all_contribute": text("Every member's task."),
}
LEADER = re.compile(r"(.+)_(leads|maps)")
_CLOSING_VOTE = "closing_vote"
_PAIR = re.compile(r"\b(\w+) challenges (\w+)")

Step = dict[str, Any]


def is_short_form(document: Document) -> bool:
    keys = set(map(fold, document.data)) if isinstance(document.data, dict) else set()
    return "debate" in keys and "steps" not in keys


def expand(document: Document, frame: Document) -> None:
    """Rewrites `document` as `frame`, with these rounds in place of its fusable block's steps."""
    index, block = next((n, s) for n, s in enumerate(frame.data["steps"]) if s.get("fusable"))
    opening, closing = block["steps"][0], block["steps"][-1]
    roles = {name: role for name, role in frame.data["roles"].items() if "among" not in role}
    steps: list[tuple[Step, Location]] = []
    for name, keys, at in _rounds(document):
        steps += _steps(document, name, keys, at, roles)
    document.raise_problems()
    _name_apart([step for step, _ in steps], frame, roles)
    # The first and the last word from every member are positions, so that there is a count.
    for n, vote in ((0, opening), (-1, closing)):
        if steps[n][0].get("votes"):
            step, at = steps[n]
            own = {key: step[key] for key in ("id", "title", "prompt")}
            small = {key: it for key, it in vote.get("small", {}).items() if key != "prompt"}
            steps[n] = {**vote, **own, "small": small}, at
    if steps[-1][0].get("into") != closing["into"]:
        steps.append(({**closing, "id": _CLOSING_VOTE}, steps[-1][1]))
    first_vote = next(step["id"] for step, _ in steps if "returns" in step)
    for step in _outer_steps(frame):
        if "before" in step.get("with", ()):
            step["with"]["before"] = f"all.{first_vote}"
    block["steps"] = [{k: v for k, v in step.items() if k != "votes"} for step, _ in steps]
    lines = {("steps", index, "steps", n): document.line(at) for n, (_, at) in enumerate(steps)}
    # The frame's inputs and its result are about the rounds that have just been replaced.
    replaced = ("protocol", "purpose", "inputs", "sections")
    kept = {k: v for k, v in frame.data.items() if k not in replaced}
    kept["output"].get("result", {}).pop("settlement", None)
    document.rewrite(kept | {"roles": roles}, dict(lines.items()), {})


def _rounds(document: Document) -> list[tuple[str, dict[str, Any], Location]]:
    data, at = unwrapped(document, "debate")
    key = next((k for k in data if fold(k) == "rounds"), None) if isinstance(data, dict) else None
    if key is None or len(data) > 1 or not isinstance(data[key], list) or not data[key]:
        document.report(at, '"debate" holds one key: a list of rounds.', "Write rounds: under it.")
        return []
    rounds = []
    for n, item in enumerate(data[key]):
        name, keys = next(iter(item.items())) if isinstance(item, dict) and item else ("", None)
        if isinstance(keys, dict) and keys and len(item) == 1:
            rounds.append((name, keys, (*at, key, n, name)))
        else:
            fix = 'Write "- name:", and under it, indented further, a line such as each_member: ...'
            document.report((*at, key, n), "this is not a round.", fix)
    return rounds


def _steps(
    document: Document, name: str, written: dict[str, Any], at: Location, roles: dict[str, Any]
) -> list[tuple[Step, Location]]:
    spelt = {identifier(key): key for key in written}
    leading = {key: text("This member's task.") for key in spelt if LEADER.fullmatch(key)}
    known = ROUND | (leading or {"NAME_leads": text("")})  # So that a remedy can name the form.
    keys = checked(document, written, known, at)
    for key in spelt.keys() & known.keys():
        if written[spelt[key]] is None:
            document.report((*at, spelt[key]), f'"{key}" is empty.', "Say what the task is.")
    goal = f" The goal: {keys['goal']}" if "goal" in keys else ""
    steps: list[tuple[Step, Location]] = []
    leaders = []
    for key, task in keys.items():
        step: Step = {"ask": MEMBERS, "prompt": task + goal, "tools": "all", "max_lookups": 3}
        if leader := LEADER.fullmatch(key):
            step |= {"ask": leader[1], "quorum": 0}
            leaders.append(leader[1])
            roles.setdefault(leader[1], {"among": MEMBERS})
        elif key == "pattern":
            step |= {"per": _targets(task), "prompt": "Challenge {{ target | name }}." + goal}
        elif key == "others_contribute" and leaders:
            step["who"] = f"{MEMBERS} | reject('in', {' + '.join(leaders)})"
        elif key == "goal" and len(keys) > 1:
            continue
        id = f"{identifier(name)}_{key}" if steps else identifier(name)
        step |= {"id": id, "title": title(name), "votes": key == "each_member"}
        steps.append((step, (*at, key)))
    return steps


def _outer_steps(frame: Document) -> list[Step]:
    """The steps that the rounds are set among."""
    revision = (it for step in frame.data["revise"] for it in (step, *step.get("steps", ())))
    return [*frame.data["steps"], *revision]


def _name_apart(steps: list[Step], frame: Document, roles: dict[str, Any]) -> None:
    """A round may be called anything, though its author cannot see which names are in use."""
    taken = {step.get(key) for step in _outer_steps(frame) for key in ("id", "into")}
    taken |= {*COMMON_INPUTS, CRITIQUE, REMARKS, "evaluation", *roles, _CLOSING_VOTE}
    for n, step in enumerate(steps, 1):
        while step["id"] in taken or not step["id"][:1].isalpha():
            step["id"] = f"round_{n}_{step['id']}"
        taken.add(step["id"])


def _targets(pattern: str) -> str:
    """Named pairs hold where both are present. Anyone else challenges as their card says."""
    pairs = [{"by": identifier(a), "to": identifier(b)} for a, b in _PAIR.findall(fold(pattern))]
    named = f"{json.dumps(pairs, ensure_ascii=False)} | selectattr('by', 'eq', me)"
    return f"{named} | map(attribute='to') | select('in', others) or card.challenges or [next]"
