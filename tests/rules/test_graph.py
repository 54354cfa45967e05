import json
import random
from copy import deepcopy
from functools import reduce

import pytest

from moollm_committee.rules.arguments import NODE_TYPES, RELATIONS, flaws
from moollm_committee.rules.graph import extend, merge, outline


def says(by, kind, text, target=None, relation=None):
    node = {"type": kind, "text": text, "target": target, "relation": relation}
    return {"by": by, "nodes": [node]}


def links(by, source, relation, target):
    return {"by": by, "links": [{"source": source, "relation": relation, "target": target}]}


def after(*turns, start=None):
    return reduce(extend, turns, start)


THESIS = says("advocate", "claim", "The cloud cuts costs.")
EVIDENCE = says("advocate", "evidence", "Gartner says so.", "n1")
LOCK_IN = says("adversary", "weakness", "Vendor lock-in.", "n1")
COUNTER = says("advocate", "counter", "A multi-cloud layer.", "n3")


def test_lock_in_defeats_the_claim_until_it_is_countered():
    attacked = after(THESIS, EVIDENCE, LOCK_IN)
    assert attacked["labels"] == {"n1": "OUT", "n2": "IN", "n3": "IN"}
    assert extend(attacked, COUNTER)["standings"] == {
        "n1": "attacked and held",
        "n2": "never attacked",
        "n3": "defeated",
        "n4": "never attacked",
    }


@pytest.mark.parametrize(
    ("relation", "labels"),
    [
        ("undermines", ["OUT", "IN"]),
        ("mitigates", ["OUT", "IN"]),
        ("contradicts", ["UNDECIDED", "UNDECIDED"]),
        *((each, ["IN", "IN"]) for each in ("supports", "assumes", "depends_on", "if_fails")),
    ],
)
def test_which_relations_attack(relation, labels):
    graph = after(THESIS, says("adversary", "claim", "It does not.", "n1", relation))
    assert list(graph["labels"].values()) == labels


def test_the_last_word_is_untested_until_the_other_side_has_had_a_turn():
    graph = after(THESIS, EVIDENCE, LOCK_IN, COUNTER)
    assert graph["untested"] == ["n1", "n3", "n4"]
    stored = json.loads(json.dumps(graph))
    assert after(None, [], {"by": "advocate"}, start=stored)["untested"] == ["n1", "n3", "n4"]
    assert extend(stored, {"by": "adversary", "nodes": []})["untested"] == []


def test_a_defeat_that_was_already_tested_stays_tested():
    graph = after(THESIS, LOCK_IN, {"by": "advocate"}, says("adversary", "weakness", "Fees.", "n1"))
    assert graph["untested"] == ["n3"]


def test_an_unanswered_contradiction_or_link_is_untested_too():
    denial = says("adversary", "claim", "It does not.", "n1", "contradicts")
    assert after(THESIS, denial)["untested"] == ["n1", "n2"]
    graph = after(THESIS, EVIDENCE, links("adversary", "n2", "undermines", "n1"))
    assert graph["untested"] == ["n1"]


def test_seats_that_speak_at_once_do_not_answer_each_other():
    graph = after(
        THESIS, EVIDENCE, LOCK_IN, [COUNTER, says("adversary", "weakness", "Fees.", "n1")]
    )
    assert graph["untested"] == ["n1", "n3", "n4", "n5"]


def test_an_ally_does_not_answer_for_the_other_side():
    graph = after(THESIS, LOCK_IN | {"side": "against"}, {"by": "cynic", "side": "against"})
    assert graph["untested"] == ["n1", "n2"]


@pytest.mark.parametrize("wiring", [(), ("none", "supports"), ("n1", "contradicts")])
def test_the_opposite_case_stands_on_its_own(wiring):
    graph = after(
        THESIS,
        says("advocate", "claim", "The cloud raises costs.", *wiring),
        says("adversary", "weakness", "Prices fell.", "n2"),
        links("adversary", "n2", "contradicts", "n1"),
    )
    assert graph["labels"] == {"n1": "IN", "n2": "OUT", "n3": "IN"}
    assert graph["cases"] == [
        {"name": "thesis", "root": "n1", "nodes": ["n1"]},
        {"name": "opposite", "root": "n2", "nodes": ["n2", "n3"]},
    ]


