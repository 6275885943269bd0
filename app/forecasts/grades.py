"""Grades each game's earliest and last pregame forecast once it is over."""

import asyncio
from collections import defaultdict
from hashlib import sha256
from typing import TYPE_CHECKING
from uuid import UUID

import orjson
from sqlalchemy import FromClause, select

from app import clock
from app.forecasts import store
from app.forecasts.gradings import Marked, add_gradings, body_of
from app.forecasts.scorecards import Source, Version
from app.forecasts.tables import forecasts
from app.games.schedule import GAME_LENGTH, Game, schedule
from app.lines.quotes import last_pregame_lines
from app.runtime import Runtime
from app.sources.status import catalog, of_nfl_season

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
    marked, sources, seen = [], await runtime.part(catalog).get(), runtime.part(_graded)
    for (season, source), due in (await versions_due(runtime)).items():
        lines = await last_pregame_lines(runtime, {game.game_id for game, _, _ in due}, live_only=source == "live")
        stats = [each.hash for each in of_nfl_season(sources, season)]
        basis = sha256(orjson.dumps([stats, repr(due), repr(sorted(lines.items()))])).digest()
        if seen.get((season, source)) == basis:
            continue
        finals = await finals_for(runtime, season)
        for game, version, forecast_id in due:
            forecast = (await store.by_id(runtime, forecast_id)).forecast
            body = body_of(finals.grade(game, forecast, lines[game.game_id]))
            marked.append(Marked(game, source, version, forecast_id, body))
        seen = seen | {(season, source): basis}
    added = await add_gradings(runtime, marked)
    runtime.part(_graded).update(seen)
    return added


def _graded(_: Runtime) -> dict[tuple[int, Source], bytes]:
    """What this process last graded each season on. It only saves work: grading again would add nothing."""
    return {}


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
