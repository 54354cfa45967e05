"""Reads a Word document, as it stands once its tracked changes are accepted."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from moollm_committee.project.attachments.readers.office.content import ContentWalker
from moollm_committee.project.attachments.readers.office.numbering import Numbering
from moollm_committee.project.attachments.readers.office.package import (
    Package,
    PackagePart,
    setting,
    switch,
)
from moollm_committee.project.attachments.readers.office.styles import WordStyles
from moollm_committee.project.attachments.readers.writing import check_has_text, joined, unread
from moollm_committee.specs.attachment import Attachment

_NOTES = ("footnote", "endnote", "comment")
_REFERENCES = {f"{kind}Reference": kind for kind in _NOTES}
_WINGDINGS = {"6F": "☐", "A8": "☐", "FB": "✗", "FC": "✓", "FD": "☒", "FE": "☑"}


def read_docx(data: bytes, name: str) -> Attachment:
    text = joined(_WordDocument(Package(data).main_part()).lines()).strip("\n")
    check_has_text(text, "a document")
    return Attachment(name, text)


class _WordDocument:
    def __init__(self, main: PackagePart) -> None:
        self.main = main
        self.styles = WordStyles(main)
        self.numbering = Numbering(main, self.styles)
        self._numbers: dict[str, dict[str, int]] = {kind: {} for kind in _NOTES}

    def lines(self) -> Iterator[str]:
        yield from _WordWalker(self.main, self).lines(self.main.root.iterfind("body"))
        yield ""
        for kind in _NOTES:
            yield from self._notes(kind)
        for kind in ("header", "footer"):
            texts = (self._text(part, part.root) for part in self.main.related(kind))
            yield from (f"[{kind}] {text}" for text in dict.fromkeys(texts) if text)

    def note_name(self, kind: str, key: str) -> str:
        """Notes are numbered in the order of their references, whatever their ids."""
        numbers = self._numbers[kind]
        return f"{kind} {numbers.setdefault(key, len(numbers) + 1)}"

    def _notes(self, kind: str) -> Iterator[str]:
        for part in self.main.related(f"{kind}s"):
            notes = {note.get("id", ""): note for note in part.root}
            # A footnote without a reference was deleted, or is only the rule above the others.
            keys = dict.fromkeys([*self._numbers[kind], *(notes if kind == "comment" else ())])
            for key in filter(notes.__contains__, keys):
                by = f" by {author}" if (author := notes[key].get("author")) else ""
                yield f"[{self.note_name(kind, key)}{by}] {self._text(part, notes[key])}"

    def _text(self, part: PackagePart, parent: Element) -> str:
        return joined(filter(None, _WordWalker(part, self).lines(parent))).strip()


class _WordWalker(ContentWalker):
    def __init__(self, part: PackagePart, document: _WordDocument) -> None:
        super().__init__(part)
        self._document = document

    def label(self, paragraph: Element) -> str:
        return self._document.numbering.label(paragraph)

    def mark(self, element: Element) -> str:
        match element.tag:
            case tag if tag in _REFERENCES:
                return f"[{self._document.note_name(_REFERENCES[tag], element.get('id', ''))}]"
            case "checkBox":
                checked = switch(element, "checked")
                return "☒" if (switch(element, "default") if checked is None else checked) else "☐"
            case "ddList":
                return setting(element, f"listEntry[{int(setting(element, 'result', '0')) + 1}]")
            case "sym":
                known = _WINGDINGS if element.get("font") == "Wingdings" else {}
                return known.get(element.get("char", "")[-2:].upper()) or unread("symbol")
        return super().mark(element)

    def is_struck(self, run: Element, paragraph: Element) -> bool:
        styles = self._document.styles
        for holder in (run, *styles.of_run(run), *styles.of_paragraph(paragraph)):
            single, double = switch(holder, "rPr/strike"), switch(holder, "rPr/dstrike")
            if double or single is not None:
                return bool(single or double)
        return False
