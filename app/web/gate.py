"""What every request passes through: an id, the access check, a timer, and an answer if anything fails."""

import logging
import os
from collections.abc import Callable
from http import HTTPMethod
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import metrics
from app.auth.access import PROBES, Access, Visit
from app.auth.scopes import SAFE_METHODS
from app.auth.standing import Standing
from app.errors import Unauthenticated
from app.logs import request_id
from app.web.load import Load, Totals
from app.web.shortcuts import Shortcuts, take

log = logging.getLogger(__name__)
_METHODS = frozenset(HTTPMethod)


def _guarded(send: Send, standing: Standing, scope: Scope) -> Send:
    """Checks a slow reply before it starts, and a stream before each piece. A write always hears how it went."""
    if not (caller := scope["caller"]) or scope["method"] not in SAFE_METHODS:
        return send

    async def guarded(message: Message) -> None:
        is_news = message["type"] == "http.response.start" or message.get("more_body")
        if is_news and standing.is_in_doubt():
            await standing.confirm(caller)
        await send(message)

    return guarded


class Gate:
    """Plain ASGI, because Starlette's middleware base class costs more than a whole page of findings."""

    def __init__(self, app: ASGIApp, answer: Callable[[Scope, Exception], ASGIApp], shortcuts: Shortcuts) -> None:
        self._app, self._answer, self._shortcuts, self._totals = app, answer, shortcuts, Totals()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, identifier, started = perf_counter(), os.urandom(8).hex(), False
        request_id.set(identifier)

        async def reply(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                extra = ((b"x-request-id", identifier.encode()), (b"x-content-type-options", b"nosniff"))
                message["headers"] = [*message["headers"], *extra]
                method = scope["method"] if scope["method"] in _METHODS else "other"
                route = getattr(scope.get("route"), "path", "unmatched")
                metrics.request_timer(method, route, message["status"]).observe(perf_counter() - began)
            await send(message)

        load = None
        try:
            if scope["path"] not in PROBES:  # a busy server is still alive
                load = scope["load"] = Load(self._totals, scope)
            client = scope.get("client")
            visit = Visit(scope["method"], scope["path"], dict(scope["headers"]), client[0] if client else None)
            runtime = scope["state"]["runtime"]
            standing = Standing(runtime, visit)
            scope["caller"] = await runtime.part(Access).admit(visit)
            guarded = _guarded(reply, standing, scope)
            if route := self._shortcuts.get((scope["method"], scope["path"])):
                await take(route, scope, receive, guarded)
            else:
                await self._app(scope, receive, guarded)
        except ClientDisconnect:
            log.debug("the client left before its body had arrived")
        except Exception as error:
            # Once it has started, cutting the connection is the only way left to say that a reply is incomplete.
            if not started:
                await self._answer(scope, error)(scope, receive, reply)
            elif isinstance(error, Unauthenticated):
                log.info("cut a reply short, because its caller no longer has access")
            else:
                raise
        finally:
            if load:
                load.release()
