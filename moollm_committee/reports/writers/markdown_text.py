"""Text as Markdown: literal text escaped, and a model's prose written afresh from its parts."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from moollm_committee.reports import prose
from moollm_committee.reports.prose import Grid, Inset, List, Listing, Paragraph, Part, Span, Spans
from moollm_committee.text import fence_for, one_line, printable

# Only what could be read as syntax is escaped, so that the source stays readable too.
_SYNTAX = re.compile(
    r"""
      [\\`*\[\]<>|~$]
    | (?<![^\W_])_ | _(?![^\W_])     # An underscore within a word is harmless.
    | &(?=\#?\w+;) | :(?=//|\w+:) | (?<=www)\.  # Entities, links and emoji.
    | \#(?=\#*$) | \{(?=[{%])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LINE_START = re.compile(r"^(?=[-+=#:])|^\d+(?=[.)](?:\s|$))")
# GitHub finds mentions, email addresses and [!NOTE] after it has taken the backslashes out.
_FOUND_LATER = re.compile(r"@(?=\S)|\[(?=!)")
_WORD_JOINER = "&#8288;"
_DELIMITERS = {"strong": "**", "em": "*", "s": "~~"}
_ALIGNS = {"left": "---", "center": ":-:", "right": "--:"}


def line(text: str, strong: bool = False) -> str:
    """On one line, and fit for a table's cell."""
    is_prose = isinstance(text, prose.Prose)
    spans = prose.flattened(text) if is_prose else (Span(printable(one_line(text))),)
    return _cell(prose.emphasised(spans, "strong") if strong else spans)


def paragraphs(text: str) -> str:
    """Of literal text, only paragraphs and line breaks have any effect."""
    if isinstance(text, prose.Prose):
        return joined(map(_part, prose.parse(text)))
    lines = (filter(None, map(line, it.splitlines())) for it in re.split(r"\n\s*\n", text))
    return joined(map("\\\n".join, lines))


def code(text: str, is_diff: bool) -> str:
    """No other language is named, since GitHub draws some, such as `mermaid`, as pictures."""
    fence = fence_for(text)
    return f"{fence}{'diff' if is_diff else 'text'}\n{printable(text).rstrip()}\n{fence}"


def table(rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def listed(items: Iterable[tuple[str, str]]) -> str:
    """Each item comes with its mark."""
    bullets = [
        re.sub(r"\n(?=.)", "\n " + " " * len(mark), f"{mark} {item}".rstrip())
        for mark, item in items
    ]
    return ("\n\n" if any("\n\n" in bullet for bullet in bullets) else "\n").join(bullets)


def quoted(text: str) -> str:
    return text and "\n".join(f"> {it}".rstrip() for it in text.split("\n"))


def joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _part(part: Part) -> str:
    match part:
        case Paragraph(spans):
            lines = (it.expandtabs(4).rstrip() for it in _inline(spans).strip().split("\n"))
            return "\\\n".join(map(_started, filter(None, lines)))
        case Listing(text, is_diff):
            return code(text, is_diff)
        case Inset(parts):
            return quoted(joined(map(_part, parts)))
        case List(items):  # The record's own lists have another bullet, so none joins this one.
            return listed(
                ("+" if number is None else f"{number}.", joined(map(_part, parts)))
                for number, parts in items
            )
        case Grid(rows, aligns):
            head, *body = (map(_cell, row) for row in rows)
            return table([head, map(_ALIGNS.__getitem__, aligns), *body])


def _cell(spans: Spans) -> str:
    """In a table, even code must escape its bars."""
    escaped = (
        it._replace(text=it.text.replace("|", r"\|")) if "code" in it.marks else it for it in spans
    )
    return _started(_inline(escaped).strip())


def _started(text: str) -> str:
    """A line that starts no block, and keeps its indent."""
    words = text.lstrip(" ")
    return "&nbsp;" * (len(text) - len(words)) + _LINE_START.sub(r"\g<0>\\", words, count=1)


def _inline(spans: Iterable[Span]) -> str:
    return "".join(_runs(spans))


def _runs(spans: Iterable[Span]) -> Iterator[str]:
    for marks, run in groupby(spans, lambda span: span.marks[:1]):
        inner = [Span(span.text, span.marks[1:]) for span in run]
        text = prose.text_of(inner)
        match marks:
            case ["a"]:
                yield from (f"<{span.text}>" for span in inner)
            case ["code"]:
                yield _code_span(text)
            case [mark]:
                yield _delimited(_inline(inner), _DELIMITERS[mark])
            case _:
                yield _FOUND_LATER.sub(rf"\g<0>{_WORD_JOINER}", _SYNTAX.sub(r"\\\g<0>", text))


def _code_span(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * (len(ticks) > 1 or text != text.strip())
    return f"{ticks}{pad}{text}{pad}{ticks}" if text.strip() else text


def _delimited(text: str, delimiter: str) -> str:
    """Spaces go outside, or `* a*` would start a list."""
    words = text.strip()
    return text.replace(words, f"{delimiter}{words}{delimiter}", 1) if words else text
