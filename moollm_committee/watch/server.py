"""The web server: loopback only, read-only, and behind a token."""

import asyncio
import json
import os
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files

from aiohttp import web
from aiohttp.typedefs import Handler

from moollm_committee.errors import InputError
from moollm_committee.reports.writers import html
from moollm_committee.watch.feed import Feed

IDLE_SECONDS = 30 * 60
POLL_SECONDS = 0.2

_ADDRESS = "127.0.0.1"
_SCRIPT = "live.js"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Site:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._token = secrets.token_urlsafe(24)
        self._active = time.monotonic()

    async def serve(
        self, port: int, ready: Callable[[str], None], idle: float = IDLE_SECONDS
    ) -> None:
        """Tells `ready` the URL, and returns once nothing has happened for `idle` seconds."""
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/{token}/", self._page)
        app.router.add_get(f"/{{token}}/{_SCRIPT}", self._script)
        app.router.add_get("/{token}/events", self._events, allow_head=False)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
        with _listen(port) as listener:
            await runner.setup()
            try:
                await web.SockSite(runner, listener).start()
                ready(f"http://{_ADDRESS}:{listener.getsockname()[1]}/{self._token}/")
                while time.monotonic() - self._active < idle:
                    await asyncio.sleep(POLL_SECONDS)
                    if self._feed.refresh() or self._feed.is_running:
                        self._active = time.monotonic()
            finally:
                self._feed.close()
                await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Another site's page can reach loopback too, but not under our Host and Origin."""
        host = request.headers.get("Host", "")
        own = f"http://{host}"
        # Any port will do, since a tunnel may change it.
        is_local = host.rsplit(":", 1)[0] in (_ADDRESS, "localhost")
        if not is_local or request.headers.get("Origin", own) != own:
            raise web.HTTPForbidden(text="This page is only for the browser on this machine.")
        token = request.match_info.get("token", "")
        if not (token.isascii() and secrets.compare_digest(token, self._token)):
            raise web.HTTPNotFound(text="Open the whole address that `committee watch` printed.")
        self._active = time.monotonic()
        return await handler(request)

    async def _page(self, request: web.Request) -> web.Response:
        view = self._feed.view
        page = html.page(view.title, view.body, script=_SCRIPT)
        return web.Response(text=page, content_type="text/html", headers=_HEADERS)

    async def _script(self, request: web.Request) -> web.Response:
        script = (files(__package__) / _SCRIPT).read_text("utf-8")
        return web.Response(text=script, content_type="text/javascript", headers=_HEADERS)

    async def _events(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers=_HEADERS | {"Content-Type": "text/event-stream"})
        await response.prepare(request)
        with suppress(ConnectionError):
            async for view in self._feed.views():
                await response.write(f"retry: 500\ndata: {json.dumps(view._asdict())}\n\n".encode())
        return response


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.",
            "Choose another, or leave out --port to get a free one.",
        ) from error
