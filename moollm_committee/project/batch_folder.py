"""The names in a batch's folder. Its results hold answers, and private words unmasked."""

import os
from pathlib import Path

LEDGER = "batch.db"
RESULTS = ("results.jsonl", "results.csv", "summary.json", "report.html")


def is_batch_folder(path: Path) -> bool:
    return os.path.lexists(path / LEDGER)


def is_batch_result(path: Path) -> bool:
    return path.name in (*RESULTS, "files") and is_batch_folder(path.parent)
