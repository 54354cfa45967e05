import re
from pathlib import Path

import pytest

from moollm_committee.batch.results.findings import findings
from tests.support.command import SMALL_MOCK, fields, speaker
from tests.support.server import Status


def arms(result):
    return {arm["name"]: arm for arm in result.json["arms"]}


def number(seen):
    return int(re.search(r"Is (\d+) lucky", seen.prompt)[1])


def test_pooling_a_hidden_fact_beats_a_vote(batch, server):
    """Whoever has heard the fact votes no, which is right. It is dealt to one member of three."""
    batch.write(7, expected="no", private_facts=["It is cursed."])
    server.respond = lambda seen: (
        {"correct_answer": "no", "confidence": 0.9}
        if "cursed" in seen.prompt
        else {"confidence": 0.6}
    )
    result = batch("--compare", "solo,vote", protocol="pool-facts")
    found = arms(result)
    accuracy = {name: arm["accuracy"]["value"] for name, arm in found.items()}
    assert accuracy == {"pool-facts": 1, "solo": 1, "vote": 0}
    assert (found["pool-facts"]["debate"]["wrong_to_right"], found["vote"]["debate"]) == (7, None)
    assert (found["solo"]["per_run"]["calls"], found["vote"]["usage"]["calls"]) == (1, 21)
    assert found["solo"]["confidence"]["when_right"] == 0.9
    assert found["vote"]["confidence"]["brier"] == 0.36
    with_solo, with_vote, _ = result.json["findings"][:3]
    assert "as accurate as solo" in with_solo
    assert "within noise" in with_solo
    assert "100 points more accurate than vote" in with_vote
    assert "more than noise" in with_vote
    assert with_vote in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    ("facts", "said"), [(["It is cursed."], "The facts: It is cursed. "), ([], "")]
)
@pytest.mark.parametrize("protocol", ["pool-facts", "solo"])
def test_a_small_model_has_the_facts_beside_the_question(
    batch, server, home, protocol, facts, said
):
    (home / "config.yml").write_text(SMALL_MOCK)
    batch.write(1, private_facts=facts)
    batch(protocol=protocol)
    assert f"## Your task\n{said}Answer from the facts. Is 0 lucky?" in server.requests[-1].prompt


def test_a_finding_names_the_better_arm_first(batch, server):
    batch.write(8, expected="no")
    server.respond = lambda seen: {"correct_answer": "no"} if speaker(seen) == "Adviser" else None
    summary = batch("--compare", "solo").json
    assert summary["differences"][0]["value"] == -1
    assert summary["findings"][0].startswith(
        "solo was 100 points more accurate than vote on 8 questions (95% interval +43 to +100)."
    )


@pytest.mark.parametrize(("gap", "said"), [(0.01, "1 point"), (0.015, "1.5 points")])
def test_a_finding_counts_its_points(batch, gap, said):
    batch.write(1, expected="no")
    summary = batch("--compare", "solo").json
    summary["differences"][0]["value"] = gap
    assert f"was {said} more accurate" in next(findings(summary))


def test_repeats_do_not_pass_for_more_questions(batch, server):
    batch.write(2, expected="no")
    server.respond = lambda seen: {"correct_answer": "no"} if speaker(seen) == "Adviser" else None
    [gap] = batch("--compare", "vote+size=1", "--repeats", 5, protocol="solo").json["differences"]
    assert (gap["value"], gap["questions"], gap["within_noise"]) == (1, 2, True)


def test_arms_are_paired_on_the_runs_that_both_finished(batch, server):
    batch.write(3, expected="yes")
    server.respond = lambda s: Status(400) if (speaker(s), number(s)) == ("Adviser", 0) else None
    [gap] = batch("--compare", "solo").json["differences"]
    assert (gap["value"], gap["questions"]) == (0, 2)


def test_a_tie_is_wrong_and_a_wavering_answer_is_unstable(batch, server):
    batch.write(2, expected="Yes", options=["Yes", "No"])
    server.respond = lambda seen: {"correct_answer": "no"} if len(server.requests) == 1 else None
    [arm] = batch("--size", 2, "--repeats", 2, "--concurrency", 1).json["arms"]
    assert (arm["accuracy"]["value"], arm["accuracy"]["undecided"]) == (0.75, 1)
    assert arm["stability"]["value"] == 0.5


def test_talk_that_spoils_a_right_majority_is_counted(batch, server):
    batch.write(1, expected="yes")
    server.respond = lambda seen: {"correct_answer": "no"} if "reason" in fields(seen) else None
    debate = arms(batch(protocol="pool-facts"))["pool-facts"]["debate"]
    assert debate == {"began_right": 1, "right_to_wrong": 1, "began_wrong": 0, "wrong_to_right": 0}


