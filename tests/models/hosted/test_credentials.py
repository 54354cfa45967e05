"""What a hosted model needs from the environment, which is checked before any call."""

import sys
from types import ModuleType

import pytest

from moollm_committee.errors import InputError
from tests.support.server import Server


class Azure(Server):
    root = ""

    def read(self, path, body):
        return super().read("/v1/chat/completions", body)


def check(call):
    call.gateway.check(call.model)


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
@pytest.mark.parametrize("model", ["openai/mock", "gpt-4o"])
@pytest.mark.parametrize("key", ["", "made-up-key"])
async def test_a_base_in_the_environment_needs_no_key(
    connect, server, monkeypatch, variable, model, key
):
    monkeypatch.setenv(variable, server.url)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    await connect(model)()
    assert server.requests[0].headers["authorization"] == f"Bearer {key or 'none'}"


async def test_the_flag_goes_before_it_and_it_must_be_a_url(connect, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "no-scheme/v1")
    assert (await connect("openai/mock", server.url)()).text
    with pytest.raises(InputError, match="OPENAI_BASE_URL is not an http or https URL"):
        check(connect("openai/mock"))


@pytest.mark.parametrize(
    ("model", "given", "complaint"),
    [
        ("azure/mine", "AZURE_API_KEY", "no endpoint.\n  Set AZURE_API_BASE "),
        ("azure/mine", "AZURE_API_BASE", "needs AZURE_API_KEY in"),
        ("azure_ai/mine", "AZURE_AI_API_KEY", "no endpoint.\n  Set AZURE_AI_API_BASE "),
        ("azure_ai/mine", "OPENAI_BASE_URL", "no endpoint.\n  Set AZURE_AI_API_BASE "),
    ],
)
async def test_azure_names_only_what_is_missing(
    connect, server, monkeypatch, model, given, complaint
):
    monkeypatch.setenv(given, server.url)
    with pytest.raises(InputError, match=complaint):
        check(connect(model))


@pytest.mark.parametrize("variable", ["AZURE_API_KEY", "AZURE_OPENAI_API_KEY"])
async def test_azure_needs_only_an_endpoint_and_a_key(connect, monkeypatch, variable):
    with Azure() as server:
        monkeypatch.setenv("AZURE_API_BASE", server.url)
        monkeypatch.setenv(variable, "made-up-key")
        await connect("azure/mine")()
    assert "made-up-key" in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("model", "module"),
    [
        ("vertex_ai/gemini-2.5-pro", "google.auth"),
        ("vertex_ai/claude-sonnet-4-5", "google.auth"),
        ("vertex_ai/gemma/gemma-3-12b-it", "vertexai"),
    ],
)
async def test_vertex_needs_its_sdk(connect, monkeypatch, model, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"not installed.\n.*pip install google-cloud-aiplatform"):
        check(connect(model))
    monkeypatch.setitem(sys.modules, module, ModuleType(module))
    check(connect(model))
