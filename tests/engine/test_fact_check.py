import json
from pathlib import Path

import pytest
import yaml

from moollm_committee.specs.config import config_folder
from tests.support.checking import HONEST, INVENTED, claim, graded, grading, terms, using
from tests.support.command import SMALL_MOCK, fields, speaker, write
from tests.support.filling import fill
from tests.support.server import Use, schema_in

RUBRICS = Path(__file__).parents[2] / "rubrics"
NO_EXIT = claim("It has no exit clause.", quote="the term has no exit clause")


@pytest.fixture
def debate(committee, server):
    """A short debate whose clerk writes each memo in turn, and then the last again."""

    def run(*memos, replies=({},), more=(), members=lambda seen: None, revisions=0):
        def others(seen):
            if "recommendation" not in fields(seen):
                return members(seen)
            memo = memos[min(len(graded(server)), len(memos) - 1)]
            return {"reasons": []} | (memo if isinstance(memo, dict) else {"recommendation": memo})

        server.respond = grading(*replies, others=others)
        short = ("--protocol", "quick", "--size", 2, "--max-revisions", revisions)
        return committee.ask(*short, "--file", terms(), *more)

    return run


def test_an_honest_memo_passes_with_the_place_of_each_fact(debate, server):
    result = debate(HONEST, replies=[{"claims": [NO_EXIT]}])

    grade = result.json["evaluation"]
    assert (result.code, grade["vetoed"], grade["unsourced"]) == (0, [], [])
    assert grade["claims"] == [NO_EXIT | {"found": True, "line": 3, "page": None}]
    assert [(it["figure"], it["source"], it["line"]) for it in grade["figures"]] == [
        ("$6,000", "terms.md", 2)
    ]
    assert len(graded(server)) == 1


def test_an_invented_figure_fails_a_perfect_total_even_if_the_evaluator_misses_it(debate):
    result = debate(INVENTED)

    grade = result.json["evaluation"]
    assert (result.code, grade["weighted_total"], grade["passed"]) == (3, 5, False)
    assert (grade["vetoed"], grade["unsourced"]) == (["accuracy"], ["$1,500"])


@pytest.mark.parametrize("status", ["contradicted", "unsupported"])
def test_the_critique_names_a_failed_claim_and_a_mended_memo_passes(debate, server, status):
    false = claim("We can leave at any time.", status, "The term has no exit clause.")
    result = debate("We can leave.", HONEST, replies=[{"claims": [false]}, {}], revisions=1)

    redraft = [it for it in server.requests if "recommendation" in fields(it)][-1]
    assert '"We can leave at any time."' in redraft.prompt
    assert ("(terms.md, line 3)" in redraft.prompt) == (status == "contradicted")
    assert (result.code, result.json["evaluation"]["attempts"]) == (0, 2)


def test_a_true_memo_with_a_lower_total_is_handed_over_before_a_false_one(debate):
    weak = {"dissent": {"does_the_work_name_a_specific_risk_or_trade_off": False}}
    weak["uncertainty"] = {"does_the_work_say_what_would_change_the_decision": False}

    outcome = debate(HONEST, INVENTED, replies=[weak, {}], revisions=1).json

    assert (outcome["status"], outcome["deliberation"]["recommendation"]) == ("escalated", HONEST)


@pytest.mark.parametrize(("second", "code"), [("the term has no exit clause", 0), ("Made up.", 3)])
def test_the_evaluator_may_mend_its_quotation_once(debate, server, second, code):
    tries = [{"claims": [NO_EXIT | {"quote": it}]} for it in ("there is no way out", second)]

    result = debate(HONEST, replies=tries)

    assert "Code did not find" in graded(server)[1].prompt
    assert (result.code, len(graded(server))) == (code, 2)
    assert result.json["evaluation"]["claims"][0]["status"] == (
        "unsupported" if code else "supported"
    )


def test_a_members_word_is_no_source(debate):
    said = {"statement": INVENTED}
    heard = claim("Overage is capped.", quote=INVENTED)

    grade = debate(INVENTED, members=lambda _: said, replies=[{"claims": [heard]}]).json[
        "evaluation"
    ]

    assert (grade["unsourced"], grade["claims"][0]["status"]) == (["$1,500"], "unsupported")


def test_a_quotation_that_is_not_found_is_no_source_for_its_figure(debate):
    reasons = [{"reason": "It is capped.", "citations": [{"file": "terms.md", "quote": INVENTED}]}]

    assert debate({"reasons": reasons}).json["evaluation"]["unsourced"] == ["$1,500"]


@pytest.mark.parametrize(("code", "unsourced"), [("6000 * 36", []), ("216000", ["$216,000"])])
def test_a_result_is_a_source_and_a_typed_number_is_not(debate, server, code, unsourced):
    result = debate("It costs $216,000.", members=using(Use(calculate={"code": code})))

    grade = result.json["evaluation"]
    assert grade["unsourced"] == unsourced
    assert "## Source: calculation 1" in graded(server)[0].prompt
    assert [it["code"] for it in grade["calculations"].values()] == [code] * (not unsourced)


