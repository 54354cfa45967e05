"""Writes an Office equation on one line, such as `(a+b)/2`."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from moollm_committee.project.attachments.readers.office.package import setting

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup} {e}",
    "limLow": "{e}_{lim}",
    "limUpp": "{e}^{lim}",
    "func": "{fName} {e}",
    "bar": "bar({e})",
}
_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; ", "oMathPara": "; "}


def equation(element: Element) -> str:
    match element.tag:
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return ""
        case "d":
            inside = setting(element, "dPr/sepChr", "|").join(map(equation, element.findall("e")))
            return (
                setting(element, "dPr/begChr", "(") + inside + setting(element, "dPr/endChr", ")")
            )
        case "nary":
            terms = _terms(element)
            bounds = (terms["sub"] and f"_{terms['sub']}") + (terms["sup"] and f"^{terms['sup']}")
            return f"{setting(element, 'naryPr/chr', '∫')}{bounds} {terms['e']}"
        case "rad":
            terms = _terms(element)
            return f"{terms['e']}^(1/{terms['deg']})" if terms["deg"] else f"√{terms['e']}"
        case "acc":
            return _terms(element)["e"] + setting(element, "accPr/chr", "\u0302")
        case tag if tag in _FORMS:
            return _FORMS[tag].format_map(_terms(element))
    return _SEPARATORS.get(element.tag, "").join(filter(None, map(equation, element)))


def _terms(element: Element) -> defaultdict[str, str]:
    return defaultdict(str, {child.tag: _bracketed(equation(child)) for child in element})


def _bracketed(term: str) -> str:
    return term if re.fullmatch(r"[\d.]*|[^\W\d_]+|\([^()]*\)", term) else f"({term})"
