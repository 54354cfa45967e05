"""The web server: loopback only, read-only, and behind a token."""

import asyncio
import json
import os
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files

from aiohttp import web
from aiohttp.typedefs import Handler

from moollm_committee.errors import InputError
from moollm_committee.watch import pages
from moollm_committee.watch.feed import Feed

IDLE_SECONDS = 30 * 60
POLL_SECONDS = 0.2
REST = 9  # It sleeps this many times as long as a look took, so a large batch keeps its core.

_ADDRESS = "127.0.0.1"
_SCRIPTS = ("live.js", "morph.js", "place.js")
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
        for name in _SCRIPTS:
            app.router.add_get(f"/{{token}}/{name}", partial(self._script, name))
        app.router.add_get("/{token}/events", self._events, allow_head=False)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
        with _listen(port) as listener:
            await runner.setup()
            try:
                await web.SockSite(runner, listener).start()
                ready(f"http://{_ADDRESS}:{listener.getsockname()[1]}/{self._token}/")
                await self._poll(idle)
            finally:
                self._feed.close()
                await runner.cleanup()

    async def _poll(self, idle: float) -> None:
        while time.monotonic() - self._active < idle:
            began = time.thread_time()
            if self._feed.refresh():
                self._active = time.monotonic()
            await asyncio.sleep(max(POLL_SECONDS, REST * (time.thread_time() - began)))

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
        has_token = token.isascii() and secrets.compare_digest(token, self._token)
        runs = filter(None, _runs_asked_for(request))
        if not (has_token and all(map(self._feed.offers, runs))):
            page = pages.not_found()
            raise web.HTTPNotFound(text=page, content_type="text/html", headers=_HEADERS)
        self._active = time.monotonic()
        return await handler(request)

    async def _page(self, request: web.Request) -> web.Response:
        view = self._feed.view_of(request.query.get("run"))
        page = pages.live(view.title, view.body, view.bar, view.others)
        return web.Response(text=page, content_type="text/html", headers=_HEADERS)

    async def _script(self, name: str, request: web.Request) -> web.Response:
        script = (files(__package__) / "scripts" / name).read_text("utf-8")
        return web.Response(text=script, content_type="text/javascript", headers=_HEADERS)

    async def _events(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers=_HEADERS | {"Content-Type": "text/event-stream"})
        await response.prepare(request)
        with suppress(ConnectionError):
            async for view in self._feed.views(*_runs_asked_for(request)):
                self._active = time.monotonic()
                event = f"retry: 500\nid: {view.run}\ndata: {json.dumps(view._asdict())}\n\n"
                await response.write(event.encode())
        return response


def _runs_asked_for(request: web.Request) -> tuple[str | None, str | None]:
    """The run that the reader chose, and the one that a page had when it lost its connection."""
    return request.query.get("run"), request.headers.get("Last-Event-ID")


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_ADDRESS, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.",
            "Choose another, or leave out --port to get a free one.",
        ) from error
