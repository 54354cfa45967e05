"""The Codex CLI, as a seat that can read the project and as an executor that can change it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from moollm_committee.errors import InputError, ProviderError
from moollm_committee.messages import ModelSettings, Reply, Request, Usage
from moollm_committee.models.agents import processes
from moollm_committee.models.backend import Agent, Observer
from moollm_committee.models.chat_format import strict
from moollm_committee.models.failures import classify
from moollm_committee.redaction import without_keys
from moollm_committee.specs.config import Command

TURN_TIMEOUT = 900.0
CHECK_TIMEOUT = 60.0

# Apps and plugins bring tool servers of their own, with or without config.toml.
_NO_TOOLS = {"features.apps": False, "features.plugins": False, "web_search": "disabled"}
# Of the user's settings, a seat keeps those that say how to reach the model.
_KEPT = (
    *("model_provider", "model_reasoning_effort", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method"),
)


def _preflight() -> str:
    """Codex's version, once it is known to be installed and healthy."""
    version = _ask("--version")
    if version.returncode:
        raise InputError(f"`codex --version` failed: {_tail(version.stdout)}", "Reinstall Codex.")
    doctor = _ask("doctor")
    failures = re.findall(r"(\d+) fail", doctor.stdout)
    if doctor.returncode or (failures and int(failures[-1])):
        raise InputError(
            f"`codex doctor` reports a failure: {_tail(doctor.stdout)}",
            "Run `codex doctor` and fix what it names. No other model is used in its place.",
        )
    return _tail(version.stdout, lines=1)


class Codex(Agent):
    _version = ""

    @staticmethod
    def configured_model() -> str:
        if not (model := _own_settings().get("model")):
            remedy = f'Set model = "..." in {_settings_file()}, or write codex/<model>.'
            raise InputError("Codex has no configured model.", remedy)
        return str(model)

    @staticmethod
    def executor(model: str) -> Command:
        _preflight()
        return Command((*_exec("workspace-write", model), "-"))

    def check(self) -> None:
        _seat_settings(ModelSettings())
        self._version = _preflight()

    async def prepare(self, observer: Observer) -> None:
        if self._version:
            reach = "can read any file that you can, secret or private"
            observer.notice(f"{self.model.id} runs on {self._version}, and {reach}.")
            self._version = ""

    async def send(self, request: Request, observer: Observer, stream: bool) -> Reply:
        observer.status("Codex is working")
        with tempfile.TemporaryDirectory() as scratch:
            schema, answer, log = (Path(scratch, name) for name in ("schema.json", "answer", "log"))
            argv = [*_exec("read-only", self.model.name), "--skip-git-repo-check", "--json"]
            argv += _seat_settings(request.settings)
            if request.schema:
                schema.write_text(json.dumps(strict(request.schema)))
                argv += ["--output-schema", str(schema)]
            argv += ["--output-last-message", str(answer), "-"]
            folder = Path(self.model.folder or scratch)
            if not folder.is_dir():
                message = f"{self.model.id} works in the run's folder, {folder}, which is gone."
                raise ProviderError(message, "Put it back, or choose another model.", "rejected")
            code = await processes.run(
                argv, request.text(), cwd=folder, log=log, timeout=TURN_TIMEOUT
            )
            output = log.read_text("utf-8", "replace")
            if code != 0 or not answer.exists():
                raise self._explain(code, output)
            return Reply(answer.read_text("utf-8", "replace"), self._usage(output))

    def _usage(self, output: str) -> Usage:
        turns = [event.get("usage", {}) for event in _events(output, "turn.completed")]
        read, written, cached = (
            sum(turn.get(count, 0) for turn in turns)
            for count in ("input_tokens", "output_tokens", "cached_input_tokens")
        )
        return Usage(read, written, cached, self.cost(read, written) if turns else None)

    def _explain(self, code: int | None, output: str) -> ProviderError:
        """Never a `RetryableError`: Codex has made its own retries by now."""
        if code is None:
            message = f"{self.model.id} did not finish in {TURN_TIMEOUT:g} s."
            remedy = "Try again, or give it a narrower task."
            return ProviderError(message, remedy, "unavailable", billed=True)
        reasons = [event["error"]["message"] for event in _events(output, "turn.failed")]
        reason = _tail(reasons[-1] if reasons else output) or f"exit code {code}, and no reply"
        status = re.search(r"status:? (\d{3})", reason)
        error = classify(self.model.id, int(status[1]) if status else None, reason)
        return ProviderError(error.message, error.remedy, error.fault, billed=not status)


def _exec(sandbox: str, model: str) -> list[str]:
    options = ["--sandbox", sandbox, "--ephemeral", "--color", "never"]
    return ["codex", "exec", *options, "--model", model]


def _own_settings() -> dict[str, Any]:
    try:
        return tomllib.loads(_settings_file().read_text("utf-8"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        message = f"Codex's settings cannot be read: {error}"
        raise InputError(message, f"Mend {_settings_file()}.") from error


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


def _ask(argument: str) -> subprocess.CompletedProcess[str]:
    if not (program := shutil.which("codex")):
        raise InputError(
            "The Codex CLI is not on the PATH.", "Install it with `npm install -g @openai/codex`."
        )
    try:
        return subprocess.run(
            [program, argument],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=CHECK_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"`codex {argument}` failed: {error}", "Run it to see why.") from error


def _events(output: str, kind: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        with suppress(ValueError):  # Diagnostics come between the events.
            if line.startswith("{") and (event := json.loads(line)).get("type") == kind:
                yield event


def _tail(output: str, lines: int = 3) -> str:
    return without_keys(" ".join(output.strip().splitlines()[-lines:]))[-500:]
