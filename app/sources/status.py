"""Each source's freshness."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select, true

from app.db.signals import Cached
from app.runtime import Runtime
from app.sources.tables import snapshots, sources

TOPIC = "sources"


class Source(BaseModel):
    name: str
    location: str
    status: Literal["fresh", "stale", "missing", "failed"] = Field(
        description="`stale`: the last fetch failed and an earlier snapshot is in use. `missing`: no such file."
    )
    stale: bool
    checked_at: datetime
    succeeded_at: datetime | None
    error: str | None
    snapshot_id: int | None
    fetched_at: datetime | None = Field(description="When the content last changed.")
    hash: str | None
    rows: int | None
    anomalies: list[str]


def catalog(runtime: Runtime) -> Cached[dict[str, Source]]:
    return Cached(runtime.signals, TOPIC, partial(read_sources, runtime))


def of_nfl_seasons(known: Mapping[str, Source], *seasons: int) -> list[Source]:
    """Hockey's sources end in a year too."""
    years = tuple(f"/{season}" for season in seasons)
    return [each for name, each in known.items() if name.startswith(("nflverse/", "weather/")) and name.endswith(years)]


def results_version(known: Mapping[str, Source], season: int) -> list[int | None]:
    """It changes when the stats that settle a season's games do."""
    found = (known.get(f"nflverse/{name}/{season}") for name in ("player_stats", "team_stats", "snaps", "plays"))
    return [source.snapshot_id if source else None for source in found]


async def read_sources(runtime: Runtime) -> dict[str, Source]:
    newest = (
        select(snapshots.c.id, snapshots.c.fetched_at, snapshots.c.hash, snapshots.c.row_count, snapshots.c.anomalies)
        .where(snapshots.c.source == sources.c.name)
        .order_by(snapshots.c.id.desc())
        .limit(1)
        .lateral()
    )
    async with runtime.engine.connect() as connection:
        rows = await connection.execute(select(sources, newest).outerjoin(newest, true()).order_by(sources.c.name))
    return {
        row.name: Source(
            name=row.name,
            location=row.location,
            status="fresh"
            if not row.error
            else "stale"
            if row.id
            else "missing"
            if row.http_status == 404
            else "failed",
            stale=bool(row.error and row.id),
            checked_at=row.checked_at,
            succeeded_at=row.succeeded_at,
            error=row.error,
            snapshot_id=row.id,
            fetched_at=row.fetched_at,
            hash=row.hash,
            rows=row.row_count,
            anomalies=row.anomalies or [],
        )
        for row in rows
    }
