"""Reads a Jupyter notebook as its cells and their outputs."""

import json
import re
from collections.abc import Iterator
from typing import Any

from moollm_committee.errors import InputError
from moollm_committee.project.attachments.formats import read_text
from moollm_committee.project.attachments.readers.writing import joined, unread
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import fence_for, well_formed

_EMBEDDED = re.compile(r"data:[\w/.+-]+;base64,[\w+/=]+")
_PICTURE = re.compile(r"!\[([^\[\]\n]*)\]\((?:data|attachment):[^()]*\)")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def read_notebook(data: bytes, name: str) -> Attachment:
    try:
        notebook = json.loads(read_text(data, name).text)
        cells = notebook["cells"]
    except (ValueError, KeyError, TypeError) as error:
        remedy = "Save it again in Jupyter, or attach a copy that ends in .txt."
        raise InputError("is not a notebook that can be read.", remedy) from error
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    text = joined((block for cell in cells for block in _blocks(cell, language) if block), "\n\n")
    return Attachment(name, well_formed(text))


def _blocks(cell: Any, language: str) -> Iterator[str]:
    source = _text(cell.get("source", ""))
    if cell.get("cell_type") != "code":
        yield source
    elif source:
        fence = fence_for(source)
        yield f"{fence}{language}\n{source}\n{fence}"
    if outputs := joined(filter(None, map(_output, cell.get("outputs", ())))):
        yield f"Output:\n{outputs}"


def _output(output: Any) -> str:
    if output.get("output_type") == "error":
        trace = _text("\n".join(output.get("traceback", ())))
        error = _text(f"{output.get('ename')}: {output.get('evalue')}")
        return trace if error in trace else f"{trace}\n{error}".strip()
    if "data" not in output:
        return _text(output.get("text", ""))
    forms = output["data"]
    plain = _text(forms.get("text/markdown") or forms.get("text/plain", ""))
    if any(form.startswith("image/") for form in forms):
        return unread("picture", plain)
    if plain and not re.fullmatch(r"<[\w.]+ (object|at).*>", plain):  # More than an object's name.
        return plain
    if "text/html" in forms:
        from moollm_committee.project.attachments.readers.web_page import html_text

        if text := html_text("".join(forms["text/html"])):
            return text
    others = [form for form in forms if form != "text/plain"]
    return unread("output", ", ".join(others)) if others else plain


def _text(source: str | list[str]) -> str:
    text = _PICTURE.sub(lambda picture: unread("picture", picture[1]), "".join(source))
    text = _COLOUR.sub("", _EMBEDDED.sub(unread("embedded file"), text))
    # A progress bar writes over its line again and again.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return "\n".join(lines).strip("\n")
