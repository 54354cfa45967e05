"""Gets the text out of one file: plain text, PDF or DOCX."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import decode

_CONTROLS = re.compile("[\x01-\x07\x0e-\x1a\x1c-\x1f]")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LIVE_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"
_SAVE_AGAIN = "Save it again without a password, or attach it as text."


def extract(path: Path, name: str) -> Attachment:
    """The message of an `InputError` from here reads on from the file's name."""
    data = _read(path)
    kind = path.suffix.lower()
    try:
        if kind == ".pdf" or data.startswith(b"%PDF-"):
            from moollm_committee.project.attachments.pdf import read_pdf

            return read_pdf(data, name)
        if kind == ".docx":
            return Attachment(name, _docx(data))
    except InputError:
        raise
    except Exception as error:  # The parsers raise nearly anything on a damaged file.
        raise InputError("is damaged or locked with a password.", _SAVE_AGAIN) from error
    text = decode(data)
    if text is None or len(_CONTROLS.findall(text, 0, 4096)) > min(len(text), 4096) / 20:
        raise InputError("is a binary file.", "Attach text, code, PDF or DOCX.")
    return Attachment(name, text)


def blank_pages(file: Attachment) -> list[int]:
    ends = (*file.pages[1:], len(file.text))
    spans = enumerate(zip(file.pages, ends, strict=False), 1)
    return [number for number, (start, end) in spans if not file.text[start:end].strip()]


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


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise InputError("is not a regular file.", "Save its content to a file.")
        if path.stat().st_size > limits.FILE_BYTES:
            cause = f"is over the limit of {limits.FILE_BYTES >> 20} MB a file."
            raise InputError(cause, "Attach the part that matters.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.", "Check its permissions.") from error


def _docx(data: bytes) -> str:
    from docx import Document

    check_expanded_size(data)
    text = "\n".join(_blocks(Document(BytesIO(data)).element.body))
    if not text.strip():
        raise InputError("is a document with no text.", "If it holds scans, run OCR on them first.")
    return text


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
