"""JSON Schemas for editors, made from the definitions that validate the files.

They describe the usual spelling of each key. The loader also forgives letter case and quotes.
"""

from typing import Any

from moollm_committee.specs.protocols.short_form import LEADER, ROUND
from moollm_committee.specs.yaml import definitions
from moollm_committee.specs.yaml.definitions import Definition, Rule

Schema = dict[str, Any]

# Definitions leave the items of these lists to their readers, since they take several forms.
_ITEMS = {"members": "member", "steps": "step", "revise": "step"}


def json_schema(kind: str) -> Schema:
    """The schema of a committee, persona, protocol, rubric or fragment."""
    schema = {
        "committee": _committee(),
        # A parameter can stand for any value, so a fragment's steps are left open.
        "fragment": _block(definitions.FRAGMENT) | {"definitions": {"step": {}}},
        "persona": _wrapped("persona", _block(definitions.PERSONA)),
        "protocol": _protocol(),
        "rubric": _wrapped("rubric", _block(definitions.RUBRIC)),
    }[kind]
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": kind.title(), **schema}


def _committee() -> Schema:
    member = _either({"type": "object"}, _block(definitions.MEMBER), {"type": ["string", "null"]})
    body = _block(definitions.COMMITTEE)
    by_name = {"type": "object", "additionalProperties": _ref("member")}
    body["properties"]["members"] = {"anyOf": [body["properties"]["members"], by_name]}
    roster = body | {"additionalProperties": {"type": "object", "allOf": [_ref("member")]}}
    wrapped = _wrapped("committee", _either(_has("members"), body, roster))
    return wrapped | {"definitions": {"member": member}}


def _protocol() -> Schema:
    kinds = (definitions.STEPS | {"use": definitions.USE}).items()
    step = {
        "type": "object",
        "anyOf": [_has(kind) for kind, _ in kinds],
        "allOf": [{"if": _has(kind), "then": _block(keys)} for kind, keys in kinds],
    }
    parts = _block(ROUND) | {"patternProperties": {f"^{LEADER.pattern}$": {"type": "string"}}}
    round = {"type": "object", "maxProperties": 1, "additionalProperties": parts}
    rounds = {"type": "array", "minItems": 1, "items": round}
    short = _only("debate", _only("rounds", rounds))
    full = _block(definitions.PROTOCOL)
    return _either(_has("debate"), short, full) | {"definitions": {"step": step}}


def _block(keys: Definition) -> Schema:
    return {
        "type": "object",
        "properties": {key: _described(rule, key) for key, rule in keys.items()},
        "required": [key for key, rule in keys.items() if rule.get("required")],
        "additionalProperties": False,
    }


def _described(rule: Rule, key: str = "") -> Schema:
    return {"description": rule["meta"]["about"], **_value(rule, key)}


def _value(rule: Rule, key: str) -> Schema:
    least = int(rule.get("empty") is False)
    match rule.get("type"):
        case None:
            return {}
        case "list":
            item = _ref(_ITEMS[key]) if key in _ITEMS else _described(rule["schema"])
            return _either({"type": "array"}, {"items": item, "minItems": least}, item)
        case "dict" if "valuesrules" in rule:
            values = _described(rule["valuesrules"])
            return {"type": "object", "additionalProperties": values, "minProperties": least}
        case "dict" if short := rule["meta"]["short"]:
            bare = _value(rule["schema"][short], short)
            return _either({"type": "object"}, _block(rule["schema"]), bare)
        case "dict":
            return _block(rule["schema"])
        case "string" if "allowed" in rule:
            return {"enum": rule["allowed"]}
        case "string":
            return {"type": ["string", "number", "boolean"], "minLength": least}
    bounds = {f"{end}imum": rule[end] for end in ("min", "max") if end in rule}
    return {"type": rule["type"], **bounds}


def _wrapped(key: str, body: Schema) -> Schema:
    """A file's keys may stand at the top, or under one key that names its kind."""
    return _either(_has(key), _only(key, body), body)


def _either(test: Schema, then: Schema, otherwise: Schema) -> Schema:
    """Unlike anyOf, this lets an editor report the fault of the form that was meant."""
    return {"if": test, "then": then, "else": otherwise}


def _has(key: str) -> Schema:
    return {"required": [key]}


def _only(key: str, value: Schema) -> Schema:
    return _has(key) | {"type": "object", "properties": {key: value}, "additionalProperties": False}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
