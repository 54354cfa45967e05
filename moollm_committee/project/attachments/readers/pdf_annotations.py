"""Gives what was filled in or written on a PDF's page, which is kept apart from its text."""

from collections.abc import Iterator
from typing import Any

from pypdf import PageObject
from pypdf.generic import NameObject, StreamObject

from moollm_committee.project.attachments.readers.writing import comment, unread
from moollm_committee.text import decode, one_line

_DEEPEST_FIELD = 32  # Parents can form a ring.
_PLAYED = ("/Movie", "/RichMedia", "/Screen", "/Sound")


class PdfAnnotations:
    def __init__(self) -> None:
        self._seen: set[int] = set()  # Pages can share a list, and buttons share a field.

    def lines(self, page: PageObject) -> Iterator[str]:
        listed = entry(page, "/Annots")
        if isinstance(listed, list) and self._is_new(listed):
            yield from filter(None, (self._line(it.get_object()) for it in listed))

    def _line(self, annotation: Any) -> str:
        kind, said = entry(annotation, "/Subtype"), _text(entry(annotation, "/Contents"))
        match kind:
            case "/Widget":
                return self._field(annotation)
            case "/FileAttachment":
                return unread("attachment", _text(entry(entry(annotation, "/FS"), "/F")))
            case "/StrikeOut":
                return f"[a passage on this page is struck out{said and f': {said}'}]"
            case "/Link" | "/Popup":  # A popup is only the window of another annotation.
                return ""
            case "/Ink" | "/Stamp" if not said:
                return unread("stamp" if kind == "/Stamp" else "pen mark")
        if kind in _PLAYED:
            return unread("recording", said)
        return said and comment(said, _text(entry(annotation, "/T")))

    def _field(self, widget: Any) -> str:
        family = [widget]
        while len(family) < _DEEPEST_FIELD and (parent := entry(family[-1], "/Parent")):
            family.append(parent)
        field = next((it for it in family if entry(it, "/V") is not None), None)
        if field is None or not self._is_new(field):
            return ""
        names = [_text(entry(it, "/T")) for it in reversed(family)]
        labels = (_text(entry(it, "/TU")) for it in family)
        label = next(filter(None, labels), ".".join(filter(None, names)))
        value = _value(field)
        return value and f"[form field] {label}: {value}"

    def _is_new(self, thing: object) -> bool:
        is_new = id(thing) not in self._seen
        self._seen.add(id(thing))
        return is_new


def entry(holder: Any, key: str) -> Any:
    """`get` would not follow a reference."""
    return holder[key] if isinstance(holder, dict) and key in holder else None


def _value(field: Any) -> str:
    value = entry(field, "/V")
    if isinstance(value, dict) and not isinstance(value, StreamObject):
        return "signed"
    # A list may store a code for each of the words that it shows.
    pairs = (option.get_object() for option in entry(field, "/Opt") or ())
    shown = {_text(pair[0]): _text(pair[-1]) for pair in pairs if isinstance(pair, list) and pair}
    chosen = map(_text, value if isinstance(value, list) else [value])
    return ", ".join(shown.get(choice, choice) for choice in chosen)


def _text(value: Any) -> str:
    value = value if value is None else value.get_object()
    if isinstance(value, StreamObject):
        value = value.get_data()
    if isinstance(value, bytes):
        value = decode(value)
    if isinstance(value, NameObject):
        value = value[1:]
    return one_line(str(value)) if isinstance(value, str | int | float) else ""
