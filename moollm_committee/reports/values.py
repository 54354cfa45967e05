"""Any value of the record as a block, chosen by the value's type."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, cast

from msgspec import convert

from moollm_committee.journal.events import Draft, LookedUp
from moollm_committee.journal.state import RunState
from moollm_committee.plain_text import fields, outline, type_of, where_found
from moollm_committee.record import Entry
from moollm_committee.reports import wording
from moollm_committee.reports.arguments import arrange
from moollm_committee.reports.blocks import (
    Block,
    Cell,
    Code,
    Fields,
    Items,
    Line,
    Prose,
    Quote,
    Table,
)
from moollm_committee.reports.colours import NEUTRAL, colours
from moollm_committee.rules import graph_outline
from moollm_committee.rules.arguments import Graph
from moollm_committee.rules.facts import Facts
from moollm_committee.rules.votes import ABSTAIN
from moollm_committee.specs.protocols.types import Ask, Compute
from moollm_committee.text import number, plural, title

Value = dict[str, Any]

_OPTION_TONES = 6


class Values:
    def __init__(self, state: RunState) -> None:
        self.names = state.names
        self.rubric = state.plan.rubric
        self.colours = colours(state)
        self._state = state
        self._tones = {"yes": "for", "no": "against", ABSTAIN: "neutral"}

    def block(self, value: Any) -> Block:
        match type_of(value):
            case "citation":
                return Quote(value["quote"], where_found(value), doubtful=not value["found"])
            case "tally":
                table = self.tally(value["winner"], value["counts"], value["groups"])
                return table._replace(in_words=outline(value, self.names))
            case "evaluation":
                return self.grades([value], value)
            case "scorecard":
                return self.scorecard(value)
            case "graph":
                in_words = graph_outline.outline(value, labels=False)
                return arrange(cast(Graph, value), self.names)._replace(in_words=in_words)
            case "execution":
                return _execution(value)
            case "manifest":
                return Code(outline(value, self.names))
        if isinstance(value, dict):
            return self.fields(fields(value, self.names))
        if isinstance(value, list | tuple):
            if all(type(item) in (int, float) for item in value):
                return ", ".join(map(number, value))
            return Items([self.block(item) for item in value])
        if isinstance(value, str):
            return self.names.label(value) or self._in_words(value)
        return number(value) if isinstance(value, float) else outline(value)

    def fields(self, shown: Value) -> Fields:
        pairs = []
        for key, value in sorted(shown.items(), key=lambda field: field[0] not in ("by", "to")):
            is_plain = key in wording.PROSE or type_of(value) == "citation"
            label = "" if is_plain else self.names.label(key) or title(key)
            sure = wording.percent(value) if key == "confidence" else ""
            argument = self._argument(value) if key == "node" else None
            pairs.append(("", argument) if argument else (label, sure or self.block(value)))
        return Fields(pairs)

    def _in_words(self, text: str) -> str:
        is_code = text.isidentifier() and text not in self.names.options and text in self._codes
        return text.replace("_", " ") if is_code else Prose(text)

    @cached_property
    def _codes(self) -> set[str]:
        """The words that the protocol has a reply or an input choose from, such as `in_part`."""
        protocol = self._state.plan.protocol
        asks = (step for step in protocol.all_steps() if isinstance(step, Ask))
        enums = [it for step in asks for it in step.returns.parts() if it.kind == "enum"]
        lists = [it.choices or re.findall(r"'(\w+)'", it.source or "") for it in enums]
        return set().union(*lists, *(it.choices for it in protocol.inputs.values()))

    def _argument(self, id: Any) -> Quote | None:
        """A node of the latest graph in its own words, since its id tells a reader nothing."""
        for graph in (entry.value for entry in self._state.values("graph")[-1:]):
            for node in (it for it in graph["nodes"] if it["id"] == id):
                return Quote(
                    Prose(node["text"]), f"{self.name(node['by'])}; {graph['standings'][id]}"
                )
        return None

    def lookups_for(self, turn: Entry | Draft) -> list[LookedUp]:
        """Those of a fused call go with its first turn."""
        lookups = self._state.lookups
        if isinstance(turn, Draft):
            return lookups.get(turn.place, [])
        fused = (made for made in lookups.values() if not turn.slot and made[0].is_behind(turn))
        return lookups.get(turn.id) or next(fused, [])

    def name(self, id: str) -> str:
        return self.names.get(id, id)

    def seat(self, id: str) -> Cell:
        return Cell(self.name(id), colour=self.colours.get(id, NEUTRAL))

    def tone(self, choice: str) -> str:
        """A choice keeps one colour throughout a document."""
        return self._tones.setdefault(choice, f"option-{(len(self._tones) - 3) % _OPTION_TONES}")

    def vote(self, position: Mapping[str, Any]) -> Cell:
        choice, confidence = position["choice"], position.get("confidence")
        stance = position.get("stance")
        sure = wording.percent(confidence)
        # Plain support or opposition adds nothing to the choice.
        qualifier = "" if stance in (None, "support", "oppose") else title(stance).lower()
        note = ", ".join(filter(None, [qualifier, sure and f"{sure} sure"]))
        return Cell(self.names.of(choice), note, self.tone(choice), confidence if sure else None)

    def tally(
        self, winner: str | None, counts: dict[str, int], groups: dict[str, list[str]]
    ) -> Table:
        voters = sum(counts.values()) or 1
        rows = [
            [
                Cell(self.names.of(choice), strong=choice == winner),
                Cell(str(votes), tone=self.tone(choice), share=votes / voters),
                Cell(", ".join(map(self.name, groups.get(choice, ())))),
            ]
            for choice, votes in Counter(counts).most_common()
        ]
        return Table("tally", ["Choice", "Votes", "Who"], rows)

    def grades(self, attempts: Sequence[Value], explained: Value) -> Table:
        """Scores by criterion for each attempt, with the evaluator's reasons for one of them."""
        assert self.rubric
        criteria, threshold = self.rubric.criteria, explained["threshold"]
        weights = sum(criterion.weight for criterion in criteria.values())
        top = sum(criterion.weight * criterion.high for criterion in criteria.values()) / weights

        def score(points: float, most: float) -> Cell:
            tone = "for" if points >= threshold else "short"
            return Cell(number(points, 3), tone=tone, share=points / most)

        rows = []
        for name, said in explained["criteria"].items():
            failed = convert(explained, Facts).failures() if name == self.rubric.accuracy else []
            missed = (f"Not met: {check}" for check in said["missed"])
            why = Prose("\n".join([*failed, said["reason"], *missed]))
            scores = (score(it["criteria"][name]["score"], criteria[name].high) for it in attempts)
            rows.append([Cell(title(name) + " (required)" * criteria[name].required, why), *scores])
        totals = (
            score(it["weighted_total"], top)._replace(
                text=wording.total(it["weighted_total"], threshold), strong=True
            )
            for it in attempts
        )
        rows.append([Cell("Weighted total", strong=True), *totals])
        caption = f"{self.rubric.name}: the pass mark is {threshold:g}."
        if len(attempts) > 1:
            caption += f" The evaluator's reasons are for attempt {explained['attempt']}."
        head = ["Criterion", *(f"Attempt {it['attempt']}" for it in attempts)]
        passed = attempts[-1]["passed"]
        verdict = f"{'passes' if passed else 'falls short of'} {threshold:g}"
        if vetoed := attempts[-1].get("vetoed"):
            verdict = wording.vetoes(vetoed)
            caption += f" Whatever its total, attempt {attempts[-1]['attempt']} {verdict}."
        result = Line(verdict, "bold green" if passed else "bold yellow")
        return Table("scores", head, rows, caption, result=result)

    def scorecard(self, card: Value) -> Table:
        top = self._top_mark(card)
        out_of = f" out of {number(top)}" if top else ""
        marked = {critic for row in card["rows"] for critic in row["marks"]}
        critics = [seat for seat in self.names if seat in marked]

        def mark(points: float | None, tone: str = "neutral", strong: bool = False) -> Cell:
            if points is None:
                return Cell()
            share = points / top if top else None
            return Cell(number(points, 3), tone=tone, share=share, strong=strong)

        rows = []
        for row in card["rows"]:
            won = row["seat"] == card["winner"]
            place = "best" if won else "second" if row["seat"] == card["runner_up"] else ""
            marks = (mark(row["marks"].get(critic)) for critic in critics)
            mean = mark(row["mean"], "for" if won else "neutral", strong=True)
            rows.append([Cell(self.name(row["seat"]), place, strong=won), mean, *marks])
        head = ["Work by", "Mean", *map(self.name, critics)]
        return Table(
            "scores", head, rows, f"Each critic's mark{out_of}.", outline(card, self.names)
        )

    def _top_mark(self, card: Value) -> float | None:
        """The highest that the protocol allows in the field that this scorecard was made from."""
        state = self._state
        steps = {step.id: step for step in state.plan.protocol.all_steps()}
        for entry in (it for it in state.values("scorecard") if it.value == card):
            counting = steps[entry.step]
            written = counting.arguments.get("field", "") if isinstance(counting, Compute) else ""
            for source in filter(None, map(state.entries.get, entry.sources)):
                asking = steps.get(source.step)
                fields = asking.returns.fields if isinstance(asking, Ask) else {}
                if marked := fields.get(written.strip("'\" ") or "score"):
                    return marked.high
        return None


def graph_in_brief(graph: Value) -> str:
    standings = Counter(graph["standings"].values())
    counts = ", ".join(f"{count} {standing}" for standing, count in standings.most_common())
    return f"The graph holds {plural(len(graph['nodes']), 'argument')}{counts and ': '}{counts}."


def _execution(run: Value) -> Fields:
    if run["timed_out"] or run["exit_code"] is None:
        ending = "The command timed out." if run["timed_out"] else "The command was interrupted."
    else:
        ending = f"The command exited with code {run['exit_code']}."
    pairs: list[tuple[str, Block]] = [("", ending)]
    if run["output"].strip():
        pairs.append(("Output", Code(run["output"])))
    if run["diff"]:
        pairs += [("Changes", Code(run["diff"], is_diff=True)), ("To apply", Code(run["apply"]))]
    return Fields(pairs)
