"""Grades each game's earliest and last pregame forecast once it is over."""

import asyncio
from collections import defaultdict
from typing import TYPE_CHECKING
from uuid import UUID

from sqlalchemy import FromClause, select

from app import clock
from app.forecasts import store
from app.forecasts.grade_book import row_for
from app.forecasts.gradings import BOOK, body_of
from app.forecasts.scorecards import Source, Version
from app.forecasts.tables import forecasts
from app.games.schedule import GAME_LENGTH, Game, schedule
from app.lines.quotes import last_pregame_lines
from app.runtime import Runtime
from app.sources.status import catalog, results_version

if TYPE_CHECKING:
    from app.forecasts.settle import Finals

Due = tuple[Game, Version, UUID]


async def finals_for(runtime: Runtime, season: int) -> "Finals":
    from app.forecasts.settle import Finals  # polars
    from app.games.library import Library

    contexts = await runtime.part(Library).contexts(season)
    return await asyncio.to_thread(lambda: Finals(*contexts.results.final))


async def grade_forecasts(runtime: Runtime) -> int:
    """Gives the number of versions whose grades are new or revised."""
    sources, added = await runtime.part(catalog).get(), 0
    for (season, source), due in (await versions_due(runtime)).items():
        games = {game.game_id: game for game, _, _ in due}
        lines = await last_pregame_lines(runtime, games, live_only=source == "live")
        stats = results_version(sources, season)
        rows = [
            row_for(game, source, version)
            | {"forecast_id": forecast_id, "basis": [forecast_id, game, stats, sorted(lines[game.game_id].items())]}
            for game, version, forecast_id in due
        ]
        if outdated := await BOOK.outdated(runtime, rows):
            finals, bodies = await finals_for(runtime, season), {}
            for forecast_id, game_id in {row["forecast_id"]: row["game_id"] for row in outdated}.items():
                forecast = (await store.by_id(runtime, forecast_id)).forecast
                bodies[forecast_id] = body_of(finals.grade(games[game_id], forecast, lines[game_id]))
            added += await BOOK.add(runtime, [{**row, "body": bodies[row["forecast_id"]]} for row in outdated])
    return added


async def versions_due(runtime: Runtime, of: FromClause = forecasts) -> dict[tuple[int, Source], list[Due]]:
    """Judged by the kickoff as it turned out, so a version that a moved game overtook is no pregame call."""
    known, now = await runtime.part(schedule).get(), clock.now()
    query = select(*of.c["id", "game_id", "reconstructed", "as_of", "created_at"])
    async with runtime.engine.connect() as connection:
        rows = await connection.execute(query.where(of.c.version.is_not(None)).order_by(of.c.position))
    pregame: defaultdict[tuple[Game, Source], list[UUID]] = defaultdict(list)
    for row in rows:
        game = known.by_id.get(row.game_id)
        if game is None or game.home_score is None or row.as_of >= game.kickoff:
            continue
        if clock.is_replaying() and (now < game.kickoff + GAME_LENGTH or not row.reconstructed):
            continue
        if row.reconstructed or row.created_at < game.kickoff:
            pregame[game, "reconstructed" if row.reconstructed else "live"].append(row.id)
    due: defaultdict[tuple[int, Source], list[tuple[Game, Version, UUID]]] = defaultdict(list)
    for (game, source), ids in pregame.items():
        due[game.season, source] += [(game, "earliest", ids[0]), (game, "last", ids[-1])]
    return due
