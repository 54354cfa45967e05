"""The one model of a document. Each writer renders its `Prose`, and escapes all other text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from moollm_committee.reports.arguments import Arguments
from moollm_committee.reports.prose import Prose as Prose


class Items(NamedTuple):
    blocks: Sequence["Block"]


class Fields(NamedTuple):
    """One block after another, each under its label if it has one."""

    pairs: Sequence[tuple[str, "Block"]]


class Code(NamedTuple):
    text: str
    is_diff: bool = False


class Quote(NamedTuple):
    text: str
    source: str
    doubtful: bool = False


class Cell(NamedTuple):
    text: str = ""
    note: str = ""
    tone: str = ""  # The colour of its mark, by the name that the style sheet gives it.
    share: float | None = None  # How full its mark is, from 0 to 1.
    strong: bool = False
    colour: str = ""  # That of the seat that it names.


class Table(NamedTuple):
    """The first cell of a row is its heading. `look` says how a page draws the others."""

    look: Literal["plain", "tally", "moves", "scores", "options"]
    head: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    in_words: str = ""  # The same as a few lines, for where a chart cannot be drawn.
    result: "Line | None" = None  # What the last row comes to, for where it has no marks.

    def as_list(self) -> Items:
        """An item for each row, for where its cells do not fit in columns."""
        labels = ["", *self.head[1:]]
        rows = (zip(labels, (cell.text for cell in row), strict=True) for row in self.rows)
        return Items([Fields(list(row)) for row in rows])


class Compound(ABC):
    """A block that is made of others. A writer with no form of its own for it writes those."""

    @abstractmethod
    def parts(self) -> "Block": ...


@dataclass(frozen=True)
class Line(Compound):
    text: str
    style: str = ""  # Such as "bold green".

    def parts(self) -> "Block":
        return self.text


@dataclass(frozen=True)
class Section(Compound):
    heading: str
    body: "Block"

    def parts(self) -> "Block":
        return Fields([(self.heading, self.body)])


class Folded(NamedTuple):
    """Its reader opens it if they want to. A terminal shows only the summary."""

    summary: str
    body: "Block"


@dataclass(frozen=True, kw_only=True)
class Contribution(Compound):
    """One entry of a transcript. If code made it, it has no speaker."""

    speaker: str
    colour: str
    body: "Block"
    alias: str = ""
    to: str = ""
    private: bool = False
    vote: Cell | None = None
    vote_in_words: str = ""
    lookups: Folded | None = None
    number: int = 0  # In a record, but not while the run is watched.
    revises: int | None = None

    @property
    def aside(self) -> str:
        asides = [self.alias and f"as {self.alias}", self.to and f"to {self.to}"]
        return ", ".join(filter(None, [*asides, "in private" * self.private]))

    def parts(self) -> "Block":
        return Fields([(self.speaker, self.vote_in_words), ("", self.body)])


Block = str | Items | Fields | Code | Quote | Table | Folded | Arguments | Compound


class Round(NamedTuple):
    number: int
    title: str
    strands: list[tuple[str, list[Contribution]]]  # Parallel branches have a caption.
    notes: list[Line]
    span: str  # The numbers of its entries.

    @property
    def speakers(self) -> dict[str, str]:
        """Their colours, by name."""
        return {it.speaker: it.colour for _, strand in self.strands for it in strand if it.speaker}


class Report(NamedTuple):
    """A decision record."""

    title: str
    question: str  # In full, if the title could not hold it.
    status: str
    date: str
    committee: str
    protocol: str
    verdict: Cell  # With the counts as its note.
    sides: str  # Who dissented or, if nothing won, who backed what.
    standing: str
    doubts: Block  # The facts that failed their check.
    lead: Block  # What the protocol puts under its headline.
    recommendation: Block
    conditions: Block
    alerts: list[str]
    sections: dict[str, Block]
    rounds: list[Round]
    notice: str
    seats: Table
    footnotes: list[str]
    kind: str = "Decision"
