"""How often a bug report, as a query, finds the file that its fix changed.

    python -m benchmarks.bug_reports REPORTS.jsonl REPOSITORIES

Each line has an `id`, an `issue` and a `file`. REPOSITORIES has a folder for each id, which holds
the repository as it was before the fix.
"""

import json
import sys
from contextlib import closing
from itertools import groupby
from pathlib import Path

from benchmarks.ratio import Ratio, report
from benchmarks.search import indexed, own_cache

TARGET = 22 / 32  # Plain BM25 over whole files gets 17.


def measure(reports: Path, repositories: Path) -> list[Ratio]:
    bugs = [json.loads(line) for line in reports.read_text("utf-8").splitlines()]
    first = among_five = 0
    for root, its_bugs in groupby(bugs, lambda bug: (repositories / bug["id"]).resolve()):
        with own_cache(), closing(indexed(root)) as workspace:
            for bug in its_bugs:
                passages = workspace.search(bug["issue"]).passages
                files = list(dict.fromkeys(passage.file for passage in passages))
                first += bug["file"] in files[:1]
                among_five += bug["file"] in files[:5]
    name = "Bug reports whose file is among the first five"
    detail = f"{among_five} of {len(bugs)}, and first for {first}"
    return [Ratio(name, among_five / len(bugs), TARGET, at_least=True, detail=detail)]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    report(measure(*map(Path, sys.argv[1:])))
