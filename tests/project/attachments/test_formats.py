import subprocess
import sys

import openpyxl
import pytest

from tests.support.command import write
from tests.support.documents import outlook_file, refusal_of, text_in


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("a.doc", "Save it as DOCX"),
        ("a.xls", "Save it as XLSX"),
        ("a.PPT", "Save it as PPTX"),
        ("locked.xlsx", "without a password"),
    ],
)
def test_a_format_that_is_not_read_names_the_remedy(name, remedy):
    assert remedy in refusal_of(name, outlook_file({}))


@pytest.mark.parametrize("name", ["README.doc", "export.xls", "Pose.msg", "notes.rtf"])
def test_plain_text_is_read_whatever_its_suffix_suggests(name):
    assert text_in(name, "float64 x\nfloat64 y\n") == "float64 x\nfloat64 y\n"


def test_a_workbook_and_a_mail_reach_the_model_as_text(committee, server):
    book = openpyxl.Workbook()
    book.active.append(["Rent", 900])
    book.save("costs.xlsx")
    write("notice.eml", "Content-Transfer-Encoding: quoted-printable\n\nAb M=C3=A4rz.")
    committee.ask("--protocol", "vote", "--size", 1, "--file", "costs.xlsx", "--file", "notice.eml")
    assert "1 | Rent | 900" in server.requests[0].prompt and "Ab März." in server.requests[0].prompt


def test_text_is_read_without_loading_any_other_formats_library():
    write("a.py", "pass")
    script = (
        "import pathlib, sys, moollm_committee.batch.questions.rows\n"
        "from moollm_committee.project.attachments.collect import attach\n"
        "assert attach(['a.py'], pathlib.Path.cwd()).files\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"PIL", "bs4", "lxml", "openpyxl", "oxmsg", "pypdf", "striprtf"}.isdisjoint(loaded)
