"""An argument graph as the plain text that seats and terminals read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from moollm_committee.rules.arguments import DEPENDENCIES, Node
from moollm_committee.text import one_line

MAX_INDENT = 8  # Each line names its target, so a long chain loses nothing by going flat.

CASES = {"thesis": "Thesis", "opposite": "Opposite case", "other": "Other case"}


def outline(graph: Mapping[str, Any], labels: bool = True) -> str:
    """One line for each node, under the node that it is about, and then the warnings.

    A line break in a text is dropped, so that no text can pass for another node. Without
    `labels`, a node's standing is given in words alone.
    """
    if not graph["nodes"]:
        return "\n".join(["The graph is empty.", *warnings(graph)])
    return "\n".join([*_trees(graph, labels), *_links(graph), *warnings(graph)])


def _trees(graph: Mapping[str, Any], labels: bool) -> Iterator[str]:
    about = defaultdict(list)
    for node in graph["nodes"]:
        about[node.get("target")].append(node)
    headings = {case["root"]: CASES[case["name"]] for case in graph["cases"]}
    untested = set(graph["untested"])
    for root in about[None]:
        yield headings.get(root["id"], "On its own") + ":"
        stack = [(root, 1)]
        while stack:
            node, depth = stack.pop()
            name = node["id"]
            status = f"{graph['labels'][name]}, " * labels + graph["standings"][name]
            status = status.removesuffix(", undecided") + (", untested" if name in untested else "")
            yield "  " * min(depth, MAX_INDENT) + one_line(f"{name} [{status}] {_says(node)}")
            stack += [(child, depth + 1) for child in reversed(about[name])]


def _says(node: Node) -> str:
    words = f"{node['type']} by {node['by']}"
    if "tradition" in node:
        words += f" ({node['tradition']})"
    if "target" in node:
        relation = node.get("relation", "about")
        words += f", {'needed by' if relation in DEPENDENCIES else relation} {node['target']}"
    return f"{words}: {node['text']}"


def _links(graph: Mapping[str, Any]) -> Iterator[str]:
    """The edges that the trees do not show."""
    shown = {node["seq"] for node in graph["nodes"] if "target" in node}
    for edge in graph["edges"]:
        if edge["seq"] not in shown:
            yield one_line(
                f"Link by {edge['by']}: {edge['source']} {edge['type']} {edge['target']}"
            )


def warnings(graph: Mapping[str, Any]) -> Iterator[str]:
    for group in graph["circular"]:
        yield f"Circular support: {', '.join(group)}."
    for node, assumption in graph["unfounded"].items():
        yield f"{node} depends on {assumption}, which is defeated."
    if graph["untested"]:
        yield "Untested: rests on a move that the other side has had no turn to answer."
    yield from map(one_line, graph["ignored"])
