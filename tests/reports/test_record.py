import re

import pytest
import yaml
from markdown_it import MarkdownIt

from moollm_committee import InputError, deliberate
from moollm_committee.specs.library import SHIPPED
from tests.support.command import speaker
from tests.support.debates import HOSTILE, QUESTION, on, saying, seen_through, split_vote
from tests.support.server import Status

READABLE = ("text", "markdown", "html")
PROTOCOLS = sorted(path.stem for path in (SHIPPED / "protocols").glob("*.yml"))


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


@pytest.fixture
def decided(server):
    server.respond = split_vote()
    return deliberate(QUESTION, **on(server))


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_the_verdict_comes_first_and_the_workings_last(committee, decided, format):
    shown = committee("show", decided.run, "--format", format)

    assert shown.code == 0
    assert in_order(
        shown.out.rpartition("</style>")[2],
        *(QUESTION, "3 yes, 1 no, 1 abstain", "Confidence 65%", "They pay monthly."),
        *("The options", "Why", "The working", "case against", "Dissent", "Maya has a reason."),
        *("Key tensions", "What is unknown", "What would change", "Next steps"),
        *(
            "Frankie, Joe, Vic",
            "What was checked",
            "Attempt 1",
            "Attempt 2",
            "Transcript",
            "<details",
        ),
        *("Opening statements", "openai/mock", "per-persona", "cost unknown"),
    )


def test_a_change_of_mind_stands_out(decided):
    rows = decided.render().splitlines()

    changed = "| no (70% sure) | **yes** (conditional, 70% sure) | yes (conditional, 70% sure) |"
    assert f"| Joe {changed}" in rows
    assert "| Maya | no (70% sure) | no (70% sure) | no (70% sure) |" in rows


def test_entries_are_numbered_with_their_revisions_and_branches(decided):
    record = decided.render()

    numbers = [int(n) for n in re.findall(r"^\*\*(\d+)\.", record, re.MULTILINE)]
    assert numbers == list(range(1, 28))
    assert "**20. Maya** · no (70% sure) · *revises 12*" in record
    assert "**2. Maya** · no (70% sure)\n" in record
    for format in READABLE:
        assert in_order(
            decided.render(format),
            "5 parallel branches from the question",
            "5 parallel branches from 2–6",
            "revises 12",
        )


def test_turns_that_one_call_wrote_are_not_branches(server):
    record = deliberate(QUESTION, **on(server, mode="speed-of-light")).render()

    assert "not independent votes" in record
    assert "branches" not in record


def test_json_and_yaml_are_the_outcome(committee, decided):
    assert committee("show", "last", "--json").json == decided.data
    assert yaml.safe_load(committee("show", "last", "--format", "yaml").out) == decided.data


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_has_a_record(server, protocol):
    seats = {"challenger": "openai/other"} if protocol == "adversarial-planning" else {}
    result = seen_through(QUESTION, **on(server, protocol=protocol, seats=seats))

    assert result.recommendation
    for format in READABLE:
        record = " ".join(result.render(format).split())
        assert result.recommendation in record
        assert not re.search(r"\b_type\b|\{'|\bNone\b", record)


def test_a_failed_run_says_why_and_keeps_its_debate(server):
    server.respond = lambda seen: Status(401, "Bad key.") if speaker(seen) == "Clerk" else None
    result = deliberate(QUESTION, **on(server, options=["yes", "no"]))

    for format in READABLE:
        record = " ".join(result.render(format).split())
        assert in_order(record, "Failed", "Bad key.", f"resume {result.run}", "Final positions")


def test_a_run_that_paused_before_any_call_has_a_record(server):
    result = deliberate(QUESTION, **on(server, max_calls=1))

    for format in READABLE:
        assert in_order(result.render(format), "Paused.", "cap of 1", f"resume {result.run}")


def test_a_long_question_gets_a_short_title_and_is_given_in_full(server):
    question = "Should we " + "really " * 50 + "go?\n\nHere is the background."
    record = deliberate(question, **on(server, max_calls=0)).render()

    assert record.splitlines()[0].endswith("really…")
    assert question in record


def test_the_title_of_a_long_question_is_the_sentence_that_asks(server):
    record = deliberate("We are busy. " * 20 + "Should we go?", **on(server, max_calls=0)).render()

    assert record.splitlines()[0] == "# Should we go?"


@pytest.mark.parametrize("protocol", ["quick", "adversaria"])
def test_markdown_keeps_a_hostile_question_literal(server, protocol):
    lines = [HOSTILE, "# h", "===", "1. n", "- b", "+ b", "---", "    code", "```", "> q", "[r]: x"]
    lines += ["a | b", ":-- | --:", "\x1b[31m"]
    question = "\n".join([f"{HOSTILE} #\n", *lines])
    record = deliberate(question, **on(server, protocol=protocol, options=["a|b", "<i>"]))

    tokens = MarkdownIt("gfm-like").parse(record.render())
    inline = [child for token in tokens for child in token.children or ()]
    texts = {child.content for child in inline}
    ours = {
        "text",
        "html_inline",
        "hardbreak",
        "strong_open",
        "strong_close",
        "em_open",
        "em_close",
    }
    assert {child.type for child in inline} <= ours
    assert {it.content for it in inline if it.type == "html_inline"} <= {"<sub>", "</sub>"}
    assert {f"{HOSTILE} #", *(line.strip() for line in lines[:-1]), r"\x1b[31m"} <= texts
    assert not {token.type for token in tokens} & {"fence", "code_block", "hr", "ordered_list_open"}
    assert sum(token.tag == "h1" for token in tokens) == 2  # It opens and it closes.
    for token in tokens:
        if token.type == "html_block":
            assert re.fullmatch(
                r"<details>\n<summary>[^<]*</summary>\n|</details>\n", token.content
            )


def test_the_terminal_shows_escapes_and_markup_as_they_are(committee, server):
    server.respond = saying("[/dim] [b + \x1b[2J")
    deliberate(QUESTION, **on(server))

    shown = committee("show", "last").out

    assert r"[/dim] [b + \x1b[2J" in shown
    assert "\x1b" not in shown


def test_an_unknown_run_or_format_names_the_remedy(committee, server):
    missing = committee("show", "nothing", "--format", "html")

    assert (missing.code, missing.out) == (2, "")
    assert "committee runs" in missing.err
    with pytest.raises(InputError, match='Did you mean "html"'):
        deliberate(QUESTION, **on(server, max_calls=0)).render("htm")
