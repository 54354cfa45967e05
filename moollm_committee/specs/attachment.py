"""A file as a run holds it."""

from msgspec import Struct


class Attachment(Struct, frozen=True, omit_defaults=True):
    name: str  # Relative to the project folder where it lies inside, with forward slashes.
    text: str
    pages: tuple[int, ...] = ()  # For a PDF, the offset in `text` at which each page starts.
