import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from moollm_committee import InputError, review
from tests.support.command import SMALL_MOCK, fields, speaker, task, write
from tests.support.debates import HOSTILE
from tests.support.reviewing import (
    DIVISION,
    UNGUARDED,
    commit,
    finding,
    git,
    repository,
    reviewed,
    reviewers,
    sarif,
)
from tests.support.server import Status, Use

MANUAL = Path(__file__).parents[2] / "docs/review.md"
WRONG = {"verdict": "wrong", "reason": "Nobody passes an empty cart."}


@pytest.fixture(autouse=True)
def change(project):
    repository()
    write("shop/cart.py", UNGUARDED)


def test_reviews_are_blind_and_each_finding_is_put_to_the_others(committee, server):
    server.respond = reviewers(Ines=[finding()], Omar=[finding("No test covers it", "low")])
    code, outcome = reviewed(committee, "--diff")
    first, second = outcome["result"]["findings"]
    assert (code, outcome["result"]["headline"]) == (0, "Reviewed: 2 findings (1 high, 1 low)")
    expected = {"title": "An empty cart divides by zero", "severity": "high", "status": "confirmed"}
    expected |= {"file": "shop/cart.py", "line": 8, "quote": DIVISION, "found": True}
    assert first | expected == first
    assert (first["raised_by"], second["raised_by"]) == (["ines"], ["omar"])
    reviews, challenges = server.requests[:3], server.requests[3:]
    assert not any("divides by zero" in seen.prompt for seen in reviews)
    assert "-8|     if not items:\n-9|         return 0\n8|     return total" in reviews[0].prompt
    asked = {speaker(seen): re.search(r"raised (.*?)\.", task(seen))[1] for seen in challenges}
    assert asked == {"Ines": "F2", "Sasha": "F1, F2", "Omar": "F1"}
    assert not any("Ines" in seen.prompt for seen in challenges if speaker(seen) != "Ines")


def test_a_duplicate_is_shown_once_with_both_authors_words(committee, server):
    twin = finding("The guard is gone", "low", quote="def average(items):") | {"problem": "Boom."}
    same = {"Ines": [{"verdict": "stands", "same_as": "F1"}]}
    server.respond = reviewers(same, Ines=[finding()], Omar=[twin])
    shown = committee("review", *committee.model).out
    assert "1 finding (1 high)" in shown and "raised by Ines, Omar; confirmed by Sasha" in shown
    assert "As Omar put it in F2: The guard is gone (low, at shop/cart.py:7). Boom." in shown


def test_sound_work_costs_one_call_each_and_still_has_the_key(committee, server):
    server.respond = reviewers()
    code, outcome = reviewed(committee, "--fail-on", "low")
    assert (code, outcome["result"]["findings"], len(server.requests)) == (0, [], 3)
    assert outcome["result"]["headline"] == "Passed: no findings"
    run = sarif(committee)
    assert (run["results"], run["invocations"][0]["executionSuccessful"]) == ([], True)


@pytest.mark.parametrize(
    ("gate", "verdicts", "code"),
    [
        ("critical", {}, 0),
        ("high", {}, 3),
        ("LOW", {}, 3),
        ("high", {"Omar": [WRONG]}, 3),
        ("high", {"Omar": [WRONG], "Sasha": [WRONG]}, 0),
    ],
)
def test_the_gate(committee, server, gate, verdicts, code):
    server.respond = reviewers(verdicts, Ines=[finding()])
    assert reviewed(committee, "--fail-on", gate)[0] == code
    text = committee("show", "last").out
    assert ("Failed: 1 finding" if code else "Passed: 1 finding") in text
    assert ("thinks it wrong: Nobody passes an empty cart." in text) == bool(verdicts)


def test_the_gate_outlasts_a_pause_and_a_fork_moves_it_for_nothing(committee, server):
    server.respond = reviewers(Ines=[finding()])
    assert reviewed(committee, "--fail-on", "high", "--max-calls", 3)[0] == 4
    assert [it["ruleId"] for it in sarif(committee)["results"]] == ["incomplete-review", "high"]
    assert committee("resume", "last", "--max-calls", 9).code == 3
    assert committee("fork", "last", "--set", "fail_on=critical").code == 0
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("missing", "step", "code"),
    [
        ({"Omar"}, "findings", 3),
        ({"Omar"}, "verdicts", 3),
        ({"Ines", "Sasha", "Omar"}, "findings", 1),
    ],
)
def test_a_missing_reviewer_is_never_a_pass(committee, server, missing, step, code):
    usual = reviewers(Ines=[finding(severity="low")] * (step == "verdicts"))
    server.respond = lambda seen: (
        Status(400) if speaker(seen) in missing and step in fields(seen) else usual(seen)
    )
    result = committee("review", *committee.model)
    assert (result.code, result.out.split(":")[0]) == (code, "Incomplete")
    for format in ("markdown", "html"):
        assert "Incomplete: " in committee("show", "last", "--format", format).out
    run = sarif(committee)
    assert run["invocations"][0]["executionSuccessful"] is False
    assert run["results"][0]["ruleId"] == "incomplete-review"


