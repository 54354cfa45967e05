"""What a project keeps from run to run, in its `.committee/` folder."""

from pathlib import Path
from typing import Any

from moollm_committee.errors import InputError, suggest
from moollm_committee.project.memory import graphs, lessons, minutes
from moollm_committee.project.memory.graphs import topics
from moollm_committee.project.memory.lessons import accept, drop, list_lessons
from moollm_committee.specs.protocols.types import COLLECTIONS

__all__ = ["accept", "drop", "list_lessons", "recall", "remember", "topics"]


def recall(project: Path, collection: str, key: str) -> Any:
    """What a run may start from. This writes nothing."""
    match collection:
        case "graph":
            return graphs.recall(project, key)
        case "lessons":
            return lessons.recall(project)
        case "minutes":
            return minutes.recall(project, key)
    raise _unknown(collection)


def remember(project: Path, collection: str, key: str, value: Any, *, run: str) -> None:
    """Keeps what a run ended with. A resumed run may safely do so again."""
    match collection, value:
        case _ if collection not in COLLECTIONS:
            raise _unknown(collection)
        case _, None:
            pass  # The step that would have made it was skipped.
        case "graph", {"_type": "graph"}:
            graphs.remember(project, key, value)
        case "lessons", [*proposed] if all(isinstance(each, dict) for each in proposed):
            lessons.remember(project, proposed, run)
        case "minutes", {}:
            minutes.remember(project, key, value, run)
        case _:
            raise InputError(
                f'The protocol gave "{collection}" a value that it cannot keep.',
                'Give "graph" a graph, "lessons" a list of mappings and "minutes" one mapping.',
            )


def _unknown(collection: str) -> InputError:
    return InputError(f'There is no collection "{collection}".', suggest(collection, COLLECTIONS))
