"""Checks a work against its sources. The evaluator points, and code looks where it points."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import asdict

from moollm_committee.engine import prompts, statements
from moollm_committee.engine.schemas import closed
from moollm_committee.engine.sources import OWN_CALCULATION
from moollm_committee.messages import Schema, ToolCall
from moollm_committee.plain_text import type_of
from moollm_committee.rules import facts
from moollm_committee.rules.citations import file_meant
from moollm_committee.rules.facts import Calculation, Claim, Facts, Origin, TracedFigure
from moollm_committee.rules.figures import Figure, stated
from moollm_committee.rules.sources import Source, Sources, as_passages
from moollm_committee.seat_names import SEAT_FIELDS
from moollm_committee.text import fold, one_line, title

KEYS = ("claims", "figures", "calculation", "statements")  # Of the evaluator's reply.

_MOST_FIGURES = 60  # That the evaluator is asked about. Any more stay without a basis.
_LIKELY_CLAIMS = 12
_NOT_PROSE = (*SEAT_FIELDS, "choice", "stance")

_CLAIMS = f"""\
First check its facts. List each claim about the world that it relies on or that a reader would \
repeat: terms, prices, events, statistics, what a document or a piece of code says. Give one fact \
to an item, in the work's own words, and look hardest for one that no source holds. Its advice, \
its judgements and inferences, what it says of the debate, and whatever it marks as unknown or \
assumed are not claims. Any quotation in it that is marked NOT FOUND is one.
- supported: a source says so. Copy the sentence or the row that does, exactly: code looks for it. \
If the claim states a figure in digits that had to be worked out, give instead the calculation \
that prints it as the source, and no quote. A calculation supports nothing but figures.
- contradicted: a source says otherwise. Copy that passage.
- unsupported: no source says so, however likely it sounds.
- general: common knowledge that any expert would grant. A statistic, a study, or anything about \
the parties to this case never is.
The sources are the question, the files, and any section above that is headed "Source".

