"""How many planted false figures are listed as having no source, and how many true ones.

    python -m benchmarks.figures [WICE.jsonl]

With a path, it measures on the real claims and passages there instead.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from time import process_time
from timeit import repeat

from benchmarks.dossiers import Dossier, restates
from benchmarks.loopback import ROOT
from benchmarks.ratio import Ratio, report
from moollm_committee.rules.figures import SourceFigures, stated

CAUGHT, FLAGGED = 0.95, 0.05
SEEDS = range(1000, 1200)  # The code was written against other seeds.

Trial = tuple[str, bool]  # A kind of figure, and whether it was listed.


def is_listed(sentence: str, sources: SourceFigures) -> bool:
    return not all(map(sources.find, stated(sentence)))


def shares(name: str, trials: Iterable[Trial], false: bool, by_kind: bool) -> Iterator[Ratio]:
    total: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for kind, was_listed in trials:
        for key in (name, f"  {kind}")[: 1 + by_kind]:
            total[key] += 1
            listed[key] += was_listed
    for key, count in total.items():
        detail = f"{listed[key]:,} of {count:,}, {listed[key] / count:.1%}"
        yield Ratio(key, listed[key] / count, CAUGHT if false else FLAGGED, false, detail)


def planted(size: int, seeds: Iterable[int], by_kind: bool = False) -> Iterator[Ratio]:
    true, false, unlike_any, every = [], [], [], []
    for seed in seeds:
        dossier = Dossier(seed, size)
        sources = SourceFigures(dossier.sources)
        true += [(it.kind, is_listed(it.text, sources)) for it in dossier.true_sentences()]
        for kind, text, said in dossier.false_sentences():
            every.append(trial := (kind, is_listed(text, sources)))
            # One that happens to be another of the facts, in the same unit, does have a source.
            if any(restates(said, fact) for fact in dossier.facts):
                continue
            false.append(trial)
            if not any(restates(said, it._replace(unit=said.unit)) for it in dossier.without_units):
                unlike_any.append(trial)
    among = f"among {size:,} in the sources"
    yield from shares(f"False figures caught, {among}", false, True, by_kind)
    yield from shares("The same, less those that equal a bare number", unlike_any, True, False)
    yield from shares("The same, with those that equal another fact", every, True, False)
    yield from shares(f"True figures flagged, {among}", true, False, by_kind)


def real(path: Path) -> Iterator[Ratio]:
    """Claims that people judged to be supported, as they are and with one digit changed."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for split in "dev", "test":
        chance, true, false = Random(0), [], []
        for row in rows:
            if (row["split"], row["label"]) != (split, "supported"):
                continue
            claim, sources = row["claim"], SourceFigures([row["passage"]])
            figures = stated(claim)
            true += [("", not sources.find(it)) for it in figures]
            unsourced = {it.written for it in figures if not sources.find(it)}
            for number in re.finditer(r"\d+(?:[.,]\d+)*", claim):
                at = number.end() - 1
                digit = chance.choice([it for it in "123456789" if it != claim[at]])
                changed = stated(f"{claim[:at]}{digit}{claim[at + 1 :]}")
                if not any(it.start <= at < it.end and it.written in unsourced for it in figures):
                    listed = [it for it in changed if not sources.find(it)]
                    false.append(("", any(it.start <= at < it.end for it in listed)))
        yield from shares(f"Changed numbers caught, in {split}", false, True, False)
        yield from shares(f"Figures of supported claims flagged, in {split}", true, False, False)


def speed() -> None:
    chance = Random(0)
    table = "\n".join(
        f"north,{chance.randrange(10**6)},{chance.random() * 1000:.2f},2025-03-{n % 28 + 1:02}"
        for n in range(130_000)
    )
    manual = "".join(it.read_text("utf-8") for it in ROOT.glob("docs/*.md"))
    for name, text in ("prose", manual * (len(table) // len(manual))), ("CSV", table):
        check = partial(is_listed, "It is $987,654,321.", SourceFigures([text]))
        first, next_one = repeat(check, timer=process_time, number=1, repeat=2)
        size = f"{len(text) / 1e6:.1f} MB of {name}"
        print(f"{size}: {first:.1f} s for the first figure, {next_one * 1000:.1f} ms for the next")


if __name__ == "__main__":
    if sys.argv[1:]:
        report(real(Path(sys.argv[1])))
    else:
        report(planted(30, SEEDS))  # A brief and a small sheet.
        report(planted(120, SEEDS, by_kind=True))
        report(planted(1_200, SEEDS[:50]))
        speed()
