"""The commands that go on with a run. Each can be run as it is printed."""

import shlex
from typing import Any

from moollm_committee.journal import cap_pauses
from moollm_committee.journal.outcome import Outcome, Pending
from moollm_committee.messages import Schema
from moollm_committee.options import BudgetOptions

_YOURS = "..."  # Stands for words or a number that only the person can give.


def advice(outcome: Outcome) -> str:
    """For a checkpoint, it has a command for each choice."""
    resume = command(outcome)
    if not (pending := outcome.checkpoint):
        return f"Go on with: {resume}"
    first, *others = (f"{resume} {_as_arguments(answer)}" for answer in answers(pending))
    return (
        "\n  ".join(["Answer with one of:", first, *others]) if others else f"Answer with: {first}"
    )


def command(outcome: Outcome) -> str:
    """After a pause at a cap, it carries the caps that let the run finish."""
    return f"committee resume {outcome.run} {flags(cap_pauses.needed(outcome))}".strip()


def flags(caps: BudgetOptions) -> str:
    return " ".join(f"{flag} {amount}" for flag, amount in cap_pauses.as_flags(caps).items())


def answers(pending: Pending) -> list[dict[str, Any]]:
    """One for each choice of the first field that has any, with the fields that must be given."""
    fields = pending.schema["properties"]
    asked = {name: field for name, field in fields.items() if _is_required(field)} or fields
    choices = {name: _choices(field) for name, field in asked.items()}
    first = next((name for name in choices if choices[name]), None)
    blank = dict.fromkeys(asked, _YOURS)
    return [blank | {first: choice} for choice in choices[first]] if first else [blank]


def _is_required(field: Schema) -> bool:
    if field["type"] == "array":
        return bool(field.get("minItems"))
    return field["type"] != "string" or bool(field.keys() & {"enum", "minLength"})


def _choices(field: Schema) -> list[Any]:
    return (
        [True, False] if field["type"] == "boolean" else field.get("items", field).get("enum", [])
    )


def _as_arguments(answer: dict[str, Any]) -> str:
    def written(value: Any) -> Any:
        return ("yes" if value else "no") if isinstance(value, bool) else value

    pairs = (shlex.quote(f"{name}={written(value)}") for name, value in answer.items())
    return " ".join(f"--answer {pair}" for pair in pairs)