To work out a figure yourself, write "calculation", a Python script with no imports but math, and \
name it as "{OWN_CALCULATION}". Start from the sources' own numbers, never from the work's, and \
print each result in full, with a label. Code runs it and compares, allowing for rounding. A \
number that is written in the script does not count as a result."""
_FIGURES = f"""\
Code found no source for the figures below. Give the basis of each.
- {facts.CALCULATED}: it follows from the sources, and your calculation prints it.
- {facts.PROPOSED}: the work's own proposal, target or threshold, and not a statement of fact.
- {facts.ASSUMED}: an estimate or a scenario that the work plainly marks as its own.
- {facts.GENERAL}: common knowledge, as above.
- {facts.NO_BASIS}: none of these."""
_PICTURES = f"For what you can see in a picture, give its name as the source, or {facts.PICTURED}."
_PRIVATE = (
    "Some of its authors had sources that you may not see. List a claim that might come from "
    "those as unsupported, and hold it against the work nowhere else: code looks there."
)
_TEXT = {"type": "string"}
_CLAIM = closed(
    {
        "claim": _TEXT | {"minLength": 1},
        "source": _TEXT | {"description": "its name, or empty"},
        "quote": _TEXT | {"description": "copied exactly from the source, or empty"},
        "status": {"type": "string", "enum": list(facts.STATUSES)},
    }
)
_CLAIM_LIST: Schema = {"type": "array", "items": _CLAIM}


class FactCheck:
    """`work` holds the values to be checked. A `small` evaluator judges what code picks out."""

    def __init__(
        self, work: Sequence[Any], sources: Sources, pictures: Sequence[str], small: bool
    ) -> None:
        self._text = "\n\n".join(text for value in work for text in _under_headings(value))
        self._has_sources = bool(sources.all or pictures)
        self._sources = sources
        self._pictures = pictures
        self._small = small
        self._figures = stated(self._text)
        untraced = (it.written for it in self._figures if not sources.of_figure(it))
        self._untraced = list(dict.fromkeys(untraced))[:_MOST_FIGURES]

    def material(self, room: int) -> list[str]:
        """The sources that the evaluator is shown beside the question and the files."""
        return [] if self._small else list(map(_quoted, self._sources.bearing_on(self._text, room)))

    def task(self) -> str:
        if self._small or not self._has_sources:
            return ""
        has_private = any(it.reach == "private" for it in self._sources.all)
        listed = [_FIGURES, f"The figures: {json.dumps(self._untraced, ensure_ascii=False)}"]
        return prompts.sections(
            _CLAIMS,
            _PRIVATE * has_private,
            "\n".join(listed) if self._untraced else "",
            _PICTURES * bool(self._pictures),
        )

    def fields(self) -> dict[str, Schema]:
        """Its part of the reply's schema. The first field, if there is one, must be answered."""
        if not self._has_sources:
            return {}
        if self._small:
            asked = statements.schema(self._statements)
            return {"statements": asked} if asked else {}
        script = {"calculation": _TEXT | {"description": "Python, or empty"}}
        if not self._untraced:
            return {"claims": _CLAIM_LIST, **script}
        bases = [facts.NO_BASIS, facts.CALCULATED, facts.PROPOSED, facts.ASSUMED, facts.GENERAL]
        basis = {"type": "string", "enum": bases + [facts.PICTURED] * bool(self._pictures)}
        return {
            "claims": _CLAIM_LIST,
            "figures": {"type": "array", "items": closed({"figure": _TEXT, "basis": basis})},
            **script,
        }

    def script(self, reply: dict[str, Any]) -> ToolCall | None:
        """The calculation that a reply asks code to run."""
        cited = any(fold(it["source"]) == OWN_CALCULATION for it in reply.get("claims", ()))
        if (cited or facts.CALCULATED in _bases(reply).values()) and reply.get("calculation"):
            return ToolCall("", "calculate", json.dumps({"code": reply["calculation"]}))
        return None

    def result(self, reply: dict[str, Any], own: Source | None) -> tuple[Facts, list[str]]:
        """And what the evaluator pointed to that code could not find. `own` is its calculation."""
        sources = Sources([*self._sources.all, own]) if own else self._sources
        bases, slips = _bases(reply), []
        figures = {(it.written, it.sentence): _traced(it, sources, bases) for it in self._figures}
        if missed := [
            it.figure
            for it in figures.values()
            if it.basis == facts.NO_BASIS and bases.get(it.figure) == facts.CALCULATED
        ]:
            slips.append(f"Your calculation does not give {', '.join(dict.fromkeys(missed))}.")
        excused = {it.figure for it in figures.values() if it.basis != facts.NO_BASIS}
        claims = list(self._judged(reply, sources))
        for said in reply.get("claims", ()):
            claims.append(claim := self._verified(said, sources, excused))
            if said["status"] == facts.SUPPORTED != claim.status:
                slips.append(f'Code did not find what you gave for "{claim.claim}"')
        used = {it.source for it in (*claims, *figures.values())}
        calculations = {
            name: Calculation(it.code, it.text)
            for name, it in sources.calculations.items()
            if name in used and it.reach != "private"
        }
        found = Facts(
            claims=claims,
            figures=list(figures.values()),
            calculations=calculations,
            checked=self._has_sources,
        )
        return found, slips

    @cached_property
    def _statements(self) -> list[statements.Statement]:
        return statements.statements(self._text, as_passages(self._sources.all))

    def _judged(self, reply: dict[str, Any], sources: Sources) -> Iterator[Claim]:
        asked = self._statements if self._small and self._has_sources else []
        for statement, _, passage in statements.judged(asked, reply.get("statements")):
            origin = sources.of_private_claim(statement.text)
            if passage:
                whole = Origin(source=passage.file, quote=passage.text, found=True)
                origin = sources.of_quote(passage.text, passage.file) or whole
            yield _claim(statement.text, facts.SUPPORTED if origin else facts.UNSUPPORTED, origin)

    def _verified(self, said: dict[str, str], sources: Sources, excused: set[str]) -> Claim:
        claim, status, quote = said["claim"], said["status"], said["quote"]
        if status == facts.GENERAL and not sources.of_private_claim(claim):
            return _claim(claim, status, None)
        written = OWN_CALCULATION if fold(said["source"]) == OWN_CALCULATION else said["source"]
        name = file_meant(written, [*(it.name for it in sources.all), *self._pictures], None)
        origin = sources.of_quote(quote, name) if status != facts.UNSUPPORTED else None
        if not origin and name in self._pictures:
            origin = Origin(source=name, quote=quote)
        if status == facts.CONTRADICTED:
            return _claim(claim, status, origin or Origin(source=name, quote=quote))
        calculation = sources.calculations.get(origin.source if origin else name)
        if status == facts.SUPPORTED and calculation:
            # A script can print any words, so it vouches for figures alone.
            figures = stated(claim, proposals=True)
            traced = [bool(sources.of_figure(it)) or it.written in excused for it in figures]
            origin = (origin or calculation.origin("", 1)) if figures and all(traced) else None
        origin = origin or sources.of_private_claim(claim)
        return _claim(claim, facts.SUPPORTED if origin else facts.UNSUPPORTED, origin)


