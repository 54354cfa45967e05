"""Works out what stands in an argument graph, and how firmly."""

from collections import defaultdict
from collections.abc import Sequence

from moollm_committee.rules.arguments import (
    DEPENDENCIES,
    Case,
    Edge,
    Graph,
    Node,
    Standing,
    attacks,
    supports,
)
from moollm_committee.rules.cycles import cycles
from moollm_committee.rules.grounded import Label, grounded


def labelled(nodes: list[Node], edges: list[Edge], ignored: Sequence[str] = ()) -> Graph:
    """The graph with everything that follows from its records. Takes linear time."""
    labels = grounded((node["id"] for node in nodes), attacks(edges))
    attacked = {victim for _, victim in attacks(edges)}
    return {
        "_type": "graph",
        "nodes": nodes,
        "edges": edges,
        "labels": labels,
        "standings": {node: _standing(label, node in attacked) for node, label in labels.items()},
        "untested": _untested(nodes, edges, labels),
        "circular": [sorted(group) for group in cycles(list(supports(edges)))],
        "unfounded": _unfounded(nodes, edges, labels),
        "cases": _cases(nodes),
        "ignored": list(ignored),
    }


def crux(graph: Graph | None) -> list[Node]:
    """The argument that gives the thesis its label and, if that answers an attack, the attack.

    Of several it is the latest. A thesis that nobody attacked has none.
    """
    if not (graph and graph["cases"]):
        return []
    nodes, labels = {node["id"]: node for node in graph["nodes"]}, graph["labels"]

    def attacker(victim: str, label: Label) -> list[Node]:
        found = (by for by, on in attacks(graph["edges"]) if on == victim and labels[by] == label)
        return [nodes[id] for id in found][-1:]

    thesis = graph["cases"][0]["root"]
    if labels[thesis] != "IN":
        return attacker(thesis, "IN" if labels[thesis] == "OUT" else "UNDECIDED")
    return [
        it for attack in attacker(thesis, "OUT") for it in (*attacker(attack["id"], "IN"), attack)
    ]


def _standing(label: Label, attacked: bool) -> Standing:
    if label == "IN":
        return "attacked and held" if attacked else "never attacked"
    return "defeated" if label == "OUT" else "undecided"


def _untested(nodes: list[Node], edges: list[Edge], labels: dict[str, Label]) -> list[str]:
    """The unanswered nodes, and those whose label an answer could still change.

    Two more labellings tell. One leaves the unanswered attacks out. The other puts them in doubt,
    which catches those that only cancel out because two sides spoke at once.
    """
    new = {node["id"] for node in nodes if node.get("unanswered")}
    settled = list(attacks(edge for edge in edges if not edge.get("unanswered")))
    pending = attacks(edge for edge in edges if edge.get("unanswered"))
    # A node that attacks itself can never be IN, and so defeats nothing.
    doubts = [(source if labels[source] == "OUT" else victim, victim) for source, victim in pending]
    doubts += [(node, node) for node in new]
    if not doubts:
        return []
    without, in_doubt = grounded(labels, settled), grounded(labels, settled + doubts)
    return [n for n in labels if n in new or not labels[n] == without[n] == in_doubt[n]]


def _unfounded(nodes: list[Node], edges: list[Edge], labels: dict[str, Label]) -> dict[str, str]:
    """Losing one piece of evidence among many sinks nothing, so only dependencies are followed."""
    assumptions = {node["id"] for node in nodes if node["type"] == "assumption"}
    dependants = defaultdict(list)
    needs = (e for e in edges if e["type"] in DEPENDENCIES or e["source"] in assumptions)
    for ground, dependant in supports(needs):
        dependants[ground].append(dependant)

    unfounded = {}
    stack = [(ground, ground) for ground in reversed(dependants) if labels[ground] == "OUT"]
    while stack:
        ground, cause = stack.pop()
        for dependant in dependants[ground]:
            if dependant not in unfounded and dependant != cause:
                unfounded[dependant] = cause
                stack.append((dependant, cause))
    return unfounded


def _cases(nodes: list[Node]) -> list[Case]:
    """The first root claim is the thesis and the second its opposite."""
    cases: list[Case] = []
    case_of: dict[str, Case] = {}
    for node in nodes:
        if "target" not in node and node["type"] == "claim":
            case = Case(name="other" if cases else "thesis", root=node["id"], nodes=[])
            if len(cases) == 1:
                case["name"] = "opposite"
            cases.append(case)
        elif node.get("target") in case_of:
            case = case_of[node["target"]]
        else:
            continue
        case["nodes"].append(node["id"])
        case_of[node["id"]] = case
    return cases
