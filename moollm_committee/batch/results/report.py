"""report.html: one page with its charts drawn in, which loads nothing and runs no script."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TextIO

from moollm_committee.batch.judging import Judgement
from moollm_committee.batch.questions.rows import Row
from moollm_committee.batch.results import findings
from moollm_committee.batch.results.measures import Figures
from moollm_committee.batch.results.scores import Score
from moollm_committee.reports.writers.html import environment
from moollm_committee.text import plural

MOST_QUESTIONS = 500  # A longer table is better read in a spreadsheet.


def write_report(
    file: TextIO,
    summary: Figures,
    rows: Sequence[Row],
    scores: Sequence[Score],
    judgements: Sequence[Judgement],
) -> None:
    pages = environment(__package__, ".")
    pages.filters |= {"share": findings.share, "points": findings.points, "plural": plural}
    pages.filters["signed"] = findings.signed
    pages.filters["percent"] = lambda it: findings.NOTHING if it is None else f"{it:.0%}"
    judged = defaultdict(list)
    for judgement in judgements:
        judged[judgement.row, judgement.against].append(judgement)
    runs = (list(group) for _, group in groupby(scores, key=lambda score: score.row))
    file.writelines(
        pages.get_template("report.html").generate(
            summary,
            title=Path(summary["file"]).name,
            headline=findings.headline(summary),
            table=findings.table(summary),
            listed=zip(rows[:MOST_QUESTIONS], runs, strict=False),
            unlisted=len(rows[MOST_QUESTIONS:]),
            judgements=judged,
        )
    )
