import random

import pytest

from moollm_committee.rules.findings import SEVERITIES, findings
from moollm_committee.rules.listings import from_patch, numbered, place_of


def said(title, severity="medium", line=3, quote="x = y", file="a.py"):
    location = {"file": file, "line": line, "quote": quote, "found": line is not None}
    return {"title": title, "severity": severity, "location": location}


def by(**raised):
    return [{"by": seat, "findings": own} for seat, own in raised.items()]


def judging(seat, about, verdict, same_as=""):
    said = {"about": about, "verdict": verdict, "reason": "Because.", "same_as": same_as}
    return {"by": seat, "verdicts": [said]}


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        (said("The index is off by one.", "high"), True),
        (said("Index off by one", line=2, quote="a\nx = y"), True),
        (said("The name is not escaped"), False),
        (said("Index is off by one", line=9), False),
        (said("Index is off by one", file="b.py"), False),
    ],
)
def test_code_merges_like_titles_at_one_place(other, is_same):
    result = findings(by(ann=[said("Index is off by one")], bo=[other]))
    seats = sorted(sorted(it["raised_by"]) for it in result["findings"])
    assert seats == ([["ann", "bo"]] if is_same else [["ann"], ["bo"]])
    assert result["findings"][0]["severity"] == other["severity"]
    assert bool(result["to_judge"]) != is_same


def test_a_reviewer_can_say_that_two_are_one_and_both_wordings_are_kept():
    raised = by(ann=[said("Crash", "critical", line=None)], bo=[said("No guard", "low")])
    [one] = findings(raised, [judging("bo", "F1", "stands", "f2")])["findings"]
    assert (one["title"], one["severity"], one["found"]) == ("No guard", "critical", True)
    assert (one["raised_by"], one["duplicates"][0]["title"]) == (["bo", "ann"], "Crash")


def test_the_id_of_a_duplicate_is_not_used_again():
    raised = by(ann=[said("Crash", "high")], bo=[said("No guard")])
    earlier = findings(raised, [judging("ann", "F2", "stands", "F1")])
    assert findings(by(ann=[said("Leak", line=9)]), earlier=earlier)["latest"] == ["F3"]


@pytest.mark.parametrize(
    ("verdicts", "status", "blocks"),
    [
        ([], "unchallenged", True),
        (["unsure", "unsure"], "unchallenged", True),
        (["stands", "unsure"], "confirmed", True),
        (["overstated", "overstated"], "challenged", True),
        (["wrong", "unsure"], "challenged", True),
        (["wrong", "wrong"], "challenged", False),
    ],
)
def test_a_finding_is_marked(verdicts, status, blocks):
    judged = [judging(f"seat{n}", "F1", verdict) for n, verdict in enumerate(verdicts)]
    [one] = findings(by(ann=[said("Crash")]), judged, fail_on="medium")["findings"]
    assert (one["status"], one["blocks"]) == (status, blocks)


def test_whatever_is_said_no_finding_or_author_is_lost_and_the_gravest_lead():
    for seed in range(200):
        chance, result, titles = random.Random(seed), None, []
        for _ in range(2):
            raised = {
                seat: [
                    said(
                        chance.choice("abcd"),
                        chance.choice(SEVERITIES),
                        chance.choice([1, 2, None]),
                    )
                    for _ in range(chance.randrange(4))
                ]
                for seat in ("ann", "bo", "cy")
            }
            titles += [(seat, it["title"]) for seat, own in raised.items() for it in own]
            waiting = findings(by(**raised), earlier=result)
            verdicts = [
                judging(seat, id, chance.choice(["stands", "wrong"]), f"F{chance.randrange(12)}")
                for seat, ids in waiting["to_judge"].items()
                for id in ids
            ]
            result = findings(by(**raised), verdicts, result)
        every = result["findings"]
        kept = [(it["raised_by"][0], it["title"]) for it in every]
        kept += [(twin["seat"], twin["title"]) for it in every for twin in it["duplicates"]]
        assert sorted(kept) == sorted(titles)
        assert all({it["seat"] for it in one["duplicates"]} <= {*one["raised_by"]} for one in every)
        ranks = [SEVERITIES.index(it["severity"]) for it in every]
        assert ranks == sorted(ranks) and len({it["id"] for it in every}) == len(every)


TEXT = "i += 1\nkeep(this, value)\nrate = new_rate * 2\ni += 1\n"
PATCH = "--- a\n+++ b\n@@ -1,4 +1,4 @@\n i += 1\n keep(this, value)\n--- gone\n-rate = old_rate\n"
PATCH += "+rate = new_rate * 2\n+i += 1\n\\ No newline at end of file\n"


@pytest.mark.parametrize(
    ("quote", "near", "place"),
    [
        ("i += 1", 1, {"line": 1}),
        ("i += 1", None, {"line": 4}),
        ("1| i += 1", 4, {"line": 1}),
        ("+rate = new_rate * 2", 99, {"line": 3}),
        ("`new_rate * 2`", None, {"line": 3}),
        ("-4| rate = old_rate\n+3| rate = new_rate * 2", None, {"line": 3}),
        ("rate = old_rate", None, {"line": 3, "old_line": 4}),
        ("-- gone", None, {"line": 3, "old_line": 3}),
        ("keep(this, value)\n-- gone", None, {"line": 3, "old_line": 3}),
        ("i +", 1, {"found": False}),
        ("", 1, {"found": False}),
        ("rate = new_rate * 3", 3, {"found": False}),
    ],
)
def test_a_quotation_is_placed(quote, near, place):
    assert place_of(quote, TEXT, from_patch(PATCH), near) == {"found": True} | place


def test_a_very_long_line_takes_several_rows_with_one_number():
    rows = numbered("a\n\n" + "b" * 4500).split("\n")
    assert [row[:3] for row in rows] == ["1| ", "2| ", "3| ", "3| ", "3| "]
    assert "".join(row[3:] for row in rows[2:]) == "b" * 4500