def likely_wording(small: bool) -> tuple[str, dict[str, Schema]]:
    """About what the check adds to the evaluator's task and reply, before there is any work."""
    claims = _CLAIM_LIST | {"minItems": _LIKELY_CLAIMS}
    return ("", {}) if small else (prompts.sections(_CLAIMS, _FIGURES), {"claims": claims})


def with_faults_of(earlier: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
    """An evaluator that is asked to mend a quotation cannot thereby forget a false claim."""

    def faults(said: dict[str, Any]) -> list[Any]:
        return [it for it in said.get("claims", ()) if it["status"] in facts.FAILING]

    kept = [] if faults(reply) else faults(earlier)
    return reply | {"claims": [*kept, *reply.get("claims", ())]}


def _claim(claim: str, status: str, origin: Origin | None) -> Claim:
    return Claim(claim, status, **asdict(origin or Origin()))


def _bases(reply: dict[str, Any]) -> dict[str, str]:
    return {it["figure"]: it["basis"] for it in reply.get("figures", ())}


def _traced(figure: Figure, sources: Sources, bases: dict[str, str]) -> TracedFigure:
    if origin := sources.of_figure(figure):
        basis = facts.CALCULATED if origin.source in sources.calculations else facts.STATED
    else:
        basis = bases.get(figure.written, facts.NO_BASIS)
        basis = facts.NO_BASIS if basis == facts.CALCULATED else basis
    return TracedFigure(figure.written, figure.sentence, basis, **asdict(origin or Origin()))


def _under_headings(value: Any) -> Iterator[str]:
    """A heading such as "Next steps" shows that the figures under it are proposals."""
    if not isinstance(value, dict):
        yield from _prose(value)
        return
    for key, item in value.items():
        yield from (f"## {title(key)}", *_prose({key: item}))


def _prose(value: Any) -> Iterator[str]:
    """What its authors wrote in their own words, as they did any quotation that is not found."""
    if isinstance(value, str):
        yield value
    elif type_of(value) == "citation":
        yield from [] if value["found"] else [value["quote"]]
    elif isinstance(value, list):
        yield from (text for item in value for text in _prose(item))
    elif isinstance(value, dict):
        yield from _prose([it for key, it in value.items() if key not in ("_type", *_NOT_PROSE)])


def _quoted(source: Source) -> str:
    where = f", from line {source.line}" if source.line else ""
    code = f"{prompts.fenced(source.code)}\nIts output:\n" if source.code else ""
    return f"## Source: {one_line(source.name)}{where}\n{code}{prompts.fenced(source.text)}"
