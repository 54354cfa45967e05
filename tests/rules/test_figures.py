import random

import pytest

from moollm_committee.rules.figures import SourceFigures, results_of, stated


def written(text):
    return [figure.written for figure in stated(text)]


def place(claim, *sources):
    (figure,) = stated(f"It comes to {claim}.")
    return SourceFigures(sources).find(figure)


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("The contract caps overage at $1,500 a month.", ["$1,500"]),
        (
            "Gartner says that 73% of builds fail, at 1.2 million euros.",
            ["73%", "1.2 million euros"],
        ),
        ("They ran 30–50% over, or $3 to 5 million.", ["30–50%", "$3 to 5 million"]),
        ("It has forty-eight thousand users and 3 engineers.", ["forty-eight thousand", "3"]),
        ("Founded in 2019, it closes on 15 January 2026.", ["2019", "15 January 2026"]),
        ("A 36-month term at 250ms.", ["36-month", "250ms"]),
        ("| Build | **$949,224** | 12.5 |", ["$949,224", "12.5"]),
        ("12. Churn is 4%.", ["4%"]),
        ("Consumer confidence is 61%.", ["61%"]),
        ("Only 45 remain. Serves 300 customers.", ["45", "300"]),
        ("$6,000 × 36 = $216,000", ["$6,000", "36", "$216,000"]),
        ("```\nretries = 30\ntotal: $216,000\n```\nIt has 14 engineers.", ["$216,000", "14"]),
        ("It costs $38 per 1,000 events.", ["$38"]),
        # A proposal does not shelter the facts around it.
        ("Ask for a 10% cap, because 73% of vendors give one.", ["73%"]),
        ("Negotiate a 12-month exit (rivals charge $900).", ["$900"]),
        ("Keep the $1,500 cap.", ["$1,500"]),
        ("Buy Meterline at $5,000 a month.", ["$5,000"]),
        ("Budget overruns were 45% last year.", ["45%"]),
        ("Run rate of $4M, set to reach $6M.", ["$4M", "$6M"]),
        ("We recommend buying since it saves $121k.", ["$121k"]),
        ("Cut the fee from $6,000 to $4,000.", ["$6,000"]),
        ("If growth falls below 3%, Buy costs $610k.", ["$610k"]),
        ("## Next steps\n- Finance reports by 31 March on the $40k fee.", ["$40k"]),
        ("Wait comes to $1.1M. Demand increased 40%. Demand reaches 70%.", ["$1.1M", "40%", "70%"]),
        ("Negotiate a cap to avoid $783k of overage.", ["$783k"]),
        ("Keep the overage cap of $1,500, and keep the agreed 5% discount.", ["$1,500", "5%"]),
        ("A 40% overrun would cost $126k.", ["$126k"]),
        ("## Conditions\n- A cap of $2,000, since rivals charge $900.", ["$900"]),
        ("## Conditions\n- The contract caps overage at $1,500.", ["$1,500"]),
        ("Each day 500 orders came, until mid-2025.", ["500", "2025"]),
        ("## Next steps\n- Sign.\n## Risks\nIt ends on 31 March.", ["31 March"]),
    ],
)
def test_what_is_claimed(text, figures):
    assert written(text) == figures


@pytest.mark.parametrize(
    "text",
    [
        "11. First\n12) Second\n## 13. Third\n### 2.4 Fourth\n14.2 Termination",
        "Confidence: 0.8. We are 70% confident. **Confidence:** high (85%)",
        "Ask for a 10% cap.",
        "- Run a 2-week pilot with 50 customers.",
        "We should negotiate a cap of $2,000 a month, and a 12-month exit.",
        "Do not sign, and ask for a 10% cap.",
        "Overage should be capped at $2,000. A 10% cap would help. Wait 60 days.",
        "## What would change the answer\n- Growth below 2% a month.\n- An offer near $20.",
        "**Conditions:** overage capped at $2,000.",
        "In May, clause 7b named Python 2 semantics, utf-16, Llama 70B and code 0042.",
        "| 11 | Lock-in |\n>>> 'a' * 100",
        "Build, unless overage drops under $20.",
        "Python 3.11 adds it, as do v2.14, 1.82.7, GPT-4o, SHA-256, ISO 27001 and PEP 616.",
        "See src/app.py:120-134, brief.md#L12 and https://example.com/2024/15.",
        "Under section 12.3, clauses 14 and 15, § 22, step 11, lines 40–55 and #1234 [12].",
        "Draft 2 weighs three options and 4 risks. The vote was 4–1.",
        "Set `timeout = 300`.\n```python\nlimit = 5_000  # 50%\n```",
        "The p99 of 3D, on the 21st, at 10:30, 24/7, in the 1990s.",
        "Call 415-555-0123 about CVE-2024-12345.",
    ],
)
def test_what_is_not_claimed(text):
    assert written(text) == []


