"""The web application: every feature's router behind one gate."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from types import FrameType
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from app.board.router import router as board_router
from app.collections.router import router as collections_router
from app.dashboard import failures, site
from app.findings.router import router as findings_router
from app.forecasts.router import router as forecasts_router
from app.grading.router import router as grading_router
from app.hockey.router import router as hockey_router
from app.jobs import tickets
from app.jobs.router import router as jobs_router
from app.lines.router import router as lines_router
from app.refresh.router import router as refresh_router
from app.reports.router import router as reports_router
from app.runtime import Runtime, open_runtime
from app.scans.agents_router import router as agents_router
from app.scans.router import router as scans_router
from app.settings import Settings, load_settings
from app.soccer.router import router as soccer_router
from app.web import health
from app.web.gate import Gate
from app.web.openapi import describe_api
from app.web.shortcuts import shortcuts_in

ROUTERS = [
    scans_router,
    findings_router,
    agents_router,
    board_router,
    refresh_router,
    lines_router,
    grading_router,
    forecasts_router,
    reports_router,
    collections_router,
    hockey_router,
    soccer_router,
    jobs_router,
    health.router,
]


def create_worker() -> FastAPI:
    """The application for a process that does nothing else, as `pressbox serve` starts it."""
    app = create_app(load_settings(), owns_process=True)
    tickets.load()
    gc.freeze()  # the collector need not walk the imported libraries again
    gc.set_threshold(20_000, 20, 20)
    return app


def create_app(settings: Settings, *, owns_process: bool = False) -> FastAPI:
    app = FastAPI(
        title="Pressbox",
        summary="Findings on NFL matchups, each with its evidence and its measured record.",
        version=version("pressbox"),
        lifespan=partial(_lifespan, settings, owns_process),
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # both of FastAPI's viewers load scripts from a CDN
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    for router in ROUTERS:
        app.include_router(router)
    site.install(app)
    app.openapi = partial(describe_api, app)  # type: ignore[method-assign]
    app.add_middleware(Gate, answer=failures.answer, shortcuts=shortcuts_in(ROUTERS))
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST", "PUT", "PATCH"],
            allow_headers=["Authorization", "Content-Type", "Idempotency-Key", "Last-Event-ID"],
            expose_headers=["Idempotent-Replayed", "Location", "Retry-After", "X-Request-Id"],
        )
    return app


@asynccontextmanager
async def _lifespan(settings: Settings, owns_process: bool, _: FastAPI) -> AsyncIterator[dict[str, Runtime]]:
    # `serve` has migrated. A worker that failed to start during an outage would make uvicorn stop the others too.
    async with open_runtime(settings, migrated=not owns_process) as runtime:
        if owns_process:
            _on_shutdown_signal(runtime.signals.drain)
        yield {"runtime": runtime}


def _on_shutdown_signal(action: Callable[[], None]) -> None:
    """uvicorn waits for open requests before it tells the app, which would leave long polls and streams waiting."""
    loop = asyncio.get_running_loop()

    def handle(previous: Callable[..., Any], number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(action)
        previous(number, frame)

    for number in (signal.SIGINT, signal.SIGTERM):
        if callable(previous := signal.getsignal(number)):
            signal.signal(number, partial(handle, previous))
