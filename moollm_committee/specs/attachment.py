"""A file as a run holds it."""

import re

from msgspec import Struct

from moollm_committee.messages import Image

EARLIER_RUN = "earlier-run-{}.txt"

# The footnote of a saved record, or the first keys of a saved result.
_RECORD = re.compile(
    r"Run [0-9a-f]{10}: [^\n]{1,100}, \d+\s+calls?,\s+[\d,]+\s+tokens\s+in"
    r"|run\"?: ['\"]?[0-9a-f]{10}['\"]?,?\s+\"?status\"?: \S+\s+\"?deliberation"
)


class Listing(Struct, frozen=True, omit_defaults=True):
    """What is under review in a file, which prompts show in place of its text."""

    kind: str  # Such as "whole", "new file" or "renamed from a.py".
    rows: str  # As `rules/listings.py` writes them.
    converted: bool = False  # The text was extracted, so its lines are not the file's own.


class Attachment(Struct, frozen=True, omit_defaults=True):
    name: str  # Relative to the project folder where it lies inside, with forward slashes.
    text: str
    pages: tuple[int, ...] = ()  # For a PDF, the offset in `text` at which each page starts.
    picture: Image | None = None  # With one, `text` is empty.
    listing: Listing | None = None

    @property
    def shown(self) -> str:
        return self.listing.rows if self.listing else self.text

    @property
    def is_hearsay(self) -> bool:
        """It is a debate's record, so it shows what members said and not what is so."""
        if self.listing:  # Under review, its own words are the subject.
            return False
        return bool(
            re.fullmatch(EARLIER_RUN.format(r"\w+"), self.name) or _RECORD.search(self.text)
        )
