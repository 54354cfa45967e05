"""The decision record as Markdown, laid out like an architecture decision record."""

import html
from collections.abc import Iterable, Iterator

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
    Prose,
    Quote,
    Report,
    Round,
    Table,
)
from moollm_committee.reports.wording import status_in_words
from moollm_committee.reports.writers import markdown_text
from moollm_committee.reports.writers.markdown_text import joined as _joined
from moollm_committee.reports.writers.markdown_text import line as _line
from moollm_committee.reports.writers.markdown_text import paragraphs as _prose
from moollm_committee.reports.writers.markdown_text import quoted as _quoted
from moollm_committee.text import one_line, printable


def write(document: Report) -> str:
    return _joined(_document(document)) + "\n"


def _document(document: Report) -> Iterator[str]:
    yield f"# {_line(document.title)}"
    facts = {
        "Status": status_in_words(document.status),
        "Date": document.date,
        "Committee": document.committee,
        "Protocol": document.protocol,
    }
    yield "\n".join(f"- **{label}:** {_line(fact)}" for label, fact in facts.items())
    yield _quoted(_prose(document.notice))
    yield f"## {document.kind}"
    yield _cell(document.verdict._replace(strong=True))
    yield _prose(document.sides)
    yield _prose(document.standing)
    yield _quoted(_block(document.doubts))
    yield from (_quoted(_prose(alert)) for alert in document.alerts)
    yield _block(document.lead)
    yield _block(document.recommendation)
    opening = {"Conditions": document.conditions, "The question in full": document.question}
    for heading, block in (*opening.items(), *document.sections.items()):
        if body := _block(block):
            yield f"## {_line(heading)}\n\n{body}"
    if document.rounds:
        yield "## Transcript"
        yield from map(_round, document.rounds)
    yield "## About this record"
    yield _table(document.seats)
    yield from map(_prose, document.footnotes)


def _round(round: Round) -> str:
    parts: list[str] = []
    for caption, turns in round.strands:
        parts += [caption and f"*{caption}*", *map(_turn, turns)]
    span = round.span and f" ({round.span})"
    return _details(round.title + span, [*parts, *map(_block, round.notes)])


def _details(summary: str, parts: Iterable[str]) -> str:
    summary = html.escape(printable(one_line(summary)))
    return _joined([f"<details>\n<summary>{summary}</summary>", *parts, "</details>"])


def _turn(turn: Contribution) -> str:
    who = f"**{turn.number}. {_line(turn.speaker)}".rstrip() + f"** {_line(turn.aside)}".rstrip()
    marks = [turn.vote and _cell(turn.vote), turn.revises and f"*revises {turn.revises}*"]
    header = " · ".join(mark for mark in (who, *marks) if isinstance(mark, str))
    return _joined([header, _block(turn.lookups or ""), _quoted(_block(turn.body, True))])


def _block(block: Block, set_off: bool = False) -> str:
    """A formatted reply is quoted, unless a list or a quotation has `set_off` it already."""
    match block:
        case Items(blocks):
            items = (_block(item, set_off=True) for item in blocks)
            return markdown_text.listed(("-", item) for item in items if item)
        case Fields(pairs):
            return _joined(_field(label, value, set_off) for label, value in pairs)
        case Code(text, is_diff):
            return markdown_text.code(text, is_diff)
        case Quote(text, source):  # No reply can write a tag, and so none can give itself a source.
            return _quoted(_joined([_prose(text), f"<sub>— {_line(source)}</sub>"]))
        case Table(look="options") if any(
            prose.is_formatted(it.text) for row in block.rows for it in row
        ):
            return _block(block.as_list())
        case Table():
            return _table(block)
        case Folded(summary, body):
            return _details(summary, [_block(body, set_off)])
        case Arguments():
            return _joined([_threads(block), *map(_prose, block.notes)])
        case Compound():
            return _block(block.parts(), set_off)
        case Prose() if not set_off and prose.needs_frame(block):
            return _quoted(_prose(block))
    return _prose(block)


def _field(label: str, value: Block, set_off: bool) -> str:
    lead = _line(label) and f"**{_line(label)}:**"
    if lead and isinstance(value, str) and not prose.is_formatted(value):
        return f"{lead} {_prose(value)}".rstrip()
    return _joined([lead, _block(value, set_off)])


def _table(table: Table) -> str:
    if not table.rows:
        return ""
    head, body = table.head, table.rows
    if any(name.note for name, *_ in body):  # They can be long, and would bury the figures.
        head = [*head, "Notes"]
        body = [[name._replace(note=""), *rest, Cell(name.note)] for name, *rest in body]
    rows = [map(_line, head), ["---"] * len(head), *(map(_cell, row) for row in body)]
    return _joined([markdown_text.table(rows), _prose(table.caption)])


def _cell(cell: Cell) -> str:
    note = _line(cell.note)
    return _line(cell.text, cell.strong) + (note and f" ({note})")


def _threads(arguments: Arguments) -> str:
    points = []
    for point in arguments.points:
        lead = f"**{_line(' '.join([point.case, point.id]))}:**"
        about = f"*({_line(f'{point.about}; {point.status}')})*"
        if prose.is_formatted(point.text):
            item = f"{lead} {about}\n{_quoted(_prose(point.text))}"
        else:
            item = f"{lead} {_prose(point.text)} {about}"
        points.append((f"{'  ' * point.indent}-", item))
    return markdown_text.listed(points) or "The graph is empty."
