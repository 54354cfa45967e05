"""An argument graph, arranged for reading: as threads, and as a drawing of the same trees."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from moollm_committee.reports.prose import Prose, plain
from moollm_committee.rules.arguments import ATTACKS, DEPENDENCIES, Edge, Graph, Node
from moollm_committee.rules.graph_outline import CASES, MAX_INDENT, outline, warnings
from moollm_committee.seat_names import Names

COLUMN, ROW, RADIUS = 52, 68, 17  # In the drawing's own units.


class Point(NamedTuple):
    id: str
    text: str
    case: str  # The heading that a root has.
    about: str  # Its type, its author and how it bears on its target.
    standing: str
    untested: bool
    depth: int
    x: float

    @property
    def y(self) -> float:
        return (self.depth + 0.5) * ROW

    @property
    def indent(self) -> int:
        return min(self.depth, MAX_INDENT)

    @property
    def status(self) -> str:
        return f"{self.standing}, untested" if self.untested else self.standing


class Arrow(NamedTuple):
    path: str
    attacks: bool
    mutual: bool


class Arguments(NamedTuple):
    points: list[Point]  # Each after the one that it is about.
    arrows: list[Arrow]
    notes: list[str]
    width: float
    height: float
    in_words: str  # For where nothing can be drawn.


def arrange(graph: Graph, names: Names) -> Arguments:
    points = {point.id: point for point in _points(graph, names)}
    arrows = [_arrow(edge, points) for edge in graph["edges"]]
    width = max((point.x for point in points.values()), default=0) + COLUMN / 2
    height = max((point.y for point in points.values()), default=0) + ROW / 2
    notes = list(_notes(graph, names))
    unmarked = [{**node, "text": plain(node["text"])} for node in graph["nodes"]]
    in_words = outline({**graph, "nodes": unmarked})
    return Arguments(list(points.values()), arrows, notes, width, height, in_words)


def _points(graph: Graph, names: Names) -> Iterator[Point]:
    """A node sits above the middle of its replies. Loops, since a chain may be very long."""
    about: defaultdict[str | None, list[Node]] = defaultdict(list)
    for node in graph["nodes"]:
        about[node.get("target")].append(node)
    leaves: dict[str, int] = {}
    for node in reversed(graph["nodes"]):
        leaves[node["id"]] = sum(leaves[reply["id"]] for reply in about[node["id"]]) or 1
    cases = {case["root"]: CASES[case["name"]] for case in graph["cases"]}
    untested, left = set(graph["untested"]), 0
    stack = [(root, 0) for root in reversed(about[None])]
    while stack:
        node, depth = stack.pop()
        id = node["id"]
        x = (left + leaves[id] / 2) * COLUMN
        case = "" if depth else cases.get(id, "On its own")
        text, standing = Prose(node["text"]), graph["standings"][id]
        yield Point(id, text, case, _about(node, names), standing, id in untested, depth, x)
        left += not about[id]
        stack += [(reply, depth + 1) for reply in reversed(about[id])]


def _about(node: Node, names: Names) -> str:
    words = [f"{node['type']} by {names.get(node['by'], node['by'])}"]
    if "target" in node:
        relation = node.get("relation", "about")
        relation = "needed by" if relation in DEPENDENCIES else relation.replace("_", " ")
        words.append(f"{relation} {node['target']}")
    if "tradition" in node:
        words.append(node["tradition"])
    return ", ".join(words)


def _arrow(edge: Edge, points: dict[str, Point]) -> Arrow:
    """From the rim of one node to the rim of the other. Within a row, it arches over the top."""
    start, end = points[edge["source"]], points[edge["target"]]
    if edge["type"] in DEPENDENCIES:  # Drawn as support, from the ground to what rests on it.
        start, end = end, start
    leaves, arrives = (1 if end.y > start.y else -1), (1 if start.y > end.y else -1)
    y1, y2 = start.y + leaves * RADIUS, end.y + arrives * (RADIUS + 3)
    bend = (ROW - 2 * RADIUS) / 2
    lean = max(-RADIUS / 2, min(RADIUS / 2, (start.x - end.x) / 6))
    path = (
        f"M{start.x:g} {y1:g}C{start.x:g} {y1 + leaves * bend:g} "
        f"{end.x + 3 * lean:g} {y2 + arrives * bend:g} {end.x + lean:g} {y2:g}"
    )
    return Arrow(path, edge["type"] in ATTACKS, edge["type"] == "contradicts")


def _notes(graph: Graph, names: Names) -> Iterator[str]:
    in_threads = {node["seq"] for node in graph["nodes"] if "target" in node}
    for edge in graph["edges"]:
        if edge["seq"] not in in_threads:
            link = f"{edge['source']} {edge['type'].replace('_', ' ')} {edge['target']}"
            yield f"{names.get(edge['by'], edge['by'])} adds that {link}."
    yield from warnings(graph)