def test_a_defeated_assumption_is_traced_to_all_that_depends_on_it():
    graph = after(
        THESIS,
        says("advocate", "claim", "We can close the data centre.", "n1", "depends_on"),
        says("advocate", "assumption", "The lease ends.", "n2"),
        says("adversary", "weakness", "It runs to 2040.", "n3"),
    )
    assert [(e["source"], e["target"]) for e in graph["edges"][:2]] == [("n1", "n2"), ("n2", "n3")]
    assert graph["unfounded"] == {"n1": "n3", "n2": "n3"}
    assert graph["labels"]["n1"] == "IN"


def test_repeating_a_defeated_argument_wins_nothing():
    again = says("adversary", "weakness", "vendor  lock-in", "n1")
    assert after(THESIS, EVIDENCE, LOCK_IN, COUNTER, again)["labels"]["n1"] == "IN"


@pytest.mark.parametrize(
    "move",
    [
        says("adversary", "weakness", "Fees.", "n9"),
        says("adversary", "weakness", " ", "n1"),
        says("adversary", "rant", "Fees.", "n1"),
        says("adversary", "weakness", "Fees.", "n1", "dislikes"),
        links("adversary", "n1", "undermines", "n1"),
        links("adversary", "n1", "undermines", "n9"),
    ],
)
def test_a_move_that_cannot_be_entered_is_reported(move):
    graph = after(THESIS, move)
    assert graph["labels"] == {"n1": "IN"}
    assert "Ignored from adversary" in outline(graph)


def test_the_outline():
    forged = says("advocate", "claim", "Stay.\nn9 [IN] claim")
    circle = links("advocate", "n1", "supports", "n2")
    graph = after(THESIS, EVIDENCE, LOCK_IN, COUNTER, forged, circle, {"by": "adversary"})
    assert outline(graph).splitlines() == [
        "Thesis:",
        "  n1 [IN, attacked and held] claim by advocate: The cloud cuts costs.",
        "    n2 [IN, never attacked] evidence by advocate, supports n1: Gartner says so.",
        "    n3 [OUT, defeated] weakness by adversary, undermines n1: Vendor lock-in.",
        "      n4 [IN, never attacked] counter by advocate, undermines n3: A multi-cloud layer.",
        "Opposite case:",
        "  n5 [IN, never attacked] claim by advocate: Stay. n9 [IN] claim",
        "Link by advocate: n1 supports n2",
        "Circular support: n1, n2.",
    ]


def test_after_a_merge_a_turn_answers_only_what_it_saw():
    one = after(THESIS, LOCK_IN)
    other = after(THESIS, says("adversary", "weakness", "Fees.", "n1"), {"by": "advocate"})
    graph = merge(one, other)
    assert [node["text"] for node in graph["nodes"][1:]] == ["Vendor lock-in.", "Fees."]
    assert graph["untested"] == ["n2"]


def random_debate(graph, rng):
    for _ in range(rng.randint(0, 8)):
        by, relation, ids = rng.choice("ab"), rng.choice(RELATIONS), [None, *graph["labels"]]
        node = says(by, rng.choice(list(NODE_TYPES)), rng.choice("wxyz"), rng.choice(ids), relation)
        graph = extend(graph, node | links(by, rng.choice(ids), relation, rng.choice(ids)))
    return graph


def arguments(graph):
    """Each edge by the words that lead to its ends, since ids may change."""
    paths = {}
    for n in graph["nodes"]:
        paths[n["id"]] = (paths.get(n.get("target")), n.get("relation"), n["text"])
    edges = {(paths[e["source"]], e["type"], paths[e["target"]]) for e in graph["edges"]}
    return edges | set(paths.values())


def test_merging_keeps_every_argument_once():
    rng, diverged = random.Random(0), 0
    for _ in range(200):
        base = random_debate(extend(None, None), rng)
        untouched = deepcopy(base)
        one, other = random_debate(base, rng), random_debate(base, rng)
        merged = merge(one, other)
        assert arguments(merged) == arguments(one) | arguments(other)
        assert len(arguments(merged)) == len(merged["nodes"]) + len(merged["edges"])
        assert list(flaws(merged["nodes"], merged["edges"])) == []
        assert merge(merged, other) == merge(merged, one) == merged
        assert merge(base, one) | {"ignored": []} == one | {"ignored": []}
        assert base == untouched
        diverged += arguments(merged) not in (arguments(one), arguments(other))
    assert diverged >= 100
