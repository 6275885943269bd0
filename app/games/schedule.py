"""The schedule, and which of its games a request means."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import select

from app.db.signals import Cached
from app.errors import Conflict, InvalidInput, NotFound
from app.games.tables import games
from app.nfl.teams import game_id, parse_game_id
from app.nfl.venues import Venue, venue_of
from app.runtime import Runtime
from app.sources.status import catalog

TOPIC = "schedule"
GAME_LENGTH = timedelta(hours=4)
FINAL_LEAD = timedelta(minutes=90)  # when the inactives are named
PRESEASON = timedelta(days=60)
# Hosts' clocks differ, and each command of a replay starts its clock afresh. What is stored is not in the future.
CLOCK_SKEW = timedelta(hours=1)


class Game(NamedTuple):
    game_id: str
    season: int
    week: int
    game_type: str | None
    away_team: str
    home_team: str
    kickoff: datetime
    neutral: bool | None
    stadium_id: str | None
    stadium: str | None
    away_score: int | None
    home_score: int | None

    @property
    def teams(self) -> tuple[str, str]:
        return self.away_team, self.home_team

    @property
    def venue(self) -> Venue | None:
        return venue_of(self.game_id, stadium_id=self.stadium_id, stadium=self.stadium, neutral=bool(self.neutral))

    def __str__(self) -> str:
        return f"{self.game_id} ({self.away_team} @ {self.home_team}, week {self.week})"


class NamedGame(NamedTuple):
    away: str
    home: str
    ordered: bool  # "KC vs BUF" does not say who is at home
    season: int | None
    week: int | None


def is_game_id(text: str) -> bool:
    """As opposed to a matchup. An id begins with its season."""
    return text[:4].isdecimal()


def naming(text: str) -> dict[str, str]:
    """A game's id or matchup, as the field of a request that holds it."""
    return {"game_id" if is_game_id(text) else "matchup": text}


def not_synced(what: str, season: int | None = None) -> Conflict:
    command = f"pressbox sync --seasons {season}" if season else "pressbox sync"
    return Conflict(f"{what} Run `{command}` first.", code="not_synced")


def not_loaded(season: int) -> Conflict:
    return not_synced(f"The {season} season is not loaded.", season)


