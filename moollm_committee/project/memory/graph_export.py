"""Writes an argument graph for other tools. Models wrote its text, so all of that is escaped."""

import json
import re
import textwrap
from collections.abc import Callable, Iterator

from moollm_committee.rules.arguments import ATTACKS, Graph, Node, attacks
from moollm_committee.text import one_line, printable

_FILLS = {"IN": "#c8e6c9", "OUT": "#ffcdd2", "UNDECIDED": "#fff3c4"}


def export(graph: Graph, format: str) -> str:
    """`format` is one of `FORMATS`."""
    return "\n".join(FORMATS[format](graph)) + "\n"


def _json(graph: Graph) -> Iterator[str]:
    yield json.dumps(graph, indent=2)


def _apx(graph: Graph) -> Iterator[str]:
    """APX knows only attacks, which is all that the labels depend on."""
    for node in graph["nodes"]:
        # The space keeps a text that starts "*" from opening a block comment.
        yield f"arg({_apx_name(node['id'])}). % {_flat(node['text'])}".removesuffix(" % ")
    for attacker, victim in dict.fromkeys(attacks(graph["edges"])):
        yield f"att({_apx_name(attacker)},{_apx_name(victim)})."


def _apx_name(name: str) -> str:
    return name if re.fullmatch(r"[a-z]\w*", name, re.ASCII) else f'"{_backslashed(name)}"'


def _dot(graph: Graph) -> Iterator[str]:
    yield "digraph arguments {"
    yield "  rankdir=BT; node [shape=box];"
    names, untested = _numbered(graph), set(graph["untested"])
    for node in graph["nodes"]:
        caption = _caption(graph, node, untested)
        label = "\\n".join(_backslashed(line).replace("&", "&amp;") for line in caption)
        fill = _FILLS[graph["labels"][node["id"]]]
        yield f'  {names[node["id"]]} [label="{label}", style=filled, fillcolor="{fill}"];'
    for edge in graph["edges"]:
        style = 'color="#c62828"' if edge["type"] in ATTACKS else "style=dashed"
        style += ", dir=both" if edge["type"] == "contradicts" else ""
        ends = f"{names[edge['source']]} -> {names[edge['target']]}"
        yield f'  {ends} [label="{edge["type"]}", {style}];'
    yield "}"


def _mermaid(graph: Graph) -> Iterator[str]:
    yield "flowchart BT"
    names, untested = _numbered(graph), set(graph["untested"])
    for node in graph["nodes"]:
        label = "<br>".join(map(_entities, _caption(graph, node, untested)))
        yield f'  {names[node["id"]]}["{label}"]:::{graph["labels"][node["id"]]}'
    for edge in graph["edges"]:
        arrow = "==>" if edge["type"] in ATTACKS else "-.->"
        arrow = "<==>" if edge["type"] == "contradicts" else arrow
        yield f"  {names[edge['source']]} {arrow}|{edge['type']}| {names[edge['target']]}"
    for label, fill in _FILLS.items():
        yield f"  classDef {label} fill:{fill},color:#000"


def _numbered(graph: Graph) -> dict[str, str]:
    """Names for a diagram's own use, since an id may be a keyword there, such as `end`."""
    return {node["id"]: f"v{number}" for number, node in enumerate(graph["nodes"], 1)}


def _caption(graph: Graph, node: Node, untested: set[str]) -> list[str]:
    label = graph["labels"][node["id"]] + (", untested" if node["id"] in untested else "")
    heading = _flat(f"{node['id']} {node['type']} ({label})")
    return [heading, *textwrap.wrap(_flat(node["text"]), 40)]


def _flat(text: str) -> str:
    return printable(one_line(text))


def _backslashed(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", _flat(text))


def _entities(text: str) -> str:
    return re.sub(r"[^\w .,()'?!-]", lambda match: f"#{ord(match[0])};", text)


FORMATS: dict[str, Callable[[Graph], Iterator[str]]] = {
    "json": _json,
    "mermaid": _mermaid,
    "dot": _dot,
    "apx": _apx,
}
