"""A model's Markdown as lines of Rich text that fit a width.

The console redraws a reply as it streams in, so each part's lines are cached. Don't change them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from moollm_committee.reports.prose import (
    Grid,
    Inset,
    Item,
    List,
    Listing,
    Paragraph,
    Part,
    Parts,
    Span,
    Spans,
    emphasised,
    text_of,
)
from moollm_committee.reports.writers.indenting import led, wrapped

BAR = Text.assemble(("│ ", "dim"))

# No words are dim or both bold and coloured, which is how a record shows its own.
_STYLES = {
    "strong": Style(bold=True),
    "em": Style(italic=True),
    "s": Style(strike=True),
    "code": Style(color="cyan", bold=False),
    "a": Style(underline=True, bold=False),
}
_CHANGES = {"+": "green", "-": "red"}
_FOLD = Text.assemble(("↪ ", "dim"))
_NARROWEST = 8  # However deep a part is nested.
_LONG_WORD = 16  # A longer one is broken before a table gives up its columns.
_GAP = 2


def styled(spans: Spans) -> Text:
    text = Text()
    for span in spans:
        link = Style(link=span.text if "a" in span.marks else None)
        text.append(span.unstyled, Style.chain(link, *map(_STYLES.__getitem__, span.marks)))
    return text


def lines(parts: Parts, width: int, tight: bool = False) -> list[Text]:
    """If `tight`, a list follows straight on from what introduces it."""
    drawn: list[Text] = []
    for part in parts:
        if drawn and not (tight and isinstance(part, List)):
            drawn.append(Text())
        drawn += _part(part, max(width, _NARROWEST))
    return drawn


@lru_cache(maxsize=1024)
def _part(part: Part, width: int) -> Sequence[Text]:
    match part:
        case Paragraph(spans):
            written = styled(spans).split(allow_blank=True)
            return [line for whole in written for line in wrapped(whole, width)]
        case Listing():
            return led("  ", "  ", list(_code(part, width - 2)))
        case Inset(parts):
            return led(BAR, BAR, lines(parts, width - 2))
        case List(items):
            return list(_list(items, width))
        case Grid():
            return _grid(part, width)


def _code(listing: Listing, width: int) -> Iterator[Text]:
    """A long line goes on under its own indent, after a mark."""
    for line in listing.code.expandtabs(4).split("\n"):
        code = Text.assemble((line, _CHANGES.get(line[:1], "") if listing.is_diff else "cyan"))
        first, *rest = [code] if code.cell_len <= width else wrapped(code, width - len(_FOLD))
        yield first
        for piece in rest:
            indent = len(piece) - len(piece.plain.lstrip())
            yield Text.assemble(piece[:indent], _FOLD, piece[indent:])


def _list(items: Sequence[Item], width: int) -> Iterator[Text]:
    marks = ["• " if item.number is None else f"{item.number}. " for item in items]
    indent = max(map(len, marks))
    for mark, item in zip(marks, items, strict=True):
        yield from led(mark.rjust(indent), " " * indent, lines(item.parts, width - indent, True))


def _grid(grid: Grid, width: int) -> list[Text]:
    head, *body = grid.rows
    widths = _widths(grid, width - _GAP * (len(head) - 1))
    if not widths:
        return _spaced([_record(head, row, width) for row in body or [head]])
    rule = Text.assemble(((" " * _GAP).join("─" * it for it in widths), "dim"))
    top = _row(tuple(emphasised(cell, "strong") for cell in head), widths, grid.aligns)
    return [*top, rule, *_spaced([_row(row, widths, grid.aligns) for row in body])]


def _widths(grid: Grid, room: int) -> tuple[int, ...] | None:
    """The widest columns give way first. None, if even their words do not fit."""
    least, widths = [], []
    for column in zip(*grid.rows, strict=True):
        texts = [text_of(cell).expandtabs(4) for cell in column]
        longest = max((cell_len(word) for text in texts for word in text.split()), default=1)
        least.append(min(longest, _LONG_WORD))
        widths.append(min(max(1, *map(cell_len, texts)), room))
    if sum(least) > room:
        return None
    for _ in range(sum(widths) - room):
        yielding = (n for n, it in enumerate(widths) if it > least[n])
        widths[max(yielding, key=widths.__getitem__)] -= 1
    return tuple(widths)


@lru_cache(maxsize=1024)
def _row(row: tuple[Spans, ...], widths: tuple[int, ...], aligns: tuple[str, ...]) -> list[Text]:
    cells = (_part(Paragraph(cell), width) for cell, width in zip(row, widths, strict=True))
    return [
        Text(" " * _GAP).join(map(_aligned, line, widths, aligns))
        for line in zip_longest(*cells, fillvalue=Text())
    ]


def _aligned(text: Text, width: int, align: str) -> Text:
    spare = width - text.cell_len
    before = {"right": spare, "center": spare // 2}.get(align, 0)
    return Text.assemble(" " * before, text, " " * (spare - before))


def _record(head: Sequence[Spans], row: Sequence[Spans], width: int) -> list[Text]:
    """A row of a table that is too wide, with each cell under the last and after its heading."""
    drawn = []
    for label, cell in zip(head, row, strict=True):
        lead = (*emphasised(label, "strong"), Span(": ")) if label and row is not head else ()
        drawn += led("", "  ", _part(Paragraph(lead + cell), width - 2))
    return drawn


def _spaced(rows: Iterable[Sequence[Text]]) -> list[Text]:
    """Rows of several lines need a blank one between them."""
    rows = list(rows)
    gap = [Text()] if any(len(row) > 1 for row in rows) else []
    return [line for row in rows for line in (*gap, *row)][len(gap) :]
