"""Tools, their results and pictures, as real litellm sends them and reads them back."""

import json

import pytest

from moollm_committee.errors import ProviderError
from moollm_committee.messages import Image, Message, Text, Tool, ToolCall, ToolResult
from moollm_committee.models.gateway import IMAGE_TOKENS, most_input
from tests.support.calling import ballot
from tests.support.dialects import Anthropic
from tests.support.server import Seen, Server

SEARCH = Tool("search", "Finds words.", {"type": "object", "properties": {"q": {"type": "string"}}})
CALLS = (ToolCall("a", "search", '{"q": "rent"}'), ToolCall("b", "search", '{"q": "term"}'))
PICTURE = Image("image/png", b"\x89PNG")
LATER = (
    Message("assistant", CALLS),
    Message("user", (ToolResult("a", "4,000"), ToolResult("b", "None"), Text("And:"), PICTURE)),
)


class Calling(Server):
    """Replies with `CALLS`, each in two pieces if it streams."""

    def read(self, path, body):
        return Seen(body["model"], None, "", None, body.get("stream", False), body)

    def whole(self, seen, answer):
        reply = super().whole(seen, answer)
        calls = [self.piece(n, call, call.arguments) for n, call in enumerate(CALLS)]
        reply["choices"][0]["message"] |= {"content": None, "tool_calls": calls}
        return reply

    def streamed(self, seen, answer):
        first, *_, finish, usage, done = super().streamed(seen, answer)
        for n, call in enumerate(CALLS):
            rest = {"index": n, "function": {"arguments": call.arguments[4:]}}
            for piece in (self.piece(n, call, call.arguments[:4]), rest):
                chunk = json.loads(first.removeprefix("data: "))
                chunk["choices"][0]["delta"] = {"tool_calls": [piece]}
                yield f"data: {json.dumps(chunk)}\n\n"
        yield from (finish, usage, done)

    def piece(self, n, call, arguments):
        function = {"name": call.name, "arguments": arguments}
        return {"index": n, "id": call.id, "type": "function", "function": function}


class AnyClaude(Anthropic):
    read = Calling.read

    def violation(self, seen):
        return None


@pytest.mark.parametrize("stream", [False, True])
async def test_a_models_tool_calls_come_back_whole(connect, stream):
    with Calling() as server:
        reply = await connect("openai/gpt-4o", server.url)(tools=(SEARCH,), stream=stream)
    assert reply.tool_calls == CALLS
    [tool] = server.requests[0].body["tools"]
    assert tool["function"] == {
        "name": "search",
        "description": "Finds words.",
        "parameters": SEARCH.parameters,
    }


async def test_results_and_pictures_reach_openai(connect):
    with Calling() as server:
        await connect("openai/gpt-4o", server.url)(tools=(SEARCH,), then=LATER)
    _, _, calling, *results, shown = server.requests[0].body["messages"]
    assert [call["id"] for call in calling["tool_calls"]] == ["a", "b"]
    assert [(it["role"], it["tool_call_id"], it["content"]) for it in results] == [
        ("tool", "a", "4,000"),
        ("tool", "b", "None"),
    ]
    assert shown["content"][1]["image_url"]["url"] == "data:image/png;base64,iVBORw=="


async def test_results_and_pictures_reach_claude(connect, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    with AnyClaude() as server:
        await connect(server.model, server.url)(tools=(SEARCH,), then=LATER)
    _, calling, shown = server.requests[0].body["messages"]
    assert [block["input"] for block in calling["content"]] == [{"q": "rent"}, {"q": "term"}]
    assert [block["type"] for block in shown["content"]] == [*["tool_result"] * 2, "text", "image"]


@pytest.mark.parametrize(
    ("model", "asked", "complaint"),
    [
        ("local", {"tools": (SEARCH,)}, "cannot call tools"),
        ("openai/gpt-3.5-turbo", {"then": LATER}, "cannot read images"),
    ],
)
async def test_what_a_model_cannot_take_is_not_dropped(connect, server, model, asked, complaint):
    call = connect(model, server.url)
    with pytest.raises(ProviderError, match=complaint):
        await call(**asked)
    assert call.heard.sent == 0


def test_every_part_counts_towards_the_worst_cost():
    long = Message("user", (ToolResult("a", "word " * 4000),))
    plain = most_input(ballot())
    assert most_input(ballot(then=[long])) > plain + 4000
    assert most_input(ballot(then=[Message("user", (PICTURE,))])) >= plain + IMAGE_TOKENS
    assert most_input(ballot(tools=(SEARCH,))) > plain
