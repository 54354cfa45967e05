"""What the check of a work found: its claims and its figures, each with what lies behind it."""

from collections.abc import Iterator

from msgspec import Struct

from moollm_committee.text import one_line

GENERAL, SUPPORTED, CONTRADICTED, UNSUPPORTED = STATUSES = (
    "general", "supported", "contradicted", "unsupported",
)  # fmt: skip
FAILING = (CONTRADICTED, UNSUPPORTED)

# The basis of a figure. Code finds the first two, and the evaluator may grant one of the rest.
STATED, CALCULATED, NO_BASIS = "stated", "calculated", "none"
PROPOSED, ASSUMED, PICTURED = "proposed", "assumed", "pictured"

PRIVATE = "private knowledge"  # As a source, which is never quoted.


class Origin(Struct, frozen=True, kw_only=True):
    source: str = ""
    quote: str = ""
    found: bool = False  # Code found the quotation, or ran the calculation.
    line: int | None = None
    page: int | None = None

    @property
    def place(self) -> str:
        if self.page:
            return f"{self.source}, page {self.page}"
        return f"{self.source}, line {self.line}" if self.line else self.source


class Claim(Origin, frozen=True):
    claim: str
    status: str


class TracedFigure(Origin, frozen=True):
    figure: str  # As it was written.
    sentence: str
    basis: str


class Calculation(Struct, frozen=True):
    code: str
    output: str


class Facts(Struct, frozen=True, kw_only=True):
    claims: list[Claim] = []
    figures: list[TracedFigure] = []
    calculations: dict[str, Calculation] = {}  # Those that are a `source` above, by name.
    checked: bool | None = None  # False if there were no sources. The first release made no check.

    def without_source(self) -> list[str]:
        sourced = (STATED, CALCULATED, PROPOSED)
        return list(dict.fromkeys(it.figure for it in self.figures if it.basis not in sourced))

    def failures(self) -> list[str]:
        """Each fact that fails the work, by name."""
        return list(self._failures()) if self.checked else []

    def _failures(self) -> Iterator[str]:
        failed = [it for it in self.claims if it.status in FAILING]
        for it in failed:
            against = f' It says "{it.quote}" ({it.place}).' if it.found and it.quote else ""
            lead = "A source contradicts" if it.status == CONTRADICTED else "No source supports"
            yield f'{lead} "{one_line(it.claim)}"{against}'
        by_sentence: dict[str, list[str]] = {}
        for figure in self.figures:
            if figure.basis == NO_BASIS and not any(figure.figure in it.claim for it in failed):
                by_sentence.setdefault(figure.sentence, []).append(figure.figure)
        for sentence, figures in by_sentence.items():
            written = " or ".join(figures)
            yield f'No source or calculation gives {written}, in "{one_line(sentence)}"'
