import json
from pathlib import Path

import pytest

from tests.support.command import YES_OR_NO


class Batches:
    """`committee batch` on the server's model, from questions.jsonl into out/."""

    def __init__(self, committee):
        self.committee = committee

    def write(self, rows, **shared):
        """`rows` is a list, or a number of questions like "Is 7 lucky?"."""
        if isinstance(rows, int):
            rows = [{"id": f"q{n}", "question": f"Is {n} lucky?"} for n in range(rows)]
        Path("questions.jsonl").write_text("".join(json.dumps(shared | r) + "\n" for r in rows))

    def arguments(self, *more, protocol="vote"):
        chosen = ("--protocol", protocol, "--size", "3") if protocol else ()
        given = [*self.committee.model, *YES_OR_NO, *chosen, *more]
        return ["batch", "questions.jsonl", "--out", "out", *given]

    def __call__(self, *more, **chosen):
        return self.committee(*self.arguments("--json", *more, **chosen))

    @property
    def results(self):
        return list(map(json.loads, Path("out/results.jsonl").read_text("utf-8").splitlines()))


@pytest.fixture
def batch(committee):
    return Batches(committee)
