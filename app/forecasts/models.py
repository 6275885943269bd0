"""Which model forecasts a game, and fitting it if it is not stored yet."""

import asyncio
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache
from pydantic_core import to_json
from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app import clock
from app.db.engine import hold_lock, try_lock
from app.errors import Conflict
from app.forecasts.schemas import ModelVersion
from app.forecasts.tables import models
from app.games.evidence import JUST_BEFORE
from app.games.schedule import Game, Schedule, schedule
from app.progress import Progress, silently
from app.runtime import Runtime
from app.sources.status import catalog, of_nfl_seasons

if TYPE_CHECKING:
    from app.forecasts.model import Model
    from app.forecasts.training import Memo
    from app.games.library import Catalog

RECIPE = 4  # raise it whenever the inputs or the fitting change, since stored weights then mean something else
REFIT_WEEKS = (1, 7, 13)  # players' form is current every week; only the weights wait for these
SEASONS_FITTED_ON = 6  # before the game's own
MIN_GAMES = 100
RESULTS_DELAY = timedelta(days=1)
MAX_MODELS_HELD = 4


class Syllabus(NamedTuple):
    """What a model is fitted on."""

    games: list[Game]
    fingerprint: bytes


class Loaded(NamedTuple):
    version: ModelVersion
    model: "Model"


def last_pregame_moment(game: Game) -> datetime:
    return min(clock.now(), game.kickoff - JUST_BEFORE)


def syllabus_for(known: Schedule, sources: "Catalog", game: Game, as_of: datetime) -> Syllabus:
    """Only games of earlier weeks, which had ended by `as_of`."""
    years = [year for year in range(game.season - SEASONS_FITTED_ON, game.season + 1) if _has_stats(sources, year)]
    ended = [g for year in years for g in known.by_season.get(year, ()) if g.home_score is not None]
    for week in (max(week for week in REFIT_WEEKS if week <= game.week), game.week):
        games = [g for g in ended if (g.season, g.week) < (game.season, week) and g.kickoff + RESULTS_DELAY <= as_of]
        if len(games) >= MIN_GAMES:
            break
    else:
        cause, cure = "are stored with their stats", f"Run `pressbox sync --seasons {game.season - 3}-{game.season}`"
        if sum((g.season, g.week) < (game.season, game.week) for g in ended) >= MIN_GAMES:
            cause, cure = f"had ended by {as_of:%Y-%m-%d}", "Forecast it as of a later time"
        raise Conflict(
            f"Too little history to forecast {game.game_id}: {len(games)} earlier games {cause}, "
            f"and a model needs {MIN_GAMES}. {cure}.",
            code="too_little_history",
        )
    # The season under way changes with every sync, so it is known by its number of games.
    past = of_nfl_seasons(sources, *range(years[0] - 2, game.season))
    hashes = [(source.name, source.hash) for source in past if source.hash]
    return Syllabus(games, sha256(to_json([RECIPE, len(games), games[-1].game_id, hashes])).digest())


def _has_stats(sources: "Catalog", year: int) -> bool:
    found = (sources.get(f"nflverse/{name}/{year}") for name in ("player_stats", "team_stats"))
    return all(source and source.snapshot_id for source in found)


async def _stored(connection: AsyncConnection, syllabus: Syllabus) -> Any:
    return (await connection.execute(select(models).where(models.c.fingerprint == syllabus.fingerprint))).first()


class Models:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._held = LRUCache[bytes, Loaded](MAX_MODELS_HELD)
        self._loading: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()
        self._fitting = asyncio.Lock()  # one at a time, for memory's sake. A stored model never waits for it.

    async def get(
        self, game: Game, as_of: datetime, sources: "Catalog", progress: Progress = silently, memo: "Memo | None" = None
    ) -> Loaded:
        syllabus = syllabus_for(await self._runtime.part(schedule).get(), sources, game, as_of)
        if found := self._held.get(syllabus.fingerprint):
            return found
        async with self._loading.setdefault(syllabus.fingerprint, asyncio.Lock()):
            found = self._held.get(syllabus.fingerprint) or await self._load_or_fit(syllabus, sources, progress, memo)
            self._held[syllabus.fingerprint] = found
        return found

    async def is_fitted(self, game: Game) -> bool:
        """Whether a forecast of it made now would find its model. Too little history is an error, as in `get`."""
        known, sources = await self._runtime.part(schedule).get(), await self._runtime.part(catalog).get()
        fingerprint = syllabus_for(known, sources, game, last_pregame_moment(game)).fingerprint
        async with self._runtime.engine.connect() as connection:
            return bool(await connection.scalar(select(models.c.id).where(models.c.fingerprint == fingerprint)))

    async def _load_or_fit(
        self, syllabus: Syllabus, sources: "Catalog", progress: Progress, memo: "Memo | None"
    ) -> Loaded:
        from app.forecasts.model import Model

        async with self._runtime.engine.connect() as connection:
            row = await _stored(connection, syllabus)
        row = row or await self._fit_once(syllabus, sources, progress, {} if memo is None else memo)
        # Read back even when it was just fitted, so that every process forecasts from the same rounded numbers.
        model = await asyncio.to_thread(Model.model_validate_json, row.body)
        return Loaded(ModelVersion.model_validate(row, from_attributes=True), model)

    async def _fit_once(self, syllabus: Syllabus, sources: "Catalog", progress: Progress, memo: "Memo") -> Any:
        """A process that wants a model which another is fitting waits for it, and says so."""
        name = f"model {syllabus.fingerprint.hex()}"
        async with self._fitting, self._runtime.engine.begin() as connection:
            if not await try_lock(connection, name):
                await progress(0, 1, "waiting for the model that another process is fitting")
                await hold_lock(connection, name)
            if (row := await _stored(connection, syllabus)) is None:
                first, last = syllabus.games[0], syllabus.games[-1]
                new = insert(models).values(
                    body=await self._fit(syllabus, sources, progress, memo),
                    fingerprint=syllabus.fingerprint,
                    recipe=RECIPE,
                    games=len(syllabus.games),
                    first_season=first.season,
                    through_season=last.season,
                    through_week=last.week,
                    created_at=clock.now(),
                )
                row = (await connection.execute(new.returning(models))).one()
        return row

    async def _fit(self, syllabus: Syllabus, sources: "Catalog", progress: Progress, memo: "Memo") -> str:
        """In steps, since a thread cannot be interrupted and a shutdown has to wait for it."""
        from app.forecasts.training import season_examples, train
        from app.games.library import Library

        library, games = self._runtime.part(Library), syllabus.games
        years = range(games[0].season - 2, games[-1].season + 1)
        seasons = {year: season for year in years if (season := await library.season(year, sources))}
        by_season = [list(own) for _, own in groupby(games, lambda game: game.season)]
        parts = []
        for done, own in enumerate(by_season):
            await progress(done, len(by_season) + 1, f"reading {own[0].season} for a new model, which is then kept")
            parts.append(await asyncio.to_thread(season_examples, seasons, own, memo))
        await progress(len(parts), len(parts) + 1, f"fitting it on {len(games):,} games")
        return await asyncio.to_thread(lambda: train(parts).model_dump_json())
