"""Syncing seasons from the NHL: the schedule, then only the game logs that are behind."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

import polars as pl
from polars import col

from app.hockey.grades import grade
from app.hockey.league import GAME_COLUMNS, LINE_COLUMNS
from app.hockey.library import Library, save
from app.hockey.schemas import Loaded, LoadResult
from app.hockey.vocabulary import positions_of, season_label, season_of, today
from app.progress import Progress, silently
from app.runtime import Runtime
from app.sources import nhl
from app.sources.fetch import SourceError

K = TypeVar("K")
T = TypeVar("T")
Rows = dict[tuple[int, int], dict[str, Any]]  # by game and player
FIRST_CLUB = "BOS"  # its opponents are the rest of the league
AT_ONCE = 4
MAX_FAILURES = 8  # after which the service is taken to be down
CORRECTED_WITHIN = timedelta(days=3)
SKATERS_A_GAME = 36


class _Requests:
    """A few at a time. A failure is kept, and costs only its own answer."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._slots = progress, asyncio.Semaphore(AT_ONCE)
        self.failures: list[SourceError] = []

    async def each(self, what: str, ask: Callable[[K], Awaitable[T]], keys: Collection[K]) -> dict[K, T]:
        answers: dict[K, T] = {}

        async def one(key: K) -> None:
            async with self._slots:
                try:
                    if len(self.failures) < MAX_FAILURES:
                        answers[key] = await ask(key)
                        await self._progress(len(answers), len(keys), what)
                except SourceError as error:
                    self.failures.append(error)

        await asyncio.gather(*map(one, keys))
        return {key: answers[key] for key in keys if key in answers}

    @property
    def error(self) -> SourceError | None:
        if len(self.failures) < 2:
            return next(iter(self.failures), None)
        return SourceError(f"{self.failures[0].detail}, and {len(self.failures) - 1} more requests failed")


async def sync(runtime: Runtime, seasons: Sequence[int] | None = None, progress: Progress = silently) -> LoadResult:
    """By default this season, and the one before it until it is all there, since `expected_points` learns from it."""
    current, league = season_of(today()), await runtime.part(Library).league()
    if not seasons:
        lined = league.lines.filter(col("season") == current - 1)["game_id"]
        listed = league.schedule.filter(col("season") == current - 1)["game_id"]
        seasons = [current] if len(listed) and set(listed) <= set(lined) else [current - 1, current]
    items = []
    for season in seasons:
        items += await _sync_season(runtime, season, league.lines.filter(col("season") == season), progress)
    return LoadResult(items=items, graded=await grade(runtime, loaded=seasons), warnings=[])


async def _sync_season(runtime: Runtime, season: int, stored: pl.DataFrame, progress: Progress) -> list[Loaded]:
    location, label = runtime.settings.nhl_url, season_label(season)
    requests, ask = _Requests(progress), partial(nhl.club_schedule, runtime.settings, season)
    lists = await requests.each(f"{label} schedule", ask, [FIRST_CLUB])
    others = {club for game in lists.get(FIRST_CLUB, ()) for club in (game.away, game.home)} - {FIRST_CLUB}
    lists |= await requests.each(f"{label} schedule", ask, sorted(others))
    games = {game.game_id: game for own in lists.values() for game in own}
    error = requests.error or (None if games else SourceError(f"The NHL lists no games for {label}", http_status=404))
    schedule = pl.DataFrame([_game_row(game) for game in games.values()], schema=GAME_COLUMNS)
    items = [await save(runtime, "schedule", season, schedule, location, whole=not error, error=error)]
    if over := {game_id: game for game_id, game in games.items() if game.is_over}:
        requests = _Requests(progress)
        lines = pl.DataFrame(
            list((await _lines(runtime, requests, season, over, stored)).values()), schema=LINE_COLUMNS
        )
        items.append(await save(runtime, "skaters", season, lines, location, error=requests.error))
    return items


def _game_row(game: nhl.Game) -> dict[str, Any]:
    return game.model_dump(exclude=None if game.is_over else {"away_goals", "home_goals"}) | {"date": game.day}


async def _lines(
    runtime: Runtime, requests: _Requests, season: int, over: Mapping[int, nhl.Game], stored: pl.DataFrame
) -> Rows:
    settings, label = runtime.settings, season_label(season)
    clubs = sorted({club for game in over.values() for club in (game.away, game.home)})
    rosters = await requests.each(f"{label} skaters", partial(nhl.club_skaters, settings, season), clubs)
    skaters = {skater.player_id: skater for roster in rosters.values() for skater in roster}
    names = dict(stored.select("player_id", "name").iter_rows())
    names |= {player: f"{skater.first_name} {skater.last_name}" for player, skater in skaters.items()}

    def row(line: nhl.Line, game_id: int, player: int, position: str, **more: str) -> Rows:
        who = {"player_id": player, "name": names[player], "position": positions_of(position)[0]}
        return {(game_id, player): line.model_dump() | who | more | {"game_id": game_id, "date": over[game_id].day}}

    rows: Rows = {}
    logs = await requests.each(f"{label} game logs", partial(nhl.game_log, settings, season), _behind(rosters, stored))
    for player, log in logs.items():
        for logged in log:
            rows |= row(logged, logged.game_id, player, skaters[player].position) if logged.game_id in over else {}

    # A club's list can miss a skater who has left it, and a log can fail. The box score has everyone.
    held = {*rows, *stored.select("game_id", "player_id").iter_rows()}
    dressed = Counter(game_id for game_id, _ in held)
    short = [game_id for game_id in over if dressed[game_id] < SKATERS_A_GAME]
    for game_id, box in (await requests.each(f"{label} box scores", partial(nhl.box_score, settings), short)).items():
        for club, line in ((club, line) for club, lines in box.items() for line in lines):
            if (game_id, line.player_id) not in held:
                names.setdefault(line.player_id, line.name)
                rows |= row(line, game_id, line.player_id, line.position, team=club)
    return rows


def _behind(rosters: Mapping[str, Sequence[nhl.Skater]], stored: pl.DataFrame) -> list[int]:
    """Skaters with games that are not stored from a log, or with a game so recent that its scoring may change."""
    logged = Counter(stored.drop_nulls("pp_points").select("player_id", "team").iter_rows())
    recent = set(stored.filter(col("date") >= today() - CORRECTED_WITHIN)["player_id"])
    return sorted(
        {
            skater.player_id
            for club, roster in rosters.items()
            for skater in roster
            if skater.player_id in recent or logged[skater.player_id, club] != skater.games
        }
    )
