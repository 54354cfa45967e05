"""A new back end is a class and a row of the table."""

import json
import sys
from types import SimpleNamespace

from moollm_committee import backends
from moollm_committee.messages import Reply
from moollm_committee.models.backend import Backend
from tests.support.command import speaker
from tests.support.filling import fill


class Echo(Backend):
    def check(self):
        pass

    async def send(self, request, observer, stream):
        return Reply(json.dumps(fill(request.schema)))


def test_it_takes_seats_and_leaves_the_endpoint_to_hosted_models(committee, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "moollm_committee.models.echo", SimpleNamespace(Echo=Echo))
    monkeypatch.setitem(backends.BACKENDS, "echo", backends.BackendEntry("direct", "echo:Echo"))
    seats = ("--model", "echo/one", "--seat", "maya=openai/mock", "--api-base", server.url)
    outcome = committee("ask", "Should we?", "--protocol", "vote", *seats, "--json").json
    assert (outcome["status"], outcome["models"]["joe"]) == ("decided", "echo/one")
    assert list(map(speaker, server.requests)) == ["Maya"]
