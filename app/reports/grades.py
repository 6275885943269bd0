"""Grades each author's earliest and last pregame report of a game, and serves their accuracy."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

import orjson
from sqlalchemy import select

from app.forecasts.grade_book import GradeBook
from app.forecasts.grades import Due, finals_for, versions_due
from app.forecasts.scorecards import Source
from app.listing import AnyRow
from app.reports import store
from app.reports.schemas import Postgame, ReportAccuracy, ReportAccuracyQuery
from app.reports.tables import gradings, reports
from app.runtime import Runtime
from app.sources.status import catalog, of_nfl_season

_BOOK = GradeBook(gradings, ("game_id", "author", "source", "version"), "report grades")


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
        rows.append(made.model_dump(include=set(_BOOK.key)) | {"season": season, "week": game.week, "body": body})
    return await _BOOK.add(runtime, rows)


async def postgames_of(runtime: Runtime, game_id: str) -> list[Postgame]:
    return [Postgame.model_validate_json(row.body) for row in await _BOOK.of_game(runtime, game_id)]


async def accuracy(runtime: Runtime, query: ReportAccuracyQuery) -> list[ReportAccuracy]:
    """One item for each author, source, period and stat."""
    rows = await _BOOK.chosen_by(runtime, query)
    return await asyncio.to_thread(_side_by_side, rows, query) if rows else []


def _side_by_side(rows: Sequence[AnyRow], query: ReportAccuracyQuery) -> list[ReportAccuracy]:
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
