"""Blocks as Rich text. Nothing is parsed as Rich's markup, and only `Prose` as Markdown."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich import table as rich
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.styled import Styled
from rich.text import Text

from moollm_committee.reports import prose
from moollm_committee.reports.arguments import Arguments
from moollm_committee.reports.blocks import (
    Block,
    Cell,
    Code,
    Compound,
    Contribution,
    Fields,
    Folded,
    Items,
    Line,
    Prose,
    Quote,
    Round,
    Section,
    Table,
)
from moollm_committee.reports.writers import terminal_prose
from moollm_committee.reports.writers.indenting import led, wrapped
from moollm_committee.text import printable

WIDTH = 100  # Of a text file.
_UNWRAPPED = sys.maxsize  # For a line that is wrapped later, with what stands beside it.


def write(blocks: Iterable[Block | Round]) -> str:
    console = Console(width=WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        for block in blocks:
            console.print(draw(block))
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def draw(*blocks: Block | Round) -> RenderableType:
    """The margin is the record's own, so a model's words never start there."""
    return Group(*(_indented(it) if _is_bare_prose(it) else _draw(it) for it in blocks))


def literal(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def heading(text: str) -> Text:
    return literal(f"\n{text}", "bold underline")


@dataclass
class _Flowed:
    """A block that is laid out once its width is known."""

    block: Block

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for whole in _lines(self.block, options.max_width):
            for line in wrapped(whole, options.max_width):
                yield from Segment.apply_style(line.render(console), console.get_style(line.style))
                yield Segment.line()


def _is_bare_prose(block: Block | Round) -> bool:
    if isinstance(block, Fields):
        return any(not label and _is_bare_prose(value) for label, value in block.pairs)
    return isinstance(block, Prose)


def _draw(block: Block | Round) -> RenderableType:
    match block:
        case Line(text, style):
            return _words(text, style)
        case Section(title, body):
            return Group(heading(title), _indented(body))
        case Round():
            return Group(heading(block.title), *_round(block), *map(_draw, block.notes))
        case Contribution():
            parts = filter(None, [block.lookups, block.body])
            return Group(*[_header(block)] * bool(block.speaker), *map(_indented, parts))
        case Table(look="options"):  # Columns of sentences are too narrow to read.
            return _draw(block.as_list())
        case Table(in_words=""):
            return _table(block)
    return _Flowed(block)


def _indented(block: Block | Round) -> RenderableType:
    return Padding(_draw(block), (0, 0, 0, 2))


def _lines(block: Block, width: int) -> list[Text]:
    """Formatted prose is fitted to `width`. Other lines are left for the caller to wrap."""
    match block:
        case Fields(pairs):
            return [line for label, value in pairs for line in _field(label, value, width)]
        case Items(blocks):
            return [line for item in blocks for line in led("- ", "  ", _lines(item, width - 2))]
        case Table(in_words="", rows=rows):
            return [Text("  ").join(map(_cell, row)) for row in rows]
        case Folded(summary):
            return [literal(f"▸ {summary}", "dim")]
        case Compound():
            return _lines(block.parts(), width)
        case Quote():
            return _quote(block, width)
        case Prose():
            return terminal_prose.lines(prose.parse(block), width)
        case Table(in_words=text) | Arguments(in_words=text) | Code(text):
            pass
        case _:
            text = block
    return [literal(line) for line in text.splitlines()]


def _field(label: str, value: Block, width: int) -> list[Text]:
    if not label:
        return _lines(value, width)
    lead = Text.assemble(literal(f"{label}:", "dim"))
    text = value.text if isinstance(value, Quote) else value
    if not isinstance(text, str) or prose.is_formatted(text):
        return led(lead, "  ", [Text(), *_lines(value, width - 2)])
    return led(Text.assemble(lead, " "), "  ", _lines(value, _UNWRAPPED))


def _quote(quote: Quote, width: int) -> list[Text]:
    """Its source is in a style that a reply cannot have."""
    style = "yellow" if quote.doubtful else "dim"
    if prose.is_formatted(quote.text):
        bar = terminal_prose.BAR
        return [literal(quote.source, style), *led(bar, bar, _lines(quote.text, width - 2))]
    text = Text("\n").join(_lines(quote.text, _UNWRAPPED))
    source = literal(f"({quote.source})", style)
    return list(Text.assemble('"', text, '" ', source).split(allow_blank=True))


def _words(text: str, style: str = "") -> Text:
    if not isinstance(text, Prose):
        return literal(text, style)
    return Text.assemble(terminal_prose.styled(prose.flattened(text)), style=style)


def _header(said: Contribution) -> Text:
    return Text.assemble(
        literal(said.speaker, f"bold {said.colour}"),
        literal(said.alias and f" ({said.alias})", f"dim {said.colour}"),
        literal(said.to and f" to {said.to}", said.colour),
        literal(", in private" * said.private, f"dim {said.colour}"),
        literal(said.vote_in_words and f"  {said.vote_in_words}", f"italic {said.colour}"),
    )


def _round(round: Round) -> Iterator[RenderableType]:
    for caption, strand in round.strands:
        if caption:
            yield literal(caption, "dim")
        for said in strand:
            grid = rich.Table.grid(padding=(0, 1))
            grid.add_column(justify="right", min_width=3, no_wrap=True)
            grid.add_column(overflow="fold")
            grid.add_row(literal(said.number, "dim"), _draw(said))
            if said.revises:
                grid.add_row("", literal(f"  (revises {said.revises})", "dim"))
            yield grid


def _table(table: Table) -> RenderableType:
    """A heading's note can be long, so it goes last."""
    grid = rich.Table.grid(padding=(0, 2))
    if table.head and not table.result:
        grid.add_row(*map(literal, table.head), style="bold")
    for row in table.rows:
        name, *cells = row
        result = table.result if row is table.rows[-1] else None
        last = literal(result.text) if result else _note(name.note)
        texts = [_cell(name._replace(note="")), *map(_cell, cells), *[last] * bool(last)]
        grid.add_row(*texts, style=result.style if result else "")
    return grid


def _note(note: str) -> RenderableType:
    return Styled(_Flowed(note), "dim") if prose.is_formatted(note) else _words(note, "dim")


def _cell(cell: Cell) -> Text:
    text = _words(cell.text, f"bold {cell.colour}" if cell.strong or cell.colour else "")
    return Text.assemble(text, "  " * bool(cell.note), _words(cell.note, "italic"))
