"""Gets the text out of a PDF, within limits. Messages read on from the file's name."""

import logging
from io import BytesIO
from itertools import accumulate
from typing import Any

from pypdf import PageObject, PdfReader

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import well_formed

_SPLIT = "Attach the pages that matter."

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs every flaw that it mends.


def read_pdf(data: bytes, name: str) -> Attachment:
    reader = PdfReader(BytesIO(data))
    # A PDF that only restricts printing or editing opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        remedy = "Save it again without a password, or attach it as text."
        raise InputError("is an encrypted PDF.", remedy)
    if len(reader.pages) > limits.PAGES:
        raise InputError(f"is over the limit of {limits.PAGES:,} pages.", _SPLIT)
    _check_expanded_size(reader)
    counter = _Counter()
    pages = [counter.text_of(page) for page in reader.pages]
    text = "".join(pages)
    if not text.strip():
        raise InputError("is a PDF with no text, probably a scan.", "Run OCR on it first.")
    return Attachment(name, text, tuple(accumulate(map(len, pages[:-1]), initial=0)))


def _check_expanded_size(reader: PdfReader) -> None:
    """Pages can share a stream, which is then parsed once for each. Unpacking it is quick."""
    total = 0
    for number, page in enumerate(reader.pages, 1):
        contents = page.get_contents()
        size = (0 if contents is None else len(contents.get_data())) + _size_of_forms(page, set())
        if size > limits.PAGE_BYTES:
            cause = f"has a page, {number}, over the limit of {limits.PAGE_BYTES >> 20} MB a page."
            raise InputError(cause, _SPLIT)
        if (total := total + size) > limits.EXPANDED_BYTES:
            cause = f"expands to over the limit of {limits.EXPANDED_BYTES >> 20} MB."
            raise InputError(cause, _SPLIT)


def _size_of_forms(holder: Any, seen: set[int]) -> int:
    """A form is a part of a page that is kept in a stream of its own."""
    size = 0
    for reference in _entry(_entry(holder, "/Resources"), "/XObject").values():
        form = reference.get_object()
        if isinstance(form, dict) and form.get("/Subtype") == "/Form" and id(form) not in seen:
            seen.add(id(form))
            size += len(reference.get_object().get_data()) + _size_of_forms(form, seen)
    return size


def _entry(holder: Any, key: str) -> Any:
    value = holder[key] if key in holder else None  # noqa: SIM401 (get would not follow a reference)
    return value if isinstance(value, dict) else {}


class _Counter:
    """Stops in the middle of a page, since one page can hold more text than the limit."""

    def __init__(self) -> None:
        self._characters = 0

    def text_of(self, page: PageObject) -> str:
        before = self._characters
        text = page.extract_text(visitor_text=self._count, visitor_operand_before=self._check)
        self._characters = before + len(text)
        self._check()
        # A broken font map can give halves of surrogate pairs.
        return well_formed(text).replace("\0", "").strip() + "\n\n"

    def _count(self, text: str, *_: object) -> None:
        self._characters += len(text)

    def _check(self, *_: object) -> None:
        if self._characters > limits.CHARACTERS:
            raise InputError(f"is over the limit of {limits.CHARACTERS:,} characters.", _SPLIT)
