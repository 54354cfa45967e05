"""How well the embedded model debates and grades: `python -m benchmarks.quality debates|grading`.

`debates` prints each vote beside its words, for a reader to say whether they match.
"""

import asyncio
import sys
from pathlib import Path
from statistics import mean

import yaml

from benchmarks.loopback import scratch
from moollm_committee.plain_text import outline
from moollm_committee.rules.health import copying
from moollm_committee.runs import Client, Run, RunOptions

CASES = yaml.safe_load(Path(__file__).with_name("cases.yml").read_text("utf-8"))
GRADE_ONLY = """
inputs: {work: data}
roles: {nobody: 1}
steps:
  - {id: report, compute: first, with: {of: work}}
  - {stop: graded, deliverable: report}
"""


async def finished(stage: str | None = None, **choices: object) -> Run:
    async with Client() as client:
        run = await client.start(
            client.plan(RunOptions(model="local", seed=1, max_revisions=0, **choices))
        )
        await run.advance(stage=stage)
        return run


def copied(run: Run) -> list[float]:
    """For each member's turn after the first, the share of it that was said before."""
    turns = (it for it in run.state.record if it.kind == "turn" and run.state.seats[it.by].member)
    said = [" ".join(it.value.get(key, "") for key in ("statement", "reason")) for it in turns]
    return [copying(words, said[:n]) for n, words in enumerate(said) if n]


def debates() -> None:
    shares = []
    for case in CASES["cases"][1:4]:  # The prompts were tuned on the other two.
        run = asyncio.run(finished("DEBATE", question=case["question"], protocol="quick"))
        print(f"\n{case['question']}")
        for entry in (entry for entry in run.state.record if entry.kind == "turn"):
            print(f"- {entry.by}:", outline(entry.value).replace("\n", " | "), flush=True)
        shares += copied(run)
    print(f"\nCopied from earlier turns: {mean(shares):.0%} of four-word runs, {len(shares)} turns")


def grading() -> None:
    Path("grade.yml").write_text(GRADE_ONLY)
    cases, right = CASES["cases"], 0
    for case, other in zip(cases, [*cases[1:], cases[0]], strict=True):
        totals = []
        for work in (case["sound"], CASES["empty"], other["sound"]):
            given = {
                "question": case["question"],
                "protocol": "grade.yml",
                "inputs": {"work": work},
            }
            totals.append(asyncio.run(finished(**given)).outcome.evaluation.weighted_total)
        sound, *poor = totals
        right += sum(sound > total for total in poor)
        print("sound {}, empty {}, off topic {}".format(*totals), flush=True)
    print(f"The sound work ranks higher in {right} pairs of {2 * len(cases)}")


if __name__ == "__main__":
    with scratch():
        {"debates": debates, "grading": grading}[sys.argv[1]]()
