"""A file as a run holds it."""

import re

from msgspec import Struct

from moollm_committee.messages import Image

EARLIER_RUN = "earlier-run-{}.txt"


class Attachment(Struct, frozen=True, omit_defaults=True):
    name: str  # Relative to the project folder where it lies inside, with forward slashes.
    text: str
    pages: tuple[int, ...] = ()  # For a PDF, the offset in `text` at which each page starts.
    picture: Image | None = None  # With one, `text` is empty.

    @property
    def is_hearsay(self) -> bool:
        """It is a debate's record, so it shows what members said and not what is so."""
        return re.fullmatch(EARLIER_RUN.format(r"\w+"), self.name) is not None
