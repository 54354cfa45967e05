"""Walks the paragraphs, tables and drawings that all three kinds of Office file share."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from moollm_committee.project.attachments.readers.office.charts import chart_lines
from moollm_committee.project.attachments.readers.office.equations import equation
from moollm_committee.project.attachments.readers.office.package import PackagePart, is_on, setting
from moollm_committee.project.attachments.readers.writing import (
    AS_ABOVE,
    joined,
    raised,
    struck,
    table_row,
    unread,
)

_PASSED_OVER = {"del", "moveFrom", "pPr", "rPr", "rt", "sdtPr"}  # Deleted text, and settings.
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_DRAWINGS = {"drawing", "pict", "object"}
_DESCRIBED = {"anchor", "graphicFrame", "inline", "pic", "shape"}
_UNREAD = {
    **dict.fromkeys(("pic", "imagedata", "blipFill"), "picture"),
    **dict.fromkeys(("oleObj", "object"), "embedded object"),
    "altChunk": "embedded document",
    "contentPart": "pen mark",
    "model3d": "model",
}
_WIDEST_MERGE = 64  # Word's limit on a table's columns.


class TextRun(NamedTuple):
    text: str
    is_struck: bool = False


class ContentWalker:
    """Gives a line for each paragraph and table row. A subclass adds what one program has."""

    def __init__(self, part: PackagePart) -> None:
        self.part = part

    def lines(self, elements: Iterable[Element], description: str = "") -> Iterator[str]:
        for element in elements:
            own = _description(element) if element.tag in _DESCRIBED else ""
            yield from self._lines_of(element, own or description)

    def label(self, paragraph: Element) -> str:
        """The number or bullet that the program puts before a paragraph."""
        return ""

    def mark(self, element: Element) -> str:
        """The text of an empty element in a paragraph."""
        return _CHARACTERS.get(element.tag, "")

    def is_struck(self, run: Element, paragraph: Element) -> bool:
        return setting(run, "rPr", "noStrike", "strike") != "noStrike"

    def _lines_of(self, element: Element, description: str) -> Iterator[str]:
        match element.tag:
            case "p" if not len(element):  # There can be a million of these.
                yield ""
            case "p":
                yield from self._paragraph(element)
            case "tr" if element.find("trPr/del") is None:
                yield table_row(self._cells(element))
            case "chart":
                yield from chart_lines(self._linked(element, "r:id"), description)
            case "relIds":  # SmartArt
                labels = joined(filter(None, self.lines(self._linked(element, "r:dm"))), "; ")
                yield f"Diagram: {labels}" if labels else unread("diagram", description)
            case "AlternateContent":
                yield from self.lines(_one_alternative(element), description)
            case tag if tag in _UNREAD:
                yield _marker(element, description)
            case tag if tag != "tr" and tag not in _PASSED_OVER:
                yield from self.lines(element, description)

    def _linked(self, element: Element, attribute: str) -> Element:
        part = self.part.linked(element.get(attribute, ""))
        return part.root if part else Element("missing")

    def _cells(self, parent: Element) -> Iterator[str]:
        yield from _blanks(int(setting(parent, "trPr/gridBefore", "0")))
        for child in parent:
            if child.tag != "tc":
                yield from self._cells(child)
                continue
            merge = child.find("tcPr/vMerge")
            continues = merge is not None and merge.get("val") != "restart"
            text = joined(self.lines(child), " ").strip()
            yield text or (AS_ABOVE if continues or is_on(child.get("vMerge")) else "")
            yield from _blanks(int(setting(child, "tcPr/gridSpan", "1")) - 1)

    def _paragraph(self, paragraph: Element) -> Iterator[str]:
        """What floats in a paragraph follows it, so that its sentences stay whole."""
        label, drawings = self.label(paragraph), list[Element]()
        text = ""
        runs = (run for run in self._runs(paragraph, paragraph, drawings) if run.text)
        for is_struck, alike in groupby(runs, lambda run: run.is_struck):
            words = "".join(run.text for run in alike)
            text += struck(words) if is_struck else words
        if text or not drawings:
            yield label + text if text.strip() else ""
        yield from filter(None, self.lines(drawings))

    def _runs(
        self, elements: Iterable[Element], paragraph: Element, drawings: list[Element]
    ) -> Iterator[TextRun]:
        for element in elements:
            match element.tag:
                case "t":
                    yield TextRun(element.text or "")
                case "r":
                    text = "".join(run.text for run in self._runs(element, paragraph, drawings))
                    text = raised(text) if _is_raised(element) else text
                    yield TextRun(text, self.is_struck(element, paragraph))
                case "oMath" | "oMathPara":
                    yield TextRun(equation(element))
                case "AlternateContent":
                    yield from self._runs(_one_alternative(element), paragraph, drawings)
                case tag if tag in _DRAWINGS:
                    drawings.append(element)
                case tag if tag not in _PASSED_OVER:
                    yield TextRun(self.mark(element))
                    yield from self._runs(element, paragraph, drawings)


def _one_alternative(alternatives: Element) -> Iterable[Element]:
    """The same thing is stored for new programs and again for old ones."""
    readable = {"t", "graphicData", *_UNREAD}
    return next((it for it in alternatives if any(e.tag in readable for e in it.iter())), ())


def _is_raised(run: Element) -> bool:
    baseline = setting(run, "rPr", "0", "baseline")
    return baseline[:1] not in "-0" or setting(run, "rPr/vertAlign") == "superscript"


def _description(drawing: Element) -> str:
    holders = (drawing, *drawing.iterfind("docPr"), *drawing.iterfind("*/cNvPr"))
    texts = (holder.get(key) for holder in holders for key in ("descr", "alt", "title"))
    return next(filter(None, texts), "")


def _marker(element: Element, description: str) -> str:
    is_played = any(it.tag in ("videoFile", "audioFile") for it in element.iter())
    program = element.get("progId") or setting(element, "OLEObject", attribute="ProgID")
    return unread("recording" if is_played else _UNREAD[element.tag], description or program)


def _blanks(count: int) -> list[str]:
    return [""] * min(count, _WIDEST_MERGE)
