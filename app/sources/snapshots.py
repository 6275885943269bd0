"""Immutable snapshots of any tabular source. A fetch that differs adds one; a fetch that fails changes none."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import polars as pl
from cachetools import LRUCache
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from app import clock
from app.db.engine import hold_lock
from app.db.signals import announce
from app.runtime import Runtime
from app.sources import versions
from app.sources.fetch import SourceError, fetch_file, public_form
from app.sources.status import TOPIC, Source
from app.sources.tables import snapshots, sources

MAX_CACHED_SOURCES = 120
MAX_DOWNLOADS = 6  # each holds one of the 16 pooled connections, which requests need too


class Parsed(NamedTuple):
    rows: pl.DataFrame  # one row for each key
    anomalies: Sequence[str] = ()


class Refreshed(NamedTuple):
    source: str
    outcome: Literal["updated", "unchanged", "missing", "failed"]
    rows_changed: int = 0
    error: str | None = None


@dataclass(frozen=True)
class Target:
    """Where rows go. `then` runs in the snapshot's transaction, with all of the rows, when any has changed."""

    source: str
    key: Sequence[str]
    partial: bool = False  # rows that a fetch leaves out are kept
    then: Callable[[AsyncConnection, pl.DataFrame], Awaitable[None]] | None = None


async def refresh(runtime: Runtime, target: Target, location: str, parse: Callable[[bytes], Parsed]) -> Refreshed:
    """Fetch a file and snapshot what changed. `parse` runs off the loop and raises SourceError for a misshapen file."""
    shown = public_form(location)
    async with runtime.part(_download_slots), runtime.engine.begin() as connection:
        # Across the download, so that an older one never lands on a newer.
        await hold_lock(connection, f"source {target.source}")
        known = (await connection.execute(select(sources).where(sources.c.name == target.source))).first()
        try:
            conditions = known.conditions if known and known.location == shown else {}
            download = await fetch_file(runtime.settings, location, conditions)
            if download.content is None:
                await _note(connection, target.source, shown)
                result = Refreshed(target.source, "unchanged")
            else:
                content_hash = await asyncio.to_thread(lambda: sha256(download.content or b"").hexdigest())
                result = Refreshed(target.source, "unchanged")
                if not known or content_hash != known.content_hash:
                    with _as_source_error(shown):
                        parsed = await asyncio.to_thread(parse, download.content)
                    result = await _store(connection, target, shown, parsed, content_hash)
                await _note(connection, target.source, shown, conditions=download.conditions, content_hash=content_hash)
        except SourceError as error:
            await _note_failure(connection, target.source, shown, error)
            never_there = error.http_status == 404 and not (known and known.succeeded_at)
            result = Refreshed(target.source, "missing" if never_there else "failed", error=error.detail)
    runtime.signals.hear(TOPIC)
    return result


async def store(
    runtime: Runtime, target: Target, location: str, parsed: Parsed | None, error: SourceError | None = None
) -> Refreshed:
    """Snapshot rows that were gathered some other way, and note the failure if some or all could not be."""
    result, shown = Refreshed(target.source, "unchanged"), public_form(location)
    async with runtime.engine.begin() as connection:
        await hold_lock(connection, f"source {target.source}")
        if parsed:
            content_hash = sha256(await asyncio.to_thread(versions.encode, parsed.rows)).hexdigest()
            try:
                result = await _store(connection, target, shown, parsed, content_hash)
                await _note(connection, target.source, shown, content_hash=content_hash)
            except SourceError as refusal:
                error = refusal
        if error:
            await _note_failure(connection, target.source, shown, error)
            result = result._replace(outcome="failed", error=error.detail)
    runtime.signals.hear(TOPIC)
    return result


def _download_slots(_: Runtime) -> asyncio.Semaphore:
    return asyncio.Semaphore(MAX_DOWNLOADS)