def test_the_remedy_for_a_missing_reviewer_asks_only_that_one(committee, server):
    server.respond = lambda seen: (
        "" if (speaker(seen), seen.model) == ("Omar", "mock") else {"findings": []}
    )
    remedy = reviewed(committee)[1]["result"]["note"].partition("committee ")[2]
    server.requests.clear()
    assert committee(*remedy.replace("MODEL", "openai/other").split()).code == 0
    assert list(map(speaker, server.requests)) == ["Omar"]


@pytest.mark.parametrize(
    ("said", "checked"),
    [
        ({"line": 70}, {"line": 8}),
        ({"file": "b/cart.txt"}, {"file": "shop/cart.py", "line": 8}),
        ({"quote": "if not items:", "line": 2}, {"line": 2, "old_line": None}),
        ({"quote": "if not items:\n    return 0", "line": 8}, {"line": 8, "old_line": 8}),
        ({"quote": "return total(items) // 2"}, {"found": False, "line": None}),
        ({"file": "shop/report.py", "quote": "print(average([]))"}, {"found": False}),
    ],
)
def test_code_checks_each_place(committee, server, said, checked):
    server.respond = reviewers(Ines=[finding(**said)])
    [found] = reviewed(committee)[1]["result"]["findings"]
    assert found | {"found": True} | checked == found


def test_a_reviewer_can_read_the_repository_and_cite_it(committee, server):
    caller = finding(file="shop/report.py", quote="print(average([]))", line=1)
    usual = reviewers(Omar=[caller])
    look = Use(("read_file", {"path": "shop/report.py"}), ("read_file", {"path": "shop/cart.py"}))
    server.respond = lambda seen: (
        look if speaker(seen) == "Omar" and not seen.results else usual(seen)
    )
    [found] = reviewed(committee)[1]["result"]["findings"]
    assert (found["file"], found["line"], found["found"]) == ("shop/report.py", 3, True)
    assert any(f"8|     {DIVISION}" in it for seen in server.requests for it in seen.results)


def test_a_named_file_is_reviewed_whole_and_opens_no_folder(committee, server, monkeypatch):
    write("shop/terms.md", "# Terms\n\nFees may rise at any time.\n")
    write("shop/policy.md", "Fees are fixed for a year.\n")
    monkeypatch.chdir("shop")
    server.respond = reviewers(Sasha=[finding(file="shop/terms.md", quote="may rise at any time")])
    asked = ["terms.md", "--file", "policy.md", "--question", "We are the buyer."]
    [found] = reviewed(committee, *asked)[1]["result"]["findings"]
    assert (found["file"], found["line"]) == ("shop/terms.md", 3)
    for words in ("We are the buyer.", "## File: policy.md", "(whole): shop/terms.md", "3| Fees"):
        assert words in server.requests[0].prompt
    assert "workspace" not in server.requests[0].prompt


@pytest.mark.parametrize("profile", ["small", "capable"])
def test_a_change_too_large_for_one_prompt_is_all_read(committee, server, home, profile):
    alias = f"{{model: openai/mock, window: 8000, profile: {profile}}}"
    write(home / "config.yml", f"aliases: {{openai/mock: {alias}}}")
    lines = [f"limit_{n} = compute_the_limit_for({n})" for n in range(900)]
    write("big.py", "\n".join(lines))

    def respond(seen):
        ends = [line for line in (lines[0], lines[-1]) if f"| {line}" in seen.prompt]
        raised = [finding(line, file="big.py", quote=line) for line in ends]
        return reviewers(Ines=raised)(seen)

    server.respond = respond
    planned = reviewed(committee, "--dry-run")[1]
    code, outcome = reviewed(committee)
    assert code == 0 and len(server.requests) <= planned["worst_case_calls"]
    found = [(it["id"], it["line"], it["status"]) for it in outcome["result"]["findings"]]
    assert found == [("F1", 1, "confirmed"), ("F2", 900, "confirmed")]
    for name in ("Ines", "Sasha", "Omar"):
        own = (it for it in server.requests if speaker(it) == name and "findings" in fields(it))
        read = "".join(seen.prompt for seen in own)
        assert all(read.count(f"| {line}\n") == 1 for line in lines) and DIVISION in read
    assert max(len(seen.prompt) for seen in server.requests) < 8000 * 3
    record = committee("show", "last").out
    assert "Reviews, part 2 of" in record and "revises" not in record


