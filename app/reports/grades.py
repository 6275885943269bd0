"""Grades each author's earliest and last pregame report of a game, and serves their accuracy."""

import asyncio
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from itertools import groupby
from operator import itemgetter

from sqlalchemy import select

from app.forecasts.grade_book import GradeBook, row_for
from app.forecasts.grades import Due, finals_for, versions_due
from app.forecasts.scorecards import Source
from app.reports import store
from app.reports.schemas import Postgame, ReportAccuracy, ReportAccuracyQuery
from app.reports.tables import gradings, reports
from app.runtime import Runtime
from app.sources.status import catalog, results_version

_BOOK = GradeBook(gradings, ("game_id", "author", "source", "version"), "report grades")


async def grade_reports(runtime: Runtime, game_id: str | None = None) -> int:
    """Gives the number of versions whose grades are new or revised. One with hindsight is passed over."""
    fair = select(reports).where(~reports.c.hindsight, *([reports.c.game_id == game_id] if game_id else []))
    async with runtime.engine.connect() as connection:
        authors = list(await connection.scalars(fair.with_only_columns(reports.c.author).distinct()))
    added = 0
    for author in authors:
        own = fair.where(reports.c.author == author).subquery()
        for (season, source), due in (await versions_due(runtime, own)).items():
            added += await _grade(runtime, author, season, source, due)
    return added


async def _grade(runtime: Runtime, author: str, season: int, source: Source, due: Sequence[Due]) -> int:
    stats = results_version(await runtime.part(catalog).get(), season)
    rows = [
        row_for(game, source, version) | {"author": author, "basis": (report_id, game, stats)}
        for game, version, report_id in due
    ]
    if not (outdated := await _BOOK.outdated(runtime, rows)):
        return 0
    from app.reports.settle import postgame  # polars

    finals, graded = await finals_for(runtime, season), []
    for (report_id, game, _), own in groupby(outdated, itemgetter("basis")):  # the earliest is often the last too
        report = await store.by_id(runtime, report_id)
        packet = await store.packet_by_id(runtime, report.packet_id)
        for row in own:
            made = postgame(finals, game, report, packet, source, row["version"])
            graded.append({**row, "body": made.model_dump_json(exclude_defaults=True).encode()})
    return await _BOOK.add(runtime, graded)


async def postgames_of(runtime: Runtime, game_id: str) -> list[Postgame]:
    return [Postgame.model_validate_json(row.body) for row in await _BOOK.of_game(runtime, game_id)]


async def accuracy(runtime: Runtime, query: ReportAccuracyQuery) -> list[ReportAccuracy]:
    """One item for each author, source, period and stat. Answers are kept until a grade changes."""
    return await runtime.answers.get(_BOOK.topic, query, partial(_accuracy, runtime, query))


async def _accuracy(runtime: Runtime, query: ReportAccuracyQuery) -> list[ReportAccuracy]:
    await asyncio.to_thread(import_module, "app.reports.accuracy")  # polars
    from app.reports.accuracy import shared_grades, side_by_side

    batches = await _BOOK.read(runtime, query, partial(shared_grades, query))
    return await asyncio.to_thread(side_by_side, [pair for batch in batches for pair in batch], query)
