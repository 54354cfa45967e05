"""The decision record as Markdown, laid out like an architecture decision record."""

import html
import re
from collections.abc import Iterable, Iterator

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
    Quote,
    Report,
    Round,
    Table,
)
from moollm_committee.reports.wording import status_in_words
from moollm_committee.text import fence_for, one_line, printable

# Only what could be read as syntax is escaped, so that the source stays readable too.
_SYNTAX = re.compile(
    r"""
      [\\`*\[\]<>|~$]
    | (?<![^\W_])_ | _(?![^\W_])     # An underscore within a word is harmless.
    | &(?=\#?\w+;) | :(?=//|\w+:) | (?<=www)\. | @  # Entities, links, emoji and mentions.
    | ^[-+=\#:] | \#(?=\#*$) | \{(?=[{%])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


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
    return _joined([header, _block(turn.lookups or ""), _quoted(_block(turn.body))])


def _block(block: Block) -> str:
    match block:
        case Items(blocks):
            return _list(map(_block, blocks))
        case Fields(pairs):
            return _joined(_field(label, value) for label, value in pairs)
        case Code(text, is_diff):
            fence = fence_for(text)
            return f"{fence}{'diff' if is_diff else 'text'}\n{printable(text).rstrip()}\n{fence}"
        case Quote(text, source):
            return _quoted(f"{_prose(text)}\n\n— {_line(source)}")
        case Table():
            return _table(block)
        case Folded(summary, body):
            return _details(summary, [_block(body)])
        case Arguments():
            return _joined([*_threads(block), *map(_prose, block.notes)])
        case Compound():
            return _block(block.parts())
    return _prose(block)


def _field(label: str, value: Block) -> str:
    lead = _line(label) and f"**{_line(label)}:**"
    gap = " " if isinstance(value, str) else "\n\n"
    return gap.join(filter(None, [lead, _block(value)]))


def _table(table: Table) -> str:
    if not table.rows:
        return ""
    head, body = table.head, table.rows
    if any(name.note for name, *_ in body):  # They can be long, and would bury the figures.
        head = [*head, "Notes"]
        body = [[name._replace(note=""), *rest, Cell(name.note)] for name, *rest in body]
    rows = [map(_line, head), ["---"] * len(head), *(map(_cell, row) for row in body)]
    return _joined(["\n".join(f"| {' | '.join(row)} |" for row in rows), _prose(table.caption)])


def _cell(cell: Cell) -> str:
    text, note = _line(cell.text), _line(cell.note)
    return (f"**{text}**" if cell.strong and text else text) + (note and f" ({note})")


def _threads(arguments: Arguments) -> Iterator[str]:
    lines = []
    for point in arguments.points:
        lead = _line(" ".join([point.case, point.id]))
        about = _line(f"{point.about}; {point.status}")
        lines.append(f"{'  ' * point.indent}- **{lead}:** {_line(point.text)} *({about})*")
    yield "\n".join(lines) or "The graph is empty."


def _list(items: Iterable[str]) -> str:
    bullets = [re.sub(r"\n(?=.)", "\n  ", f"- {item}") for item in items if item]
    return ("\n\n" if any("\n\n" in bullet for bullet in bullets) else "\n").join(bullets)


def _quoted(text: str) -> str:
    return text and "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _prose(text: str) -> str:
    """Paragraphs and line breaks are kept, and nothing else has any effect."""
    paragraphs = (filter(None, map(_line, it.splitlines())) for it in re.split(r"\n\s*\n", text))
    return _joined("\\\n".join(lines) for lines in paragraphs)


def _line(text: str) -> str:
    escaped = _SYNTAX.sub(r"\\\g<0>", printable(one_line(text)))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
