"""Grades each game's earliest and last pregame forecast once it is over, and serves how accurate they have been."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID

import orjson
from cachetools import LRUCache
from pydantic import TypeAdapter
from sqlalchemy import FromClause, Select, insert, select
from sqlalchemy.dialects.postgresql import distinct_on

from app import clock
from app.db.engine import hold_lock
from app.db.signals import announce
from app.forecasts import store
from app.forecasts.scorecards import Accuracy, AccuracyQuery, Grading, Source, StatGrade, Version
from app.forecasts.tables import forecasts, gradings
from app.games.schedule import GAME_LENGTH, Game, schedule
from app.lines.quotes import last_pregame_lines
from app.runtime import Runtime
from app.sources.status import catalog, of_nfl_season

if TYPE_CHECKING:
    from app.forecasts.settle import Finals

TOPIC = "forecast grades"
MAX_ANSWERS_HELD = 50
_GRADES = TypeAdapter(list[StatGrade])
_KEY = gradings.c["game_id", "source", "version"]
Due = tuple[Game, Version, UUID]


class Marked(NamedTuple):
    game: Game
    source: Source
    version: Version
    forecast_id: UUID | None
    body: bytes


def body_of(grades: list[StatGrade]) -> bytes:
    return _GRADES.dump_json(grades, exclude_defaults=True)


def _in_force(*columns: Any) -> Select[*tuple[Any, ...]]:
    return select(*columns).ext(distinct_on(*_KEY)).order_by(*_KEY, gradings.c.id.desc())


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


async def add_gradings(runtime: Runtime, marked: Sequence[Marked]) -> int:
    """Those that repeat the ones in force are left out."""
    if not marked:
        return 0
    async with runtime.engine.begin() as connection:
        await hold_lock(connection, TOPIC)
        standing = set(await connection.execute(_in_force(*_KEY, gradings.c.forecast_id, gradings.c.fingerprint)))
        rows = [
            {"game_id": game.game_id, "season": game.season, "week": game.week, "source": source, "version": version}
            | {"forecast_id": forecast_id, "fingerprint": fingerprint, "body": body, "created_at": clock.now()}
            for game, source, version, forecast_id, body in marked
            if (game.game_id, source, version, forecast_id, fingerprint := sha256(body).digest()) not in standing
        ]
        if rows:
            await connection.execute(insert(gradings), rows)
            await announce(connection, TOPIC)
    runtime.signals.hear(TOPIC)
    return len(rows)


async def gradings_of(runtime: Runtime, game: Game) -> list[Grading]:
    async with runtime.engine.connect() as connection:
        rows = await connection.execute(_in_force(gradings).where(gradings.c.game_id == game.game_id))
    return [Grading(**row._mapping, grades=_GRADES.validate_json(row.body)) for row in rows]


def _answers(_: Runtime) -> LRUCache[tuple[int, AccuracyQuery], list[Accuracy]]:
    return LRUCache(MAX_ANSWERS_HELD)


async def accuracy(runtime: Runtime, query: AccuracyQuery) -> list[Accuracy]:
    """One item for each source, period and stat. Answers are kept until a grade changes."""
    from app.forecasts.accuracy import accuracy_of  # numpy

    answers, key = runtime.part(_answers), (runtime.signals.version(TOPIC), query)
    if key in answers and runtime.signals.listening:
        return answers[key]
    chosen = _in_force(*gradings.c["source", "season", "week", "body"]).where(gradings.c.version == query.version)
    for name in ("season", "week", "game_id", "source"):
        if values := getattr(query, name):
            chosen = chosen.where(gradings.c[name].in_(values))
    async with runtime.engine.connect() as connection:
        rows = (await connection.execute(chosen)).all()
    games = ((source, season, week, orjson.loads(body)) for source, season, week, body in rows)
    found = answers[key] = await asyncio.to_thread(accuracy_of, games, query)
    return found
