"""Gets the text or the picture out of one file, by the reader for its format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from pkgutil import resolve_name

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import decode

_PICTURE = "picture:read_picture"
# By suffix. Each takes a file's bytes and its name, and is imported when it is first needed.
READERS = {
    ".pdf": "pdf:read_pdf",
    ".rtf": "rtf:read_rtf",
    ".eml": "mail:read_eml",
    ".msg": "mail:read_msg",
    ".ipynb": "notebook:read_notebook",
    **dict.fromkeys((".html", ".htm"), "web_page:read_html"),
    **dict.fromkeys((".docx", ".docm", ".dotx"), "office.word:read_docx"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xltx"), "office.workbook:read_xlsx"),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx", ".potx"), "office.slides:read_pptx"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp"), _PICTURE),
}
# These come under other names too: many a ".doc" is RTF.
_SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf"}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".pages"), "DOCX or PDF"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "XLSX or CSV"),
    **dict.fromkeys((".ppt", ".pps", ".odp"), "PPTX or PDF"),
    **dict.fromkeys((".avif", ".bmp", ".heic", ".tif", ".tiff"), "PNG or JPEG"),
}


def extract(path: Path, name: str) -> Attachment:
    """The message of an `InputError` from here reads on from the file's name."""
    return convert(read_bytes(path), name, path.suffix.lower())


def convert(data: bytes, name: str, suffix: str) -> Attachment:
    signed = (it for start, it in _SIGNATURES.items() if data.startswith(start))
    if not (reader := READERS.get(next(signed, suffix))):
        return read_text(data, name)
    read: Callable[[bytes, str], Attachment] = resolve_name(f"{__package__}.readers.{reader}")
    with refusing_damage():
        return read(data, name)


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The parsers raise nearly anything on a damaged file.
        remedy = "Save it again without a password, or attach it as text."
        raise InputError("is damaged or locked with a password.", remedy) from error


def read_text(data: bytes, name: str) -> Attachment:
    if (text := decode(data)) is not None:
        return Attachment(name, text)
    if better := _SAVE_AS.get(suffix := suffix_of(name)):
        raise InputError(f"is in a format that cannot be read, {suffix}.", f"Save it as {better}.")
    remedy = (
        "Attach text, code, PDF, DOCX, XLSX, PPTX, RTF, mail or a picture. "
        "Save a log without its colours."
    )
    raise InputError("is a binary file.", remedy)


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_picture(name: str) -> bool:
    """By its suffix, so a glob such as `*.png` is one too."""
    return READERS.get(suffix_of(name)) == _PICTURE


def blank_pages(file: Attachment) -> list[int]:
    ends = (*file.pages[1:], len(file.text))
    spans = enumerate(zip(file.pages, ends, strict=False), 1)
    return [number for number, (start, end) in spans if not file.text[start:end].strip()]


def check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        cause = f"is over the limit of {limits.FILE_BYTES >> 20} MB a file."
        raise InputError(cause, "Attach the part that matters.")


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            raise InputError("is not a regular file.", "Save its content to a file.")
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.", "Check its permissions.") from error
