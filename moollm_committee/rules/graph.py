"""Grows an argument graph by the seats' moves. No function here changes its arguments."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from moollm_committee.rules.arguments import (
    ATTACKS,
    DEPENDENCIES,
    NODE_TYPES,
    RELATIONS,
    Edge,
    Graph,
    Move,
    Node,
)
from moollm_committee.rules.graph_outline import outline
from moollm_committee.rules.standings import labelled
from moollm_committee.text import fold

__all__ = ["extend", "merge", "outline"]

Data = Mapping[str, Any]


def extend(graph: Data | None, moves: Data | Sequence[Data] | None) -> Graph:
    """`graph` after one turn, in which each reply was made in view of `graph` alone.

    A reply has `by`, and perhaps `side`, `nodes` and `links`. Even an empty one is that seat's
    chance to answer. A repeated argument is entered once, so that repetition wins nothing.
    """
    draft = _Draft(graph or {})
    replies = [moves] if isinstance(moves, Mapping) else [reply for reply in moves or () if reply]
    for reply in replies:
        draft.give_turn(reply)
    in_view = dict(draft.nodes)
    for reply in replies:
        for node in reply.get("nodes") or ():
            _enter_node(draft, node, reply, in_view)
        for link in reply.get("links") or ():
            _enter_link(draft, link, reply, in_view)
    return draft.finish()


def merge(stored: Data, grown: Data) -> Graph:
    """`stored` with the moves of `grown` that it lacks, renumbered where they clash."""
    draft = _Draft(stored)
    ids: dict[str, str] = {}
    numbers: dict[int, int] = {}
    # The sort is stable, so a node comes before the edge that shares its number.
    for move in sorted([*grown["nodes"], *grown["edges"]], key=lambda move: move["seq"]):
        copy = move | {end: ids[move[end]] for end in ("source", "target") if end in move}
        copy["seq"] = numbers.setdefault(move["seq"], max(move["seq"], draft.seq + 1))
        kept: Move
        if "id" in move:
            kept = node = draft.add_node(copy)
            ids[move["id"]] = node["id"]
        else:
            kept = draft.add_edge(copy)
        if not move.get("unanswered"):
            kept.pop("unanswered", None)
    return draft.finish()


class _Draft:
    """A graph under construction, which holds each argument and each edge once."""

    def __init__(self, graph: Data) -> None:
        self.nodes: dict[str, Node] = {node["id"]: node.copy() for node in graph.get("nodes", ())}
        self.edges: dict[tuple[str, str, str], Edge] = {
            _ends(edge): edge.copy() for edge in graph.get("edges", ())
        }
        self.said = {_gist(node): node for node in self.nodes.values()}
        self.ignored: list[str] = list(graph.get("ignored", ()))
        self.seq = max((move["seq"] for move in self.moves()), default=0)

    def moves(self) -> list[Move]:
        return [*self.nodes.values(), *self.edges.values()]

    def give_turn(self, reply: Data) -> None:
        for move in self.moves():
            if move["by"] != reply["by"] and _side(move) != _side(reply):
                move.pop("unanswered", None)

    def next_move(self, reply: Data) -> Move:
        move = Move(by=reply["by"], seq=self.seq + 1, unanswered=True)
        if reply.get("side"):
            move["side"] = reply["side"]
        return move

    def add_node(self, fields: Data) -> Node:
        """The node as entered, under a free id, or the one that said the same before."""
        if known := self.said.get(_gist(fields)):
            return known
        node = cast(Node, dict(fields))
        number = node["seq"]
        while not node["id"] or node["id"] in self.nodes:
            node["id"], number = f"n{number}", number + 1
        self.nodes[node["id"]] = self.said[_gist(node)] = node
        self.seq = max(self.seq, node["seq"])
        return node

    def add_edge(self, edge: Edge) -> Edge:
        kept = self.edges.setdefault(_ends(edge), edge)
        self.seq = max(self.seq, kept["seq"])
        return kept

    def ignore(self, reply: Data, what: str) -> None:
        self.ignored.append(f"Ignored from {reply['by']}: {what}.")

    def finish(self) -> Graph:
        return labelled(list(self.nodes.values()), list(self.edges.values()), self.ignored)


def _enter_node(draft: _Draft, said: Data, reply: Data, in_view: Mapping[str, Node]) -> None:
    kind, text = said.get("type") or "claim", str(said.get("text") or "").strip()
    relation = said.get("relation") or NODE_TYPES.get(kind, "")
    target = None if said.get("target") in (None, "", "none") else said["target"]
    node: dict[str, Any] = {"id": "", "type": kind, "text": text}
    if said.get("tradition"):
        node["tradition"] = said["tradition"]
    move = draft.next_move(reply)

    if not text:
        draft.ignore(reply, f"a {kind} with no text")
    elif kind not in NODE_TYPES or (target and relation not in RELATIONS):
        draft.ignore(reply, f'"{text}", whose type or relation is unknown')
    elif target and target not in in_view:
        draft.ignore(reply, f'"{text}", about {target}, which is not in the graph')
    elif not target or _is_opposite_case(kind, relation, in_view[target], reply["by"]):
        draft.add_node({**node, **move})
    else:
        new = draft.add_node({**node, "target": target, "relation": relation, **move})["id"]
        source, target = (target, new) if relation in DEPENDENCIES else (new, target)
        draft.add_edge(Edge(source=source, target=target, type=relation, **move))


def _enter_link(draft: _Draft, link: Data, reply: Data, in_view: Mapping[str, Node]) -> None:
    source, relation, target = (str(link.get(key)) for key in ("source", "relation", "target"))
    name = f'the link "{source} {relation} {target}"'
    if source not in in_view or target not in in_view or relation not in RELATIONS:
        draft.ignore(reply, f"{name}, which names no known node or relation")
    elif source == target:
        draft.ignore(reply, f"{name}, which joins a node to itself")
    elif relation in ATTACKS and _is_case(in_view[source]) and _is_case(in_view[target]):
        draft.ignore(reply, f"{name}, since each case is judged on its own")
    else:
        draft.add_edge(Edge(source=source, target=target, type=relation, **draft.next_move(reply)))


def _is_case(node: Node) -> bool:
    return node["type"] == "claim" and "target" not in node


def _is_opposite_case(kind: str, relation: str, target: Node, by: str) -> bool:
    """A seat that contradicts its own thesis starts a case, and does not attack the thesis."""
    return kind == "claim" and relation == "contradicts" and _is_case(target) and target["by"] == by


def _side(move: Data) -> str:
    return str(move.get("side") or move["by"])


def _gist(node: Data) -> tuple[str, ...]:
    return node.get("target", ""), node.get("relation", ""), fold(node["text"]).rstrip(".")


def _ends(edge: Data) -> tuple[str, str, str]:
    return edge["source"], edge["type"], edge["target"]