@contextmanager
def _as_source_error(location: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:  # a corrupt file can cause either
        reason = str(error).partition("\n")[0]
        raise SourceError(f"{location} is misshapen: {reason}") from error


def _one_row_a_key(parsed: Parsed, key: Sequence[str]) -> Parsed:
    if not (repeats := parsed.rows.height - parsed.rows.n_unique(list(key))):
        return parsed
    anomaly = f"rows that repeat an earlier row's {', '.join(key)}: {repeats}; the last of each is used"
    return Parsed(parsed.rows.unique(key, keep="last", maintain_order=True), [*parsed.anomalies, anomaly])


async def _store(connection: AsyncConnection, target: Target, location: str, parsed: Parsed, digest: str) -> Refreshed:
    before = await _read(connection, target.source)
    with _as_source_error(location):
        parsed = await asyncio.to_thread(_one_row_a_key, parsed, target.key)
        changes = await asyncio.to_thread(versions.delta, before, parsed.rows, target.key, partial=target.partial)
    if changes.is_empty():
        return Refreshed(target.source, "unchanged")
    async with connection.begin_nested():  # if `then` refuses the rows, the failure is noted without the snapshot
        await connection.execute(
            insert(snapshots).values(
                source=target.source,
                location=location,
                fetched_at=clock.now(),
                hash=digest,
                row_count=parsed.rows.height,
                rows_changed=changes.height,
                anomalies=list(parsed.anomalies),
                delta=await asyncio.to_thread(versions.encode, changes),
            )
        )
        if target.then:
            await target.then(connection, parsed.rows)
    return Refreshed(target.source, "updated", changes.height)


async def _note(connection: AsyncConnection, source: str, location: str, **state: Any) -> None:
    now = clock.now()
    state = {"location": location, "checked_at": now, "error": None, "http_status": None, **state}
    state |= {} if state["error"] else {"succeeded_at": now}
    row = insert(sources).values({"name": source, "conditions": {}} | state)
    await connection.execute(row.on_conflict_do_update(index_elements=["name"], set_=state))
    await announce(connection, TOPIC)


async def _note_failure(connection: AsyncConnection, source: str, location: str, error: SourceError) -> None:
    detail = error.detail.replace("\0", "")[:1000]
    await _note(connection, source, location, error=detail, http_status=error.http_status, conditions={})


async def _read(
    connection: AsyncConnection, source: str, before: pl.DataFrame | None = None, through: int | None = None
) -> pl.DataFrame | None:
    after = 0 if before is None else before["snapshot_id"][-1]
    query = select(snapshots.c.id, snapshots.c.fetched_at, snapshots.c.delta).where(
        snapshots.c.source == source, snapshots.c.id > after, snapshots.c.id <= (through or 2**62)
    )
    deltas = [tuple(row) for row in await connection.execute(query.order_by(snapshots.c.id))]
    return await asyncio.to_thread(versions.extend, before, deltas) if deltas else before


class Archive:
    """Sources' histories in memory, each read once and then extended."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._held = LRUCache[str, tuple[Source, pl.DataFrame]](MAX_CACHED_SOURCES)
        self._reading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def versions_of(self, source: Source | None) -> pl.DataFrame | None:
        """Every version of its rows, through the snapshot that this entry of the catalog names."""
        if source is None or source.snapshot_id is None:
            return None
        async with self._reading[source.name]:  # a slate's games all ask at once
            return await self._through(source)

    async def _through(self, source: Source) -> pl.DataFrame | None:
        known, rows = self._held.get(source.name, (None, None))
        if known and (known.snapshot_id, known.hash) == (source.snapshot_id, source.hash):
            return rows
        async with self._runtime.engine.connect() as connection:
            if known and not await _leads_to(connection, known, source):
                rows = None
            rows = await _read(connection, source.name, rows, source.snapshot_id)
        if rows is not None:
            self._held[source.name] = source, rows
        return rows


async def _leads_to(connection: AsyncConnection, known: Source, wanted: Source) -> bool:
    """Whether what is in memory is an earlier part of the same history, which after a restore it may not be."""
    stored = await connection.scalar(select(snapshots.c.hash).where(snapshots.c.id == known.snapshot_id))
    return stored == known.hash and (known.snapshot_id or 0) < (wanted.snapshot_id or 0)
