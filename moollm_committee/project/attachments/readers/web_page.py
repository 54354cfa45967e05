"""Reads a web page as the text that it shows. HTML that is source code keeps its markup."""

import re
import warnings

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.project.attachments.formats import read_text
from moollm_committee.project.attachments.readers.office.numbering import numeral
from moollm_committee.project.attachments.readers.writing import raised, struck, table_row, unread
from moollm_committee.specs.attachment import Attachment
from moollm_committee.text import one_line

_WHOLE_PAGE = re.compile(r"<(!doctype\s+html|html|body)[\s>]", re.IGNORECASE)
_TEMPLATE_TAG = re.compile(r"\{\{|\{%|<%|<\?php|\$\{")
# A page may hold such signs in its scripts, or quote them. An element left open runs to the end.
_CODE = re.compile(r"<(script|style|pre|code)\b.*?(</\1|\Z)", re.IGNORECASE | re.DOTALL)
_UNREAD = {"img": "picture", "svg": "picture", "canvas": "picture", "iframe": "embedded page"}
_UNREAD |= {"video": "recording", "audio": "recording"}
_UNREAD |= {"object": "embedded object", "embed": "embedded object"}
_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
# Their marks would stand in the middle of sentences that a member may quote.
_PLAIN = ["a", "b", "em", "i", "strong"]
_END_OF_CELL = "\x1f"  # It counts as a space, so it stays outside the marks of struck text.
_WIDEST_MERGE = 64


def read_html(data: bytes, name: str) -> Attachment:
    source = read_text(data, name)
    if not _WHOLE_PAGE.search(source.text) or _TEMPLATE_TAG.search(_CODE.sub("", source.text)):
        return source
    page = _parse(source.text)
    for unseen in page.find_all("noscript"):
        unseen.extract()
    if not (page.body and page.body.get_text(strip=True)):  # Its scripts are all there is to it.
        return source
    return Attachment(name, _text(page, source.text))


def html_text(html: str) -> str:
    return _text(_parse(html), html)


def _parse(html: str) -> BeautifulSoup:
    if html.count("<") - html.count("</") > limits.HTML_ELEMENTS:
        cause = f"is over the limit of {limits.HTML_ELEMENTS:,} HTML elements."
        raise InputError(cause, "Save the part that matters as text.")
    with warnings.catch_warnings(action="ignore"):  # That it looks like XML, or like a URL.
        return BeautifulSoup(html, "lxml")


def _text(page: BeautifulSoup, source: str) -> str:
    for element in page.find_all(True):
        if element.name in _UNREAD:
            element.string, element.name = _marker(element), "span"
        elif element.name == "ol":
            _number_items(element)
        elif element.name == "strike" or "line-through" in str(element.get("style")):
            element["data-struck"] = ""
    converter = _PageConverter(
        heading_style="atx", escape_asterisks=False, escape_underscores=False, strip=_PLAIN
    )
    try:
        text = converter.convert_soup(page)
    except RecursionError:  # Hundreds of tags were left open. The markup loses nothing.
        return source
    lines = (line.rstrip() for line in text.replace(_END_OF_CELL, " ").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _marker(element: Tag) -> str:
    description = element.get("alt", element.get("aria-label", element.get("title")))
    if description == "" or element.get("aria-hidden") == "true":
        return ""  # That is how a page says that it is only decoration.
    return f" {unread(_UNREAD[element.name], str(description or ''))} "


def _number_items(numbered: Tag) -> None:
    count, style = _integer(numbered, "start", 1) - 1, str(numbered.get("type"))
    for item in numbered.find_all("li", recursive=False):
        count = _integer(item, "value", count + 1)
        item["data-label"] = f"{numeral(count, _NUMERALS.get(style, 'decimal'))}."


def _integer(element: Tag, attribute: str, default: int) -> int:
    written = str(element.get(attribute))
    return int(written) if re.fullmatch(r"\d{1,9}", written) else default


class _PageConverter(MarkdownConverter):
    """The library's own lists and tables take time that grows with the square of their length."""

    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> str:
        text: str = super().process_tag(node, parent_tags)  # type: ignore[misc]
        return struck(text) if node.has_attr("data-struck") and "~~" not in text else text

    def convert_title(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"{one_line(text)}\n\n"

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return raised(text)

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        indented = text.strip().replace("\n", "\n  ")
        return indented and f"{el.get('data-label', '-')} {indented}\n"

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text.strip() + _END_OF_CELL * min(max(_integer(el, "colspan", 1), 1), _WIDEST_MERGE)

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        cells = text.split(_END_OF_CELL)
        if el.find("table"):  # Mail lays out whole pages with tables inside tables.
            return "\n".join(cells)
        return f"{table_row(cells)}\n"