def test_one_that_would_take_too_many_parts_is_refused(committee, server, home):
    write(home / "config.yml", "aliases: {openai/mock: {model: openai/mock, window: 6000}}")
    write("big.txt", "Some words that go on.\n" * 20_000)
    code, outcome = reviewed(committee)
    assert (code, server.requests) == (2, [])
    assert "The largest files are big.txt" in outcome["error"]["message"]


def test_a_small_model_is_asked_for_no_line(committee, server, home):
    write(home / "config.yml", SMALL_MOCK)
    server.respond = reviewers(Ines=[finding(quote=f"8| {DIVISION}", line=2)])
    [found] = reviewed(committee)[1]["result"]["findings"]
    assert (found["line"], found["quote"]) == (8, DIVISION)


def test_sarif_gives_places_that_a_reader_can_open(committee, server):
    write("new file #1.py", "price = cost * 0\n")
    odd = finding(
        "Free {goods} [here](1)", "medium", file="new file #1.py", quote="price = cost * 0"
    )
    server.respond = reviewers(Ines=[finding("Made up", "low", file="../x", quote="x"), odd])
    printed = committee("review", "--format", "sarif", "--out", "out", *committee.model).out
    assert printed == Path("out/review.sarif").read_text()
    real, invented = sarif(committee)["results"]
    assert (real["level"], invented["level"]) == ("warning", "note")
    assert real["message"]["text"].startswith("Free {{goods}} [here] (1)")
    assert real["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "new%20file%20%231.py"},
        "region": {"startLine": 1, "snippet": {"text": "price = cost * 0"}},
    }
    assert "NOT FOUND in ../x" in invented["message"]["text"]
    assert ".." not in str(invented["locations"]) and "region" not in str(invented["locations"])


def test_code_in_a_fix_keeps_its_layout(committee, server):
    fix = "Guard it:\n```python\nif not items:\n    return 0\n```\nThen *test* it."
    server.respond = reviewers(Ines=[finding() | {"fix": fix}])
    page = committee("review", "--format", "markdown", *committee.model).out
    assert "> ```text\n> if not items:\n>     return 0\n> ```\n>\n> Then *test* it." in page


def test_the_manuals_ci_recipe_and_python_run(committee, server, home, capsys):
    examples = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text("utf-8"), re.S)))
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    commit()
    alias = {"model": "openai/mock", "api_base": server.url}
    prices = {"MODEL": {"input": 1, "output": 1}}
    write(
        home / "config.yml",
        json.dumps({"model": "MODEL", "aliases": {"MODEL": alias}, "prices": prices}),
    )
    server.respond = reviewers(Ines=[finding()])
    steps = yaml.safe_load(examples["yaml"])["jobs"]["review"]["steps"]
    lines = (it["run"] for it in steps if it.get("run", "").startswith("committee"))
    typed = (line.replace("$GITHUB_BASE_REF", "main").partition(">")[0] for line in lines)
    gate, summary = (committee(*shlex.split(line)[1:]) for line in typed)
    assert (gate.code, len(json.loads(gate.out)["runs"][0]["results"])) == (3, 1)
    assert "**Failed: 1 finding (1 high)**" in summary.out
    exec(examples["python"].replace("examples/shop", "shop"), {})
    assert capsys.readouterr().out.startswith("high shop/cart.py 8 An empty cart")


def test_only_a_review_has_sarif(committee):
    committee.ask("--protocol", "solo")
    result = committee("show", "last", "--format", "sarif")
    assert result.code == 2 and "is not a review" in result.err


def test_in_python_a_models_words_stay_text(server):
    server.respond = reviewers(Ines=[finding(HOSTILE, quote=HOSTILE, file=HOSTILE)])
    result = review(diff=True, fail_on="high", model="openai/mock", api_base=server.url)
    assert (result.status, result.data["result"]["findings"][0]["blocks"]) == ("escalated", True)
    assert "<script>" not in result.render("html") and "&lt;script&gt;" in result.render("html")


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"fail_on": "hihg"}, 'Did you mean "high"'),
        ({"diff": "--output=made"}, "knows no commit"),
        ({"diff": ""}, "is empty"),
        ({"paths": "nothing.md"}, "does not exist"),
        ({"protocol": "quick"}, "not a protocol for reviews"),
        ({"rubric": "none"}, 'no option "rubric"'),
    ],
)
def test_bad_input_is_named(given, complaint):
    with pytest.raises(InputError, match=complaint):
        review(**given)


def test_a_saved_record_can_itself_be_reviewed(committee, server):
    server.respond = lambda seen: {"recommendation": "Sign the lease at once."}
    committee.ask("--protocol", "quick", "--size", 2)
    write("decision.md", committee("show", "last", "--format", "markdown").out)
    server.respond = reviewers(Ines=[finding(file="decision.md", quote="Sign the lease at once.")])

    [found] = reviewed(committee, "decision.md")[1]["result"]["findings"]

    assert found["found"] and found["line"]
