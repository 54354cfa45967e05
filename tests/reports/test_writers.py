"""Every writer takes every kind of block, and a new compound block needs no change to any."""

from dataclasses import dataclass
from html import unescape
from typing import get_args

import pytest

from moollm_committee.reports import blocks
from moollm_committee.reports.arguments import Arguments, Point
from moollm_committee.reports.blocks import (
    Cell,
    Code,
    Contribution,
    Fields,
    Folded,
    Items,
    Line,
    Quote,
    Section,
    Table,
)
from moollm_committee.reports.writers import html, markdown, terminal
from tests.support.replies import record

WORDS = "Rent <b>rises"


@dataclass
class Finding(blocks.Compound):
    title: str

    def parts(self):
        return Fields([("Finding", Quote(self.title, "lease.md"))])


SAMPLES = [
    WORDS,
    Items([WORDS]),
    Fields([("Label", Items([Fields([("Inner", WORDS)])]))]),
    Code(WORDS),
    Quote(WORDS, "lease.md"),
    Table("plain", ["Name"], [[Cell(WORDS)]]),
    Items([Table("plain", ["Name"], [[Cell(WORDS)]])]),
    Arguments(
        [Point("n1", WORDS, "Thesis", "claim", "defeated", False, 0, 1)], [], [], 1, 1, WORDS
    ),
    Folded(WORDS, WORDS),
    Line(WORDS, "bold"),
    Section("Heading", WORDS),
    Contribution(speaker="Maya", colour="red", body=WORDS),
    Finding(WORDS),
]


def test_the_samples_cover_every_kind():
    kinds = {*get_args(blocks.Block), *blocks.Compound.__subclasses__()} - {blocks.Compound}
    assert set(map(type, SAMPLES)) == kinds


@pytest.mark.parametrize("block", SAMPLES, ids=lambda block: type(block).__name__)
def test_its_words_reach_each_format_as_text(block):
    assert WORDS in terminal.write([block])
    assert WORDS in markdown.write(record(block)).replace("\\", "")
    page = html.write(record(block))
    assert WORDS in unescape(page) and WORDS not in page
