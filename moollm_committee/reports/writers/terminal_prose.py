"""A model's Markdown as lines of Rich text that fit a width.

The console redraws a reply as it streams in, so each part's lines are cached. Don't change them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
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
    Spans,
    emphasised,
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
    for words, marks in spans:
        link = [Style(link=words)] if "a" in marks else []
        text.append(words, Style.chain(*map(_STYLES.__getitem__, marks), *link) if marks else None)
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
    """A long line is cut at the edge, and goes on under its own indent."""
    for line in listing.code.expandtabs(4).split("\n"):
        colour = _CHANGES.get(line[:1], "") if listing.is_diff else "cyan"
        first, *_ = chop_cells(line, width) or [""]
        yield Text.assemble((first, colour))
        indent = min(len(line) - len(line.lstrip()), width // 2 - 2)
        for piece in filter(None, chop_cells(line[len(first) :], width - indent - 2)):
            yield Text.assemble(" " * indent, _FOLD, (piece, colour))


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
        texts = ["".join(span.text for span in cell).expandtabs(4) for cell in column]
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
        lead = [styled(emphasised(label, "strong")), ": "] if label and row is not head else []
        first, *rest = wrapped(Text.assemble(*lead, styled(cell)), width - 2)
        drawn += [first, *(Text.assemble("  ", line) for line in rest)]
    return drawn


def _spaced(rows: Iterable[Sequence[Text]]) -> list[Text]:
    """Rows of several lines need a blank one between them."""
    rows = list(rows)
    gap = [Text()] if any(len(row) > 1 for row in rows) else []
    return [line for row in rows for line in (*gap, *row)][len(gap) :]
