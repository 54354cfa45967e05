"""Gets the text out of one file, by the reader for its format."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import decode

_SAVE_AGAIN = "Save it again without a password, or attach it as text."
# By suffix. Each takes a file's bytes and its name, and is imported when it is first needed.
READERS = {".pdf": "pdf:read_pdf", ".docx": "office:read_docx"}


def extract(path: Path, name: str) -> Attachment:
    """The message of an `InputError` from here reads on from the file's name."""
    data = _read(path)
    if reader := READERS.get(".pdf" if data.startswith(b"%PDF-") else path.suffix.lower()):
        read: Callable[[bytes, str], Attachment] = resolve_name(f"{__package__}.{reader}")
        try:
            return read(data, name)
        except InputError:
            raise
        except Exception as error:  # The parsers raise nearly anything on a damaged file.
            raise InputError("is damaged or locked with a password.", _SAVE_AGAIN) from error
    if (text := decode(data)) is None:
        *others, last = (suffix[1:].upper() for suffix in READERS)
        remedy = (
            f"Attach text, code, {', '.join(others)} or {last}. Save a log without its colours."
        )
        raise InputError("is a binary file.", remedy)
    return Attachment(name, text)


def blank_pages(file: Attachment) -> list[int]:
    ends = (*file.pages[1:], len(file.text))
    spans = enumerate(zip(file.pages, ends, strict=False), 1)
    return [number for number, (start, end) in spans if not file.text[start:end].strip()]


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
