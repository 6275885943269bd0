"""`pressbox worker`."""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.shared import run

if TYPE_CHECKING:
    from app.runtime import Runtime

DRAIN_TIMEOUT_S = 20
EXIT_TIMEOUT_S = 5  # to hand unfinished jobs back
log = logging.getLogger(__name__)


def worker(attached: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run background jobs and schedules. `serve` runs one such worker itself."""
    import asyncio
    from logging.config import dictConfig

    from app.logs import LOG_CONFIG
    from app.worker import work

    async def until_signalled(runtime: "Runtime") -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        working = asyncio.create_task(work(runtime, stop=stop))

        def on_signal() -> None:
            loop.call_later(0 if stop.is_set() else DRAIN_TIMEOUT_S, working.cancel)
            stop.set()

        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, on_signal)
        if attached:
            _when_orphaned(lambda: loop.call_soon_threadsafe(working.cancel))
        log.info("the job worker has started")
        with suppress(asyncio.CancelledError):
            await working

    gc.set_threshold(50_000)  # it runs for weeks, unlike other commands
    dictConfig(LOG_CONFIG)
    run(until_signalled)


def _when_orphaned(cancel: Callable[[], object]) -> None:
    """Standard input is a pipe from `serve`, which the kernel closes however `serve` ends."""

    def watch() -> None:
        os.read(0, 1)
        with suppress(RuntimeError):  # the loop has closed already
            cancel()
        time.sleep(EXIT_TIMEOUT_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
