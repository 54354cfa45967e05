"""Fragments: steps that are written once, and set into a protocol with `use`.

They are expanded as the file is read, so every later check sees a plain protocol. Each value keeps
the file and the line that it came from.
"""

from collections.abc import Callable
from string import Template
from typing import Any, NamedTuple

from moollm_committee.errors import FileError, InputError, suggest
from moollm_committee.specs.yaml.definitions import FRAGMENT, USE
from moollm_committee.specs.yaml.documents import MAX_DEPTH, MAX_VALUES, Document, Location, Origin
from moollm_committee.specs.yaml.validation import checked
from moollm_committee.text import identifier, plural

Find = Callable[[str, Document], Document]
"""Reads the fragment that a file names."""


class Fragment(NamedTuple):
    name: str
    purpose: str


class _Scope(NamedTuple):
    """The file that is being copied from, and what its parameters stand for."""

    document: Document
    arguments: "dict[str, _Value] | None" = None  # None in a protocol, where $ is only a $.
    users: tuple[str, ...] = ()  # The files that led here.
    used_at: str = ""


class _Value(NamedTuple):
    data: Any
    at: Location
    scope: _Scope

    def child(self, key: str | int) -> "_Value":
        return _Value(self.data[key], (*self.at, key), self.scope)

    def report(self, cause: str, fix: str) -> None:
        self.scope.document.report(self.at, cause, fix)


def expand(document: Document, find: Find) -> None:
    """Puts each fragment's steps in place of the step that uses it. Raises FileError."""
    if isinstance(document.data, dict) and any(at and _is(at[-1], "use") for at in document.lines):
        expansion = _Expansion(document, find)
        expansion.finish(expansion.holder(_Value(document.data, (), _Scope(document)), ()))


def expand_alone(document: Document, find: Find) -> dict[str, Any]:
    """A fragment's keys. `document` becomes its steps, with every parameter at its default."""
    expansion, steps = _Expansion(document, find), list[Any]()
    keys = expansion.add_fragment(steps, _Scope(document), {}, ("steps",))
    expansion.finish({"steps": steps})
    return keys


class _Expansion:
    def __init__(self, document: Document, find: Find) -> None:
        self.document = document
        self.find = find
        self.fragments: list[Document] = []
        self.lines: dict[Location, int] = {}
        self.origins: dict[Location, Origin] = {}
        self.size = 0

    def finish(self, data: Any) -> None:
        document = self.document
        document.problems += (problem for it in self.fragments for problem in it.problems)
        document.raise_problems()
        document.rewrite(data, self.lines, self.origins)

    def holder(self, value: _Value, to: Location) -> dict[str, Any]:
        """A protocol or a step, either of which can hold steps."""
        self.mark(value, to)
        copy: dict[str, Any] = {}
        for key, item in value.data.items():
            if item and (_is(key, "steps") or _is(key, "revise")):
                self.mark(value.child(key), (*to, key))
                self.add_steps(copy.setdefault(key, []), value.child(key), (*to, key))
            else:
                copy[key] = self.copy(value.child(key), (*to, key))
        return copy

    def add_steps(self, steps: list[Any], value: _Value, to: Location) -> None:
        value = _resolved(value)
        if isinstance(value.data, list):
            for n in range(len(value.data)):
                self.add_steps(steps, value.child(n), to)
        elif not isinstance(value.data, dict):
            steps += [] if value.data is None else [self.copy(value, (*to, len(steps)))]
        elif any(_is(key, "use") for key in value.data):
            self.add_used(steps, value, to)
        else:
            steps.append(self.holder(value, (*to, len(steps))))

    def add_used(self, steps: list[Any], step: _Value, to: Location) -> None:
        user = step.scope.document
        keys = checked(user, step.data, USE, step.at)
        if "use" not in keys:
            return
        self.count(step, 10)  # Each reads a file.
        try:
            self.fragments.append(fragment := self.find(self.text(step, keys["use"]), user))
        except FileError as error:
            user.problems += error.problems
            return
        except InputError as error:
            step.report(error.message, error.remedy)
            return
        users = (*step.scope.users, user.name)
        if fragment.name in users or len(users) > MAX_DEPTH:
            cause = "uses itself" if fragment.name in users else "is nested too deeply"
            step.report(f'the fragment "{keys["use"]}" {cause}.', "Remove this step.")
            return
        given = _children(step, "with") if "with" in keys else {}
        scope = _Scope(fragment, None, users, f"{user.name}:{user.line(step.at)}")
        self.add_fragment(steps, scope, given, to)

    def add_fragment(
        self, steps: list[Any], scope: _Scope, given: dict[str, _Value], to: Location
    ) -> dict[str, Any]:
        keys = checked(scope.document, scope.document.data, FRAGMENT)
        whole = _Value(scope.document.data, (), scope)
        defaults = _children(whole, "parameters") if "parameters" in keys else {}
        if "steps" in keys:
            for name in given.keys() - defaults.keys():
                given[name].report(f'"{name}" is not a parameter.', suggest(name, defaults))
            written = _Value(keys["steps"], ("steps",), scope._replace(arguments=defaults | given))
            self.add_steps(steps, written, to)
        return keys

    def copy(self, value: _Value, to: Location) -> Any:
        self.mark(value := _resolved(value), to)
        if isinstance(value.data, dict):
            return {key: self.copy(value.child(key), (*to, key)) for key in value.data}
        if isinstance(value.data, list):
            return [self.copy(value.child(n), (*to, n)) for n in range(len(value.data))]
        return self.text(value, value.data) if isinstance(value.data, str) else value.data

    def text(self, value: _Value, written: str) -> str:
        """`written` with each `$name` filled in."""
        self.count(value, len(written) // 100)
        if (arguments := value.scope.arguments) is None:
            return written
        template, words = Template(written), {}
        for name in template.get_identifiers():
            if name not in arguments:
                fix = f"{suggest(name, arguments)} Write $$ for a dollar sign."
                value.report(f'"${name}" is not a parameter.', fix)
            elif isinstance((argument := _resolved(arguments[name])).data, dict | list):
                argument.report(f'"{name}" goes inside a text.', "Give it as text or a number.")
            else:
                words[name] = (
                    "" if argument.data is None else self.text(argument, str(argument.data))
                )
                self.count(value, written.count("$") * len(words[name]) // 100)
        return template.safe_substitute(words)

    def mark(self, value: _Value, to: Location) -> None:
        self.count(value, 1 + MAX_VALUES * (len(to) > MAX_DEPTH))
        self.lines[to] = value.scope.document.line(value.at)
        if value.scope.used_at:
            self.origins[to] = Origin(value.scope.document.name, value.scope.used_at)

    def count(self, value: _Value, weight: int) -> None:
        self.size += weight
        if self.size > MAX_VALUES:
            limits = f"{plural(MAX_VALUES, 'value')} or {MAX_DEPTH} levels"
            value.report(f"with its fragments, the protocol passes {limits}.", "Use fewer.")
            raise FileError(value.scope.document.problems)


def _resolved(value: _Value) -> _Value:
    """A value that is only `$name` stands for the argument, which may be a list or a block."""
    while isinstance(value.data, str) and value.data.startswith("$"):
        if not (argument := (value.scope.arguments or {}).get(value.data[1:].strip("{}"))):
            break
        value = argument
    return value


def _children(value: _Value, key: str) -> dict[str, _Value]:
    block = value.child(next(it for it in value.data if _is(it, key)))
    return {name: block.child(name) for name in block.data}


def _is(written: object, key: str) -> bool:
    return isinstance(written, str) and identifier(written) == key
