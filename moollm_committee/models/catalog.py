"""From the name that a user types to the model that it means."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from msgspec import Struct

from moollm_committee.errors import InputError
from moollm_committee.specs.config import Alias, Config

EMBEDDED = "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"

Kind = Literal["hosted", "embedded", "agent"]

_SUGGESTIONS = {
    "ANTHROPIC_API_KEY": "anthropic/claude-sonnet-5",
    "OPENAI_API_KEY": "openai/gpt-6-sol",
    "GEMINI_API_KEY": "gemini/gemini-pro-latest",
    "OPENROUTER_API_KEY": "openrouter/deepseek/deepseek-v4-pro",
    "MISTRAL_API_KEY": "mistral/mistral-large-latest",
    "DEEPSEEK_API_KEY": "deepseek/deepseek-v4-pro",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*((/\w[\w.+-]*)+\.gguf)?")
# What providers add to a model's name: Bedrock's region and vendor, a date, a version.
_PACKAGING = re.compile(
    r"^([a-z]+\.){1,2}(?=[a-z])|([-@]\d{4}-?\d\d-?\d\d)?(-v\d:\d)?$|[-:]latest$"
)


class Model(Struct, frozen=True):
    id: str
    kind: Kind
    identity: str  # Equal for two spellings of one model.
    alias: str | None = None
    api_base: str | None = None
    api_key_env: str | None = None
    window: int | None = None
    keyless: bool = False  # Its endpoint is one that the user paired with no key.
    folder: str | None = None  # Where an agent works.

    @property
    def name(self) -> str:
        """The id without its `provider/`, `local/` or `codex/`."""
        return self.id.partition("/")[2]


def resolve(name: str, config: Config, api_base: str | None) -> Model:
    """The model that `name` means. `api_base` serves a hosted model whose alias gives none."""
    name = name.strip()
    alias = config.aliases.get(name) or Alias(name)
    known_as = name if name in config.aliases else None
    target = EMBEDDED if alias.model == "local" else alias.model
    prefix, _, rest = target.partition("/")
    if not target or target.endswith("/"):
        raise InputError(
            f'"{target}" names no model.',
            "Write provider/model, such as ollama_chat/llama3.2, or local.",
        )
    if prefix == "local":
        path = gguf_path(rest)
        identity = os.path.realpath(path) if path else _identity("/".join(rest.split("/")[:2]))
        target = f"local/{path}" if path else target
        return Model(target, "embedded", identity, known_as, window=alias.window)
    if prefix == "codex":
        target = f"codex/{rest or _configured_codex_model()}"
        return Model(target, "agent", _identity(target), known_as, window=alias.window)
    endpoint = _endpoint(alias.api_base or api_base)
    return Model(
        target, "hosted", _identity(target), known_as, endpoint, alias.api_key_env, alias.window
    )


def gguf_path(name: str) -> Path | None:
    """The file that `local/<name>` means, or None if `name` is on the hub."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    if _HUB_NAME.fullmatch(name):
        in_repository = name.count("/") > 1 and not os.path.isfile(path)  # noqa: PTH113
        if in_repository or not name.endswith(".gguf"):
            return None
    return path.absolute()


def stronger_model_hint() -> str | None:
    """The option that picks a provider for which the user already has a key."""
    return next((f"--model {m}" for key, m in _SUGGESTIONS.items() if key in os.environ), None)


def codex_settings() -> dict[str, Any]:
    try:
        return tomllib.loads(_codex_file().read_text("utf-8"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        message = f"Codex's settings cannot be read: {error}"
        raise InputError(message, f"Mend {_codex_file()}.") from error


def _codex_file() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")


def _configured_codex_model() -> str:
    if not (model := codex_settings().get("model")):
        remedy = f'Set model = "..." in {_codex_file()}, or write codex/<model>.'
        raise InputError("Codex has no configured model.", remedy)
    return str(model)


def _identity(name: str) -> str:
    bare = name.rpartition("/")[2].lower().removesuffix("-gguf")
    return _PACKAGING.sub("", bare).replace(".", "-")


def _endpoint(url: str | None) -> str | None:
    if not url:
        return None
    # Neither message repeats the URL, which may hold a key.
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(
            "The API base is not an http or https URL.", "Write it like http://localhost:8000/v1."
        )
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "The API base holds credentials or a query, which would be saved with the run.",
            "Put the key in an environment variable, and name that in an alias's api_key_env.",
        )
    return url.rstrip("/")