def test_a_figure_has_its_span_and_sentence():
    text = "# Costs\nBuild is dear. Buy costs $1.07M vs. the\nquote. Wait is worse."
    (figure,) = stated(text)
    assert text[figure.start : figure.end] == figure.written == "$1.07M"
    assert figure.sentence == "Buy costs $1.07M vs. the quote."


SPELLINGS = ["48000", "48,000", "48k", "48.000 €", "48 000", "48'000", "EUR 48,000.00"]
SPELLINGS += ["48{,}000", "4.8 × 10^4"]
SPELLINGS += ["forty-eight thousand", "0.048 million", "4.8e4", "48.000,00", "€48K", "4.8万"]


@pytest.mark.parametrize("source", SPELLINGS)
def test_spellings_are_one_figure(source):
    assert [claim for claim in SPELLINGS if not place(claim, source)] == []
    assert not place("49,000", source)


@pytest.mark.parametrize(
    ("source", "same", "different"),
    [
        (
            "$949,224",
            ["$949k", "$0.95M", "$950,000", "about $1M"],
            ["$1.2M", "$949,000.00", "$940k"],
        ),
        ("$949,224", ["over $900k", "nearly $950k"], ["over $950k", "under $949k", "$900,000"]),
        ("$1.4M", ["1,400,000 dollars", "US$1.4 million"], ["$1M", "€1.4M", "$1,412,000", "$1.4B"]),
        ("C$500", ["$500", "500 CAD"], ["US$500", "500 seats"]),
        ("1,500 events", ["1,500", "1.5k requests"], ["$1,500", "1,500 hours", "1.5"]),
        ("cap,1500", ["$1,500", "1,500 events", "1,500 kg"], ["$150"]),
        ("$6,000 a month", ["$6k/mo", "$6,000"], ["$6,000 a year", "$6,000 annually"]),
        ("churn | 0.0412", ["4%", "4.1 percent", "412 bps"], ["4.2%", "41%"]),
        ("grows 5% a month", ["0.05", "1.05", "five per cent"], ["$5", "5 months", "1.5"]),
        ("a 36-month term", ["3 years", "36 months"], ["36 weeks", "36%", "over 30 months"]),
        ("41 months", ["3.4 years"], ["3 years"]),
        ("2,500 GB", ["2.5 TB"], ["2,500 MB", "2.5 GB"]),
        ("₹12,50,000", ["Rs. 12.5 lakh", "INR 1.25M"], ["₹12.5 crore"]),
        ("1.234.567,89 €", ["€1,234,568", "1,23 Mio €"], ["€1,234"]),
        ("30% and 50% over", ["30–50%", "between 30 and 50 percent"], ["30–60%", "20 to 50%"]),
        ("$3-5 million", ["$3M", "$5M"], ["$3", "€5M"]),
        ("north,120,450,0.5", ["120", "$450", "50%"], ["120,450"]),
        ("seats,price\n120,450\n", ["120", "$450"], ["120,450"]),
        ('north,"120,450",7', ["120,450"], ["450"]),
        ("36 949", ["$949", "36,949"], ["369"]),
        ("total 949224 months 36", ["$949,224"], ["$949,225"]),
        ("volume | 400 | million events per month", ["400M events"], ["$400M"]),
        ("growth | 5 | percent per month", ["5%"], ["$5", "5% a year"]),
        ("In thousands:\n\nSales | 4,812\n\nStaff 77", ["$4.8M"], ["77k"]),
        ("in 2024", ["2024"], ["2023", "$2,000", "about 2020"]),
        ("FY2019–21", ["2019", "2021"], ["2020"]),
        ("2025-01-15", ["15 January", "Jan 15, 2025", "January 2025", "2025", "15/01/2025"], []),
        ("2025-01-15", [], ["16 January", "15 January 2026", "March 2025", "15%"]),
        ("on 15 January", ["January 15th"], ["15 June", "15 January 2026"]),
        ("It was 2018. On May 7, and in June", ["7 May 2018", "June 2018"], ["July 2018"]),
        ("the 2008-09 season", ["2008", "2009"], ["September 2008"]),
        ("03/04/2025", ["3 April", "March 4, 2025"], ["4 April"]),
        ("item | value | unit\ncap | 1500 | events", ["1,500 requests"], ["$1,500"]),
        ("value | item\n1501 | renewals\n70 | month\n80 | year one", ["$1,501", "$70", "$80"], []),
        ("400 × (1 + g), or 36x$6,000, at 250ms: 12", ["400 events", "36 months", "0.25 s"], []),
        ("| fee | 2,500 yen | 7 |", ["¥2,500"], ["$2,500"]),
        ("1500 events", ["1,500 requests"], ["$1,500"]),
        ("1.234.567 €", ["€1.2M"], ["$1.2M"]),
        ("Row | A\n11 | x\n12 | 77", ["77%"], ["12%"]),
        ("12| fee = 77\n13. Next", ["$77"], ["$12", "$13"]),
    ],
)
def test_what_a_source_supports(source, same, different):
    assert [claim for claim in same + different if place(claim, source)] == same


