"""Finds the Word styles that apply to a paragraph or a run."""

from xml.etree.ElementTree import Element

from moollm_committee.project.attachments.readers.office.package import PackagePart, setting

_LONGEST_CHAIN = 16  # Styles can be based on each other in a ring.


class WordStyles:
    """Each answer is a style and then those that it is based on."""

    def __init__(self, document: PackagePart) -> None:
        styles = document.elements_in("styles", "style")
        self._by_id = {name: style for style in styles if (name := style.get("styleId"))}

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        return self._chain(setting(paragraph, "pPr/pStyle"))

    def of_run(self, run: Element) -> list[Element]:
        return self._chain(setting(run, "rPr/rStyle"))

    def _chain(self, name: str) -> list[Element]:
        chain: list[Element] = []
        while name in self._by_id and len(chain) < _LONGEST_CHAIN:
            chain.append(self._by_id[name])
            name = setting(chain[-1], "basedOn")
        return chain
