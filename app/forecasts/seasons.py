"""A season and the ones before it, ready to forecast from. The table work runs in a thread."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import polars as pl
from cachetools import LRUCache

from app.errors import PressboxError
from app.forecasts.checks import projection_problems
from app.forecasts.history import History, history_of
from app.forecasts.lineups import lineup_of
from app.forecasts.model import Model
from app.forecasts.projecting import project
from app.forecasts.schemas import Projection
from app.games.contexts import AFTER_THE_SEASON, Contexts, Results
from app.games.evidence import Evidence
from app.games.library import Catalog, Library
from app.games.schedule import Game
from app.runtime import Runtime
from app.sources.status import of_nfl_seasons

MAX_SEASONS_HELD = 2


class Forecaster:
    """One season's. A player's history reaches back two seasons before it."""

    def __init__(self, contexts: Contexts, oldest: Results | None) -> None:
        self.contexts, self._oldest = contexts, oldest
        self._history = lru_cache(maxsize=2)(self._compute_history)

    def history(self, week: int, as_of: datetime) -> History:
        """Of results as they stood then. It may hold later weeks, which no row for this week is joined to."""
        last = self.contexts.last_results
        return self._history(self.contexts.results.cut(week, as_of), last and last.cut(AFTER_THE_SEASON, as_of))

    def _compute_history(self, cut: datetime | None, last_cut: datetime | None) -> History:
        seasons = ((self._oldest, None), (self.contexts.last_results, last_cut), (self.contexts.results, cut))
        tables = [results.before(AFTER_THE_SEASON, moment) for results, moment in seasons if results]
        return history_of(*(pl.concat(parts, how="vertical_relaxed") for parts in zip(*tables, strict=True)))

    def project(self, model: Model, cases: Sequence[tuple[Game, Evidence]]) -> list[Projection]:
        """Each has passed every check."""
        batches: dict[int, tuple[History, list[int]]] = {}
        for number, (game, evidence) in enumerate(cases):
            history = self.history(game.week, evidence.as_of)
            batches.setdefault(id(history), (history, []))[1].append(number)
        lineups = [lineup_of(self.contexts, game, evidence.as_of, evidence.filled) for game, evidence in cases]
        found: dict[int, Projection] = {}
        for history, numbers in batches.values():
            made = project(model, [lineups[number] for number in numbers], history, self.contexts.season.players)
            found |= zip(numbers, made, strict=True)
        return [_checked(found[number], *case) for number, case in enumerate(cases)]


def _checked(projection: Projection, game: Game, evidence: Evidence) -> Projection:
    rosters = {team: {each.player_id or "" for each in roster} for team, roster in evidence.filled.rosters.items()}
    if problems := list(projection_problems(projection, game.away_team, game.home_team, rosters)):
        detail = f"The forecast for {game.game_id} failed its checks and was not stored: {': '.join(problems[0])}."
        raise PressboxError(detail, code="failed_checks")
    return projection


def _held(_: Runtime) -> LRUCache[int, tuple[object, Forecaster]]:
    return LRUCache(MAX_SEASONS_HELD)


async def forecaster_for(runtime: Runtime, year: int, sources: Catalog) -> Forecaster:
    library, held = runtime.part(Library), runtime.part(_held)
    contexts = await library.contexts(year, sources)
    version = (contexts, [source.hash for source in of_nfl_seasons(sources, year - 2)])
    if year not in held or held[year][0] != version:
        oldest = await library.season(year - 2, sources)
        held[year] = version, Forecaster(contexts, await asyncio.to_thread(Results, oldest) if oldest else None)
    return held[year][1]
