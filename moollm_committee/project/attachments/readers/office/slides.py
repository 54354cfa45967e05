"""Reads a PowerPoint deck, with a page for each slide."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.project.attachments.readers.office.content import ContentWalker
from moollm_committee.project.attachments.readers.office.numbering import numeral
from moollm_committee.project.attachments.readers.office.package import (
    Package,
    PackagePart,
    is_on,
    setting,
)
from moollm_committee.project.attachments.readers.writing import (
    check_length,
    comment,
    joined,
    paged,
)
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import one_line

_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}


def read_pptx(data: bytes, name: str) -> Attachment:
    deck = Package(data).main_part()
    slides = [deck.linked(it.attrib["r:id"]) for it in deck.root.iterfind("sldIdLst/sldId")]
    if not slides:
        raise InputError("has no slides.", "Check that it is the right file.")
    if len(slides) > limits.PAGES:
        raise InputError(f"is over the limit of {limits.PAGES:,} slides.", "Split it.")
    people = (
        *deck.elements_in("commentAuthors", "cmAuthor"),
        *deck.elements_in("authors", "author"),
    )
    authors = {person.get("id"): person.get("name", "") for person in people}
    pages, size = [], 0
    for number, slide in enumerate(slides, 1):
        if slide is None:
            raise InputError(f"is damaged: slide {number} is missing.", "Save it again.")
        lines = (*_slide_lines(slide, number), *_notes(slide), *_comments(slide, authors))
        pages.append(joined(filter(None, lines)) + "\n\n")
        check_length(size := size + len(pages[-1]))
    return paged(name, pages)


def _slide_lines(slide: PackagePart, number: int) -> Iterator[str]:
    walker, shapes = _SlideWalker(slide), slide.root.findall("cSld/spTree/*")
    titles = [shape for shape in shapes if _role(shape) in ("title", "ctrTitle")][:1]
    hidden = "" if is_on(slide.root.get("show", "1")) else " (hidden)"
    title = one_line(joined(walker.lines(titles)))
    yield f"## Slide {number}{hidden}" + (title and f": {title}")
    yield joined(filter(None, walker.lines(it for it in shapes if it not in titles)))


def _notes(slide: PackagePart) -> Iterator[str]:
    for notes in slide.related("notesSlide"):
        shapes = notes.root.iterfind("cSld/spTree/*")
        spoken = (shape for shape in shapes if _role(shape) not in ("hdr", "ftr", "dt"))
        if text := joined(filter(None, _SlideWalker(notes).lines(spoken))):
            yield f"[speaker notes] {text}"


def _comments(slide: PackagePart, authors: dict[str | None, str]) -> Iterator[str]:
    for thread in slide.elements_in("comments", "cm"):
        for said in (thread, *thread.iter("reply")):
            text = said.findtext("text") or joined(
                _SlideWalker(slide).lines(said.findall("txBody"))
            )
            yield comment(text, authors.get(said.get("authorId"), ""))


def _role(shape: Element) -> str:
    return setting(shape, "nvSpPr/nvPr/ph", attribute="type")


class _SlideWalker(ContentWalker):
    def __init__(self, part: PackagePart) -> None:
        super().__init__(part)
        self._counts: dict[int, int] = {}  # By depth, in the text box that is being read.

    def lines(self, elements: Iterable[Element], description: str = "") -> Iterator[str]:
        for element in elements:
            if element.tag == "txBody":
                self._counts = {}
            if element.tag != "sp" or _role(element) != "sldNum":
                yield from super().lines([element], description)

    def label(self, paragraph: Element) -> str:
        if paragraph.find(".//t") is None:
            return ""
        depth = min(int(setting(paragraph, "pPr", "0", "lvl")), 8)
        before = self._counts.get(depth, 0)
        self._counts = {level: count for level, count in self._counts.items() if level < depth}
        if (automatic := paragraph.find("pPr/buAutoNum")) is None:
            return "  " * depth
        self._counts[depth] = before + 1
        style = _NUMERALS.get(automatic.get("type", "")[:7], "decimal")
        return f"{'  ' * depth}{numeral(int(automatic.get('startAt', 1)) + before, style)}. "
