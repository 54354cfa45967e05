"""What counts as a source in a run. What a member says is none, however often it is repeated."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from moollm_committee.engine.context import Context
from moollm_committee.journal.events import LookedUp
from moollm_committee.journal.privacy import first_told, knew_more
from moollm_committee.plain_text import is_blank, outline, type_of
from moollm_committee.record import Entry
from moollm_committee.rules.facts import PRIVATE
from moollm_committee.rules.sources import Reach, Source
from moollm_committee.specs.protocols.types import EVALUATOR
from moollm_committee.text import number

QUESTION = "the question"
OWN_CALCULATION = "the evaluator's calculation"

_NOT_SOURCES = ("question", "files", "lessons", "manifest")  # Or not through their entries.
_NOT_ESTIMATES = ("confidence", "line", "page")


def gather(context: Context, work: Collection[Entry]) -> Iterator[Source]:
    """As they stand at this round. On a resume, the journal has later ones too."""
    plan, state = context.plan, context.state
    if plan.question_is_source:
        yield Source(QUESTION, plan.question, "given")
    unshown = set(plan.unshown)
    for file in plan.files:
        if file.text and not file.is_hearsay:
            reach: Reach = "quoted" if file.name in unshown else "given"
            yield Source(file.name, file.text, reach, 1, file.pages)
    for entry in context.record.entries.values():
        if name := _name_of(entry, context, work):
            yield Source(name, outline(entry.value), "private" if entry.private else "quoted")
    earlier = [it for it in state.lookups_by(context.names) if it.round < context.round]
    # Of an evaluator's scripts for one grade, only the last stood.
    earlier = [
        it for it in earlier if EVALUATOR not in it.seats or it is state.lookups[it.place][-1]
    ]
    yield from _looked_up(context, earlier)
    if numbers := _numbers(context, work):
        yield Source("the committee's own counts and estimates", numbers, "quoted")
    for seat in plan.seats.values():
        for text in (*seat.card.knows, *(file.text for file in seat.private_files)):
            yield Source(PRIVATE, text, "private")


def calculation(context: Context, lookup: LookedUp, name: str) -> Source:
    code = str((lookup.call.values or {})["code"])
    return Source(name, lookup.output.text, _reach(context, lookup), code=code)


def _name_of(entry: Entry, context: Context, work: Collection[Entry]) -> str:
    """What an entry is called as a source, if it is one."""
    if entry.kind == "command":
        return "the command's output"
    if is_blank(entry.value) or entry in work:
        return ""
    if entry.kind == "input":
        is_given = entry.name not in (*_NOT_SOURCES, *context.plan.recalled)
        return f"the input {entry.name}" if is_given and _has_words(entry.value) else ""
    return "the chair" if entry.kind in ("remark", "answer") and _has_words(entry.value) else ""


def _has_words(value: Any) -> bool:
    """A switch such as `tier=deep` or an approval tells nothing about the world."""
    if isinstance(value, dict | list | tuple):
        return any(map(_has_words, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, bool) and not str(value).replace("-", "_").isidentifier()


def _looked_up(context: Context, lookups: Iterable[LookedUp]) -> Iterator[Source]:
    attached = {file.name for file in context.plan.files}
    seen: set[object] = set()
    count = 0
    for lookup in lookups:
        call, output = lookup.call, lookup.output
        if call.name == "calculate" and not output.failed and call.arguments not in seen:
            seen.add(call.arguments)
            count += 1
            yield calculation(context, lookup, f"calculation {count}")
        for passage in output.passages:
            if passage.file in attached or passage.file in output.hearsay or passage in seen:
                continue
            seen.add(passage)
            if passage.file != call.name:
                yield Source(passage.file, passage.text, "quoted", passage.line)
            else:  # A server's answer, which may repeat what it was asked.
                yield Source(passage.file, passage.text, _reach(context, lookup))


def _reach(context: Context, lookup: LookedUp) -> Reach:
    return "private" if knew_more(lookup, first_told(context.state)) else "quoted"


def _numbers(context: Context, work: Collection[Entry]) -> str:
    """Those that the protocol asked for as numbers, or computed, such as a panel's median."""

    def inside(value: Any) -> Iterator[str]:
        if type(value) in (int, float):
            yield number(value)
        elif isinstance(value, list):
            yield from (it for item in value for it in inside(item))
        elif isinstance(value, dict) and type_of(value) not in ("evaluation", "tally", "graph"):
            items = (item for key, item in value.items() if key not in _NOT_ESTIMATES)
            yield from inside(list(items))

    entries = context.record.entries.values()
    made = (it for it in entries if it.kind == "computed" or (it.kind == "turn" and it not in work))
    return "\n".join(sorted(set(inside([it.value for it in made if not it.private]))))
