"""What one process holds: its settings, its connections, and each feature's in-memory part."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar

import asyncpg
from sqlalchemy.ext.asyncio import AsyncEngine

from app import clock
from app.db import embedded
from app.db.engine import create_engine, create_pool, plain_dsn
from app.db.migrate import migrate
from app.db.signals import Answers, Signals
from app.settings import Settings

T = TypeVar("T")


class Runtime:
    def __init__(self, settings: Settings, dsn: str, engine: AsyncEngine, pool: asyncpg.Pool) -> None:
        self.settings = settings
        self.dsn = dsn
        self.engine = engine
        self.pool = pool
        self.signals = Signals(dsn)
        self.answers = Answers(self.signals)
        self._parts: dict[Callable[[Runtime], Any], Any] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def part(self, build: Callable[["Runtime"], T]) -> T:
        """This process's one instance of a feature's cache or queue, built on first use."""
        if build not in self._parts:
            self._parts[build] = build(self)
        part: T = self._parts[build]
        return part

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run in the background until it ends or the runtime closes."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.pool.terminate()
        await self.engine.dispose()


@asynccontextmanager
async def open_runtime(settings: Settings, *, migrated: bool = True) -> AsyncIterator[Runtime]:
    """Connect, to the embedded database if no other is set, and bring its schema up to date."""
    clock.start_at(settings.now)
    async with AsyncExitStack() as stack:
        if settings.database_url:
            dsn = plain_dsn(settings.database_url.get_secret_value())
        else:
            dsn = stack.enter_context(embedded.running(settings.home))
        runtime = Runtime(settings, dsn, create_engine(dsn), await create_pool(dsn))
        stack.push_async_callback(runtime.close)
        if migrated:
            await migrate(dsn, runtime.engine)
        runtime.spawn(runtime.signals.listen())
        yield runtime