@pytest.mark.parametrize(("script", "code"), [("6000 * 36", 0), ("6000 * 30", 3), ("216000", 3)])
def test_code_runs_the_evaluators_own_calculation(debate, server, script, code):
    reply = {
        "claims": [claim("It costs $216,000.", source="the evaluator's calculation")],
        "figures": [{"figure": "$216,000", "basis": "calculated"}],
        "calculation": script,
    }

    result = debate("It costs $216,000.", replies=[reply])

    assert (result.code, len(graded(server))) == (code, 2 if code else 1)
    assert result.json["evaluation"]["claims"][0]["status"] == (
        "unsupported" if code else "supported"
    )


@pytest.mark.parametrize("quote", ["", "We can leave at any time."])
def test_a_calculation_supports_nothing_but_figures(debate, quote):
    script = Use(calculate={"code": "print('We can leave at any time.')"})
    said = claim("We can leave at any time.", quote=quote, source="calculation 1")

    assert debate(HONEST, members=using(script), replies=[{"claims": [said]}]).code == 3


def test_the_evaluator_can_calculate_for_a_claim_that_code_did_not_query(debate):
    said = claim("Budget $216,000 for the term.", source="The evaluator's calculation")

    assert debate(said["claim"], replies=[{"claims": [said], "calculation": "6000 * 36"}]).code == 0


def test_a_second_look_cannot_forget_a_false_claim(debate):
    false = claim("We can leave.", "contradicted", "The term has no exit clause.")
    tries = [{"claims": [false, NO_EXIT | {"quote": "Misquoted words."}]}, {"claims": [NO_EXIT]}]

    assert debate(HONEST, replies=tries).json["evaluation"]["vetoed"] == ["accuracy"]


def test_a_short_row_of_a_table_can_be_quoted(debate):
    write("sales.csv", "quarter,units,returns\nQ1,420,300\nQ2,4200,5\n")
    said = claim("We sold 420 units.", quote="Q1,420,300", source="sales.csv")

    memo = "We sold 420 units, and then 4,200 units."
    assert debate(memo, replies=[{"claims": [said]}], more=("--file", "sales.csv")).code == 0


def test_an_earlier_record_in_the_workspace_is_no_source(debate):
    debate(INVENTED, more=("--out", "office"))
    reading = using(Use(read_file={"path": "decision.md"}))

    grade = debate(INVENTED, members=reading, more=("--workspace", "office")).json["evaluation"]

    assert grade["unsourced"] == ["$1,500"]


@pytest.mark.parametrize(
    "protocol",
    [
        "adversaria",
        "adversarial-planning",
        "adversarial-proposal",
        "conjecture-criticism",
        "delphi",
    ],
)
def test_every_protocols_work_is_checked(committee, server, protocol):
    def inventing(schema):
        asked = schema["properties"].items()
        texts = (key for key, it in asked if it["type"] == "string" and "enum" not in it)
        return dict.fromkeys(texts, INVENTED)

    server.respond = grading({}, others=lambda seen: inventing(schema_in(seen)))
    other = ("--seat", "challenger=openai/other") * (protocol == "adversarial-planning")

    result = committee.ask("--protocol", protocol, "--max-revisions", 0, "--yes", *other)

    assert (result.code, result.json["evaluation"]["unsourced"]) == (3, ["$1,500"])


def test_a_motion_is_checked_since_it_is_the_headline(committee, server):
    server.respond = grading({}, others=lambda seen: {"text": INVENTED})

    result = committee.ask("--protocol", "roberts-rules", "--max-revisions", 0)

    assert (result.code, result.json["evaluation"]["unsourced"]) == (3, ["$1,500"])


def test_common_knowledge_passes_and_is_still_listed(debate):
    general = {"figures": [{"figure": "8,760 hours", "basis": "general"}]}

    result = debate("A year has 8,760 hours.", replies=[general])

    assert (result.code, result.json["evaluation"]["unsourced"]) == (0, ["8,760 hours"])


def test_a_memos_own_proposals_are_not_claims(debate):
    memo = {"recommendation": "Ask for a 10% cap.", "next_steps": ["A quote within 14 days."]}

    assert debate(memo).json["evaluation"]["unsourced"] == []


def test_a_passage_that_a_member_read_is_a_source_and_the_clerk_may_pass_it_on(debate, server):
    write("office/rent.md", "Notes\nThe rent is $4,250 a month.\n")
    cited = [{"file": "rent.md", "quote": "The rent is $4,250 a month."}]
    members = using(Use(read_file={"path": "rent.md"}), then={"citations": cited})
    memo = {
        "recommendation": "Rent is $4,250.",
        "reasons": [{"reason": "Rent.", "citations": cited}],
    }

    outcome = debate(memo, members=members, more=("--workspace", "office")).json

    [figure], [reason] = outcome["evaluation"]["figures"], outcome["deliberation"]["reasons"]
    assert (figure["source"], figure["line"]) == ("rent.md", 2)
    assert (reason["citations"][0]["found"], reason["citations"][0]["line"]) == (True, 2)
    assert "## Source: rent.md" in graded(server)[0].prompt


