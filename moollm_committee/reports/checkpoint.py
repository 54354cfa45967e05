"""What a person must read in order to answer a pause."""

import re
from collections.abc import Container

from moollm_committee.journal.outcome import Outcome
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import is_blank, type_of
from moollm_committee.record import Entry, Selector
from moollm_committee.reports.blocks import Block, Code, Fields
from moollm_committee.reports.disclosure import Disclosure, disclose
from moollm_committee.reports.values import Values
from moollm_committee.specs.protocols.types import Ask

HEADING = "Before you answer"


def material(shown: Disclosure, values: Values, without: Container[str] = ()) -> Block:
    """The entries that the pause shows or, if it shows an input too, its own text of them all.

    Values of the types in `without` are drawn elsewhere.
    """
    state, pending = shown.state, shown.outcome.checkpoint
    if not (pending and pending.material):
        return ""
    steps, path = list(state.plan.protocol.all_steps()), str(pending.place).rpartition("/")[0]
    [asking] = (step for step in steps if isinstance(step, Ask) and step.path == path)
    sees = [it for it in asking.sees if it.name not in ("question", "files")]
    made = {name for step in steps for name in (step.id, step.name)}
    if any(it.name not in made for it in sees):
        return _unmarked(pending.material)

    def heading(entry: Entry) -> str:
        title = state.rounds[entry.round - 1].title
        return f"{title}, from {values.name(entry.by)}" if entry.by else title

    entries = (it for seen in sees for it in _selected(shown, seen) if not is_blank(it.value))
    pairs = [
        (heading(entry), values.block(entry.value))
        for entry in entries
        if type_of(entry.value) not in without
    ]
    return Fields(pairs) if pairs else _unmarked(pending.material)


def for_the_chair(state: RunState, outcome: Outcome) -> Block:
    return material(disclose(state, outcome, private=True), Values(state))


def _unmarked(material: str) -> Block:
    """Without the marks that set quoted text apart in a prompt."""
    sections = filter(str.strip, re.split("(?m)^## ", material))
    parts = (section.strip().partition("\n") for section in sections)
    pairs = ((name, re.sub("(?m)^> ?", "", text)) for name, _, text in parts)
    return Fields([(name, Code(text)) if text else ("", name) for name, text in pairs])


def _selected(shown: Disclosure, selector: Selector) -> list[Entry]:
    named = [it for it in shown.entries.values() if selector.name in (it.step, it.name)]
    return [it for it in named if selector.every or it.round == named[-1].round]
