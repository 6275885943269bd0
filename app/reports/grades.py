"""Grades each author's earliest and last pregame report of a game, and serves their accuracy."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import orjson
from sqlalchemy import Row, Select, insert, select
from sqlalchemy.dialects.postgresql import distinct_on

from app import clock
from app.db.engine import hold_lock
from app.forecasts.grades import Due, finals_for, versions_due
from app.forecasts.scorecards import Source
from app.reports import store
from app.reports.schemas import Postgame, ReportAccuracy, ReportAccuracyQuery
from app.reports.tables import gradings, reports
from app.runtime import Runtime
from app.sources.status import catalog, of_nfl_season

_KEY = gradings.c["game_id", "author", "source", "version"]


def _in_force(*columns: Any) -> Select[*tuple[Any, ...]]:
    return select(*columns).ext(distinct_on(*_KEY)).order_by(*_KEY, gradings.c.id.desc())


def _graded(_: Runtime) -> dict[tuple[str, int, Source], object]:
    """What this process last graded each author's season on. It only saves work."""
    return {}


async def grade_reports(runtime: Runtime, game_id: str | None = None) -> int:
    """Gives the number of versions whose grades are new or revised. One with hindsight is passed over."""
    fair = select(reports).where(~reports.c.hindsight, *([reports.c.game_id == game_id] if game_id else []))
    async with runtime.engine.connect() as connection:
        authors = list(await connection.scalars(fair.with_only_columns(reports.c.author).distinct()))
    sources, seen, added = await runtime.part(catalog).get(), runtime.part(_graded), 0
    for author in authors:
        own = fair.where(reports.c.author == author).subquery()
        for (season, source), due in (await versions_due(runtime, own)).items():
            basis = due, [each.hash for each in of_nfl_season(sources, season)]
            if seen.get((author, season, source)) != basis:
                added += await _grade(runtime, season, source, due)
                seen[author, season, source] = basis
    return added


async def _grade(runtime: Runtime, season: int, source: Source, due: Sequence[Due]) -> int:
    from app.reports.settle import postgame  # polars

    finals, rows = await finals_for(runtime, season), []
    for game, version, report_id in due:
        report = await store.by_id(runtime, report_id)
        made = postgame(finals, game, report, await store.packet_by_id(runtime, report.packet_id), source, version)
        body = made.model_dump_json(exclude_defaults=True).encode()
        row = {column.name: getattr(made, column.name) for column in _KEY} | {"fingerprint": sha256(body).digest()}
        rows.append((tuple(row.values()), row | {"season": season, "week": game.week, "body": body}))
    async with runtime.engine.begin() as connection:
        await hold_lock(connection, "report grades")
        standing = set(await connection.execute(_in_force(*_KEY, gradings.c.fingerprint)))
        if new := [row | {"created_at": clock.now()} for identity, row in rows if identity not in standing]:
            await connection.execute(insert(gradings), new)
    return len(new)


async def postgames_of(runtime: Runtime, game_id: str) -> list[Postgame]:
    async with runtime.engine.connect() as connection:
        bodies = await connection.scalars(_in_force(gradings.c.body).where(gradings.c.game_id == game_id))
    return [Postgame.model_validate_json(body) for body in bodies]


async def accuracy(runtime: Runtime, query: ReportAccuracyQuery) -> list[ReportAccuracy]:
    """One item for each author, source, period and stat."""
    chosen = _in_force(gradings).where(gradings.c.version == query.version)
    for name in ("season", "week", "game_id", "source", "author"):
        if values := getattr(query, name):
            chosen = chosen.where(gradings.c[name].in_(values))
    async with runtime.engine.connect() as connection:
        rows = (await connection.execute(chosen)).all()
    return await asyncio.to_thread(_side_by_side, rows, query) if rows else []


def _side_by_side(rows: Sequence[Row[Any]], query: ReportAccuracyQuery) -> list[ReportAccuracy]:
    from app.forecasts.accuracy import Graded, accuracy_of  # numpy

    by_author: defaultdict[str, tuple[list[Graded], list[Graded]]] = defaultdict(lambda: ([], []))
    for row in rows:
        body, (own, forecast) = orjson.loads(row.body), by_author[row.author]
        shared = {(grade["subject"], grade["stat"]) for grade in body["forecast_grades"]}
        own.append(
            (row.source, row.season, row.week, [g for g in body["grades"] if (g["subject"], g["stat"]) in shared])
        )
        forecast.append((row.source, row.season, row.week, body["forecast_grades"]))
    return [
        ReportAccuracy(author=author, report=ours, forecast=theirs)
        for author, (own, forecast) in sorted(by_author.items())
        for ours, theirs in zip(accuracy_of(own, query), accuracy_of(forecast, query), strict=True)
    ]
