"""A run's inputs: checked against what its protocol declares, or recalled from the project."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from moollm_committee.errors import InputError, suggest
from moollm_committee.project.memory import store
from moollm_committee.rules.votes import ABSTAIN, MOTION, ballot
from moollm_committee.specs.plan import Plan
from moollm_committee.specs.protocols import expressions
from moollm_committee.specs.protocols.filters import NAMES
from moollm_committee.specs.protocols.types import Input, Protocol
from moollm_committee.specs.yaml.documents import Document, scalar
from moollm_committee.text import TRUTH, fold, identifier, well_formed

_EXPONENT = re.compile(r"[-+]?\d+[eE][-+]?\d+", re.ASCII)  # As Python writes 0.00002.


def declared(protocol: Protocol, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given inputs under their declared names, each as its declared type."""
    names = {identifier(name): name for name in protocol.inputs}
    values = {}
    for written, value in given.items():
        if (name := names.get(identifier(written))) is None:
            message = f'{protocol.name} has no input "{written}".'
            raise InputError(message, suggest(written, protocol.inputs))
        if protocol.inputs[name].recall and value is not None:
            message = f'The input "{name}" is read from the project\'s .committee folder.'
            raise InputError(message, "Leave it unset.")
        values[name] = None if value is None else _typed(name, protocol.inputs[name], value)
    return values


def recall(
    protocol: Protocol, values: dict[str, Any], project: Path, question: str, committee: str
) -> dict[str, str]:
    """Adds what the project remembers to `values`, and returns the key of each collection."""
    keys = {}
    for name, spec in protocol.inputs.items():
        if spec.recall:
            with _blaming(protocol):
                scope = {"question": question, NAMES: {}, **values}
                key = expressions.evaluate(spec.key, scope.get) if spec.key else committee
            keys[spec.recall] = str(key)
            if values[name] is None:
                values[name] = store.recall(project, spec.recall, str(key))
    if "lessons" not in values and protocol.sees("lessons"):
        values["lessons"] = store.recall(project, "lessons", "")
    return keys


def check_requirements(plan: Plan) -> None:
    scope = {"question": plan.question, "files": plan.source_names, NAMES: {}, **plan.inputs}
    with _blaming(plan.protocol):
        for check in plan.protocol.requires:
            if not expressions.evaluate(check.that, scope.get):
                cause, stop, remedy = expressions.render(check.otherwise, scope.get).rpartition(
                    ". "
                )
                raise InputError(cause + stop.strip(), remedy) if cause else InputError(remedy)


def checked_options(options: Sequence[str]) -> list[str]:
    """The ballot, or nothing if the protocol is to frame one."""
    given = [well_formed(str(option)) for option in options]
    listed = ballot(given)
    if given and (
        len(listed) != len(given) or (listed == MOTION and {*map(fold, given)} != {*MOTION})
    ):
        raise InputError(
            f"These cannot be the options: {', '.join(map(repr, given))}.",
            f'Give two or more different ones, and not "{ABSTAIN}", which is always open.',
        )
    return listed if given else []


@contextmanager
def _blaming(protocol: Protocol) -> Iterator[None]:
    try:
        yield
    except expressions.ExpressionError as error:
        raise InputError(f"{protocol.file}: {error.message}", error.remedy) from error


def _typed(name: str, spec: Input, value: Any) -> Any:
    def refuse(fix: str) -> InputError:
        return InputError(f'The input "{name}" cannot be "{value}".', fix)

    text = well_formed(str(value))
    match spec.type:
        case "bool":
            if fold(text) not in TRUTH:
                raise refuse("Use true or false.")
            return TRUTH[fold(text)]
        case "number":
            number = scalar(text.strip())
            if isinstance(number, str) and _EXPONENT.fullmatch(number):
                number = float(number)
            if type(number) not in (int, float) or not math.isfinite(number):
                raise refuse("Use a number.")
            return number
        case "enum":
            choices = {identifier(choice): choice for choice in spec.choices}
            if identifier(text) not in choices:
                raise refuse(suggest(text, spec.choices))
            return choices[identifier(text)]
        case "data" if isinstance(value, str):
            document = Document(f"the input {name}", text)
            document.raise_problems()
            return document.data
    return value if spec.type == "data" else text
