"""The MCP servers in the user's config.yml, and which of their tools a seat is offered."""

import asyncio
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from moollm_committee.digests import text_digest
from moollm_committee.errors import CommitteeError, InputError, suggest
from moollm_committee.files import expand_home
from moollm_committee.mcp_sdk import require_sdk
from moollm_committee.messages import Tool
from moollm_committee.record import Passage, ToolOutput
from moollm_committee.redaction import without_secrets
from moollm_committee.specs.config import Config, config_folder

if TYPE_CHECKING:
    from moollm_committee.tools.connection import ServerConnection

_NAME_LENGTH = 64  # Providers take no longer name, and only letters, digits, _ and - in it.


class ServerTool(NamedTuple):
    offered: Tool
    server: str
    own_name: str


def check_named(names: Sequence[str], config: Config) -> None:
    for name in names:
        if name not in config.tools:
            remedy = suggest(name, config.tools) if config.tools else "Add it under tools there."
            raise InputError(f'Your config.yml has no tool server "{name}".', remedy)


def check_startable(names: Sequence[str], config: Config) -> None:
    """Raises InputError for what is sure to fail. Nothing is started."""
    check_named(names, config)
    for name in names:
        require_sdk()
        server = config.tools[name]
        for variable in filter(None, (*server.env, server.api_key_env)):
            if not os.environ.get(variable):
                message = f'The tool server "{name}" needs {variable}.'
                raise InputError(message, "Set it in your shell. config.yml gives only its name.")
        for program in server.run[:1]:
            is_path = Path(program).name != program
            if not shutil.which(config_folder() / expand_home(program) if is_path else program):
                message = f'The tool server "{name}" runs {program}, which cannot be found.'
                raise InputError(message, "Install it, or give its full path in config.yml.")


class ToolServers:
    """One process or connection for each server, however many runs use it."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._connections: dict[str, ServerConnection] = {}

    async def offer(self, name: str) -> tuple[list[ServerTool], list[str]]:
        """A server's tools, and what its user should be told."""
        allowed = self._config.tools[name].allow
        try:
            listed = await self._connection(name).tools()
        except CommitteeError as error:
            return [], [f'The run went on without the tool server "{name}": {error.message}']
        harmless = [it.name for it in listed if it.annotations and it.annotations.read_only_hint]
        chosen = [it for it in listed if it.name in (allowed or harmless)]
        names = [it.name for it in listed]
        notes = [
            f'The tool server "{name}" has no tool "{it}". {suggest(it, names)}'
            for it in allowed
            if it not in names
        ]
        if not (allowed or harmless):
            notes.append(
                f'The tool server "{name}" marks no tool as read-only, so none was offered. '
                f"In config.yml, list under allow those that are safe, of: {', '.join(names)}."
            )
        return [
            ServerTool(
                Tool(_name(name, it.name), it.description or "", it.input_schema), name, it.name
            )
            for it in chosen
        ], notes

    async def use(self, tool: ServerTool, arguments: dict[str, Any]) -> ToolOutput:
        """An answer is a passage under the tool's name, so that a seat can cite it."""
        try:
            text, failed = await self._connection(tool.server).call(tool.own_name, arguments)
        except CommitteeError as error:
            return ToolOutput(f"The server failed: {error.message}", failed=True)
        text = await asyncio.to_thread(without_secrets, text)
        if failed or not text.strip():
            return ToolOutput(text or "The answer was empty.", failed=failed)
        return ToolOutput(passages=(Passage(tool.offered.name, 1, text),))

    async def aclose(self) -> None:
        await asyncio.gather(*(it.aclose() for it in self._connections.values()))
        self._connections.clear()

    def _connection(self, name: str) -> "ServerConnection":
        from moollm_committee.tools.connection import ServerConnection  # It brings in the SDK.

        if name not in self._connections:
            self._connections[name] = ServerConnection(self._config.tools[name])
        return self._connections[name]


def _name(server: str, tool: str) -> str:
    """With two underscores, it cannot be taken for a built-in tool."""
    name = f"{server}__{tool}"
    plain = re.sub(r"^[^A-Za-z]|[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= _NAME_LENGTH:
        return name
    return f"{plain[: _NAME_LENGTH - 7]}_{text_digest(name)[:6]}"
