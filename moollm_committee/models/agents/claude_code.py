"""Claude Code, in its print mode."""

import json
import os
import re
from pathlib import Path
from typing import Any

from moollm_committee.errors import InputError
from moollm_committee.messages import Reply, Request, Usage
from moollm_committee.models.agents.agent import Agent, Invocation, events, read_settings
from moollm_committee.models.chat_format import strict
from moollm_committee.secret_files import PATTERNS
from moollm_committee.specs.config import APP

_OLDEST = (2, 1, 170)  # It has --safe-mode, and can be told not to switch models.
_SEAT = (
    # --bare would also turn off hooks, plugins and CLAUDE.md, but a subscription's login with them.
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
    "--setting-sources=",  # Safe mode alone keeps each file's permissions, variables and helpers.
    # Reading inside the folder needs no approval, and this mode denies whatever does.
    *("--tools", "Read,Glob,Grep", "--permission-mode", "dontAsk"),
)
# Otherwise an @path in the prompt pulls that file in, and a long prompt is summarised.
_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "DISABLE_AUTO_COMPACT": "1"}
_UNREAD = (*PATTERNS, ".committee", ".git", ".claude", "journal.db*", f"{APP}/config.y*ml")
# Of the user's settings, a seat keeps those that say how to reach the model.
_KEPT = re.compile(r"apiKeyHelper|aws\w+|gcpAuthRefresh|forceLogin\w+|modelOverrides")
_SHORT_NAMES = {"default": "claude", "best": "claude", "opusplan": "claude-sonnet"} | {
    line: f"claude-{line}" for line in ("haiku", "sonnet", "opus", "fable")
}


class ClaudeCode(Agent):
    title = "Claude Code"
    program = "claude"
    package = "@anthropic-ai/claude-code"
    reach = "can read the run's folder, private files included, except those with a secret's name"

    @staticmethod
    def configured_model() -> str:
        return _environment().get("ANTHROPIC_MODEL") or _own_settings().get("model") or "default"

    @staticmethod
    def proposed_models() -> list[str]:
        return ["sonnet", "opus"]

    @staticmethod
    def full_name(model: str) -> str:
        name = model.lower().removesuffix("[1m]")  # That is the same model with a larger window.
        pinned = _environment().get(f"ANTHROPIC_DEFAULT_{name.upper()}_MODEL")
        return pinned or _SHORT_NAMES.get(name, name)

    @staticmethod
    def warnings() -> list[str]:
        return [
            f"{name} is set, so Claude Code bills that account and not a subscription. "
            "To use a subscription, unset it."
            for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY")
            if _environment().get(name)
        ][:1]

    @classmethod
    def check_health(cls, version: str) -> None:
        if (found := re.search(r"(\d+)\.(\d+)\.(\d+)", version)) and (
            tuple(map(int, found.groups())) < _OLDEST
        ):
            remedy = f"Run `claude update`, for {'.'.join(map(str, _OLDEST))} or later."
            raise InputError(f"Claude Code {found[0]} is too old.", remedy)
        if cls.ask("auth", "status").returncode:
            raise InputError("Claude Code is not logged in.", "Run `claude auth login`.")

    @staticmethod
    def executor_arguments(model: str) -> list[str]:
        # Print mode asks nobody whether to trust a project, and would run its hooks.
        return [*_print(model), "--setting-sources=user", "--permission-mode", "acceptEdits"]

    def turn(self, request: Request, scratch: Path) -> Invocation:
        settings, system = scratch / "settings.json", scratch / "system.txt"
        settings.write_text(json.dumps(_seat_settings(request.settings.params)))
        arguments = [*_print(self.model.name), *_SEAT, "--output-format", "json"]
        arguments += ["--settings", str(settings)]
        variables, notices = _environment() | _VARIABLES, []
        if text := request.text("system"):
            system.write_text(text, "utf-8", "replace")
            arguments += ["--system-prompt-file", str(system)]
        if request.schema:
            arguments += ["--json-schema", json.dumps(strict(request.schema))]
        if effort := request.settings.effort:
            if effort in ("none", "minimal"):
                notices.append(f"{self.model.id} has no effort below low, so it gets that.")
                effort = "low"
            arguments += ["--effort", effort]
            variables["CLAUDE_CODE_EFFORT_LEVEL"] = effort  # The user's own would win.
        if not self.price:
            notices.append(
                "Claude Code's costs are its own estimates at API prices. "
                "A subscription is not billed for them."
            )
        prompt = "\n\n".join(it.text for it in request.messages if it.role != "system")
        return Invocation(arguments, prompt, variables, notices)

    def reply(self, output: str, scratch: Path) -> Reply | None:
        if not (result := next(events(output, "result"), None)):
            return None
        text, usage = result.get("result") or "", self._usage(result)
        if result.get("stop_reason") == "refusal":
            return Reply("", usage, refusal=text or "It gave no reason.")
        if result["subtype"] == "error_max_structured_output_retries":
            # It is paid for, and is sent back like any that does not fit.
            return Reply(text, usage)
        if result.get("is_error") or result["subtype"] != "success":
            reason = text or " ".join(result.get("errors", ())) or result["subtype"]
            raise self.failure(reason, result.get("api_error_status"))
        structured = result.get("structured_output")
        return Reply(text if structured is None else json.dumps(structured), usage)

    def _usage(self, result: dict[str, Any]) -> Usage:
        fresh, stored, cached, written = (
            sum(model.get(f"{count}Tokens", 0) for model in result.get("modelUsage", {}).values())
            for count in ("input", "cacheCreationInput", "cacheReadInput", "output")
        )
        read = fresh + stored + cached
        cost = self.cost(read, written) if self.price else result.get("total_cost_usd")
        return Usage(read, written, cached, cost)


def _print(model: str) -> list[str]:
    return ["--print", "--no-session-persistence", "--model", model]


def _own_settings() -> dict[str, Any]:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    return read_settings(Path(folder, "settings.json"), json.loads)


def _environment() -> dict[str, str]:
    """As Claude Code has it, with the variables in the user's settings."""
    return os.environ | {name: str(it) for name, it in _own_settings().get("env", {}).items()}


def _seat_settings(params: dict[str, Any]) -> dict[str, Any]:
    own = _own_settings()
    kept = {key: value for key, value in own.items() if _KEPT.fullmatch(key)}
    denied = [f"Read(**/{pattern}{inside})" for pattern in _UNREAD for inside in ("", "/**")]
    permissions = {"deny": [*denied, *own.get("permissions", {}).get("deny", ())]}
    return kept | params | {"permissions": permissions, "switchModelsOnFlag": False}
