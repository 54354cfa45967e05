"""Checks a document against a Cerberus definition, and words each fault for its author."""

from collections.abc import Iterator
from typing import Any

import cerberus
from cerberus import errors as codes
from cerberus.schema import UnvalidatedSchema

from moollm_committee.errors import suggest
from moollm_committee.specs.yaml.definitions import Definition, Rule
from moollm_committee.specs.yaml.documents import Document, Location, scalar
from moollm_committee.text import TRUTH, fold, identifier

MAX_ITEMS = 250  # In one list or block. The time that Cerberus takes grows with the square.

_SECRET_KEYS = {"api_base", "api_key", "api_key_env", "base_url", "command", "endpoint", "run"}
_QUOTE = 'Put quotes around text that holds ": " or starts with "{" or "[".'
_TYPE_WORDS = {
    "boolean": "true or false",
    "dict": "a block of keys and values",
    "integer": "a whole number",
    "list": "a list",
    "number": "a number",
    "string": "text",
}


def checked(
    document: Document, data: Any, definition: Definition, at: Location = ()
) -> dict[str, Any]:
    """The sound part of `data`. Faults go to the document, so that checking can go on."""
    if not isinstance(data, dict):
        cause = "nothing is here." if data is None else "this should be a block of keys and values."
        document.report(at, cause, f"Write lines such as {next(iter(definition))}: ...")
        return {}
    tidy: dict[str, Any] = _tidy(document, data, {"type": "dict", "schema": definition}, at)
    validator = _Validator(definition)
    validator.validate(tidy, normalize=False)
    faulty = set()
    for error in _leaves(validator._errors):
        document.report((*at, *error.document_path), *_explain(error, definition))
        if error.code != codes.UNKNOWN_FIELD.code or len(error.document_path) == 1:
            faulty.add(error.document_path[0])
    return {key: value for key, value in tidy.items() if key not in faulty}


def unwrapped(document: Document, key: str) -> tuple[Any, Location]:
    """The block under a top-level `key`, or the whole document if it has no such block."""
    data = document.data
    for written, block in data.items() if isinstance(data, dict) else ():
        if fold(written) == key and isinstance(block, dict | None):
            for stray in data.keys() - {written}:
                fix = f'Indent it to line up with the other keys under "{written}".'
                document.report((stray,), f'"{stray}" is outside "{written}".', fix)
            return block, (written,)
    return data, ()


class _Validator(cerberus.Validator):  # type: ignore[misc]
    """Skips Cerberus's check of the definition itself, which costs more than the document's."""

    def __init__(self, schema: Definition, **options: Any) -> None:
        super().__init__(None, **options)
        self._schema = UnvalidatedSchema(schema)


def _tidy(document: Document, value: Any, rule: Rule, at: Location) -> Any:
    """Reads what people plainly mean: any letter case, one item for a list, a quoted number."""
    kind = rule.get("type")
    if kind and isinstance(value, dict | list) and len(value) > MAX_ITEMS:
        document.report(at, f"this is over the limit of {MAX_ITEMS} items.", "Use fewer.")
        document.raise_problems()
    if kind == "list":
        items = value if isinstance(value, list) else [value]
        return [_tidy(document, v, rule.get("schema", {}), (*at, n)) for n, v in enumerate(items)]
    if kind != "dict":
        return _tidy_scalar(value, rule)
    if (short := rule["meta"].get("short") if "meta" in rule else None) and value is not None:
        value = value if isinstance(value, dict) else {short: value}
    if not isinstance(value, dict):
        return value
    known, tidy, spelt = rule.get("schema", {}), {}, set()
    for written, item in value.items():
        key = identifier(written) if identifier(written) in known else written
        if key in spelt:
            line = document.line((*at, key))
            document.respell((*at, key), written)
            document.report(
                (*at, key), f'"{key}" is given twice, first on line {line}.', "Keep one."
            )
        spelt.add(key)
        document.respell((*at, key), written)
        if item is not None or key not in known:
            item_rule = known.get(key) or rule.get("valuesrules", {})
            tidy[key] = _tidy(document, item, item_rule, (*at, key))
    return tidy


def _tidy_scalar(value: Any, rule: Rule) -> Any:
    kind = rule.get("type")
    if kind == "string" and isinstance(value, bool | int | float):
        value = str(value).lower()
    if kind in ("integer", "number") and isinstance(value, bool):
        return str(value)  # Python would count true as 1.
    if not isinstance(value, str):
        return value
    if kind in ("integer", "number"):
        number = scalar(value.strip())
        return number if type(number) in (int, float) else value
    if kind == "boolean":
        return TRUTH.get(fold(value), value)
    spellings = {identifier(word): word for word in rule.get("allowed", ())}
    return spellings.get(identifier(value), value) if spellings else value


def _leaves(errors: Any) -> Iterator[Any]:
    for error in errors:
        if error.is_group_error:
            yield from _leaves(error.child_errors)
        else:
            yield error


def _explain(error: Any, definition: Definition) -> tuple[str, str]:
    path = error.document_path
    key = next(part for part in reversed(path) if isinstance(part, str))
    subject = f'"{key}"' if isinstance(path[-1], str) else f'item {path[-1] + 1} of "{key}"'
    if error.code == codes.UNKNOWN_FIELD.code:
        known = _rule_at(definition, path[:-1])["schema"]
        if identifier(key) in _SECRET_KEYS and "aliases" not in definition:
            fix = (
                "Files that are shared hold no endpoint, key or command. Use config.yml or a flag."
            )
            return f"{subject} is not allowed here.", fix
        fix = suggest(key, known)
        if _rule_at(definition, path[:-1]).get("meta", {}).get("short") == "text":
            fix = f"{fix} {_QUOTE}"  # A sentence with a colon reads as a key and a value.
        return f"{subject} is not a known key.", fix
    rule = _rule_at(definition, path)
    about = rule.get("meta", {}).get("about", "")
    if error.code == codes.REQUIRED_FIELD.code:
        return f"{subject} is missing.", f"Add it. {about}".strip()
    if error.code == codes.UNALLOWED_VALUE.code:
        return f'{subject} cannot be "{error.value}".', suggest(error.value, error.constraint)
    if error.code in (codes.MIN_VALUE.code, codes.MAX_VALUE.code):
        bound = "at least" if error.code == codes.MIN_VALUE.code else "at most"
        return f"{subject} cannot be {error.value}.", f"Make it {bound} {error.constraint}."
    if error.code in (codes.NOT_NULLABLE.code, codes.EMPTY_NOT_ALLOWED.code):
        return f"{subject} is empty.", f"Fill it in or remove it. {about}".strip()
    is_nested = isinstance(error.value, dict | list) or rule["type"] in ("dict", "list")
    fix = f"{'Check its indentation.' if is_nested else 'Correct it.'} {about}".strip()
    if rule.get("type") == "string" and isinstance(error.value, dict | list):
        fix = _QUOTE
    return f"{subject} should be {_TYPE_WORDS[rule['type']]}.", fix


def _rule_at(definition: Definition, path: Location) -> Rule:
    rule: Rule = {"schema": definition}
    for part in path:
        inner = rule.get("schema", {})
        rule = inner if isinstance(part, int) else inner.get(part) or rule.get("valuesrules", {})
    return rule
