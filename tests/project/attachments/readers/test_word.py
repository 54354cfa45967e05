import pytest

from moollm_committee import limits
from tests.support.documents import office_file, refusal_of, text_in

PICTURE = (
    '<w:r><w:drawing><wp:inline><wp:docPr descr="Floor plan"/><a:graphic><a:graphicData><a:pic/>'
    "</a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
)


def document(body, strict=False, **others):
    parts = {"document.xml": ("w:document", f"<w:body>{body}</w:body>")}
    parts |= {f"{kind}.xml": (f"w:{kind}", content) for kind, content in others.items()}
    return office_file(parts, {"document.xml": [(it, f"{it}.xml") for it in others]}, strict)


def read(body, **others):
    return text_in("a.docx", document(body, **others))


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*content, settings=""):
    runs = "".join(it if it.startswith("<") else run(it) for it in content)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def clause(depth=0, number=1, extra=""):
    numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'
    return paragraph("x", settings=numbered + extra)


def level(depth, style, text, start=1, extra=""):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/>{extra}</w:lvl>'
    )


def numbering(*levels, second=""):
    return (
        f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        f'<w:num w:numId="2"><w:abstractNumId w:val="0"/>{second}</w:num>'
    )


def labels(clauses, **others):
    return [line.removesuffix("x").strip() for line in read("".join(clauses), **others).split("\n")]


def test_clauses_are_numbered_from_their_start_and_again_under_each_parent():
    levels = (
        level(0, "decimal", "%1.", start=7),
        level(1, "decimal", "%1.%2"),
        level(2, "lowerLetter", "(%3)"),
        level(3, "lowerRoman", "(%4)", start=4),
    )
    found = labels(map(clause, [0, 1, 2, 2, 3, 1, 2, 0, 1]), numbering=numbering(*levels))
    assert found == ["7.", "7.1", "(a)", "(b)", "(iv)", "7.2", "(a)", "8.", "8.1"]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("", ["1", "2", "3", "4"]),
        (
            '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>',
            ["1", "2", "1", "2"],
        ),
    ],
)
def test_a_second_list_carries_on_unless_it_restarts(second, expected):
    lists = numbering(level(0, "decimal", "%1"), second=second)
    assert labels((clause(number=n) for n in (1, 1, 2, 2)), numbering=lists) == expected


def test_a_legal_level_uses_digits_and_may_never_restart():
    legal = level(1, "decimalZero", "%1.%2", extra='<w:isLgl/><w:lvlRestart w:val="0"/>')
    lists = numbering(level(0, "upperRoman", "Article %1"), legal)
    found = labels(map(clause, [0, 1, 0, 1]), numbering=lists)
    assert found == ["Article I", "1.01", "Article II", "2.02"]