def test_the_place_is_the_first_source_and_its_best_line():
    sources = "none here", "6000\n$6,040\n\n$6,000", "$6,000"
    assert place("$6,000", *sources) == (1, 4)
    assert place("$6,000") is None


@pytest.mark.parametrize(
    ("code", "output", "results"),
    [
        ("print(1500)\nprint(6000 * 36)", "1500\n216000", "…\n216000"),
        ("cap = 1_500; print(f'cap ${cap:,.2f}')", "cap $1,500.00", "cap …"),
        ("print('a cap of $1,500')", "a cap of $1,500", "a cap of …"),
        ("print(f'{0.73:.0%}')", "73%", "…"),
        ("print(round(1234.567, 1))", "1234.6", "…"),
        ("print(f'{1.5e6 / 1e6}M')", "1.5M", "…"),
        ("print(max(120,450))", "450", "…"),
        ("print(cost(9), 6 * 1.5)", "1118 9.0", "1118 9.0"),
        ("print('$9M', '9%')", "$9M 9%", "… …"),
        ("print(36, 13 * 73)", "36 949", "… 949"),
        ("print('15 January', 7 * 6)", "15 January 42", "… 42"),
        ("print(f'${1.05 ** 2:.1f}M')", "$1.1M", "$1.1M"),
        ("print(1500 * 1.001)", "1501.5", "1501.5"),
    ],
)
def test_a_typed_number_is_no_result(code, output, results):
    assert results_of(code, output) == results


def test_any_text_is_a_source_for_its_own_figures():
    chance = random.Random(0)
    pieces = [
        *"0159",
        "000",
        "2024",
        *" ,.-–\n$€%km",
        " | ",
        " to ",
        " million",
        " May ",
        "two",
        "e9",
        "٣",
    ]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=12))
        sources = SourceFigures([text])
        for figure in stated(text):
            assert text[figure.start : figure.end] == figure.written
            assert sources.find(figure), (text, figure)
        assert results_of(text, text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "Budget overruns hit 61% of projects.",
        "Pilot customers saved $90,000.",
        "Offer B saves $90,000 a year.",
        "## Conditions\nOverage stays capped at $1,500 a month, as in clause 4.",
    ],
)
def test_a_fact_that_opens_like_advice_is_still_a_claim(text):
    assert len(stated(text)) == 1
