import random

import pytest

from moollm_committee.record import Passage
from moollm_committee.rules.passages import PassageIndex, sentences, split

PARTS = [
    "rent",
    "Due.",
    "Mr.",
    "3.5",
    "\n",
    "\n\n",
    "\r\n",
    "  ",
    "\t",
    "終わり。",
    "x" * 50,
    "Why?",
]


def closest(text, *sources):
    index = PassageIndex(Passage("a.md", n, it) for n, it in enumerate(sources, 1))
    return [it.text for it in index.closest(text)]


@pytest.mark.parametrize("cut", [sentences, split])
def test_passages_are_bounded_lose_nothing_and_know_their_line(cut):
    chance = random.Random(1)
    for _ in range(200):
        text = "".join(it + chance.choice(["", " "]) for it in chance.choices(PARTS, k=30))
        size, reached = chance.randint(1, 80), 0
        for passage in cut(Passage("a.md", 7, text), size):
            start = text.index(passage.text, reached)
            assert not text[reached:start].strip()
            assert 0 < len(passage.text) <= size
            assert (passage.file, passage.line) == ("a.md", 7 + text.count("\n", 0, start))
            reached = start + len(passage.text)
        assert not text[reached:].strip()


def test_a_sentence_does_not_end_at_a_title_an_initial_or_a_decimal_point():
    said = [
        'Dr. J. Lee said "Never."',
        "It costs $3.50, i.e. too much.",
        "Why?",
        "高い。",
        "買う。",
    ]
    assert [it.text for it in sentences(Passage("a.md", 1, " ".join(said)), 400)] == said


def test_short_lines_share_a_passage():
    found = split(Passage("a.md", 1, "One.\nTwo.\n\nThree and four.\n"), 16)
    assert found == [Passage("a.md", 1, "One.\nTwo."), Passage("a.md", 4, "Three and four.")]


def test_a_rare_word_outweighs_a_common_one_and_strangers_are_left_out():
    found = closest("the overage", "the rent", "the lease", "overages apply", "nothing else")
    assert found == ["overages apply", "the rent", "the lease"]


def test_the_first_passages_cover_the_text_between_them():
    sources = ["monthly rent rises", "monthly rent rises again", "parking"]
    assert closest("monthly rent rises, and parking", *sources)[:2] == [sources[0], "parking"]


@pytest.mark.parametrize(
    ("text", "source"),
    [("$48,000", "48000 a year"), ("CAFÉ", "a cafe"), ("家賃が高い", "今月の家賃は十万円")],
)
def test_spelling_and_script_do_not_hide_a_passage(text, source):
    assert closest(text, "47,999 others", source) == [source]
