import pytest

from tests.support.documents import text_in


def read(annotations="", extra="null", catalog="", drawn=""):
    """A page that says "Amount". The `extra` object is number 5."""
    content = f"BT /F 12 Tf (Amount) Tj ET {drawn}"
    resources = "/Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</X<</Subtype/Image>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Contents 4 0 R/Resources<<{resources}>>/Annots[{annotations}]>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        extra,
    ]
    body = "".join(f"{number} 0 obj\n{it}\nendobj\n" for number, it in enumerate(objects, 1))
    text = text_in("a.pdf", f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF")
    return text.removeprefix("Amount").strip()


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("/Widget/T(amount)/V(48000)", "[form field] amount: 48000"),
        ("/Widget/T(f1)/TU(Your name)/V<FEFF005A006F00EB>", "[form field] Your name: Zoë"),
        ("/Widget/T(agreed)/V/Yes", "[form field] agreed: Yes"),
        ("/Widget/T(plan)/V[(a)(b)]/Opt[[(a)(Annual)](b)]", "[form field] plan: Annual, b"),
        ("/Widget/T(tenant)/V<</Type/Sig>>", "[form field] tenant: signed"),
        ("/Widget/T(unfilled)", ""),
        ("/Text/T(Ann)/Contents(Too high)", "[comment by Ann: Too high]"),
        ("/StrikeOut", "[a passage on this page is struck out]"),
        ("/FileAttachment/FS<</F(a.xlsx)>>", "[attachment, not read: a.xlsx]"),
        ("/Link/Contents(Noise)", ""),
    ],
)
def test_what_was_filled_in_or_noted_follows_the_page(annotation, expected):
    assert read(f"<</Subtype{annotation}>>") == expected


def test_buttons_that_share_a_field_give_it_once():
    buttons = "<</Subtype/Widget/Parent 5 0 R>>" * 2
    assert read(buttons, "<</T(term)/V/Annual>>") == "[form field] term: Annual"


def test_pictures_and_attached_files_are_named():
    files = "/Names<</EmbeddedFiles<</Names[(a.xml) 5 0 R]>>>>"
    expected = "[picture, not read]\n\n[attachment, not read: a.xml]"
    assert read(catalog=files, drawn="/X Do") == expected
