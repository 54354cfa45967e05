"""Runs the `committee` command in this process, against the loopback server."""

import json
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest

from moollm_committee.cli import main
from tests.support.server import schema_in

SMALL_MOCK = "aliases: {openai/mock: {model: openai/mock, profile: small}}"  # For config.yml.
YES_OR_NO = ("--option", "yes", "--option", "no")  # With these, no call sets the ballot.


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Command:
    def __init__(self, server, capsys):
        self.capsys = capsys
        self.model = ("--model", "openai/mock", "--api-base", server.url)

    def __call__(self, *arguments):
        self.capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Result(exit.value.code, *self.capsys.readouterr())

    def ask(self, *arguments, question="Should we take Client X?"):
        """`ask --json` on the server's model."""
        return self("ask", question, "--json", *self.model, *arguments)


def speaker(seen):
    """The name of the seat that a request is for, or "" for a fused call."""
    _, _, part = seen.prompt.rpartition("## Your part\nYou are ")
    name = part.split("\n")[0].split(",")[0].rstrip(".")
    return "" if "## Your part" not in seen.prompt else name.removeprefix("an independent ")


def fields(seen):
    return set(schema_in(seen)["properties"])


def task(seen):
    return seen.prompt.rpartition("## Your task\n")[2]


def failing_grade(seen):
    """An evaluator's reply that answers no to every check."""
    return {
        criterion: {
            key: False for key, field in answers["properties"].items() if field["type"] == "boolean"
        }
        for criterion, answers in schema_in(seen)["properties"].items()
        if "reason" in answers.get("properties", ())
    }


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path
