import json

import pytest

from tests.support.documents import refusal_of, text_in


def read(*cells):
    notebook = {"metadata": {"language_info": {"name": "python"}}, "cells": cells}
    return text_in("a.ipynb", json.dumps(notebook))


def test_cells_come_in_order_without_their_embedded_pictures():
    prose = {"cell_type": "markdown", "source": ["# Costs\n", "![Map](data:image/png;base64,AAAA)"]}
    code = {"cell_type": "code", "source": "x = 1", "outputs": []}
    assert read(prose, code) == "# Costs\n[picture, not read: Map]\n\n```python\nx = 1\n```"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"text": ["10%\r", "100%\n", "\x1b[32mdone\x1b[0m\n"]}, "100%\ndone"),
        ({"data": {"text/plain": ["42"], "text/html": "<b>42</b>"}}, "42"),
        (
            {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
            "[picture, not read: <Figure>]",
        ),
        ({"data": {"text/plain": "<display.HTML object>", "text/html": ["<p>Hi"]}}, "Hi"),
        ({"data": {"application/pdf": "AAAA"}}, "[output, not read: application/pdf]"),
        ({"output_type": "error", "ename": "KeyError", "evalue": "'a'"}, "KeyError: 'a'"),
    ],
)
def test_an_output_gives_its_text_or_is_named(output, expected):
    assert read({"cell_type": "code", "source": "", "outputs": [output]}) == f"Output:\n{expected}"


def test_a_broken_notebook_is_refused_with_a_way_out():
    assert "ends in .txt" in refusal_of("a.ipynb", '{"cells": [\n<<<<<<< HEAD')
