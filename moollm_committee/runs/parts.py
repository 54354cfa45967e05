"""Splits what is under review into parts, each of which fits in one prompt."""

from collections.abc import Iterable

from moollm_committee.errors import InputError
from moollm_committee.messages import estimate_tokens
from moollm_committee.project.attachments.collect import largest
from moollm_committee.specs.attachment import Attachment
from moollm_committee.specs.plan import Part

MOST_PARTS = 40
_HEADING = 30  # Tokens, besides the file's name.


def split(files: Iterable[Attachment], room: int) -> tuple[Part, ...]:
    """A file is cut only if no part could hold it whole. `room` is in tokens."""
    files = list(files)
    parts: list[Part] = [{}]
    left = room
    for file in files:
        sizes = [estimate_tokens(row) for row in file.shown.split("\n")]
        heading = _HEADING + estimate_tokens(file.name)
        if left < heading + sum(sizes) <= room:
            left = 0
        for n, size in enumerate(sizes):
            if parts[-1] and left < size + heading * (file.name not in parts[-1]):
                parts.append({})
                left = room
            left -= size + heading * (file.name not in parts[-1])
            first, _ = parts[-1].get(file.name, (n, n))
            parts[-1][file.name] = first, n + 1
    if len(parts) > MOST_PARTS:
        raise InputError(
            f"This review would take {len(parts):,} parts, and the limit is {MOST_PARTS}. "
            f"The largest files are {largest(files)}.",
            "Name fewer paths, leave files out with --exclude, or choose a larger model.",
        )
    return tuple(parts)
