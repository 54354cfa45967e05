"""How every reader writes its text, so that all formats look alike to a model."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import one_line, plural

AS_ABOVE = "(as above)"  # In a cell that is merged with the one over it.

_UNREAD = re.compile(r"\[([A-Za-z ]+), not read[^\[\]]*\]?")


def unread(kind: str, description: str = "") -> str:
    """What stands in the place of something that has no text, such as a picture."""
    description = one_line(description)
    return f"[{kind}, not read: {description}]" if description else f"[{kind}, not read]"


def unread_parts(text: str) -> str:
    """What `unread` has marked in `text`, such as `2 pictures, 1 chart`."""
    return ", ".join(plural(count, kind) for kind, count in Counter(_UNREAD.findall(text)).items())


def comment(text: str, author: str = "", on: str = "") -> str:
    where, who = on and f" on {on}", author and f" by {author}"
    return f"[comment{where}{who}: {one_line(text)}]"


def struck(text: str) -> str:
    words = text.strip()
    return text.replace(words, f"~~{words}~~") if words else text


def raised(text: str) -> str:
    """A superscript, so that 10⁶ is not read as 106. The end of "1st" needs no mark."""
    return f"^{text}" if re.match(r"[-−+]?\d", text) else text


def table_row(cells: Iterable[str]) -> str:
    return joined(map(one_line, cells), " | ").rstrip(" |")


def joined(pieces: Iterable[str], separator: str = "\n") -> str:
    """Stops at the limit, since a small file can repeat one long text without end."""
    kept, size = [], 0
    for piece in pieces:
        check_length(size := size + len(piece) + len(separator))
        kept.append(piece)
    return separator.join(kept)


def paged(name: str, pages: Sequence[str]) -> Attachment:
    return Attachment(name, "".join(pages), page_starts(pages))


def page_starts(pages: Sequence[str]) -> tuple[int, ...]:
    return tuple(accumulate(map(len, pages[:-1]), initial=0))


def check_length(characters: int, most: int | None = None) -> None:
    if characters > (most := most or limits.CHARACTERS):
        cause = f"is over the limit of {most:,} characters."
        raise InputError(cause, "Attach the part that matters.")


def check_cells(count: int) -> None:
    if count > limits.CELLS:
        cause = f"is over the limit of {limits.CELLS:,} cells."
        raise InputError(cause, "Delete the columns that are not needed, or split it.")


def check_has_text(text: str, kind: str) -> None:
    if not _UNREAD.sub("", text).strip():
        raise InputError(f"is {kind} with no text.", "If it holds scans, run OCR on them first.")
