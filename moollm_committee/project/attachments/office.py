"""Gets the text out of a Word document. Messages read on from the file's name."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.specs.attachment import Attachment

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LIVE_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"


def read_docx(data: bytes, name: str) -> Attachment:
    from docx import Document

    check_expanded_size(data)
    text = "\n".join(_blocks(Document(BytesIO(data)).element.body))
    if not text.strip():
        raise InputError("is a document with no text.", "If it holds scans, run OCR on them first.")
    return Attachment(name, text)


def _blocks(parent: Any) -> Iterator[str]:
    """A line for each paragraph and table row.

    This walks the XML because python-docx's own view omits content controls and tracked insertions.
    """
    for child in parent:
        if child.tag == f"{_WORD}p":
            runs = child.xpath(_LIVE_RUNS) if len(child) else ()
            yield "".join(run.text for run in runs)
        elif child.tag == f"{_WORD}tr":
            yield " | ".join(_blocks(child))
        elif child.tag == f"{_WORD}tc":
            yield " ".join(_blocks(child))
        else:
            yield from _blocks(child)


def check_expanded_size(data: bytes) -> None:
    """Office files are zip archives of XML, so a small one can fill the memory."""
    archive, elements = ZipFile(BytesIO(data)), 0
    if sum(member.file_size for member in archive.infolist()) > limits.EXPANDED_BYTES:
        cause = f"expands to over the limit of {limits.EXPANDED_BYTES >> 20} MB."
        raise InputError(cause, "Split it.")
    for member in archive.infolist():
        with archive.open(member) as part:
            while chunk := part.read(1 << 20):
                elements += chunk.count(b"<") - chunk.count(b"</")
                if elements > limits.ELEMENTS:
                    raise InputError(
                        f"is over the limit of {limits.ELEMENTS:,} XML elements.",
                        "Split it, or delete its empty paragraphs, rows and cells.",
                    )
