"""Works out the numbers that Word puts before clauses, which a file does not store."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from moollm_committee.project.attachments.readers.office.package import (
    PackagePart,
    setting,
    switch,
)
from moollm_committee.project.attachments.readers.office.styles import WordStyles

_DEPTH = 9
_LARGEST_ROMAN = 3999
_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_LONGEST_LABEL = 255


class _NumberedList:
    def __init__(self, instance: Element, definition: Element) -> None:
        self.key = definition.get("abstractNumId", "")
        self.levels = defaultdict[int, Element](lambda: Element("lvl"))
        for level in (*definition.iterfind("lvl"), *instance.iterfind("lvlOverride/lvl")):
            self.levels[int(level.get("ilvl", 0))] = level
        self.starts = {n: int(setting(level, "start", "0")) for n, level in self.levels.items()}
        overrides = {
            int(override.get("ilvl", 0)): int(start)
            for override in instance.iterfind("lvlOverride")
            if (start := setting(override, "startOverride"))
        }
        self.starts |= overrides
        self.restarts = set(overrides)  # Each of these levels starts again at its first use.

    def depth_of(self, styles: list[str]) -> int:
        depths = {setting(level, "pStyle"): depth for depth, level in self.levels.items()}
        return next((depths[style] for style in styles if style in depths), 0)

    def advance(self, counts: dict[int, int], depth: int) -> None:
        if depth in self.restarts:
            self.restarts.remove(depth)
            counts.pop(depth, None)
        if depth in counts:
            counts[depth] += 1
        for level in range(depth + 1):
            counts.setdefault(level, self.starts.get(level, 1))
        for deeper in range(depth + 1, _DEPTH):
            if depth < int(setting(self.levels[deeper], "lvlRestart", str(deeper))):
                counts.pop(deeper, None)

    def label(self, counts: dict[int, int], depth: int) -> str:
        level = self.levels[depth]
        if setting(level, "numFmt") == "bullet":
            return "  " * depth + "-"

        def filled(place: re.Match[str]) -> str:
            named = int(place[1]) - 1
            style = setting(self.levels[named], ".//numFmt")
            is_legal = switch(level, "isLgl") and style != "decimalZero"
            return numeral(counts.get(named, 1), "decimal" if is_legal else style)

        return re.sub(r"%([1-9])", filled, setting(level, "lvlText")[:_LONGEST_LABEL])


class Numbering:
    """Ask it about each paragraph once, in order."""

    def __init__(self, document: PackagePart, styles: WordStyles) -> None:
        self._styles = styles
        parts = list(document.related("numbering"))
        root = parts[0].root if parts else Element("numbering")
        by_id = {it.get("abstractNumId"): it for it in root.iterfind("abstractNum")}
        by_style = {name: it for it in by_id.values() if (name := setting(it, "styleLink"))}
        self._lists: dict[str, _NumberedList] = {}
        for instance in root.iterfind("num"):
            if (definition := by_id.get(setting(instance, "abstractNumId"))) is not None:
                definition = by_style.get(setting(definition, "numStyleLink"), definition)
                self._lists[instance.get("numId", "")] = _NumberedList(instance, definition)
        # Lists with one definition carry on from each other.
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)

    def label(self, paragraph: Element) -> str:
        if any(it.tag in ("del", "moveFrom") for it in paragraph.iterfind("pPr/rPr/*")):
            return ""  # A deleted clause gives up its number.
        styles = self._styles.of_paragraph(paragraph)

        def inherited(path: str) -> str:
            return next(filter(None, (setting(it, path) for it in (paragraph, *styles))), "")

        if not (numbered := self._lists.get(inherited("pPr/numPr/numId"))):
            return ""
        stated = inherited("pPr/numPr/ilvl")
        depth = int(stated) if stated else numbered.depth_of([s.attrib["styleId"] for s in styles])
        depth = min(depth, _DEPTH - 1)
        numbered.advance(counts := self._counts[numbered.key], depth)
        label = numbered.label(counts, depth)
        return label and f"{label} "


def numeral(count: int, style: str) -> str:
    """Any other style, such as Japanese counting, gives the same number in digits."""
    match style if 0 < count <= _LARGEST_ROMAN else "decimal":
        case "none":
            return ""
        case "decimalZero":
            return f"{count:02}"
        case "upperLetter" | "lowerLetter":
            rounds, place = divmod(count - 1, 26)
            text = chr(ord("A") + place) * (rounds + 1)
        case "upperRoman" | "lowerRoman":
            text = ""
            for letters, worth in _ROMAN.items():
                times, count = divmod(count, worth)
                text += letters * times
        case _:
            return str(count)
    return text.lower() if style.startswith("lower") else text
