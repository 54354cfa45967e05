"""The project's argument graphs, one for each topic."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict

from moollm_committee.errors import StorageError
from moollm_committee.project.memory import storage
from moollm_committee.rules.arguments import Edge, Graph, Node, flaws
from moollm_committee.rules.graph import merge
from moollm_committee.rules.standings import labelled


class _Stored(TypedDict):
    """Only the moves. Labels are computed on reading, so they cannot go stale."""

    topic: str
    updated: str
    nodes: list[Node]
    edges: list[Edge]


def recall(project: Path, topic: str) -> Graph:
    path = storage.keyed_path(project, "graphs", topic)
    if (stored := storage.read_json(path, _Stored)) is None:
        return labelled([], [])
    if flaw := next(flaws(stored["nodes"], stored["edges"]), None):
        raise StorageError(f"{path} is malformed: {flaw.cause}", storage.MEND)
    return labelled(stored["nodes"], stored["edges"])


def remember(project: Path, topic: str, graph: Mapping[str, Any]) -> None:
    """Merging a graph twice changes nothing, so the run need not be recorded."""
    with storage.locked(project):
        before = recall(project, topic)
        after = merge(before, graph)
        if after != before:
            now = datetime.now(UTC).isoformat(timespec="microseconds")
            stored = _Stored(topic=topic, updated=now, nodes=after["nodes"], edges=after["edges"])
            storage.write_json(storage.keyed_path(project, "graphs", topic), stored)


def topics(project: Path) -> list[str]:
    """The topics that have a graph, the one changed last at the end."""
    paths = (project / storage.FOLDER / "graphs").glob("*.json")
    graphs = [graph for path in paths if (graph := storage.read_json(path, _Stored))]
    return [graph["topic"] for graph in sorted(graphs, key=lambda graph: graph["updated"])]
