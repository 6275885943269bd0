"""Reading findings back: one, a page, the feed, or all that match."""

import re
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache, partial
from typing import Any

from app.db.ledger import Cursor, position_of, read_head
from app.db.signals import Cached
from app.errors import NotFound
from app.findings.annotations import served
from app.findings.schemas import FeedQuery, FindingFilters, FindingQuery, StreamQuery
from app.findings.search import END, Search
from app.findings.staleness import marked
from app.paging import MAX_LIMIT, Batch, Entry, Feed
from app.runtime import Runtime

TOPIC = "findings"
_FINDING_ID = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})-([1-9][0-9]{0,5})")
_ONE = """select f.position, f.head, f.facet_id from scans s join findings f on f.position = s.position + $2::int
    where s.id = $1 and $2 <= s.finding_count"""
_AT = "select position, head, facet_id from findings where position = any($1) order by position desc"
_search = lru_cache(maxsize=512)(partial(Search, "findings"))


async def served_at(runtime: Runtime, positions: Sequence[int]) -> Sequence[Entry]:
    """The findings at these positions, newest first."""
    return await served(runtime, await runtime.pool.fetch(_AT, positions))


async def _served_for(runtime: Runtime, filters: FindingFilters, rows: Sequence[Any]) -> Sequence[Entry]:
    entries = await served(runtime, rows)
    return await marked(runtime, entries) if filters.current and entries else entries


def _known_head(runtime: Runtime) -> Cached[Cursor]:
    """Good for its epoch only."""
    return Cached(runtime.signals, "epoch", partial(read_head, runtime.pool))


async def page_start(runtime: Runtime, cursor: str | None) -> Cursor:
    """The newest position that a page may hold."""
    if not cursor:
        return (await runtime.part(_known_head).get()).at(END)
    head = await read_head(runtime.pool)
    return head.at(position_of(cursor, head, field="cursor") - 1)


async def list_findings(runtime: Runtime, query: FindingQuery) -> Batch:
    start = await page_start(runtime, query.cursor)
    rows = await _search(query, oldest_first=False).fetch(runtime.pool, 0, start.position, query.limit + 1)
    entries = await _served_for(runtime, query, rows[: query.limit])
    return Batch(entries, start.at(entries[-1].position) if len(rows) > query.limit else None)


async def get_finding(runtime: Runtime, finding_id: str) -> bytes:
    parts = _FINDING_ID.fullmatch(finding_id.lower())
    rows = await runtime.pool.fetch(_ONE, parts[1], int(parts[2])) if parts else []
    if not rows:
        raise NotFound(f"There is no finding {finding_id[:100]!r}.")
    (entry,) = await served(runtime, rows)
    return entry.json


def follow_findings(runtime: Runtime, query: FeedQuery | StreamQuery, after: str | None) -> Feed:
    search = _search(query, oldest_first=True)

    async def read(after: int, through: int) -> Sequence[Entry]:
        return await _served_for(runtime, query, await search.fetch(runtime.pool, after, through, query.limit))

    return Feed(runtime, TOPIC, query, read, after)


async def all_findings(runtime: Runtime, filters: FindingFilters, through: int) -> AsyncIterator[Sequence[Entry]]:
    """Newest first, a page at a time. No connection is held while a slow reader catches up."""
    search = Search("findings", filters, oldest_first=False)
    ahead = runtime.spawn(search.fetch(runtime.pool, 0, through, MAX_LIMIT))
    try:
        while rows := await ahead:
            # The database finds the next page while this one is written.
            ahead = runtime.spawn(search.fetch(runtime.pool, 0, rows[-1][0] - 1, MAX_LIMIT))
            yield await _served_for(runtime, filters, rows)
    finally:
        ahead.cancel()
