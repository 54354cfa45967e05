"""Reads an argument graph from our JSON or from APX, the format of argumentation solvers."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiter
import msgspec

from moollm_committee.errors import FileError, Problem
from moollm_committee.project.memory.storage import check_format
from moollm_committee.rules.arguments import Edge, Graph, Node, flaws
from moollm_committee.rules.standings import labelled
from moollm_committee.specs.yaml.documents import read_text
from moollm_committee.text import identifier

MAX_BYTES = 64 * 1024 * 1024

_NAME = r'"(?:[^"\\\n]|\\.)*"|[^\s(),"]++(?:[ \t]++[^\s(),"]++)*+'
_APX = re.compile(
    rf"""
      (?:%|\#|//).*
    | (?P<kind>arg|att)\s*\(\s*(?P<first>{_NAME})\s*(?:,\s*(?P<second>{_NAME})\s*)?\)\s*\.?
    | (?P<junk>\S.*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WRITE_APX = 'Write "arg(a)." for an argument and "att(a,b)." for an attack, or use JSON.'
_WRITE_JSON = (
    'Write {"nodes": [{"id": ...}], "edges": [{"source": ..., "target": ..., "type": ...}]}.'
)


class _Records(msgspec.Struct):
    nodes: list[Node]
    edges: list[Edge]


def read_graph(path: Path) -> Graph:
    """The labelled graph in a file. Its content tells the format, whatever its name."""
    text = read_text(path, MAX_BYTES)
    records = _json(path, text) if text.lstrip().startswith(("{", "[")) else _apx(path, text)
    return labelled(records.nodes, records.edges)


def _json(path: Path, text: str) -> _Records:
    try:
        data = jiter.from_json(text.encode(), catch_duplicate_keys=True)
        if isinstance(data, dict) and "format" in data:  # A file from a project's store.
            check_format(path, data)
        records = msgspec.convert(_completed(data), _Records, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise FileError([Problem(str(path), 0, f"not a graph: {error}.", _WRITE_JSON)]) from error
    if problems := [Problem(str(path), 0, *flaw) for flaw in flaws(records.nodes, records.edges)]:
        raise FileError(problems)
    return records


def _completed(data: Any) -> Any:
    """Fills in what a file written by hand leaves out. Wrong shapes are left for validation."""
    if not isinstance(data, dict):
        return data
    seq = 0
    for key, defaults in (("nodes", {"type": "claim", "text": ""}), ("edges", {})):
        for record in _mappings(data.get(key)):
            seq += 1
            given = {field: value for field, value in record.items() if value is not None}
            record.clear()
            record.update({"by": "file", "seq": seq} | defaults | given)
            _tidy(record)
    return data


def _mappings(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _tidy(record: dict[str, Any]) -> None:
    for field in record.keys() & {"id", "source", "target"}:
        if isinstance(record[field], int | str):
            record[field] = str(record[field]).strip()
    if isinstance(record.get("type"), str):
        record["type"] = identifier(record["type"])


def _apx(path: Path, text: str) -> _Records:
    problems = []
    facts = list(_facts(text))
    arguments = dict.fromkeys(names[0] for _, kind, names in facts if kind == "arg")
    nodes = [
        Node(id=a, type="claim", text="", by="file", seq=n) for n, a in enumerate(arguments, 1)
    ]
    edges: list[Edge] = []
    for line, kind, names in facts:
        match kind, names:
            case "arg", [_]:
                pass
            case "att", [source, target]:
                seq = len(nodes) + len(edges) + 1
                edges.append(
                    Edge(source=source, target=target, type="undermines", by="file", seq=seq)
                )
                problems += [
                    Problem(str(path), line, f'"{name}" is never declared.', f'Add "arg({name})."')
                    for name in names
                    if name not in arguments
                ]
            case _:
                problems.append(Problem(str(path), line, "this is not valid APX.", _WRITE_APX))
    if not facts:
        problems.append(Problem(str(path), 0, "holds no arguments.", _WRITE_APX))
    if problems:
        raise FileError(problems)
    return _Records(nodes, edges)


def _facts(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each fact's line, kind and names. Text that is no fact or comment has the kind "junk"."""
    line, position = 1, 0
    for match in _APX.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        if match["kind"] or match["junk"]:
            names = [_unquoted(name) for name in match.group("first", "second") if name]
            yield line, (match["kind"] or "junk").lower(), names


def _unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name.startswith('"') else name
