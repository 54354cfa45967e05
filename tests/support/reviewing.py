"""A small repository with a change in it, and reviewers who say what they are told to."""

import json
import subprocess

from tests.support.command import fields, speaker, write

CART = """\
def total(items):
    if not items:
        return 0
    return sum(item.price for item in items)


def average(items):
    if not items:
        return 0
    return total(items) / len(items)
"""
UNGUARDED = CART.replace(
    "    if not items:\n        return 0\n    return total", "    return total"
)
DIVISION = "return total(items) / len(items)"


def git(*arguments):
    me = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *me, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(message="Change it"):
    git("add", "--all")
    git("commit", "--message", message)


def repository():
    git("init", "--initial-branch", "main")
    write("shop/cart.py", CART)
    write("shop/report.py", "from cart import average\n\nprint(average([]))\n")
    commit("Begin")


def finding(title="An empty cart divides by zero", severity="high", **place):
    location = {"file": "shop/cart.py", "quote": DIVISION, "line": 8} | place
    return {"location": location, "title": title, "severity": severity}


def reviewers(verdicts=None, **raised):
    """Each raises the findings under its name. `verdicts` are by name, and otherwise `stands`."""

    def respond(seen):
        name = speaker(seen)
        if "findings" in fields(seen):
            return {"findings": raised.get(name, [])}
        given = (verdicts or {}).get(name)
        return {"verdicts": given} if isinstance(given, list) else given

    return respond


def reviewed(committee, *arguments):
    result = committee("review", *arguments, "--json", *committee.model)
    return result.code, result.json


def sarif(committee):
    [run] = json.loads(committee("show", "last", "--format", "sarif").out)["runs"]
    return run
