"""Reads a PDF, within limits."""

import logging
from collections.abc import Iterator
from io import BytesIO
from itertools import chain
from typing import Any

from pypdf import PageObject, PdfReader

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.project.attachments.readers.pdf_annotations import PdfAnnotations, entry
from moollm_committee.project.attachments.readers.writing import check_length, joined, paged, unread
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
    page_reader = _PageReader()
    pages = [page_reader.text_of(page) for page in reader.pages]
    if not any(page.strip() for page in pages):
        raise InputError("is a PDF with no text, probably a scan.", "Run OCR on it first.")
    pages[-1] += "".join(f"{well_formed(marker)}\n" for marker in _unread_parts(reader))
    return paged(name, pages)


def _unread_parts(reader: PdfReader) -> Iterator[str]:
    yield from (unread("attachment", name) for name in _embedded_files(reader))
    form = entry(reader.root_object, "/AcroForm")
    if entry(form, "/XFA") and not entry(form, "/Fields"):
        yield unread("XFA form")


def _embedded_files(reader: PdfReader) -> list[str]:
    listed = entry(entry(entry(reader.root_object, "/Names"), "/EmbeddedFiles"), "/Names") or []
    return [str(name.get_object()) for name in listed[::2]]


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
    for reference in _objects(holder).values():
        form = reference.get_object()
        if isinstance(form, dict) and form.get("/Subtype") == "/Form" and id(form) not in seen:
            seen.add(id(form))
            size += len(reference.get_object().get_data()) + _size_of_forms(form, seen)
    return size


def _objects(holder: Any) -> Any:
    """The pictures and forms that a page or a form may draw, by name."""
    objects = entry(entry(holder, "/Resources"), "/XObject")
    return objects if isinstance(objects, dict) else {}


class _PageReader:
    """Stops in the middle of a page, since one page can hold more text than the limit."""

    def __init__(self) -> None:
        self._characters = 0
        self._annotations = PdfAnnotations()

    def text_of(self, page: PageObject) -> str:
        before, drawn = self._characters, set[str]()

        def visit(operator: bytes, operands: list[Any], *_: object) -> None:
            check_length(self._characters)
            if operator == b"Do":
                drawn.update(map(str, operands))

        text = page.extract_text(visitor_text=self._count, visitor_operand_before=visit).strip()
        kinds = (entry(entry(_objects(page), name), "/Subtype") for name in drawn)
        # A page that is only a picture stays blank, and a notice then names it.
        pictures = [unread("picture")] if text and "/Image" in kinds else []
        text = joined(chain([text], pictures, self._annotations.lines(page)))
        self._characters = before + len(text)
        check_length(self._characters)
        # A broken font map can give halves of surrogate pairs.
        return well_formed(text).replace("\0", "").strip() + "\n\n"

    def _count(self, text: str, *_: object) -> None:
        self._characters += len(text)
