"""Word of commits from every process, over one LISTEN connection. It wakes pollers and expires caches."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import Any, Generic, TypeVar

import asyncpg
from cachetools import LRUCache
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.engine import abandon_connections, connect

CHANNEL = "pressbox"
EVERYTHING = "*"  # the topic of a restore
PING_INTERVAL_S = 1
SILENT_INTERVALS = 3
RETRY_INTERVAL_S = 0.25
MAX_ANSWERS_HELD = 50
T = TypeVar("T")
log = logging.getLogger(__name__)


async def announce(connection: AsyncConnection, topic: str) -> None:
    """Tell every process of this topic when the transaction commits."""
    await connection.execute(select(func.pg_notify(CHANNEL, topic)))


class Signals:
    def __init__(self, dsn: str) -> None:
        self.listening = False
        self.draining = False
        self._dsn = dsn
        self._heard: Counter[str] = Counter()
        self._resets = 0
        self._waiters: defaultdict[str, set[asyncio.Future[None]]] = defaultdict(set)

    def version(self, topic: str) -> int:
        """Grows with each announcement, and whenever one may have been missed."""
        return self._heard[topic] + self._resets

    def hear(self, topic: str) -> None:
        if topic == EVERYTHING:
            self._reset(listening=self.listening)
        self._heard[topic] += 1
        for waiter in self._waiters.pop(topic, ()):
            if not waiter.done():
                waiter.set_result(None)

    async def wait(self, topic: str, seen: int, timeout_s: float) -> None:
        """Return once the topic has moved past the version `seen`, or on the timeout. Holds no connection."""
        if self.draining or self.version(topic) != seen:
            return
        waiter = asyncio.get_running_loop().create_future()
        waiters = self._waiters[topic]
        waiters.add(waiter)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout_s if self.listening else min(timeout_s, RETRY_INTERVAL_S)):
                    await waiter
        finally:
            waiters.discard(waiter)

    def drain(self) -> None:
        """Release every waiter, so that a shutdown need not sit out long polls."""
        self.draining = True
        self._reset(listening=self.listening)

    async def listen(self) -> None:
        """Runs until cancelled, reconnecting as needed."""
        while True:
            try:
                await self._listen_until_lost()
            except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError) as error:
                log.debug("cannot listen to the database: %r", error)
            if self.listening:
                log.warning("lost the database; retrying")
                self._reset(listening=False)
            await asyncio.sleep(RETRY_INTERVAL_S)

    async def _listen_until_lost(self) -> None:
        connection = await connect(self._dsn, timeout_s=PING_INTERVAL_S * SILENT_INTERVALS * 3)
        lost = asyncio.Event()
        try:
            connection.add_termination_listener(lambda _: lost.set())
            await connection.add_listener(CHANNEL, lambda _connection, _pid, _channel, topic: self.hear(str(topic)))
            self._reset(listening=True)
            while not connection.is_closed():
                try:
                    async with asyncio.timeout(PING_INTERVAL_S):
                        await lost.wait()
                except TimeoutError:
                    await self._ping(connection)
        finally:
            connection.terminate()

    async def _ping(self, connection: asyncpg.Connection) -> None:
        """A cut network closes nothing, so only this finds it."""
        ping = asyncio.ensure_future(connection.execute("select"))
        try:
            # Several short waits, so that a stall of this process is not taken for the server's silence.
            for _ in range(SILENT_INTERVALS):
                if (await asyncio.wait([ping], timeout=PING_INTERVAL_S))[0]:
                    return
            abandon_connections(self._dsn)
        finally:
            if not ping.done():
                connection.terminate()
            await asyncio.gather(ping, return_exceptions=True)

    def _reset(self, *, listening: bool) -> None:
        self.listening = listening
        self._resets += 1
        for topic in list(self._waiters):
            self.hear(topic)


class Cached(Generic[T]):
    """A value from the database, kept until its topic is announced. Nothing is kept while none can be heard."""

    def __init__(self, signals: Signals, topic: str, load: Callable[[], Awaitable[T]]) -> None:
        self._signals, self._topic, self._load = signals, topic, load
        self._held: tuple[int, T] | None = None
        self._loading: tuple[int, asyncio.Future[T]] | None = None

    async def get(self) -> T:
        if not self._signals.listening:
            return await self._load()
        version = self._signals.version(self._topic)
        if self._held and self._held[0] == version:
            return self._held[1]
        if not self._loading or self._loading[0] != version or self._loading[1].done():
            self._loading = version, asyncio.ensure_future(self._load())
        value = await asyncio.shield(self._loading[1])
        self._held = version, value
        return value

    def expire(self) -> None:
        self._held = self._loading = None


class Answers:
    """The latest answers to costly questions, each kept as `Cached` keeps a value."""

    def __init__(self, signals: Signals) -> None:
        self._signals = signals
        self._held: LRUCache[Hashable, Cached[Any]] = LRUCache(MAX_ANSWERS_HELD)

    async def get(self, topic: str, question: Hashable, load: Callable[[], Awaitable[T]]) -> T:
        cached: Cached[T] = self._held.setdefault((topic, question), Cached(self._signals, topic, load))
        return await cached.get()
