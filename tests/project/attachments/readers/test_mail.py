from email.message import EmailMessage
from pathlib import Path

import docx
import pytest

from moollm_committee import limits
from moollm_committee.project.attachments.collect import attach
from tests.support.documents import outlook_file, picture, refusal_of, saved, text_in


def mail(body="See below.", subtype="plain", files=None, **options):
    message = EmailMessage()
    message["Subject"], message["X-Mailer"] = "Kündigung", "Noise"
    message.set_content(body, subtype, **options)
    for name, data in (files or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def read(message):
    return text_in("a.eml", bytes(message)).removeprefix("Subject: Kündigung\n\n")


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
def test_the_headers_that_matter_and_the_body_are_decoded(charset, transfer):
    message = mail("Sie gilt ab März.", charset=charset, cte=transfer)
    message["From"] = "Zoë <z@example.com>"
    expected = "From: Zoë <z@example.com>\nSubject: Kündigung\n\nSie gilt ab März."
    assert text_in("a.eml", bytes(message)) == expected


def test_a_space_after_the_transfer_encoding_is_harmless():
    data = bytes(mail("Ab März.", cte="base64")).replace(b"base64", b"base64 ")
    assert text_in("a.eml", data).endswith("Ab März.")


def test_a_body_that_names_no_character_set_is_read_like_any_text():
    words = "Продлить ли аренду офиса?"
    assert text_in("a.eml", b"Subject: x\r\n\r\n" + words.encode("cp1251")).endswith(words)


def test_a_body_is_read_once_in_the_form_that_its_reader_saw():
    html = "<p>Rent is <s>900</s> <b>950</b>.</p>"
    both = mail("View this in a browser.")
    both.add_alternative(html, "html")
    assert read(both) == read(mail(html, "html")) == "Rent is ~~900~~ 950."


def test_attachments_are_read_or_named():
    document = docx.Document()
    document.add_paragraph("Rent is 900.")
    files = {"a.docx": saved(document), "b.png": picture(), "c.pdf": b"%PDF-", ".env": b"A=b"}
    assert read(mail(files=files)).split("\n\n") == [
        "See below.",
        "[attachment: a.docx]\nRent is 900.\n[end of a.docx]",
        "[picture, not read: b.png]",
        "[attachment, not read: c.pdf is damaged or locked with a password.]",
        "[attachment, not read: .env may hold secrets.]",
    ]


@pytest.mark.parametrize("as_file", [False, True])
def test_forwarded_mail_is_followed_only_so_far(as_file):
    message = mail("Level 6")
    for level in reversed(range(6)):
        inner, message = message, mail(f"Level {level}")
        if as_file:
            message.add_attachment(bytes(inner), "application", "octet-stream", filename="b.eml")
        else:
            message.add_attachment(inner)
    text = read(message)
    assert "Level 5" in text and "Level 6" not in text and "limit of 5 mails" in text


def test_a_mail_of_too_many_parts_is_refused():
    files = {f"{n}.txt": b"x" for n in range(limits.MAIL_PARTS)}
    assert "limit of 200 parts" in refusal_of("a.eml", bytes(mail(files=files)))


def test_secrets_are_masked_once_decoded_and_a_notice_counts_what_was_not_read():
    files = {"a.png": picture(), "b.jpg": picture("JPEG"), "c.zip": b"PK\3\4" + bytes(99)}
    Path("a.eml").write_bytes(bytes(mail("password: x7Kq92Lm", files=files, cte="base64")))
    attached = attach(["a.eml"], Path.cwd())
    assert "password: [secret]" in attached.files[0].text
    assert attached.notes == [
        "Masked 1 secret in a.eml.",
        "Did not read 2 pictures, 1 attachment in a.eml. Its text marks each place.",
    ]


def test_an_outlook_message_reads_like_any_mail():
    data = outlook_file({0x37: "Kündigung", 0x0C1F: "z@example.com", 0x1000: "Ab März."})
    assert text_in("a.msg", data) == "From: z@example.com\nSubject: Kündigung\n\nAb März."
    assert "Ab März.\n[end of a.msg]" in read(mail(files={"a.msg": data}))
    assert "not read: a.msg is damaged" in read(mail(files={"a.msg": data[:600]}))
