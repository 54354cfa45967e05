"""One MCP server, started when it is first needed and again if it has died."""

import asyncio
import json
import logging
import os
import tempfile
from contextlib import AsyncExitStack
from typing import IO

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from moollm_committee.errors import CommitteeError
from moollm_committee.models.agents.agent import tail
from moollm_committee.redaction import without_keys
from moollm_committee.specs.config import ToolServer, config_folder

logging.getLogger("mcp").addHandler(logging.NullHandler())  # Its tracebacks would reach the screen.


class ToolServerError(CommitteeError):
    """A server could not be reached, or did not answer."""


class ServerConnection:
    def __init__(self, server: ToolServer) -> None:
        self._server = server
        self._keys = [os.environ.get(it, "") for it in (*server.env, server.api_key_env or "")]
        self._tasks: list[asyncio.Task[None]] = []
        self._ready: asyncio.Future[Client | ToolServerError] | None = None

    async def tools(self) -> list[types.Tool]:
        client = await self._client()
        try:
            async with asyncio.timeout(self._server.timeout):
                tools = (page := await client.list_tools()).tools
                while page.next_cursor:
                    page = await client.list_tools(cursor=page.next_cursor)
                    tools = [*tools, *page.tools]
                return tools
        except Exception as error:  # The SDK lets its transports' errors through.
            raise self._failure(error) from error

    async def call(self, name: str, arguments: dict[str, object]) -> tuple[str, bool]:
        """The text of the answer, and whether it is an error."""
        client, ready = await self._client(), self._ready
        try:
            async with asyncio.timeout(self._server.timeout):
                result = await client.call_tool(name, arguments)
        except Exception as error:
            is_alive = isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED
            if ready is self._ready and not (is_alive or isinstance(error, TimeoutError)):
                self._ready = None
                self._tasks[-1].cancel()
            raise self._failure(error) from error
        text = "\n".join(map(_text_of, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return without_keys(text, *self._keys), result.is_error

    async def aclose(self) -> None:
        if self._ready:
            self._tasks[-1].cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _client(self) -> Client:
        if self._ready is None or self._tasks[-1].done():
            self._ready = asyncio.get_running_loop().create_future()
            self._tasks.append(asyncio.create_task(self._hold(self._ready)))
        if isinstance(client := await asyncio.shield(self._ready), ToolServerError):
            raise client
        return client

    async def _hold(self, ready: "asyncio.Future[Client | ToolServerError]") -> None:
        """The SDK's connection must be opened and closed by one task."""
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            try:
                async with (
                    asyncio.timeout(self._server.timeout) as start,
                    AsyncExitStack() as stack,
                ):
                    ready.set_result(await self._connect(stack, log))
                    start.reschedule(None)
                    await asyncio.Event().wait()
            except Exception as error:
                if not ready.done():
                    log.seek(0)
                    ready.set_result(self._failure(error, log.read()))

    async def _connect(self, stack: AsyncExitStack, log: IO[str]) -> Client:
        server = self._server
        if server.url:
            key = server.api_key_env and os.environ[server.api_key_env]
            headers = {"Authorization": f"Bearer {key}"} if key else {}
            http = await stack.enter_async_context(
                httpx2.AsyncClient(headers=headers, timeout=None)
            )
            return await stack.enter_async_context(
                Client(streamable_http_client(server.url, http_client=http))
            )
        # Not in the project's folder, whose own packages a launcher such as npx would prefer.
        program = StdioServerParameters(
            command=os.path.expanduser(server.run[0]),  # noqa: PTH111 (it may be a bare name)
            args=list(server.run[1:]),
            env={name: os.environ[name] for name in server.env},
            cwd=config_folder(),
        )
        return await stack.enter_async_context(Client(stdio_client(program, log)))  # type: ignore[arg-type]

    def _failure(self, error: BaseException, log: str = "") -> ToolServerError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        reason = str(error) or type(error).__name__
        if isinstance(error, TimeoutError):
            reason = f"no answer in {self._server.timeout:g} s"
        return ToolServerError(
            tail(without_keys(f"{reason.rstrip('.')}. {tail(log, 1)}", *self._keys))
        )


def _text_of(content: types.ContentBlock) -> str:
    text = getattr(getattr(content, "resource", content), "text", None)
    return text or str(getattr(content, "uri", f"[{content.type}, not read]"))