def test_styles_number_their_paragraphs_unless_one_opts_out():
    styles = (
        '<w:style w:styleId="A"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    second = level(1, "decimal", "%1.%2", extra='<w:pStyle w:val="B"/>')
    styled = [paragraph("x", settings=f'<w:pStyle w:val="{name}"/>') for name in "ABA"]
    styled.insert(2, clause(number=0, extra='<w:pStyle w:val="A"/>'))
    found = labels(styled, styles=styles, numbering=numbering(level(0, "decimal", "%1"), second))
    assert found == ["1", "1.1", "", "2"]


def test_tracked_changes_count_as_accepted():
    gone = clause(extra="<w:rPr><w:del/></w:rPr>").replace(run("x"), f"<w:del>{run('x')}</w:del>")
    moved = paragraph(
        f"<w:moveFrom>{run('old')}</w:moveFrom>", f"<w:moveTo>{run('new')}</w:moveTo>"
    )
    lists = numbering(level(0, "decimal", "%1."))
    assert read(clause() + gone + clause() + moved, numbering=lists) == "1. x\n\n2. x\nnew"


def test_notes_comments_and_margins_follow_the_text():
    marks = '<w:r><w:{}Reference w:id="{}"/></w:r>'
    references = [marks.format(*it) for it in (("footnote", 9), ("endnote", 2), ("comment", 0))]
    text = read(
        paragraph("Support is free.", *references),
        footnotes=f'<w:footnote w:id="3">{paragraph("Deleted")}</w:footnote>'
        f'<w:footnote w:id="9">{paragraph("For a month.")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{paragraph("See the order.")}</w:endnote>',
        comments=f'<w:comment w:id="0" w:author="Ann">{paragraph("Is it?")}</w:comment>',
        header=paragraph("Draft"),
        footer=paragraph(),
    )
    assert text.split("\n") == [
        "Support is free.[footnote 1][endnote 1][comment 1]",
        "",
        "[footnote 1] For a month.",
        "[endnote 1] See the order.",
        "[comment 1 by Ann] Is it?",
        "[header] Draft",
    ]


@pytest.mark.parametrize(
    ("tag", "terms", "expected"),
    [
        ("f", {"num": "a+b", "den": "2"}, "(a+b)/2"),
        ("sSup", {"e": "(1+r)", "sup": "n"}, "(1+r)^n"),
        ("rad", {"deg": "", "e": "2x"}, "√(2x)"),
        ("rad", {"deg": "3", "e": "x"}, "x^(1/3)"),
        ("d", {"e": "0.15×R"}, "(0.15×R)"),
        ("nary", {"sub": "0", "sup": "T", "e": "c"}, "∫_0^T c"),
    ],
)
def test_an_equation_keeps_its_place_and_its_shape(tag, terms, expected):
    inside = "".join(f"<m:{key}><m:r><m:t>{it}</m:t></m:r></m:{key}>" for key, it in terms.items())
    equation = f"<m:oMath><m:{tag}>{inside}</m:{tag}></m:oMath>"
    assert read(paragraph("Pay ", equation, " now.")) == f"Pay {expected} now."


def test_a_strict_document_is_read():
    assert read(paragraph("Rent is 900."), strict=True) == "Rent is 900."


def test_a_text_box_is_read_once_and_after_its_paragraph():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    both = (
        f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    assert read(paragraph("Before ", both, "and after")) == "Before and after\nBoxed"


def test_struck_text_is_marked_whether_by_hand_or_by_style():
    runs = (
        run("nine ", "<w:strike/>"),
        run("hundred ", "<w:dstrike/>"),
        run("ten ", '<w:strike w:val="0"/>'),
        run("more", '<w:rStyle w:val="Old"/>'),
    )
    styles = '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    assert read(paragraph(*runs), styles=styles) == "~~nine hundred~~ ten ~~more~~"


def test_powers_and_ticks_survive():
    power = run("6", '<w:vertAlign w:val="superscript"/>')
    tick = '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>'
    box = "<w:r><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:r>"
    assert read(paragraph("10", power, " ", tick, box)) == "10^6 ☑☒"


def test_merged_cells_keep_the_columns_in_line():
    def cell(text, settings=""):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"

    rows = (
        cell("Plan", '<w:gridSpan w:val="2"/>') + cell("Cost"),
        cell("Rent", '<w:vMerge w:val="restart"/>') + cell("May") + cell("9"),
        cell("", "<w:vMerge/>") + cell("June") + cell("8"),
    )
    table = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    assert read(table) == "Plan |  | Cost\nRent | May | 9\n(as above) | June | 8"


def test_what_cannot_be_read_is_named():
    embedded = '<w:r><w:object><v:shape/><o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>'
    assert read(paragraph("See", PICTURE, embedded) + "<w:altChunk/>").split("\n") == [
        "See",
        "[picture, not read: Floor plan]",
        "[embedded object, not read: Excel.Sheet.12]",
        "[embedded document, not read]",
    ]


def test_a_document_of_only_pictures_is_refused():
    assert "run OCR" in refusal_of("a.docx", document(paragraph(PICTURE)))


def test_a_part_counts_each_time_that_it_is_used(monkeypatch):
    monkeypatch.setattr(limits, "ELEMENTS", 1000)
    charts = '<c:chart r:id="chart.xml"/>' * 20
    assert "1,000 XML elements" in refusal_of("a.docx", document(charts, chart="<c:x/>" * 100))
