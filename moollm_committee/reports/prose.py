"""A model's Markdown, parsed into the few forms that every writer can draw safely.

No writer sees the source, so what has no form here cannot reach a reader: a heading is only an
emphasised line, raw HTML and entities are text, and a link is its own address.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from moollm_committee.text import one_line, printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

_BLOCK_SYNTAX = re.compile(r"^(?:[ \t>#*+_`~|:-]|\d+[.)])", re.MULTILINE)
_INLINE_SYNTAX = re.compile(r"[\\`*_~<\[]")
# A host may not be what it seems if it has letters outside ASCII (xn--), or follows a user's name,
# as in https://bank.example@thief.example.
_WEB = re.compile(
    r"https?://(?![^/]*xn--)[a-z0-9][a-z0-9.:-]*(?:[/?#][\w!#-/:=?@~]*)?",
    re.IGNORECASE | re.ASCII,
)
_BARE_ADDRESS = re.compile(r"""\b(https?://(?:[^\s<>()"]|\([^\s<>()]*\))+(?<![.,:;!?'*\]]))""")
# Markdown would take characters out of these, and change what they say.
_NOT_MARKUP = re.compile(
    r"""
      (?<=\b[A-Za-z]:) (?:\\(?:[\w.$~-]|\*(?=\.))*)+      # C:\_build\*.log
    | \\\\ | \\(?![*_`|~<>\[\]\#$+-]|\.\s)                # \\server, \d+\.\d+
    | ://[\w./~%?=&\#-]*[A-Za-z0-9/]                      # https://example.com/_a_/b
    | __[a-z]\w{0,40}?__                                  # __init__
    | (?<=[A-Za-z0-9)]) (?:\*(?=[A-Za-z0-9(])|\*\*(?=\d)) # 2*3*4, x**2
    | (?<=/) \*\*?(?=[./]) | \*\*/\*(?=\.)                # src/*.py, **/*.py
    """,
    re.VERBOSE,
)


class Prose(str):
    """A model's words, which may be Markdown. It can stand wherever a text can."""


class Span(NamedTuple):
    """`marks` are HTML's names, outermost first: `strong`, `em`, `s`, and last `code` or `a`."""

    text: str
    marks: tuple[str, ...] = ()

    @property
    def unstyled(self) -> str:
        """Words that were struck out must not be read as standing, where no line can be drawn."""
        return f"~~{self.text}~~" if "s" in self.marks else self.text


Spans = tuple[Span, ...]


class Paragraph(NamedTuple):
    spans: Spans  # With the line breaks and indents that were written.


class Listing(NamedTuple):
    code: str
    is_diff: bool


class Item(NamedTuple):
    number: int | None
    parts: "Parts"


class List(NamedTuple):
    items: tuple[Item, ...]


class Inset(NamedTuple):
    """What the model set off as a quotation, which nobody has checked."""

    parts: "Parts"


class Grid(NamedTuple):
    rows: tuple[tuple[Spans, ...], ...]  # The first is the head.
    aligns: tuple[str, ...]  # "left", "center" or "right".


Part = Paragraph | Listing | List | Inset | Grid
Parts = tuple[Part, ...]


@lru_cache(maxsize=256)
def parse(text: str) -> Parts:
    source = printable("\n".join(line.rstrip() for line in text.splitlines()))
    if not _BLOCK_SYNTAX.search(source):
        paragraphs = filter(None, re.split("\n\n+", source.strip("\n")))
        return tuple(Paragraph(_spans(it)) for it in paragraphs)
    from markdown_it.tree import SyntaxTreeNode

    lines, parts = source.split("\n"), []
    for node in SyntaxTreeNode(_parser().parse(source)).children:
        written = "\n".join(lines[slice(*node.map or (0, 0))]).rstrip()
        parts.append(_part(node) if _is_sound(node, written) else Listing(written, False))
    return tuple(parts)


def is_formatted(text: str) -> bool:
    """Whether it is prose of more than one line, which cannot follow a label or fill a cell."""
    match parse(text) if isinstance(text, Prose) else ():
        case []:
            return False
        case [Paragraph(spans)]:
            return any("\n" in span.text for span in spans)
    return True


def needs_frame(text: Prose) -> bool:
    """Whether, standing alone, it could be taken for a record's own headings, labels or lists."""
    return is_formatted(text) or any("strong" in span.marks for span in flattened(text)[:1])


def flattened(text: str) -> Spans:
    """For where there is room for one line only."""
    spans = [span for line in _in_order(parse(text)) for span in (Span(" "), *line)]
    return tuple(Span(re.sub(r"\s+", " ", span.text), span.marks) for span in spans[1:])


def plain(text: str) -> str:
    """One line with no marks at all, as for a heading."""
    return one_line(text_of(flattened(text)))


def text_of(spans: Sequence[Span]) -> str:
    return "".join(span.unstyled for span in spans)


def emphasised(spans: Spans, *marks: str) -> Spans:
    return tuple(Span(it.text, tuple(dict.fromkeys([*marks, *it.marks]))) for it in spans)


def _in_order(parts: Parts) -> Iterator[Spans]:
    for part in parts:
        match part:
            case Paragraph(spans):
                yield spans
            case Listing(code):
                yield (Span(code.strip(), ("code",)),)
            case Inset(inner):
                yield from _in_order(inner)
            case List(items):
                for number, inner in items:
                    yield (Span("•" if number is None else f"{number}."),)
                    yield from _in_order(inner)
            case Grid(rows):
                for row in rows:
                    yield tuple(span for cell in row for span in (Span(" | "), *cell))[1:]


@cache
def _parser() -> "MarkdownIt":
    """It is loaded only once a reply has some syntax."""
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(_WEB.fullmatch(url))

    parser = Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # An entity could spell a control character, or private words that masking would not know.
    # Without `newline`, breaks and indents stay in the text. `_spans` does the work of `inline`.
    parser.disable(["entity", "reference", "lheading", "newline", "inline"])
    parser.inline.ruler.before("escape", "not_markup", _keep_as_text)
    return parser


def _keep_as_text(state: "StateInline", silent: bool) -> bool:
    if match := _NOT_MARKUP.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _is_sound(node: "SyntaxTreeNode", written: str) -> bool:
    """The parser drops a row's surplus cells, and whatever is nested too deep.

    It also fills out short rows, so that a few lines can make a vast table.
    """
    if node.type == "paragraph":
        return True
    tokens = node.to_tokens()
    kept = "".join(it.content + "".join(it.info.split()[:1]) for it in tokens)
    is_whole = sum(map(str.isalnum, kept)) >= sum(map(str.isalnum, written))
    return is_whole and sum(it.type == "td_open" for it in tokens) <= len(written)


def _part(node: "SyntaxTreeNode") -> Part:
    match node.type:
        case "fence" | "code_block":
            return Listing(node.content.strip("\n"), node.info.strip() == "diff")
        case "blockquote":
            return Inset(tuple(map(_part, node.children)))
        case "bullet_list" | "ordered_list":
            items = zip(_numbers(node.children), node.children, strict=True)
            return List(tuple(Item(n, tuple(map(_part, it.children))) for n, it in items))
        case "table":
            rows = [row.children for section in node.children for row in section.children]
            styles = (str(cell.attrs.get("style", "left")) for cell in rows[0])
            aligns = tuple(style.removeprefix("text-align:") for style in styles)
            return Grid(tuple(tuple(map(_words, row)) for row in rows), aligns)
        case "heading":
            return Paragraph(emphasised(_words(node), "strong", "em"))
        case "hr":
            return Paragraph((Span("· · ·"),))
    return Paragraph(_words(node))


def _numbers(items: Sequence["SyntaxTreeNode"]) -> Sequence[int | None]:
    """As they were written, since the text may refer to them, unless all are the same."""
    if not items[0].info:
        return [None] * len(items)
    written = [int(item.info) for item in items]
    return written if len(set(written)) > 1 else range(written[0], written[0] + len(items))


def _words(node: "SyntaxTreeNode") -> Spans:
    return _spans(node.children[0].content)


@lru_cache(maxsize=2048)  # As a reply streams in, only its last paragraph is new.
def _spans(source: str) -> Spans:
    if not _INLINE_SYNTAX.search(source):
        return tuple(_with_addresses(source, ()))
    parser = _parser()
    return tuple(_marked(parser.inline.parse(source, parser, {}, [])))


def _marked(tokens: Sequence["Token"]) -> list[Span]:
    """A link's words are ordinary text, and its address follows them, so they cannot lie."""
    depths: Counter[str] = Counter()  # Of the marks that are open, in the order of their opening.
    links: list[tuple[Token, int]] = []  # Those that are open, and where their words start.
    spans: list[Span] = []
    for token in tokens:
        marks = tuple(depths)
        if token.type == "link_open":
            links.append((token, len(spans)))
        elif token.type == "link_close":
            link, start = links.pop()
            is_bare = link.info == "auto" or text_of(spans[start:]) in ("", link.attrs["href"])
            spans[start if is_bare else len(spans) :] = _address(link, is_bare, marks)
        elif token.nesting:
            depths += Counter({token.tag: token.nesting})
        elif token.type == "image":
            about = " ".join([token.content, *map(str, token.attrs.values())])
            spans.append(Span(f"[image: {printable(one_line(about))}]", marks))
        elif token.type == "code_inline":
            spans.append(Span(token.content, (*marks, "code")))
        elif token.content:
            spans += (
                [Span(token.content, marks)] if links else _with_addresses(token.content, marks)
            )
    return spans


def _address(link: "Token", is_bare: bool, marks: tuple[str, ...]) -> Iterator[Span]:
    address, title = Span(str(link.attrs["href"]), (*marks, "a")), link.attrs.get("title")
    yield from [address] if is_bare else [Span(" (", marks), address, Span(")", marks)]
    if title:
        yield Span(f' "{printable(one_line(str(title)))}"', marks)


def _with_addresses(text: str, marks: tuple[str, ...]) -> Iterator[Span]:
    for n, piece in enumerate(_BARE_ADDRESS.split(text)):
        if piece:
            is_live = n % 2 and _WEB.fullmatch(piece)
            yield Span(piece, (*marks, "a") if is_live else marks)
