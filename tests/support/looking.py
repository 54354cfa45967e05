"""Replies that look things up, and a small protocol and folder to do it in."""

from tests.support.command import speaker, write
from tests.support.server import Use

LEASE = "# Lease\n\nThe rent is 4,000 a month.\nIt rises by 5% each year.\n"
RENT = {"file": "terms/lease.md", "quote": "The rent is 4,000 a month."}
READ = Use(read_file={"path": "terms/lease.md"})


def office():
    write("office/terms/lease.md", LEASE)
    write("office/staff.txt", "Nine people work here.\n")
    return "--workspace", "office"


def inquiry(tools="all", lookups=3, more=""):
    """Two members look, and then speak again having heard each other."""
    returns = "returns: {statement: text, citations: [citation, 0..2]}"
    text = f"""
        rubric: none
        roles: {{members: 2}}
        steps:
          - id: debate
            fusable: true
            sees: [question, debate]
            steps:
              - {{id: look, ask: members, tools: {tools}, max_lookups: {lookups}, {returns}}}
              - {{id: again, ask: members, {more} {returns}}}
          - stop: done
        output: {{result: [look, again]}}
        """
    return "--protocol", write("inquiry.yml", text), "--size", 2


def looking(*uses, by="Maya", then=None):
    """In her first turn, a member gives each of `uses` in order."""

    def respond(seen):
        is_first = "## Your task\nLook" in seen.prompt or "Task: Look" in seen.prompt
        if speaker(seen) == by and is_first and seen.tools:
            made = sum(message["role"] == "assistant" for message in _turns(seen))
            return uses[made] if uses[made:] else then
        return then

    return respond


def greedy(use):
    return lambda seen: use if seen.tools else None


def results(server, by="Maya"):
    """Those in a member's longest conversation."""
    return max((seen.results for seen in server.requests if speaker(seen) == by), key=len)


def _turns(seen):
    gemini = [
        {"role": "assistant"} for it in seen.body.get("contents", ()) if it["role"] == "model"
    ]
    return seen.body.get("messages", gemini)
