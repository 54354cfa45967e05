"""PDFs of any length, whose pages all share one stream."""

import zlib


def pdf(pages, content, form=b""):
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
