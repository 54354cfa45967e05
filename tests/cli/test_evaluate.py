from pathlib import Path

import pytest

import moollm_committee
from moollm_committee.reports.formats import SUFFIXES
from moollm_committee.specs.config import config_folder
from tests.support.checking import HONEST, INVENTED, claim, grading, terms
from tests.support.command import fields, write
from tests.support.filling import prose


@pytest.fixture
def evaluate(committee, server):
    server.respond = grading({})

    def run(text, *more):
        return committee("evaluate", write("memo.md", text), *committee.model, *more)

    return run


@pytest.mark.parametrize(("text", "code"), [(HONEST, 0), (INVENTED, 3)])
def test_it_grades_in_one_call_and_never_revises(evaluate, server, text, code):
    result = evaluate(text, "--rubric", "technical-plan", "--file", terms(), "--quiet")

    [seen] = server.requests
    assert text in seen.prompt and "Technical plan" in seen.prompt
    assert result.code == code
    assert result.out.startswith("The work does not pass" if code else "The work passes")
    assert ("gives $1,500" in result.out) == bool(code)
    assert ("Accuracy: The facts above failed." in result.out) == bool(code)


def test_a_second_reply_that_cannot_be_read_leaves_the_first_standing(evaluate, server):
    slip = grading({"claims": [claim("It is cheap.", quote="It is very cheap indeed.")]})
    server.respond = lambda seen: "Sorry." if "sent back" in seen.prompt else slip(seen)

    assert (evaluate(HONEST, "--file", terms()).code, len(server.requests)) == (3, 2)


def test_an_evaluator_that_keeps_misquoting_costs_two_calls(evaluate, server):
    server.respond = grading({"claims": [claim("It is cheap.", quote="It is very cheap indeed.")]})

    assert (evaluate(HONEST, "--file", terms()).code, len(server.requests)) == (3, 2)


@pytest.mark.parametrize("files", [".", "memo.md", "copy.md"])
def test_the_work_is_not_its_own_source(evaluate, files):
    write("copy.md", f"{INVENTED}\n\n")

    outcome = evaluate(INVENTED, "--file", files, "--file", terms(), "--json").json

    assert outcome["evaluation"]["unsourced"] == ["$1,500"]


@pytest.mark.parametrize("format", ["text", "markdown", "html", "json", "yaml"])
def test_the_record_of_its_failure_is_no_source(evaluate, committee, format):
    evaluate(INVENTED, "--file", terms())
    write(f"saved{SUFFIXES[format]}", committee("show", "last", "--format", format).out)

    assert evaluate(INVENTED, "--file", ".").code == 3


def test_the_question_is_a_source(evaluate):
    asked = ("--question", "Overage is capped at $1,500 a month. Should we sign?")

    assert (evaluate(INVENTED, *asked).code, evaluate(HONEST, *asked).code) == (0, 3)


def test_with_no_sources_it_grades_the_form_and_says_that_nothing_was_checked(evaluate, server):
    result = evaluate(INVENTED)

    assert (result.code, "no fact was checked" in result.out) == (0, True)
    assert "claims" not in fields(server.requests[0])


def test_of_sources_too_long_for_the_window_it_is_shown_what_bears_on_the_work(evaluate, server):
    write(
        config_folder() / "config.yml",
        "aliases: {openai/mock: {model: openai/mock, window: 32000}}",
    )
    lines = [prose(300, str(n)) for n in range(2_000)]
    lines[1_234] = "The term has no exit clause, and the fee is $6,000 a month."
    said = claim("No exit clause.", quote="The term has no exit clause", source="long.md")
    server.respond = grading({"claims": [said]})

    result = evaluate(HONEST, "--file", write("long.md", "\n".join(lines)), "--json")

    assert (result.code, result.json["evaluation"]["claims"][0]["line"]) == (0, 1_235)
    assert lines[1_234] in server.requests[0].prompt and len(server.requests[0].prompt) < 100_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.md"], "does not exist"),
        (["empty.md"], "empty.md"),
        (["drafts/a.md", "--file", "drafts/a.md"], "gives no source"),
        (["drafts"], "not one text"),
        (["drafts/a.md", "--rubric", "none"], "needs a rubric"),
        (["drafts/a.md", "--rubric", "decision-qality"], "decision-quality"),
    ],
)
def test_bad_input_is_refused_before_any_call(committee, server, arguments, cause):
    for name, text in {"empty.md": " \n", "drafts/a.md": "One.", "drafts/b.md": "Two."}.items():
        write(name, text)

    result = committee("evaluate", *arguments, *committee.model)

    assert (result.code, cause in result.err, server.requests) == (2, True, [])


def test_python_has_it_too(server):
    server.respond = grading({})
    model = {"model": "openai/mock", "api_base": server.url}

    result = moollm_committee.evaluate(Path(write("memo.md", INVENTED)), files=[terms()], **model)

    assert (result.status, result.data["evaluation"]["vetoed"]) == ("escalated", ["accuracy"])
