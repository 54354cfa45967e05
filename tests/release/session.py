"""Uses a version as a script would, and notes each exit code and the keys of each result."""

import json
from pathlib import Path

from tests.release.interface import keys
from tests.support.command import failing_grade, speaker, write
from tests.support.filling import fill
from tests.support.server import Status

KINDS = ("committees", "personas", "protocols", "rubrics")


def to_the_end(committee, *arguments, question="Should we take Client X?"):
    second = ["--seat", "challenger=openai/other"] * ("adversarial-planning" in arguments)
    result = committee.ask("--seed", 1, "--yes", *second, *arguments, question=question)
    while result.code == 4:
        answer = fill(result.json["pending"]["schema"])
        pairs = [f"--answer={key}={value}" for key, value in answer.items()]
        result = committee("resume", "last", *pairs, "--json")
    return result


def run_of(committee, protocol, depth):
    result = to_the_end(committee, "--protocol", protocol)
    return [f"exit {result.code}", result.json["status"], *keys(result.json, depth=depth)]


def names(committee):
    listed = committee("list", "--json").json
    return [f"{kind}/{it['name']}" for kind in KINDS for it in listed[kind]]


def results(committee, server):
    """Every command that has --json, and every status. The working folder has the YAML files."""

    def noted(label, result, value=None):
        return [f"{label}: exit {result.code}", *keys(value or result.json, f"{label} ", depth=3)]

    def ran(*arguments):
        return noted(" ".join(arguments[:2]), committee(*arguments, "--json"))

    def asked(label, *arguments):
        return noted(label, committee.ask("--seed", 1, "--protocol", "quick", *arguments))

    write("questions.csv", "question,expected\nIs 7 prime?,yes\nIs 8 prime?,no\nIs it wise?,\n")
    write("graph.apx", "arg(a). arg(b). att(a,b).")
    batch = ["batch", "questions.csv", "--out", "out", "--protocol", "pool-facts", "--size", "2"]
    batch += ["--compare", "solo", "--repeats", "2", *committee.model, "--json"]
    yield from asked("dry run", "--dry-run")
    yield from asked("invalid", "--rubric", "no-such-rubric")
    yield from asked("paused", "--max-calls", 1)
    yield from ran("resume", "last", "--max-calls", "99")
    yield from ran("show", "last")
    yield from ran("audit", "last")
    yield from noted("audit --call", committee("audit", "last", "--call", 1, "--json"))
    yield from ran("calibrate", "last", "--iterations", "0")
    yield from ran("fork", "last", "--rubric", "technical-plan")
    yield from ran("follow-up", "last", "Should we sign today?")
    yield from noted("batch --dry-run", committee(*batch, "--dry-run"))
    yield from noted("batch", summary := committee(*batch))
    lines = Path("out/results.jsonl").read_text("utf-8").splitlines()
    yield from noted("results.jsonl", summary, list(map(json.loads, lines)))
    header = Path("out/results.csv").read_text("utf-8-sig").splitlines()[0]
    yield from (f"results.csv {column}" for column in header.split(","))
    to_the_end(committee, "--protocol", "adversaria")
    lesson = committee("lessons", "--json").json[0]["id"]
    for line in (
        *("runs", "list", "validate", "config", "doctor", "init starter", "lessons", "graph show"),
        *("graph export", "graph label graph.apx", f"lessons accept {lesson}"),
        f"lessons drop {lesson}",
    ):
        yield from ran(*line.split(), *(committee.model if line == "doctor" else ()))
    server.respond = lambda seen: failing_grade(seen) if speaker(seen) == "evaluator" else None
    yield from asked("escalated", "--max-revisions", 0)
    server.respond = lambda seen: Status(401)
    yield from asked("failed")
