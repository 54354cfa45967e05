import subprocess
import sys

import pytest

from moollm_committee.errors import InputError
from moollm_committee.models.catalog import EMBEDDED, resolve
from moollm_committee.specs.config import Alias, Config

CONFIG = Config(
    aliases={"smart": Alias("openai/gpt-4o"), "own": Alias("openai/x", "http://127.0.0.1:1/v1")}
)


def identity(name):
    return resolve(name, CONFIG, None).identity


@pytest.mark.parametrize(
    "names",
    [
        ["gpt-4o", "openai/gpt-4o", "codex/gpt-4o", "smart", "azure/GPT-4o-2024-08-06"],
        [
            "anthropic/claude-sonnet-4-5",
            "openrouter/anthropic/claude-sonnet-4.5",
            "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "vertex_ai/claude-sonnet-4-5@20250929",
        ],
        ["ollama/llama3.2", "ollama_chat/llama3.2:latest"],
        ["local", EMBEDDED, f"{EMBEDDED}-GGUF", f"{EMBEDDED}-GGUF/q4.gguf"],
    ],
)
def test_spellings_of_one_model_share_an_identity(names):
    assert len(set(map(identity, names))) == 1


def test_different_models_do_not():
    names = ["gpt-4o", "gpt-4o-mini", "gpt-4.1", "ollama/qwen2.5:7b", "ollama/qwen2.5:14b", "local"]
    assert len(set(map(identity, names))) == len(names)


def test_two_paths_to_one_file_are_one_model(project):
    (project / "a.gguf").touch()
    (project / "link.gguf").symlink_to("a.gguf")
    assert identity("local/./a.gguf") == identity(f"local/{project}/link.gguf")
    assert resolve("local/a.gguf", CONFIG, None).id == f"local/{project}/a.gguf"


def test_the_api_base_serves_hosted_models_that_have_none():
    bases = [resolve(n, CONFIG, "http://127.0.0.1:2/").api_base for n in ("smart", "own", "local")]
    assert bases == ["http://127.0.0.1:2", "http://127.0.0.1:1/v1", None]


@pytest.mark.parametrize(
    "url",
    ["hunter2:80", "ftp://hunter2", "http://[hunter2", "http://me:hunter2@a", "http://a?k=hunter2"],
)
def test_a_bad_api_base_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="API base") as raised:
        resolve("smart", CONFIG, url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("name", ["", " ", "openai/", "local/"])
def test_an_empty_name_is_refused(name):
    with pytest.raises(InputError, match="names no model"):
        resolve(name, CONFIG, None)


def test_heavy_libraries_load_only_when_needed():
    script = """
import sys
from moollm_committee.models import catalog
from moollm_committee.models.agents import commands
from moollm_committee.models import gateway
from moollm_committee.specs.config import Config
catalog.resolve("openai/gpt-4o", Config(), None)
gateway.Gateway(Config()).check(catalog.resolve("local", Config(), None))
print(*sys.modules.keys() & {"litellm", "xllamacpp", "numpy", "huggingface_hub", "httpx"})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
