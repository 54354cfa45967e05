"""Steps that wait on the world outside: a person's answer, or a command's result."""

from textwrap import indent

from moollm_committee.engine import prompts
from moollm_committee.engine.context import Context
from moollm_committee.engine.host import Host, Pause
from moollm_committee.engine.schemas import closed
from moollm_committee.engine.turns import CheckError, SeatTurn, shown
from moollm_committee.journal.events import Answered, Exited, Launched
from moollm_committee.journal.outcome import Pending
from moollm_committee.messages import Text
from moollm_committee.plain_text import is_blank, outline
from moollm_committee.record import Entry, Selector
from moollm_committee.seat_names import HUMAN
from moollm_committee.specs.protocols.isolation import inputs_read
from moollm_committee.specs.protocols.types import Ask, Exec

_INTERRUPTED = closed({"action": {"type": "string", "enum": ["keep", "rerun"]}})


def consult(host: Host, context: Context, step: Ask, approve: bool) -> None:
    turn = SeatTurn(context, step, context.begin(step, [HUMAN]), 0, HUMAN, None)
    if approve and step.approval and turn.place not in host.state.answers:
        fields = turn.schema["properties"]
        answer = {name: True for name, field in fields.items() if field["type"] == "boolean"}
        host.emit(Answered(turn.place, answer))
    objection = ""
    if turn.place in host.state.answers:
        try:
            entry = turn.entry(host.state.answers[turn.place], turn.sources)
        except CheckError as error:
            objection = error.message
        else:
            context.enter(entry)
            context.record.publish((step.id, step.name), [entry], single=True)
            return
    to_read = [entry for entry in turn.view if entry.name not in ("question", "files")]
    material = prompts.sections(
        _for_a_person(context, it) for it in to_read if not is_blank(it.value)
    )
    prompt = prompts.sections(objection, turn.task())
    raise Pause(Pending(prompt, turn.schema, material, step.approval, turn.place))


async def execute(host: Host, context: Context, step: Exec) -> None:
    count = context.begin(step)
    place, state = f"{step.path}#{count}", host.state
    view = context.record.view(step.sees)
    read = context.record.view(map(Selector, inputs_read(context.plan.protocol, step)))
    if place not in state.exits:
        command = context.plan.command(step) or ""
        if state.launches[place] and _after_interruption(host, place, command) == "keep":
            result = host.recover(place)
        else:
            material = (part.text for part in shown(context, view) if isinstance(part, Text))
            stdin = prompts.sections(material, context.text(step.prompt, step))
            host.emit(Launched(place, command))
            result = await host.execute(place, command, stdin)
        host.emit(Exited(place, result))
    sources = tuple(entry.id for entry in (*view, *read))
    value = {"_type": "execution", **state.exits[place]}
    context.conclude(step, count, value, kind="command", sources=sources)


def _for_a_person(context: Context, entry: Entry) -> str:
    heading = prompts.heading_of(entry, context.title_of(entry), context.names)
    return f"{heading}\n{indent(outline(entry.value, context.names), '  ')}"


def _after_interruption(host: Host, place: str, command: str) -> str:
    """A command may have had effects, so only a person can say that it should run again."""
    question = f"{place}/interrupted#{host.state.launches[place]}"
    if answer := host.state.answers.get(question):
        return str(answer["action"])
    prompt = (
        f'The command "{command}" was started and never finished. '
        "Keep the changes that it had made and go on, or rerun it from the start?"
    )
    raise Pause(Pending(prompt, _INTERRUPTED, "", approval=True, place=question))
