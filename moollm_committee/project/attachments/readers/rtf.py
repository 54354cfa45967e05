"""Reads Rich Text. striprtf gives the body, so whatever it would drop is first made body text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from striprtf.striprtf import destinations, rtf_to_text

from moollm_committee import limits
from moollm_committee.errors import InputError
from moollm_committee.project.attachments.formats import read_text
from moollm_committee.project.attachments.readers.writing import (
    check_has_text,
    check_length,
    raised,
    unread,
)
from moollm_committee.specs.attachment import Attachment

_TOKEN = re.compile(
    r"(?P<text>(?:[^\\{}\r\n]+|\\'..|\\u-?\d+ ?|\\[\\{}~_-])++)"
    r"|(?P<open>\{\s*(?:\\\*\s*)?(?:\\(?!u-?\d)(?P<group>[a-zA-Z]+)(?![a-zA-Z]|-?\d) ?)?)"
    r"|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\.|[\r\n]+|.",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\'..|\\u-?\d+ ?|\\")
_ASIDES = {"footnote": "footnote", "annotation": "comment", "shptxt": "text box"}
_ASIDES |= {kind + side: kind for kind in ("header", "footer") for side in ("", "l", "r", "f")}
_UNREAD = {"pict": "picture", "object": "embedded object", "mmath": "equation"}
_OPENED = {"shp", "shpgrp", "shpinst", "shppict", "sp", "sv", "pntext"}  # They wrap what matters.
_COPIES = {"nonshppict", "shprslt"}  # For older programs.


@dataclass
class _RtfGroup:
    ending: str = "}"
    is_dropped: bool = False
    is_silent: bool = False  # Its own text is a setting, though it may hold a picture.
    is_struck: bool = False
    is_deleted: bool = False
    is_raised: bool = False
    is_aside: bool = False
    in_cell: bool = False


def read_rtf(data: bytes, name: str) -> Attachment:
    if not data.lstrip().startswith(b"{\\rtf"):
        return read_text(data, name)
    if data.count(b"\\") + data.count(b"{") > limits.ELEMENTS:
        raise InputError(f"is over the limit of {limits.ELEMENTS:,} RTF codes.", "Save it as DOCX.")
    source = "".join(_as_body(data.decode("latin-1")))
    # Bytes beyond ASCII are in the document's code page, as escaped ones are.
    source = re.sub("[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", source)
    text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    check_has_text(text := _tidied(text), "a document")
    return Attachment(name, text)


def _tidied(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins the pairs.
    lines = (line.rstrip(" |") for line in text.replace("~~~~", "").split("\n"))
    text = re.sub(" {2,}", " ", "\n".join(lines))
    return re.sub(r" ?\[(header|footer|text box): \]", "", text).strip()


def _as_body(source: str) -> Iterator[str]:
    groups, at, characters = [_RtfGroup()], 0, 0
    while groups and (token := _TOKEN.match(source, at)):
        at, group = token.end(), groups[-1]
        if token["word"] == "bin":
            at += max(int(token["number"] or 0), 0)
        elif token["open"]:
            groups.append(replace(group, ending="}"))
            yield _opening(token, groups[-1])
        elif token[0] == "}":
            yield groups.pop().ending
        elif group.is_dropped:
            continue
        elif not token["text"]:
            yield _control(token[0], token["word"], token["number"], group)
        elif not (group.is_silent or group.is_deleted):
            check_length(characters := characters + len(_ESCAPE.sub("", token[0])))
            text = raised(token[0]) if group.is_raised else token[0]
            yield f"~~{text}~~" if group.is_struck and text.strip() else text


def _opening(token: re.Match[str], group: _RtfGroup) -> str:
    name = token["group"]
    if group.is_dropped:
        return "{"
    if name in _UNREAD or name in _COPIES:
        group.is_dropped = True
        return "{" + (unread(_UNREAD[name]) if name in _UNREAD and not group.is_deleted else "")
    if name in _ASIDES and not group.is_deleted:
        group.ending, group.is_silent, group.is_aside = "]}", False, True
        return f"{{ [{_ASIDES[name]}: "
    if name in _OPENED:
        group.is_silent = name != "pntext"
        return "{"
    if name == "fldinst" or ("\\*" in token[0] and name not in destinations):
        group.is_dropped = True
        return "{"
    return "{" + _control(token[0][1:].lstrip(), name, None, group)


def _control(written: str, word: str | None, number: str | None, group: _RtfGroup) -> str:
    match word:
        case "strike" | "striked":
            group.is_struck = number != "0"
        case "deleted":
            group.is_deleted = number != "0"
        case "super" | "nosupersub":
            group.is_raised = word == "super"
        case "plain":
            group.is_struck = group.is_deleted = group.is_raised = False
        case "intbl" | "pard":
            group.in_cell = word == "intbl"
        case "cell" | "nestcell":
            return "{ | }"
        case "par" if group.in_cell or group.is_aside:
            return "{ }"
    # The space ends a word that could otherwise run into a mark after it.
    return f"{written.rstrip(' ')} " if word else written
