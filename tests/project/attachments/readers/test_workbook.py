import re
from datetime import date, datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.styles import Font

from moollm_committee import limits
from tests.support.documents import picture, refusal_of, saved, text_in


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


def lines(book, *changes):
    """Each change is a pattern and its replacement, for what openpyxl cannot write."""
    with ZipFile(BytesIO(saved(book))) as before, ZipFile(result := BytesIO(), "w") as after:
        for name in before.namelist():
            part = before.read(name)
            for pattern, replacement in changes:
                part = re.sub(pattern.encode(), replacement.encode(), part)
            after.writestr(name, part)
    return text_in("a.xlsx", result.getvalue()).split("\n")


def test_every_sheet_is_a_table_and_what_is_hidden_is_marked():
    book = workbook(["Item", "Note", "Cost"], [], ["Rent\nand rates", None, 900], ["Tax"])
    book.active.row_dimensions[4].hidden = book.active.column_dimensions["B"].hidden = True
    book.active["A4"].font = Font(strike=True)
    book.create_sheet("Old").sheet_state = "hidden"
    assert lines(book) == [
        "## Sheet: Sheet",
        "Row | A | B (hidden) | C",
        "1 | Item | Note | Cost",
        "3 | Rent and rates |  | 900",
        "4 (hidden) | ~~Tax~~",
        "",
        "## Sheet: Old (hidden)",
        "(no cells)",
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.07, "0%", "7%"),
        (0.0725, "0%", "7.25%"),
        (7, '0"%"', "7%"),
        (100.1 - 100, "General", "0.1"),
        (0.00002, "0.00", "0.00002"),
        (12345678901.25, "#,##0", "12345678901.25"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$5"),
        (9.5, "#,##0.00\\ [$€-407]", "€9.5"),
        (3, '0 "kg"', "3 kg"),
        (2_500_000, '0.0,,"M"', "2500000"),
        (-5, '"Profit" 0;"Loss" 0', "-5"),
        (501, "00000", "00501"),
        (0, "General", "0"),
        (False, "General", "false"),
        ("#DIV/0!", "General", "#DIV/0!"),
        (date(2027, 3, 1), "dd/mm/yyyy", "2027-03-01"),
        (datetime(2027, 3, 1, 9, 30), "m/d/yy h:mm", "2027-03-01 09:30:00"),
    ],
)
def test_a_value_reads_as_its_format_means_it(value, number_format, expected):
    book = workbook([value])
    book.active["A1"].number_format = number_format
    assert lines(book)[-1] == f"1 | {expected}"


@pytest.mark.parametrize(
    ("result", "is_stale", "expected"),
    [
        ("", 0, "=A1*2 [not calculated]"),
        ("8", 1, "8"),
        ("0", 0, "0"),
        ("0", 1, "=A1*2 [not calculated]"),
    ],
)
def test_a_formula_gives_its_result_or_else_itself(result, is_stale, expected):
    changes = ("<v ?/>|<v></v>", f"<v>{result}</v>"), ('OnLoad="1"', f'OnLoad="{is_stale}"')
    assert lines(workbook([4, "=A1*2"]), *changes)[-1] == f"1 | 4 | {expected}"


def test_a_formula_that_was_filled_down_is_shown_for_its_own_row():
    first = ("<f>A1", '<f t="shared" si="0" ref="B1:B2">A1')
    second = ("<f>SAME</f>", '<f t="shared" si="0"/>')
    found = lines(workbook([4, "=A1*2"], [5, "=SAME"]), first, second)
    assert found[-1] == "2 | 5 | =A2*2 [not calculated]"


def test_a_vast_merge_and_a_stray_cell_cost_only_their_own_text():
    book = workbook(["Rent", 9], [None, 8])
    book.active["XFD1048576"] = "x"
    ranges = '<mergeCell ref="A1:A2"/><mergeCell ref="C1:H1048576"/>'
    merged = ("</sheetData>", f"</sheetData><mergeCells>{ranges}</mergeCells>")
    assert lines(book, merged)[1:] == [
        "Row | A | B | XFD",
        "1 | Rent | 9",
        "2 | (as above) | 8",
        "1048576 |  |  | x",
    ]


def test_comments_charts_and_pictures_follow_the_table():
    book, chart = workbook([1]), BarChart()
    chart.title = "Costs"
    chart.add_data(Reference(book.active, 1, 1))
    book.active.add_chart(chart)
    book.active.add_image(Image(BytesIO(picture())))
    book.active["A1"].comment = Comment("Before tax", "Ann")
    assert lines(book)[3:] == [
        "[comment on A1: Before tax]",
        "[chart, not read: Costs]",
        "[picture, not read: Picture]",
    ]


def test_a_strict_workbook_reads_like_the_usual_one():
    usual = r"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    found = lines(workbook(["Rent", 9]), (usual, r"http://purl.oclc.org/ooxml/\1/"))
    assert found == ["## Sheet: Sheet", "Row | A | B", "1 | Rent | 9"]


@pytest.mark.parametrize("limit", ["CHARACTERS", "ELEMENTS"])
def test_a_workbook_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1000)
    assert "limit of 1,000" in refusal_of("a.xlsx", saved(workbook(["word"] * 1000)))
