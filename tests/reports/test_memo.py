import re

import pytest

from tests.support.checking import HONEST, INVENTED, claim, grading, terms, using
from tests.support.command import fields, speaker
from tests.support.server import Use

FORMATS = ("text", "markdown", "html")


@pytest.fixture
def shown(committee, server):
    def run(format, *more, memo=None, grade=None, members=lambda seen: None):
        def others(seen):
            is_clerk = "recommendation" in fields(seen)
            return {"reasons": []} | (memo or {}) if is_clerk else members(seen)

        server.respond = grading(grade or {}, others=others)
        committee.ask("--protocol", "quick", "--max-revisions", 0, "--file", terms(), *more)
        return committee("show", "last", "--format", format).out.rpartition("</style>")[2]

    return run


def voting(**votes):
    def respond(seen):
        name = speaker(seen).lower()
        return {"vote": votes[name], "reason": f"Needs {name}-terms."} if name in votes else None

    return respond


@pytest.mark.parametrize("format", FORMATS)
def test_what_failed_heads_the_result(shown, format):
    text = shown(format, memo={"recommendation": f"OPENING. {INVENTED}"})

    assert (
        text.index("failed on accuracy") < text.index("did not check out") < text.index("OPENING")
    )


@pytest.mark.parametrize("format", FORMATS)
def test_a_claim_leads_to_its_passage_and_a_figure_to_its_calculation(shown, format):
    text = shown(
        format,
        memo={"recommendation": f"{HONEST} It comes to $216,000."},
        grade={"claims": [claim("We are locked in.", quote="The term has no exit clause.")]},
        members=using(Use(calculate={"code": "6000 * 36"})),
    )

    checked = re.split("Rubric scores|Opening statements", text.partition("What was checked")[2])[0]
    assert re.search(r"(?s)locked in\. \(terms.md, line 3\).{,120}The term has no exit", checked)
    assert re.search(r"(?s)From calculation 1.{,80}216,000.{,200}6000 \* 36", checked)


def test_the_options_stand_side_by_side(shown):
    rows = [{"option": it, "result": "Dear", "for": "Quick", "against": "Risky"} for it in "AB"]

    text = shown("markdown", memo={"options": rows})

    assert "| Option | Result | For | Against |" in text
    assert "| **B** | Dear | Quick | Risky |" in text


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("stated", "condition"), [(["A cap."], "A cap."), ([], "Needs maya-terms.")]
)
def test_a_conditional_win_says_so_and_on_what(shown, format, stated, condition):
    members = voting(maya="buy (conditional)", frankie="buy (conditional)")
    ballot = ("--size", 2, "--option", "buy", "--option", "build")

    text = shown(format, *ballot, memo={"conditions": stated}, members=members)

    assert "buy, on conditions" in text.lower()
    assert condition in text.partition("Conditions")[2].partition("The options")[0]


@pytest.mark.parametrize(
    ("third", "conditional"), [("yes (support)", False), ("no (oppose)", True)]
)
def test_a_win_is_conditional_only_if_it_rests_on_conditions(shown, third, conditional):
    members = voting(maya="yes (support)", frankie="yes (conditional)", joe=third)

    assert ("on conditions" in shown("text", "--size", 3, members=members)) == conditional


@pytest.mark.parametrize("format", FORMATS)
def test_when_most_abstain_it_says_what_they_need(shown, format):
    members = voting(maya="yes (support)", frankie="abstain (need_data)", joe="abstain (defer)")

    text = shown(format, "--size", 3, members=members)

    needs = text.partition("What those who abstained need")[2].partition("Reasons")[0]
    assert re.findall(r"Needs (\w+)-terms", needs) == ["frankie", "joe"]
