"""Changes a user's YAML and keeps its comments, order and layout."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark, YAMLError
from ruamel.yaml.tokens import CommentToken

from moollm_committee.errors import FileError, Problem
from moollm_committee.files import write_text
from moollm_committee.specs.yaml.documents import Document, unpasted


def parse_for_editing(text: str, name: str) -> Any:
    """Raises FileError for whatever the ordinary reader refuses, or rewriting would alter."""
    document = Document(name, text)
    document.raise_problems()
    # ruamel builds dates and numbers where the ordinary reader keeps words, and can refuse them.
    with suppress(YAMLError, ValueError, FileError):
        data = round_trip().load(unpasted(text))
        if data is None:
            return _only_comments(text)
        if Document(name, to_text(data)).data == document.data:
            return round_trip().load(unpasted(text))  # Afresh, since writing uses up some comments.
    fix = "Quote any value that only looks like a date or a number, or edit it by hand."
    raise FileError([Problem(name, 0, "cannot be rewritten without changing its meaning.", fix)])


def to_text(data: Any) -> str:
    stream = io.StringIO()
    round_trip().dump(data, stream)
    return stream.getvalue()


def put(block: CommentedMap, key: Any, value: Any) -> None:
    """A new key goes last, but above the comments that introduce whatever follows the block."""
    is_new = key not in block
    if is_new and not block.fa.flow_style() and (comment := _closing_comment(block)):
        own, _, following = comment.value.partition("\n")
        comment.value = f"{own}\n"
        block.ca.items[key] = [None, None, CommentToken(f"\n{following}", CommentMark(0)), None]
    block[key] = value


def save(path: Path, text: str) -> None:
    """Through any link, so that the link survives."""
    write_text(path.resolve(), text)


def _only_comments(text: str) -> CommentedMap:
    data = CommentedMap()
    if comments := [line.lstrip("# ") for line in text.splitlines() if line.startswith("#")]:
        data.yaml_set_start_comment("\n".join(comments))
    return data


def _closing_comment(node: Any) -> Any:
    """ruamel keeps the lines that follow a block with its last, innermost value."""
    if not (isinstance(node, CommentedMap | CommentedSeq) and node):
        return None
    last, slot = (list(node)[-1], 2) if isinstance(node, dict) else (len(node) - 1, 0)
    return node.ca.items.get(last, [None] * 4)[slot] or _closing_comment(node[last])


def round_trip() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 1_000_000  # A sentence stays on one line, for grep and diff.
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml
