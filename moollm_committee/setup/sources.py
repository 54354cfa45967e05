"""Where this user can get models. Looking calls no model, and reads no key beyond its presence."""

import json
import os
import re
import shutil
from http.client import HTTPException
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from msgspec import Struct

from moollm_committee.backends import AGENTS
from moollm_committee.errors import InputError
from moollm_committee.models.catalog import backend_class, checked_endpoint

# Each provider's first choice, and another to set against it. Earlier rows are preferred.
PROVIDERS = {
    "ANTHROPIC_API_KEY": ("anthropic/claude-sonnet-5", "anthropic/claude-opus-5"),
    "OPENAI_API_KEY": ("openai/gpt-6-sol", "openai/gpt-5.6-terra"),
    "GEMINI_API_KEY": ("gemini/gemini-pro-latest", "gemini/gemini-flash-latest"),
    "MISTRAL_API_KEY": ("mistral/mistral-large-latest", "mistral/mistral-small-latest"),
    "DEEPSEEK_API_KEY": ("deepseek/deepseek-v4-pro", "deepseek/deepseek-v4-flash"),
    "XAI_API_KEY": ("xai/grok-4.7", "xai/grok-4.3"),
    "OPENROUTER_API_KEY": ("openrouter/deepseek/deepseek-v4-pro", "openrouter/openai/gpt-6.2-sol"),
}
OLLAMA_PORT = 11434
OLLAMA_TIMEOUT = 3.0
SMALL = 7e9  # Parameters. A model with fewer would drag down a committee of stronger ones.


class Source(Struct, frozen=True):
    name: str
    kind: Literal["key", "agent", "ollama"]
    detail: str
    models: tuple[str, ...] = ()  # Best first. There are none if it cannot be used.
    small: tuple[str, ...] = ()  # Those of the models that are a last resort.
    api_base: str | None = None  # An address that a run would not find for itself.
    warnings: tuple[str, ...] = ()


def find_sources() -> list[Source]:
    """All that were looked for, in order of preference."""
    return [*map(_key, PROVIDERS), *map(_agent, AGENTS), _ollama()]


def _key(variable: str) -> Source:
    if os.environ.get(variable, "").strip():
        return Source(variable, "key", "set", PROVIDERS[variable])
    return Source(variable, "key", "not set")


def _agent(name: str) -> Source:
    agent = backend_class(name)
    if not shutil.which(agent.program):
        return Source(agent.title, "agent", "not installed")
    try:
        version = agent.ready_version()
        models = tuple(dict.fromkeys(f"{name}/{model}" for model in agent.proposed_models()))
        warnings = (f"A {agent.title} seat {agent.reach}.", *agent.warnings())
    except InputError as error:
        return Source(agent.title, "agent", f"{error.message} {error.remedy}")
    return Source(agent.title, "agent", version, models, warnings=warnings)


def _ollama() -> Source:
    known = os.environ.get("OLLAMA_API_BASE")  # A run reads this, but not Ollama's own variable.
    host = None if known else os.environ.get("OLLAMA_HOST")
    try:
        address = checked_endpoint(known or _ollama_address(host or "localhost"))
    except (InputError, ValueError):
        variable = "OLLAMA_API_BASE" if known else "OLLAMA_HOST"
        return Source("Ollama", "ollama", f"{variable} must be a plain http or https address")
    try:
        direct = build_opener(ProxyHandler({}))
        with direct.open(f"{address}/api/tags", timeout=OLLAMA_TIMEOUT) as response:
            sizes = {
                f"ollama_chat/{it['name'].removesuffix(':latest')}": _parameters(it)
                for it in json.load(response)["models"]
                if not re.search("embed|bert", f"{it['name']} {it.get('details')}")
            }
    except (OSError, HTTPException):
        return Source("Ollama", "ollama", f"no answer at {address}")
    except (ValueError, LookupError, TypeError, AttributeError):
        return Source("Ollama", "ollama", f"something else answers at {address}")
    if not sizes:
        return Source("Ollama", "ollama", f"no chat model at {address}. Get one: ollama pull NAME")
    models = tuple(sorted(sizes, key=lambda name: -sizes[name]))
    small = tuple(name for name in models if sizes[name] < SMALL)
    return Source("Ollama", "ollama", f"answers at {address}", models, small, host and address)


def _ollama_address(host: str) -> str:
    """Ollama lets its variable leave out the scheme and the port."""
    if "://" in host:
        return host
    parts = urlsplit(f"http://{host.strip()}")
    return parts._replace(netloc=parts.netloc + f":{OLLAMA_PORT}" * (not parts.port)).geturl()


def _parameters(model: dict[str, Any]) -> float:
    """From a size such as 8.2B. A model of no stated size is given the benefit of the doubt."""
    size = re.fullmatch(r"([\d.]+)([MBT])", model.get("details", {}).get("parameter_size", ""))
    return float(size[1]) * {"M": 1e6, "B": 1e9, "T": 1e12}[size[2]] if size else SMALL
