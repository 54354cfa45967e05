"""Turns an Outlook .msg file into an ordinary mail."""

from email.message import EmailMessage
from email.utils import format_datetime, quote

from oxmsg import Message

from moollm_committee.project.attachments.readers.writing import unread
from moollm_committee.text import one_line

_RECIPIENT_TYPE = 0x0C15
_NEVER = 1601  # The year of a date that was left at zero.
_DISPLAY_NAME = 0x3001
_RECIPIENT_HEADERS = {1: "To", 2: "Cc", 3: "Bcc"}


def as_email(data: bytes) -> EmailMessage:
    message, mail = Message.load(data), EmailMessage()
    for key, value in _headers(message).items():
        if value:
            mail[key] = one_line(value)
    if html := message.html_body:
        mail.set_content(html, "html")
    else:
        mail.set_content(
            message.body or unread("message text", "it is empty, or only in Outlook's form")
        )
    for file in message.attachments:
        name = file.file_name or file.properties.str_prop_value(_DISPLAY_NAME) or "unnamed"
        content = file.file_bytes or b""
        mail.add_attachment(content, "application", "octet-stream", filename=one_line(name))
    return mail


def _headers(message: Message) -> dict[str, str | None]:
    people: dict[str, list[str]] = {}
    for person in message.recipients:
        key = _RECIPIENT_HEADERS.get(person.properties.int_prop_value(_RECIPIENT_TYPE) or 1, "To")
        people.setdefault(key, []).append(f'"{quote(person.name)}" <{person.email_address}>')
    sent = message.sent_date
    return {
        "From": message.sender,
        **{key: ", ".join(names) for key, names in people.items()},
        "Date": format_datetime(sent) if sent and sent.year > _NEVER else None,
        "Subject": message.subject,
    }