class Schedule:
    def __init__(self, all_games: Iterable[Game]) -> None:
        self.by_id = {game.game_id: game for game in all_games}
        self.by_season: defaultdict[int, list[Game]] = defaultdict(list)
        for game in sorted(self.by_id.values(), key=attrgetter("kickoff", "game_id")):
            self.by_season[game.season].append(game)
        self.by_season.default_factory = None
        self._by_teams: dict[int, dict[frozenset[str], list[Game]]] = {}

    def _meetings(self, season: int, teams: Iterable[str]) -> list[Game]:
        """A season is indexed when it is first asked about, since most never are."""
        if season not in self._by_teams and season in self.by_season:
            index = self._by_teams[season] = {}
            for game in self.by_season[season]:
                index.setdefault(frozenset(game.teams), []).append(game)
        return self._by_teams.get(season, {}).get(frozenset(teams), [])

    def current_season(self, now: datetime, among: Iterable[int] | None = None) -> int:
        if not self.by_id:
            raise not_synced("No NFL data is stored yet.")
        seasons = sorted(self.by_season.keys() & set(among or ()) or self.by_season)
        return max((s for s in seasons if self.by_season[s][0].kickoff - PRESEASON <= now), default=seasons[0])

    def current_week(self, season: int, now: datetime) -> int:
        """The week of the next game to finish. In data that stopped mid-season, of the first without a result."""
        season_games = self.of_season(season)
        upcoming = (game for game in season_games if game.kickoff + GAME_LENGTH > now)
        unplayed = (game for game in season_games if game.home_score is None)
        return (next(upcoming, None) or next(unplayed, None) or season_games[-1]).week

    def of_season(self, season: int) -> list[Game]:
        if not self.by_id:
            raise not_synced("No NFL data is stored yet.")
        if season not in self.by_season:
            known = f"{min(self.by_season)} to {max(self.by_season)}"
            raise InvalidInput.at(
                "season", f"the schedule has no {season}; it runs from {known}", code="unknown_season"
            )
        return self.by_season[season]

    def of_week(self, season: int, week: int) -> list[Game]:
        return [game for game in self.of_season(season) if game.week == week]

    def get(self, text: str) -> Game:
        """By id, in any of its spellings."""
        if not self.by_id:
            raise not_synced("No NFL data is stored yet.")
        try:
            parsed = parse_game_id(text)
        except ValueError as error:
            raise NotFound(str(error), code="unknown_game") from None
        if game := self.by_id.get(game_id(*parsed)):
            return game
        reason = self._no_such_game(
            NamedGame(parsed.away, parsed.home, True, parsed.season, parsed.week), parsed.season
        )
        raise NotFound(reason, code="unknown_game")

    def matching(self, named: NamedGame, season: int) -> list[Game]:
        return [
            game
            for game in self._meetings(season, (named.away, named.home))
            if named.week in (None, game.week) and (game.home_team == named.home or not named.ordered)
        ]

    def find(self, named: NamedGame, season: int, now: datetime, *, field: str = "matchup") -> Game:
        self.of_season(season)
        found = self.matching(named, season)
        upcoming = [game for game in found if game.kickoff > now]
        if named.ordered and not named.season and len(upcoming) == 1:  # a rematch in the playoffs
            found = upcoming
        if len(found) == 1:
            return found[0]
        if found:
            reason = f"they meet more than once in {season}. Give the week, or one of: {_listed(found)}"
        else:
            reason = self._no_such_game(named, season)
        raise InvalidInput.at(field, reason, code="ambiguous_game" if found else "unknown_game")

    def _no_such_game(self, named: NamedGame, season: int) -> str:
        teams = (named.away, named.home)
        when = f"{season} week {named.week}" if named.week else str(season)
        reason = f"there is no {(' @ ' if named.ordered else ' vs ').join(teams)} in {when}."
        week = [game for game in self.by_season.get(season, ()) if game.week == named.week]
        if week and (idle := [team for team in teams if not any(team in game.teams for game in week)]):
            reason += f" {' and '.join(idle)} had no game that week (a bye)."
        candidates = self._meetings(season, teams) + [g for g in week if set(teams) & set(g.teams)]
        if not candidates:
            years = sorted(self.by_season, key=lambda year: abs(year - season))
            candidates = [game for year in years for game in self._meetings(year, teams)][:3]
        return f"{reason} Candidates: {_listed(list(dict.fromkeys(candidates)))}" if candidates else reason


def _listed(candidates: Sequence[Game]) -> str:
    return ", ".join(map(str, candidates))


def schedule(runtime: Runtime) -> Cached[Schedule]:
    return Cached(runtime.signals, TOPIC, partial(_read_schedule, runtime))


async def _read_schedule(runtime: Runtime) -> Schedule:
    async with runtime.engine.connect() as connection:
        return Schedule(map(Game._make, (await connection.execute(select(*games.c[Game._fields]))).all()))


async def loaded_seasons(runtime: Runtime) -> set[int]:
    """Those that a sync has asked for, even if nflverse has no files for one yet."""
    prefix = "nflverse/injuries/"
    return {int(name.removeprefix(prefix)) for name in await runtime.part(catalog).get() if name.startswith(prefix)}


async def require_loaded(runtime: Runtime, season: int) -> None:
    if season not in await loaded_seasons(runtime):
        raise not_loaded(season)


async def find_game(runtime: Runtime, named: NamedGame, now: datetime, *, field: str = "matchup") -> Game:
    """The one game meant, in a season that is loaded. With no season given, the current one."""
    known = await runtime.part(schedule).get()
    season = named.season or known.current_season(now, await loaded_seasons(runtime))
    return known.find(named, season, now, field=field)


async def get_game(runtime: Runtime, text: str) -> Game:
    return (await runtime.part(schedule).get()).get(text)


async def find_week(runtime: Runtime, season: int | None, week: int | None, now: datetime) -> tuple[int, int]:
    known = await runtime.part(schedule).get()
    season = season or known.current_season(now, await loaded_seasons(runtime))
    return season, week or known.current_week(season, now)
