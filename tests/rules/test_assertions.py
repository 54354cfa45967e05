import pytest

from moollm_committee.rules.assertions import assertions


@pytest.mark.parametrize(
    "fact",
    [
        "The contract caps overage at $1,500 a month.",
        "The contract lets us leave if prices rise.",
        "Our largest customer is Acme.",
        "Gartner found that most such projects fail.",
        "The vendor said it would waive the fee.",
        "Buy costs $1,070,223.",
        "Build's lead is $121,000.",
        "Sales fell in May because of the strike.",
    ],
)
def test_a_figure_a_name_or_a_source_makes_a_fact(fact):
    assert list(assertions(fact, 400)) == [fact]


@pytest.mark.parametrize(
    "other",
    [
        "Ask Acme for a 10% cap.",
        "Then, sign by 1 June.",
        "We recommend a pilot of 3 months.",
        "The team should finish by June.",
        "A delay of 2 months would erase the lead.",
        "If growth stays under 3%, buying wins.",
        "We do not know why Acme left.",
        "We would sign if the contract had a cap.",
        "New hires ease the load but take months to train.",
        "Is Acme worth $40,000?",
        "## Costs over 36 months",
        "| Build | $949,224 | on time |",
        "```python\nRATE = 5 * Months\n```",
        "",
    ],
)
def test_advice_guesses_judgements_and_layout_are_not(other):
    assert not list(assertions(other, 400))


@pytest.mark.parametrize(
    "advice",
    ["Decline the job, because", "Our answer is no, and the fact that decides it is that"],
)
def test_the_reason_for_advice_is_a_fact(advice):
    assert list(assertions(f"{advice} they always pay late.", 400)) == ["they always pay late."]


def test_markdown_does_not_hide_or_break_a_sentence():
    text = "1. **Ask** for a 10% cap.\n> - The **rent** is\n  $2,500 a month.\n"
    assert list(assertions(text, 400)) == ["The rent is $2,500 a month."]


def test_conditions_and_next_steps_assert_only_their_reasons():
    text = (
        "## Conditions\nAcme agrees to a 10% cap.\n## Case against\nAcme has 4 staff.\n"
        "## Next steps\nOur lawyer calls Acme, because the offer ends soon."
    )
    assert list(assertions(text, 400)) == ["Acme has 4 staff.", "the offer ends soon."]
