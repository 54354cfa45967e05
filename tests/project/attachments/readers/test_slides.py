from pathlib import Path

import pytest

from moollm_committee import limits
from moollm_committee.project.attachments.formats import blank_pages, extract
from moollm_committee.rules.citations import locate
from tests.support.documents import office_file, refusal_of, text_in


def paragraph(text, settings=""):
    return f"<a:p>{settings}<a:r><a:t>{text}</a:t></a:r></a:p>"


def shape(*paragraphs, role="body"):
    placeholder = f'<p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>'
    return f"<p:sp>{placeholder}<p:txBody>{''.join(paragraphs)}</p:txBody></p:sp>"


def tree(shapes):
    return f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"


def deck(*slides, hidden=(), strict=False, **others):
    """The `others` belong to the first slide. The slides' files are named in reverse."""
    paths = [f"slide{len(slides) - n}.xml" for n in range(len(slides))]
    listed = "".join(f'<p:sldId id="1" r:id="{path}"/>' for path in paths)
    parts = {"deck.xml": ("p:presentation", f"<p:sldIdLst>{listed}</p:sldIdLst>")}
    for number, (path, shapes) in enumerate(zip(paths, slides, strict=True), 1):
        parts[path] = ('p:sld show="0"' if number in hidden else "p:sld", tree(shapes))
    parts |= {f"{kind}.xml": (f"p:{kind}", content) for kind, content in others.items()}
    links = {
        "deck.xml": [("slide", path) for path in sorted(paths)],
        paths[0]: [(kind, f"{kind}.xml") for kind in others],
    }
    return office_file(parts, links, strict)


def lines(*slides, **options):
    return text_in("a.pptx", deck(*slides, **options)).strip().split("\n")


@pytest.mark.parametrize("strict", [False, True])
def test_a_slide_gives_its_title_text_notes_and_comments(strict):
    shapes = shape(paragraph("Renew"), paragraph("For a year", '<a:pPr lvl="1"/>'))
    shapes += shape(paragraph("The plan"), role="title") + shape(paragraph("1"), role="sldNum")
    notes, comments = tree(shape(paragraph("Go slowly."))), "<p:cm><p:text>Why?</p:text></p:cm>"
    assert lines(shapes, notesSlide=notes, comments=comments, strict=strict) == [
        "## Slide 1: The plan",
        "Renew",
        "  For a year",
        "[speaker notes] Go slowly.",
        "[comment: Why?]",
    ]


def test_a_citation_finds_its_slide_and_a_hidden_one_is_marked():
    Path("a.pptx").write_bytes(deck("", "", shape(paragraph("Costs grew faster.")), hidden=[2]))
    file = extract(Path("a.pptx"), "a.pptx")
    assert locate("Costs grew faster", file.text, file.pages) == {"found": True, "page": 3}
    assert "## Slide 2 (hidden)\n" in file.text and blank_pages(file) == []


def test_each_box_numbers_its_own_points():
    point = paragraph("x", '<a:pPr><a:buAutoNum type="alphaLcPeriod" startAt="2"/></a:pPr>')
    assert lines(shape(point, point) + shape(point))[1:] == ["b. x", "c. x", "b. x"]


def test_tables_diagrams_and_pictures_are_found_inside_groups():
    cells = "".join(f"<a:tc><a:txBody>{paragraph(it)}</a:txBody></a:tc>" for it in ("Rent", 9))
    group = (
        f'<p:grpSp><a:tbl><a:tr>{cells}</a:tr></a:tbl><a:relIds r:dm="diagramData.xml"/>'
        '<p:pic><p:nvPicPr><p:cNvPr descr="Site map"/></p:nvPicPr></p:pic></p:grpSp>'
    )
    found = lines(group, diagramData=paragraph("Plan") + paragraph("Build"))
    assert found[1:] == ["Rent | 9", "Diagram: Plan; Build", "[picture, not read: Site map]"]


def test_a_chart_gives_its_figures_and_keeps_a_gap_in_its_place():
    def points(*values):
        return "".join(f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in enumerate(values) if v)

    chart = (
        f"<c:chart><c:title>{paragraph('Churn')}</c:title><c:ser><c:tx>{points('Ours')}</c:tx>"
        f"<c:cat>{points('Q1', 'Q2', 'Q3')}</c:cat><c:val><c:formatCode>0%</c:formatCode>"
        f"{points('7.0000000000000007E-2', None, 0.1)}</c:val></c:ser></c:chart>"
    )
    found = lines('<c:chart r:id="chart.xml"/>', chart=chart)
    assert found[1:] == ["Chart: Churn", "Series | Q1 | Q2 | Q3", "Ours | 7% |  | 10%"]


def test_too_many_slides_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    assert "limit of 2 slides" in refusal_of("a.pptx", deck("", "", ""))
