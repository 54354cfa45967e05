"""Reads a mail: the headers that matter, its body, and its attachments by their own readers."""

import codecs
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from typing import cast

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.project.attachments.formats import (
    convert,
    is_picture,
    read_text,
    refusing_damage,
    suffix_of,
)
from moollm_committee.project.attachments.readers.writing import joined, unread
from moollm_committee.secret_files import is_secret
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import decode, one_line, well_formed

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_BODIES = ("text/html", "text/plain")
_TRANSFER = "Content-Transfer-Encoding"
_OUTLOOK = b"\xd0\xcf\x11\xe0"


def read_eml(data: bytes, name: str) -> Attachment:
    return Attachment(name, well_formed(_MailReader().text(_parse(data), 0)))


def read_msg(data: bytes, name: str) -> Attachment:
    """Tcl and ROS give this suffix to files of plain text."""
    return (read_eml if data.startswith(_OUTLOOK) else read_text)(data, name)


def _parse(data: bytes) -> EmailMessage:
    if data.startswith(_OUTLOOK):
        from moollm_committee.project.attachments.readers.outlook import as_email

        return as_email(data)
    return message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=policy.default)


class _MailReader:
    def __init__(self) -> None:
        self._parts = 0

    def text(self, mail: EmailMessage, depth: int) -> str:
        headers = (f"{key}: {value}" for key in _HEADERS for value in mail.get_all(key, ()))
        head = joined(map(one_line, headers))
        return joined(filter(None, [head, joined(self._blocks(mail, depth), "\n\n")]), "\n\n")

    def _blocks(self, part: EmailMessage, depth: int) -> Iterator[str]:
        self._parts += 1
        if self._parts > limits.MAIL_PARTS:
            cause = f"is over the limit of {limits.MAIL_PARTS:,} parts in a mail."
            raise InputError(cause, "Save the attachments that matter, and attach those.")
        name = one_line(part.get_filename() or "")
        if part.get_content_maintype() == "multipart" and part.is_multipart():
            for inner in _shown_parts(part):
                yield from self._blocks(inner, depth)
        elif _is_body(part) and not name:
            yield _body(part)
        else:
            yield self._attachment(part, name or part.get_content_type(), depth)

    def _attachment(self, part: EmailMessage, name: str, depth: int) -> str:
        if part.get_content_maintype() == "image" or is_picture(name):
            return unread("picture", name)
        try:
            with refusing_damage():
                text = self._attached_text(part, name, depth)
        except InputError as error:
            return unread("attachment", f"{name} {error.message}")
        return f"[attachment: {name}]\n{text.strip()}\n[end of {name}]"

    def _attached_text(self, part: EmailMessage, name: str, depth: int) -> str:
        if is_secret(Path(name), Path.cwd()):
            raise InputError("may hold secrets.")
        data = _bytes(part)
        is_mail = suffix_of(name) in (".eml", ".msg")
        if not (part.is_multipart() or data):
            raise InputError("is empty, or is kept outside the mail.")
        if not (part.is_multipart() or is_mail):
            return convert(data, name, suffix_of(name)).text
        if depth >= limits.MAIL_DEPTH:
            raise InputError(f"is over the limit of {limits.MAIL_DEPTH} mails inside each other.")
        inner = (
            cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else [_parse(data)]
        )
        return joined(self.text(mail, depth + 1) for mail in inner)


def _shown_parts(multipart: EmailMessage) -> list[EmailMessage]:
    """Of the forms in which one body comes, only the richest. An invitation is no such form."""
    parts = cast(list[EmailMessage], list(multipart.iter_parts()))
    if multipart.get_content_subtype() != "alternative":
        return parts
    forms = [part for part in parts if part.is_multipart() or _is_body(part)]
    filled = [form for form in forms if form.is_multipart() or _bytes(form).strip()]
    return [*filled[-1:], *(part for part in parts if part not in forms)]


def _is_body(part: EmailMessage) -> bool:
    return part.get_content_type() in _BODIES


def _body(part: EmailMessage) -> str:
    try:
        text = _bytes(part).decode(part.get_content_charset("utf-8"))
    except (LookupError, UnicodeError):  # The mail names the wrong character set, or none.
        text = decode(_bytes(part)) or unread("message text")
    if part.get_content_subtype() != "html":
        return text.replace("\r\n", "\n").strip()
    from moollm_committee.project.attachments.readers.web_page import html_text

    return html_text(text)


def _bytes(part: EmailMessage) -> bytes:
    if encoding := part.get(_TRANSFER):  # With a space after it, the library would decode nothing.
        part.replace_header(_TRANSFER, encoding.cte)
    return cast(bytes | None, part.get_payload(decode=True)) or b""
