"""The Codex CLI."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from moollm_committee.errors import InputError
from moollm_committee.messages import ModelSettings, Reply, Request, Usage
from moollm_committee.models.agents.agent import Agent, Invocation, events, read_settings, tail
from moollm_committee.models.chat_format import strict

# Apps and plugins bring tool servers of their own, with or without config.toml.
_NO_TOOLS = {"features.apps": False, "features.plugins": False, "web_search": "disabled"}
# Of the user's settings, a seat keeps those that say how to reach the model.
_KEPT = (
    *("model_provider", "model_reasoning_effort", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method"),
)


class Codex(Agent):
    title = "Codex"
    program = "codex"
    package = "@openai/codex"
    reach = "can read any file that you can, secret or private"

    @staticmethod
    def configured_model() -> str:
        if not (model := _own_settings().get("model")):
            remedy = f'Set model = "..." in {_settings_file()}, or write codex/<model>.'
            raise InputError("Codex has no configured model.", remedy)
        return str(model)

    @staticmethod
    def proposed_models() -> list[str]:
        return list(filter(None, [_own_settings().get("model"), "gpt-6-sol", "gpt-5.6-terra"]))

    @classmethod
    def check_health(cls, version: str) -> None:
        doctor = cls.ask("doctor")
        failures = re.findall(r"(\d+) fail", doctor.stdout)
        if doctor.returncode or (failures and int(failures[-1])):
            raise InputError(
                f"`codex doctor` reports a failure: {tail(doctor.stdout)}",
                "Run `codex doctor` and fix what it names. No other model is used in its place.",
            )

    @staticmethod
    def executor_arguments(model: str) -> list[str]:
        return [*_exec("workspace-write", model), "-"]

    def check(self) -> None:
        _seat_settings(ModelSettings())
        super().check()

    def turn(self, request: Request, scratch: Path) -> Invocation:
        arguments = [*_exec("read-only", self.model.name), "--skip-git-repo-check", "--json"]
        arguments += _seat_settings(request.settings)
        if request.schema:
            (scratch / "schema.json").write_text(json.dumps(strict(request.schema)))
            arguments += ["--output-schema", str(scratch / "schema.json")]
        arguments += ["--output-last-message", str(scratch / "answer"), "-"]
        return Invocation(arguments, request.text())

    def reply(self, output: str, scratch: Path) -> Reply | None:
        if reasons := [event["error"]["message"] for event in events(output, "turn.failed")]:
            status = re.search(r"status:? (\d{3})", reasons[-1])
            raise self.failure(reasons[-1], int(status[1]) if status else None)
        if not (answer := scratch / "answer").exists():
            return None
        turns = [event.get("usage", {}) for event in events(output, "turn.completed")]
        read, written, cached = (
            sum(turn.get(count, 0) for turn in turns)
            for count in ("input_tokens", "output_tokens", "cached_input_tokens")
        )
        usage = Usage(read, written, cached, self.cost(read, written) if turns else None)
        return Reply(answer.read_text("utf-8", "replace"), usage)


def _exec(sandbox: str, model: str) -> list[str]:
    return ["exec", "--sandbox", sandbox, "--ephemeral", "--color", "never", "--model", model]


def _own_settings() -> dict[str, Any]:
    return read_settings(_settings_file(), tomllib.loads)


def _settings_file() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")


def _seat_settings(asked: ModelSettings) -> list[str]:
    """Codex merges `mcp_servers={}` into the user's own, so their whole file has to be left out."""
    own = _own_settings()
    name = own.get("model_provider")
    provider = own.get("model_providers", {}).get(name, {})
    if inline := provider.keys() & {"experimental_bearer_token", "http_headers"}:
        raise InputError(
            f'Codex\'s provider "{name}" has {min(inline)}, which a command line would expose.',
            "Use env_key or env_http_headers in its place.",
        )
    effort = {"model_reasoning_effort": asked.effort} if asked.effort else {}
    settings = {key: own[key] for key in _KEPT if key in own} | asked.params | effort | _NO_TOOLS
    pairs = _dotted(settings | {f"model_providers.{name}": provider})
    return ["--ignore-user-config", *(word for pair in pairs for word in ("--config", pair))]


def _dotted(settings: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False)}"