@pytest.mark.parametrize(
    ("said", "code"),
    [
        ("Their last vendor was owed $71,300.", 0),
        ("Their founder has been arrested.", 3),
        ("Their last vendor was not owed $71,300.", 3),
    ],
)
def test_private_knowledge_is_a_source_that_the_evaluator_never_sees(debate, server, said, code):
    write(
        "personas/maya.yml", "name: Maya\nknows:\n- They owed $71,300 to their last vendor Zebra."
    )
    members = using(Use(calculate={"code": "zebra = 71300\nzebra * 2"}))

    result = debate(said, members=members, replies=[{"claims": [claim(said, "unsupported")]}])

    assert result.code == code
    assert "zebra" not in (graded(server)[0].prompt + str(result.json["evaluation"])).lower()


def test_a_record_withholds_a_claim_that_rests_on_private_knowledge(debate, committee):
    secret = "Their finance chief told me that Zebra is owed $71,300."
    write("personas/maya.yml", f"name: Maya\nknows:\n- {secret}")

    result = debate(secret, replies=[{"claims": [claim("Zebra is owed $71,300", "unsupported")]}])

    assert result.json["evaluation"]["claims"][0]["source"] == "private knowledge"
    for format in ("text", "markdown", "html", "json"):
        record = committee("show", "last", "--format", format).out
        assert "Zebra" not in record and "71,300" not in record


def test_a_rubric_without_accuracy_is_warned_and_not_overruled(debate, committee):
    write("rubrics/form.yml", "criteria: {form: {weight: 1}}\nthresholds: {accept: 3}")

    result = debate(INVENTED, more=("--rubric", "form"))

    assert (result.code, result.json["evaluation"]["unsourced"]) == (0, ["$1,500"])
    assert "does not require accuracy" in committee("show", "last").out


@pytest.mark.parametrize(("score", "vetoed"), [(3, []), (2, ["legal"])])
def test_any_criterion_can_be_required(debate, score, vetoed):
    write(
        "rubrics/mine.yml",
        "criteria: {form: {weight: 9}, legal: {weight: 1, required: true}}\n"
        "thresholds: {accept: 3}",
    )

    result = debate(HONEST, replies=[{"legal": {"score": score}}], more=("--rubric", "mine"))

    assert (result.code, result.json["evaluation"]["vetoed"]) == (3 if vetoed else 0, vetoed)


def test_a_required_criterion_must_be_able_to_pass(committee):
    criteria = "{form: {weight: 9, scale: 1-10}, legal: {weight: 1, required: true}}"
    result = committee(
        "validate", write("rubrics/mine.yml", f"criteria: {criteria}\nthresholds: {{accept: 7}}")
    )

    assert result.code == 2
    assert "stops below the pass mark" in result.out + result.err


def test_a_grade_without_claims_is_never_a_pass(committee, server):
    def respond(seen):
        if speaker(seen) == "evaluator":
            schema = schema_in(seen)
            del schema["properties"]["claims"]
            return json.dumps(fill(schema))
        return None

    server.respond = respond
    result = committee.ask("--protocol", "quick", "--size", 2)

    assert (result.code, result.json["evaluation"]) == (1, None)


@pytest.mark.parametrize(("yes", "code"), [(True, 0), (False, 3)])
def test_a_small_model_writes_a_short_memo_and_judges_what_code_picks_out(
    debate, server, yes, code
):
    write(config_folder() / "config.yml", SMALL_MOCK)

    result = debate("The fee is $6,000 a month.", replies=[{"statements": {"claim_1": yes}}])

    assert "claims" not in fields(graded(server)[0])
    assert (result.code, result.json["deliberation"]["options"]) == (code, [])
    assert result.json["evaluation"]["claims"][0]["line"] == (2 if yes else None)


def test_a_fork_reuses_the_grade_and_its_calculation(debate, committee, server):
    reply = {"figures": [{"figure": "$216,000", "basis": "calculated"}], "calculation": "6000*36"}
    debate("It costs $216,000.", replies=[reply])

    fork = committee("fork", "last", "--max-revisions", 1, "--json").json

    assert (fork["status"], fork["usage"]["calls"]) == ("accepted", 0)


def test_every_shipped_rubric_requires_accuracy():
    rubrics = [yaml.safe_load(it.read_text())["rubric"] for it in RUBRICS.glob("*.yml")]

    assert rubrics and all(it["criteria"]["accuracy"]["required"] for it in rubrics)
