"""Blocks as Rich text. Nothing is parsed as markup, so any text stays literal."""

from collections.abc import Iterable, Iterator

from rich import table as rich
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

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
    Quote,
    Round,
    Section,
    Table,
)
from moollm_committee.reports.writers.indenting import KeepIndent
from moollm_committee.text import printable

WIDTH = 100  # Of a text file.


def write(blocks: Iterable[Block | Round]) -> str:
    console = Console(width=WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        for block in blocks:
            console.print(draw(block))
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def draw(*blocks: Block | Round) -> RenderableType:
    return Group(*map(_draw, blocks))


def literal(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def heading(text: str) -> Text:
    return literal(f"\n{text}", "bold underline")


def _draw(block: Block | Round) -> RenderableType:
    match block:
        case Line(text, style):
            return literal(text, style)
        case Section(title, body):
            return Group(heading(title), _indented(body))
        case Round():
            return Group(heading(block.title), *_round(block), *map(_draw, block.notes))
        case Contribution():
            parts = filter(None, [block.lookups, block.body])
            return Group(*[_header(block)] * bool(block.speaker), *map(_indented, parts))
        case Table(look="options"):
            return _draw(_as_list(block))
        case Table(in_words=""):
            return _table(block)
    return KeepIndent(Text("\n").join(_lines(block)))


def _indented(block: Block) -> RenderableType:
    return Padding(_draw(block), (0, 0, 0, 2))


def _lines(block: Block) -> list[Text]:
    match block:
        case Fields(pairs):
            return [line for label, value in pairs for line in _field(label, value)]
        case Items(blocks):
            return [line for item in blocks for line in _led(Text("- "), _lines(item))]
        case Table(in_words="", rows=rows):
            return [Text("  ").join(map(_cell, row)) for row in rows]
        case Folded(summary):
            return [literal(f"▸ {summary}", "dim")]
        case Compound():
            return _lines(block.parts())
        case Table(in_words=text) | Arguments(in_words=text) | Code(text):
            pass
        case Quote(quoted, source):
            text = f'"{quoted}" ({source})'
        case _:
            text = block
    return [literal(line) for line in text.splitlines()]


def _field(label: str, value: Block) -> list[Text]:
    if not label:
        return _lines(value)
    if isinstance(value, str | Quote):
        return _led(Text.assemble(literal(f"{label}:", "dim"), " "), _lines(value))
    return _led(Text.assemble(literal(f"{label}:", "dim")), [Text(), *_lines(value)])


def _led(lead: Text, lines: list[Text]) -> list[Text]:
    """The first line follows `lead`, and the others are indented under it."""
    return [Text.assemble("  " if n else lead, line) for n, line in enumerate(lines or [Text()])]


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
        last = literal(result.text) if result else literal(name.note, "dim")
        texts = [_cell(name._replace(note="")), *map(_cell, cells), *[last] * bool(last)]
        grid.add_row(*texts, style=result.style if result else "")
    return grid


def _as_list(table: Table) -> Items:
    """Columns of sentences are too narrow to read in a terminal."""
    labels = ["", *table.head[1:]]
    return Items(
        [Fields([*zip(labels, (it.text for it in row), strict=True)]) for row in table.rows]
    )


def _cell(cell: Cell) -> Text:
    text = literal(cell.text, f"bold {cell.colour}" if cell.strong or cell.colour else "")
    return Text.assemble(text, literal(cell.note and f"  {cell.note}", "italic"))
