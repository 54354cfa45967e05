"""The names in a batch's folder. Its results hold answers, and private words unmasked."""

import os
from pathlib import Path

LEDGER = "batch.db"
RESULTS = ("results.jsonl", "results.csv", "summary.json", "report.html")
RECORDS = "report-records"  # Not "records", which a project that is its own --out may well have.


def is_batch_folder(path: Path) -> bool:
    return os.path.lexists(path / LEDGER)


def is_batch_result(path: Path) -> bool:
    return path.name in (*RESULTS, RECORDS, "files") and is_batch_folder(path.parent)
