"""What every list shares: filters that repeat or take commas, keyset pages, and feeds that never skip."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from time import monotonic
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from app.db.ledger import Cursor, position_of, read_head
from app.inputs import unknown_choice
from app.runtime import Runtime

T = TypeVar("T")
MAX_LIMIT = 1000
MAX_WAIT_S = 60
NOW = "now"
_SECOND = itemgetter(1)


def _split(given: Any) -> Any:
    values = given if isinstance(given, list | tuple) else [given]
    parts = (part.strip() for value in values for part in str(value).split(","))
    if found := list(dict.fromkeys(part for part in parts if part)):
        return found
    if values:
        raise ValueError("give a value, or leave the filter out")
    return ()


AnyOf = Annotated[tuple[T, ...], Field(max_length=200), BeforeValidator(_split)]


def choice_of(kind: str, known: Iterable[str]) -> tuple[AfterValidator, WithJsonSchema]:
    """Annotations for a string that must be one of `known`, in any letter case."""
    names = [str(name) for name in known]

    def check(given: str) -> str:
        if given.lower() not in names:
            raise ValueError(unknown_choice(kind, given, names))
        return given.lower()

    return AfterValidator(check), WithJsonSchema({"type": "string", "enum": names})


class Filters(BaseModel):
    """A query string. Any value within a filter matches, and all filters must."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Paged(Filters):
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(100, ge=1, le=MAX_LIMIT)


class Following(Filters):
    after: str | None = Field(None, description="A `next_cursor`, or `now`. Left out: from the beginning.")
    limit: int = Field(100, ge=1, le=MAX_LIMIT)


class Waiting(Following):
    wait: float = Field(0, ge=0, le=MAX_WAIT_S, description="Seconds to wait when there is nothing new.")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(None, description="Null on the last page.")


class FeedPage(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str = Field(description="The next `after`.")


class Entry(NamedTuple):
    position: int
    json: bytes


class Spliced(Sequence[Entry]):
    """Rows of (position, start of the JSON) and the end of each. A page of them is copied once, into the reply."""

    def __init__(self, rows: Sequence[Any], ends: list[bytes]) -> None:
        self.rows, self.ends = rows, ends

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Spliced(self.rows[index], self.ends[index])
        return Entry(self.rows[index][0], self.rows[index][1] + self.ends[index])


def json_around(before: bytes, entries: Sequence[Entry], after: bytes) -> bytes:
    """The entries, separated by commas, between two other pieces of JSON."""
    if not isinstance(entries, Spliced) or not entries:
        return b"".join((before, b",".join([entry[1] for entry in entries]), after))
    parts = [b","] * (3 * len(entries) + 1)
    parts[0], parts[1::3], parts[2::3], parts[-1] = before, map(_SECOND, entries.rows), entries.ends, after
    return b"".join(parts)


class Batch(NamedTuple):
    entries: Sequence[Entry]
    next: Cursor | None

    def json(self) -> bytes:
        cursor = b'"%b"' % self.next.encode().encode() if self.next else b"null"
        return json_around(b'{"items":[', self.entries, b'],"next_cursor":%b}' % cursor)


async def page_of(runtime: Runtime, items: Sequence[T], query: Paged) -> Page[T]:
    """A page of a short list that is held whole."""
    end = (await read_head(runtime.pool)).at(len(items))
    start = position_of(query.cursor, end, field="cursor") if query.cursor else 0
    stop = start + query.limit
    return Page(items=list(items[start:stop]), next_cursor=end.at(stop).encode() if stop < len(items) else None)


Reader = Callable[[int, int], Awaitable[Sequence[Entry]]]  # (after, up to and including), oldest first, at most `limit`


class Feed:
    """One poller's place in a stream of rows that take their positions from the ledger."""

    def __init__(self, runtime: Runtime, topic: str, query: Following, read: Reader, after: str | None) -> None:
        self._runtime, self._topic, self._read, self._after, self._limit = runtime, topic, read, after, query.limit
        self._identity = (topic, *(value for name, value in query.__dict__.items() if name not in ("after", "wait")))
        self.starts_now = after == NOW

    async def next(self, wait_s: float) -> Batch:
        signals, deadline = self._runtime.signals, monotonic() + wait_s
        while True:
            seen = signals.version(self._topic)  # before reading, so that a commit during the read still wakes us
            batch = await self._runtime.part(SharedReads).once((self._identity, self._after, seen), self._batch)
            assert batch.next
            self._after = batch.next.encode()
            if batch.entries or signals.draining or (left_s := deadline - monotonic()) <= 0:
                return batch
            await signals.wait(self._topic, seen, left_s)

    async def batches(self, first: Batch, heartbeat_s: float) -> AsyncIterator[Batch]:
        yield first
        while not self._runtime.signals.draining:
            yield await self.next(heartbeat_s)

    async def _batch(self) -> Batch:
        head = await read_head(self._runtime.pool)
        if self._after == NOW:
            return Batch((), head)
        after = position_of(self._after, head, field="after") if self._after else 0
        entries = await self._read(after, head.position) if after < head.position else ()
        return Batch(entries, head.at(entries[-1].position) if len(entries) == self._limit else head)


class SharedReads:
    """A commit wakes every poller at once. Those asking the same question share one answer."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._running: dict[Hashable, asyncio.Task[Any]] = {}

    async def once(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T:
        async def run() -> T:
            # Joined only before it starts: a read already under way could predate a scan that the caller just stored.
            del self._running[key]
            return await read()

        if key not in self._running:
            self._running[key] = self._runtime.spawn(run())
        running: asyncio.Task[T] = self._running[key]
        return await asyncio.shield(running)
