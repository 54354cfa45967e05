"""A workspace of 10,000 files: a search against ripgrep's, and indexing against a tenth of it."""

import random
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from timeit import repeat
from unittest import mock

from benchmarks.growth import TARGET, Job, afresh, seconds
from benchmarks.loopback import scratch
from benchmarks.ratio import Ratio, report
from moollm_committee.git import git
from moollm_committee.project.attachments.screen import Policy
from moollm_committee.project.workspace import cache
from moollm_committee.project.workspace.files import Workspace
from moollm_committee.project.workspace.visibility import SETTLED_SECONDS

FILES = 10_000

_LETTERS = random.Random(0)
WORDS = ["".join(_LETTERS.choices("aeioubcdfgklmnprt", k=4 + n % 5)) for n in range(20_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "an identifier": f"{WORDS[30]}_{WORDS[200]}",
    "a rare word": WORDS[10_000],
    "the commonest word": WORDS[0],
    "a word that is nowhere": "zyzzyva",
    "six words": " ".join(WORDS[rank] for rank in (0, 3, 20, 100, 500, 3_000)),
}


@contextmanager
def own_cache() -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(cache, "index_folder", lambda: Path(folder)),
    ):
        yield


def indexed(root: Path) -> Workspace:
    workspace = Workspace(root, [], root, Policy())
    workspace.index(lambda done, total: None)
    return workspace


def repository(files: int) -> Path:
    """Modules of about 4 KB, whose words are as unevenly common as a language's."""
    chance, root = random.Random(files), Path(f"repository{files}").absolute()
    function = 'def {}_{}({}, {}):\n    """{} {} {} {} {} {}."""\n    return {}.{}({}_{})\n\n'
    for n in range(files):
        path = root / WORDS[n % 100] / f"{WORDS[n]}{n}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text((function * 30).format(*chance.choices(WORDS, cum_weights=_ZIPF, k=420)))
    git(root, "init")
    time.sleep(SETTLED_SECONDS)
    return root


def index_anew(root: Path) -> None:
    with own_cache():
        indexed(root).close()


def resident_megabytes(job: Job) -> float:
    """tracemalloc does not see what SQLite takes."""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    job()
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def growth(small: Path, large: Path) -> Iterator[Ratio]:
    index_anew(repository(5))  # Loads the libraries.
    jobs = [partial(index_anew, root) for root in (small, large)]
    label = f"to index {FILES:,} files, over {FILES // 10:,}"
    less, more = (min(afresh(seconds, job) for _ in range(2)) for job in jobs)
    yield Ratio(f"Time {label}", more / less, TARGET, detail=f"{more:.1f} s")
    less, more = (afresh(resident_megabytes, job) for job in jobs)
    yield Ratio(f"Memory {label}", more / less, TARGET, detail=f"{more:.0f} MB")


def against_ripgrep(root: Path) -> Iterator[Ratio]:
    with own_cache(), closing(indexed(root)) as workspace:
        for name, query in QUERIES.items():
            command = ["rg", "--no-config", "-niF", *(f"-e{word}" for word in query.split()), root]
            ripgrep = partial(subprocess.run, command, stdout=subprocess.PIPE)
            jobs = partial(workspace.search, query), ripgrep
            ours, theirs = (min(repeat(job, number=1, repeat=7)) for job in jobs)
            detail = f"{ours * 1000:.0f} ms, and {theirs * 1000:.0f} ms"
            yield Ratio(f"A search for {name}, over ripgrep's", ours / theirs, 2, detail=detail)


if __name__ == "__main__":
    with scratch():
        tenth, whole = repository(FILES // 10), repository(FILES)
        report(growth(tenth, whole))
        if shutil.which("rg"):
            report(against_ripgrep(whole))
        else:
            print("ripgrep is not installed, so searches were not timed against it.")