def test_every_arm_gets_the_same_deal_unless_facts_are_shared(batch, server):
    facts = ["Alpha.", "Beta.", "Gamma."]
    batch.write(3, expected="yes", private_facts=facts)
    batch("--compare", "model=openai/other")
    hands = {"mock": {}, "other": {}}
    for seen in server.requests:
        [hands[seen.model][number(seen), speaker(seen)]] = (f for f in facts if f in seen.prompt)
    assert hands["mock"] == hands["other"]
    assert len(hands["mock"]) == 3 * 3
    server.requests.clear()
    batch("--share-facts")
    assert [fact in seen.prompt for seen in server.requests for fact in facts] == [True] * 27


def test_a_baseline_has_the_members_facts_and_none_of_the_trimmings(batch, server):
    Path("memo.txt").write_text("A leak.")
    Path("mine.yml").write_text(
        "members: [{card: maya, knows: [A secret., file: memo.txt]}, joe]\nprotocol: quick"
    )
    batch.write(1, expected="yes")
    options = (
        "--committee",
        "mine.yml",
        "--rubric",
        "decision-quality",
        "--seat",
        "joe=openai/big",
    )
    found = arms(batch(*options, "--compare", "solo,vote", protocol=None))
    assert list(found) == ["mine", "solo", "vote"]
    assert (found["solo"]["usage"]["calls"], found["vote"]["usage"]["calls"]) == (1, 2)
    assert found["vote"]["models"] == ["openai/big", "openai/mock"]
    [alone] = [seen.prompt for seen in server.requests if speaker(seen) == "Adviser"]
    assert "A secret." in alone and "A leak." in alone


def test_a_vote_can_be_sized_to_the_first_arms_tokens(batch):
    batch.write(2, context="A long brief. " * 300)
    quick, vote = batch("--compare", "vote+size=match", "--dry-run", protocol="quick").json["arms"]
    assert vote["calls"] % 2 == 1
    assert vote["tokens"] == pytest.approx(quick["tokens"], rel=0.1)


def test_an_arm_that_repeats_the_first_names_it(batch):
    batch.write(1, private_facts=["Hush."])
    options = ("--compare", "per-persona", "--compare", "speed-of-light", "--dry-run")
    assert "--share-facts" in batch(*options, protocol="quick").err
    found = arms(batch(*options, "--share-facts", protocol="quick"))
    assert list(found) == ["per-persona", "speed-of-light"]


@pytest.mark.parametrize(
    ("arm", "complaint"),
    [
        ("sollo", 'Did you mean "solo"?'),
        ("vote+size=many", 'Give a number, or "match"'),
        ("vote+sise=3", 'Did you mean "size"?'),
        ("solo+size=match", "no members to multiply"),
        ("solo,protocol=solo", "the same arm"),
        ("model=nowhere/x", "model=nowhere/x: "),
    ],
)
def test_a_bad_arm_is_refused(batch, server, arm, complaint):
    batch.write(1)
    result = batch("--compare", arm)
    assert (result.code, server.requests) == (2, [])
    assert complaint in result.err


@pytest.mark.parametrize("option", ["--seat", "--set"])
def test_a_seat_or_input_that_no_arm_has_is_refused(batch, option):
    batch.write(1)
    result = batch("--compare", "solo", option, "advisor=openai/other")
    assert result.code == 2
    assert '"advisor"' in result.err


def test_the_judge_is_blind_and_hears_both_orders(batch, server):
    """It prefers the sound answer, except on question 0, where it takes whichever comes first."""
    batch.write(7, private_facts=["A hidden fact."])

    def respond(seen):
        if "better" not in fields(seen):
            return {"reason": "Sound." if speaker(seen) == "Adviser" else "Weak."}
        first = number(seen) == 0 or seen.prompt.index("Sound.") < seen.prompt.index("Weak.")
        return {"better": "first" if first else "second"}

    server.respond = respond
    options = ("--compare", "solo", "--judge", "openai/wise")
    [verdict] = batch(*options).json["judged"]
    assert (verdict["wins"], verdict["losses"], verdict["changed_with_order"]) == (0, 6, 1)
    assert not verdict["within_noise"]
    cases = [seen.prompt for seen in server.requests if seen.model == "wise"]
    assert len(cases) == 14
    for case in cases:
        assert "A hidden fact." in case
        assert not re.search("solo|vote|Maya|Adviser", case.partition("## Question")[2], re.I)
    assert batch(*options).json["spent"]["calls"] == len(server.requests) == 42
    assert len(batch.results) == 14


def test_the_judge_is_budgeted_and_can_be_left_out(batch):
    batch.write(1)
    assert batch("--compare", "solo", "--max-calls", 5).code == 4
    result = batch("--compare", "solo", "--judge", "none")
    assert (result.code, result.json["judge"]) == (0, None)
