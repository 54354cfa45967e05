"""Builds small files of each format, and reads them."""

import struct
import zlib
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from PIL import Image

from moollm_committee.errors import InputError
from moollm_committee.project.attachments.formats import extract


def pdf(pages, content, form=b""):
    """Of any length, since its pages all share one stream."""

    def stream(data, keys=b""):
        packed = zlib.compress(data)
        return b"<<%b/Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (
            keys,
            len(packed),
            packed,
        )

    kids = b" ".join(b"%d 0 R" % (5 + n) for n in range(pages))
    resources = (
        b"/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</X 4 0 R>>>>"
    )
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]>>" % (pages, kids),
        stream(content),
        stream(form, b"/Subtype/Form" + resources),
        *[b"<</Type/Page/Parent 2 0 R/Contents 3 0 R%b>>" % resources] * pages,
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF"


def text_of(size):
    line = b"(%b) Tj 0 -12 Td\n" % (b"word " * 200)
    return b"BT /F 10 Tf " + line * (size // len(line) + 1) + b"ET"


def text_in(name, content):
    """What a file of this name and content reads as."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return extract(Path(name), name).text


def refusal_of(name, content):
    with pytest.raises(InputError) as caught:
        text_in(name, content)
    return str(caught.value)


def saved(document, *arguments, **options):
    """The bytes of anything that has a `save` method."""
    document.save(result := BytesIO(), *arguments, **options)
    return result.getvalue()


def picture(kind="PNG", size=(40, 30)):
    return saved(Image.effect_noise(size, 60), kind)


def office_file(parts, links, strict=False):
    """`parts` maps a path to its root's tag and content. The first is the main part.

    `links` maps a path to the kinds and paths that it refers to. Each path is its own id.
    """
    base = (
        "http://purl.oclc.org/ooxml/{}/" if strict else "http://schemas.openxmlformats.org/{}/2006/"
    )
    related = base.format("officeDocument") + "relationships"
    spaces = {"w": "wordprocessingml", "a": "drawingml", "p": "presentationml"}
    declared = " ".join(f'xmlns:{key}="{base.format(it)}main"' for key, it in spaces.items())
    declared += f' xmlns:r="{related}" ' + " ".join(
        f'xmlns:{key}="urn:{key}"' for key in ("c", "m", "mc", "o", "v", "wp")
    )
    with ZipFile(result := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, (tag, content) in parts.items():
            archive.writestr(path, f"<{tag} {declared}>{content}</{tag.split()[0]}>")
        for path, targets in {"": [("officeDocument", next(iter(parts)))], **links}.items():
            listed = "".join(
                f'<Relationship Id="{target}" Type="{related}/{kind}" Target="/{target}"/>'
                for kind, target in targets
            )
            archive.writestr(f"_rels/{path}.rels", f"<Relationships>{listed}</Relationships>")
    return result.getvalue()


def outlook_file(texts):
    """A .msg with these text properties, by id: a compound file with a sector for each table."""
    streams = {f"__substg1.0_{key:04X}001F": it.encode("utf-16-le") for key, it in texts.items()}
    listed = (struct.pack("<HHIQ", 0x1F, key, 6, 0) for key in texts)
    streams["__properties_version1.0"] = bytes(32) + b"".join(listed)
    none, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, right, child, start, size):
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, none, right, child)
        return struct.pack("<64sHBBIII36xIQ", *fields, start, size)

    # Each stream is padded to 256 bytes, which is four small sectors.
    entries = [entry("Root Entry", 5, none, 1, 3, 256 * len(streams))]
    for n, (name, data) in enumerate(streams.items()):
        right = n + 2 if n + 1 < len(streams) else none
        entries.append(entry(name, 2, right, none, 4 * n, len(data)))
    small = [end if n % 4 == 3 else n + 1 for n in range(4 * len(streams))]
    header = bytes.fromhex("D0CF11E0A1B11AE1") + struct.pack(
        "<16x5H6x10I", 0x3E, 4, 0xFFFE, 12, 6, 1, 1, 1, 0, 4096, 2, 1, end, 0, 0
    )
    sectors = [
        header.ljust(512, b"\xff").ljust(4096, b"\0"),
        struct.pack("<4I", 0xFFFFFFFD, end, end, end).ljust(4096, b"\xff"),
        b"".join(entries),
        struct.pack(f"<{len(small)}I", *small).ljust(4096, b"\xff"),
        b"".join(data.ljust(256, b"\0") for data in streams.values()),
    ]
    return b"".join(sector.ljust(4096, b"\0") for sector in sectors)
