"""How often an embedded model's claim check agrees with the labels.

    python -m benchmarks.claims CLAIMS.jsonl dev|test|altered [MODEL]

Each line has a `split`, a `claim`, the `passage` that it cites, and `expected`, which is `yes` if
that supports the whole claim. A claim is put as a work, and passes unless a statement in it fails.
The split `altered` is in `altered.jsonl`, whose false claims have the words of true ones.
"""

import asyncio
import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks.ratio import Ratio, report
from moollm_committee.engine import statements
from moollm_committee.engine.replies import read_reply
from moollm_committee.messages import Message, ModelSettings, Request, Text
from moollm_committee.models.catalog import resolve
from moollm_committee.models.embedded.backend import Embedded
from moollm_committee.record import Passage
from moollm_committee.specs.config import Config
from tests.support.calling import Recorder

WORD_OVERLAP = {"dev": 74, "test": 35, "altered": 12}  # What it gets right, of 100, 50 and 24.


async def passes(backend: Embedded, work: str, source: str) -> bool:
    """The evaluator's call without a rubric. No statement's question depends on the rest of it."""
    found, answers = statements.statements(work, [Passage("source", 1, source)]), None
    if schema := statements.schema(found):
        messages = (Message("user", (Text(source, shared=True), Text(work, shared=True))),)
        request = Request(backend.model.id, messages, schema, ModelSettings())
        answers = read_reply(await backend.send(request, Recorder(), stream=False), schema)
    return all(supported for _, supported, _ in statements.judged(found, answers))


async def measure(path: Path, split: str, model: str = "local") -> list[Ratio]:
    backend = Embedded(resolve(model, Config(), None), None)
    await backend.prepare(Recorder())
    counts: Counter[tuple[bool, bool]] = Counter()
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if row["split"] == split:
            passed = await passes(backend, row["claim"], row["passage"])
            counts[row["expected"] == "yes", passed] += 1
    right, total = counts[True, True] + counts[False, False], counts.total()
    detail = (
        f"{right} of {total}; passed {counts[False, True]} that are not supported, "
        f"and failed {counts[True, False]} that are"
    )
    target = round((WORD_OVERLAP[split] + 1) / total, 2)
    return [Ratio("Claims judged as labelled", right / total, target, at_least=True, detail=detail)]


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[2] not in WORD_OVERLAP:
        sys.exit(__doc__)
    report(asyncio.run(measure(Path(sys.argv[1]), *sys.argv[2:])))
