"""Builds a game's context from snapshots, as of any moment. Live scans and backtests both come here. Pure."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import polars as pl

from app.clock import epoch_ms
from app.games import conditions
from app.games.box_scores import player_games, team_games
from app.games.filled import Filled
from app.games.form import Form, form_of
from app.games.personnel import INACTIVE, PRACTICE_SQUAD, Person, PlayingTime, Row, people_of, playing_time
from app.games.pregame import Pregame, TeamWeek
from app.games.quarterbacks import pick_quarterback
from app.games.schedule import Game
from app.games.season import Season
from app.nfl.context import MatchupContext
from app.nfl.injury_lines import Status
from app.nfl.positions import Designation
from app.nfl.stats import Player
from app.sources import nflverse

LAST_WEEK_ON_LAST_SEASON = 4
AFTER_THE_SEASON = nflverse.SUPER_BOWL_WEEK + 1  # a week that every game is before
MIN_TOUCHES = 5
_USAGE = {
    "snap_pct_season",
    "snap_pct_l4",
    "target_share_season",
    "target_share_l4",
    "games_in_window",
    "targets_sample",
}
_NO_FREE_DATA = "no free source has route participation, routes run or passer rating under pressure"
_PROXY = "pass_block_win_rate_rank is a proxy: the rank of pressure rate allowed"


class Earlier(NamedTuple):
    """What the games before one week say."""

    form: Form
    playing_time: dict[str, PlayingTime]

    def of_team(self, team: str) -> PlayingTime:
        return self.playing_time.get(team) or PlayingTime({}, (), None)


class Results:
    """A season's box scores as they stood at any moment, recomputed only for a moment that would see less."""

    def __init__(self, season: Season) -> None:
        self._season = season
        dated = [season.scores, *(rows for d in nflverse.RESULTS if (rows := season.versions(d)) is not None)]
        self._times = pl.concat(rows.select("week", "known_at", "assumed") for rows in dated).unique().rows()

    @cached_property
    def final(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return player_games(self._season), team_games(self._season)

    def cut(self, week: int, as_of: datetime) -> datetime | None:
        """The last moment up to `as_of` at which earlier weeks' results changed, or None if none has changed since."""
        times = [at for own_week, at, _ in self._times if own_week < week]
        return max((at for at in times if at <= as_of), default=as_of) if times and max(times) > as_of else None

    def were_assumed(self, week: int, as_of: datetime) -> bool:
        return any(assumed and own_week < week and at <= as_of for own_week, at, assumed in self._times)

    def before(self, week: int, cut: datetime | None) -> list[pl.DataFrame]:
        tables = (player_games(self._season, cut), team_games(self._season, cut)) if cut else self.final
        return [table.filter(pl.col("week") < week) for table in tables]


class Contexts:
    """One season's contexts. It never changes: new snapshots make a new one."""

    def __init__(self, season: Season, previous: Season | None) -> None:
        self.season, self.previous = season, previous
        self.pregame = Pregame(season)
        self.results = Results(season)
        self.last_results = Results(previous) if previous else None
        self._earlier = lru_cache(maxsize=3)(self._compute_earlier)
        dated = [season.markets, season.forecasts()]
        for own in filter(None, (season, previous)):
            dated += [own.scores, *map(own.versions, (*nflverse.RESULTS, *(nflverse.PREGAME if own is season else ())))]
        times = pl.concat(rows["known_at"].unique() for rows in dated if rows is not None)
        self._moments: list[datetime] = times.unique().sort().to_list()

    def final_with_last_season(self) -> list[pl.DataFrame]:
        """Players' games and teams' games as they stand now, for grading."""
        tables = [results.final for results in (self.last_results, self.results) if results]
        return [pl.concat(pair, how="vertical_relaxed") for pair in zip(*tables, strict=True)]

    def moment(self, as_of: datetime) -> int:
        """Equal for two times between which nothing became known."""
        return bisect_right(self._moments, as_of)

    def earlier(self, week: int, as_of: datetime) -> Earlier:
        return self._earlier(
            week, self.results.cut(week, as_of), self.last_results and self.last_results.cut(AFTER_THE_SEASON, as_of)
        )

    def _compute_earlier(self, week: int, cut: datetime | None, last_cut: datetime | None) -> Earlier:
        this = both = self.results.before(week, cut)
        if self.last_results:
            last = self.last_results.before(AFTER_THE_SEASON, last_cut)
            both = [pl.concat(pair, how="vertical_relaxed") for pair in zip(last, this, strict=True)]
        form = form_of(*(both if week <= LAST_WEEK_ON_LAST_SEASON else this))
        return Earlier(form, playing_time(both[0], self.season.year))

    def people(self, game: Game, team: str, as_of: datetime) -> tuple[list[Person], Person | None, TeamWeek]:
        """Everyone on the team, its starting quarterback, and the reports that say so."""
        known = self.pregame.team_week(
            team, game.week, as_of, self._announced(game.game_id, team == game.home_team, as_of)
        )
        if earlier := [fixture for fixture in self._fixtures.get(team, ()) if fixture[0] < game.week]:
            last = self._announced(*earlier[-1][1:], as_of)
            known = known._replace(reports=known.reports._replace(announced_last_game=last))
        history = self.earlier(game.week, as_of).of_team(team)
        people = people_of(game.week, known.reports, history)
        return people, pick_quarterback(game, people, known.reports, history), known

    def _announced(self, game_id: str, is_home: bool, as_of: datetime) -> str | None:
        return (self.pregame.market(game_id, as_of) or {}).get("home_qb_id" if is_home else "away_qb_id")

    @cached_property
    def _fixtures(self) -> Mapping[str, list[tuple[int, str, bool]]]:
        return self.season.calendar.select("team", "week", "game_id", "is_home").sort("week").rows_by_key("team")

    def build(self, game: Game, as_of: datetime) -> Filled:
        form = self.earlier(game.week, as_of).form
        market = self.pregame.market(game.game_id, as_of)
        weather, gaps, assumptions = conditions.weather_of(game, market, self.pregame.forecast(game.game_id, as_of))
        sections: dict[str, Any] = {name: {} for name in ("players", "rosters", "team_stats", "injuries")}
        reported_at: dict[str, datetime] = {}
        everyone, unreported, used = {}, [], []
        for team in game.teams:
            people, quarterback, known = self.people(game, team, as_of)
            featured = [person for person in people if _is_featured(person, form)]
            backups = [p for p in people if p.position == "QB" and not p.is_absent and p is not quarterback]
            stats = form.teams.get(team, {}) | ({"qb_name": quarterback.name} if quarterback else {})
            for name, section in (
                ("players", [_identity(person) | _figures(person, team, form) for person in featured]),
                ("rosters", [_identity(person) for person in backups]),
                ("team_stats", stats),
                ("injuries", [_entry(person) for person in people if _is_reported(person)]),
            ):
                if section or (name == "injuries" and known.has_report):
                    sections[name][team] = section
            everyone[team] = [Player.model_validate(_identity(person)) for person in people]
            reported_at |= {p.player_id: p.reported_at for p in people if p.reported_at and p.status != Status.UNKNOWN}
            unreported += [] if known.has_report else [team]
            gaps += [] if known.reports.roster else [f"no roster for {team}, so no reserve list"]
            used.append(known)

        moment = self.moment(as_of)
        context = MatchupContext.model_validate(
            {name: section for name, section in sections.items() if section}
            | conditions.lines_of(game, market)
            | {"home_team": game.home_team, "away_team": game.away_team, "season": game.season, "week": game.week}
            | {"weather": weather, "league": form.league, "no_injury_report": unreported or None}
            | {"data_timestamp": epoch_ms(self._moments[moment - 1]) if moment else None, "data_version": "nflverse"}
        )
        gaps += [_NO_FREE_DATA, *([] if context.spread or context.totals else ["no lines for the game"])]
        assumptions = [*self._assumptions(game, as_of, used, market), *assumptions, _PROXY]
        snapshots = {**(self.previous.snapshot_ids if self.previous else {}), **self.season.snapshot_ids}
        return Filled(context, everyone, reported_at, gaps, assumptions, snapshots)

    def _assumptions(self, game: Game, as_of: datetime, used: Sequence[TeamWeek], market: Row | None) -> Iterable[str]:
        if game.week <= LAST_WEEK_ON_LAST_SEASON and self.previous:
            yield f"ranks, usage and pace include last season's games ({self.previous.year}), as in all of weeks 1 to 4"
        if self.results.were_assumed(game.week, as_of):
            yield "earlier games' stats are assumed known at 12:00 UTC on the day after each"
        rows = [row for week in used for part in week.reports[:3] for row in part.values() if row["assumed"]]
        if rows:
            yield "undated injury reports, reserve lists and depth charts are assumed known 24 hours before kickoff"
        if (market and market["assumed"]) or any(row.get("status") == INACTIVE for row in rows):
            yield "inactives, announced starters and closing lines are assumed known 90 minutes before kickoff"


def _is_featured(person: Person, form: Form) -> bool:
    """Those whom the agents should judge. A benched quarterback keeps his ranks, but they say nothing of this game."""
    if person.position == "QB":
        return person.designation is Designation.STARTER
    figures = form.players.get(person.player_id)
    has_role = bool(figures and (figures["touches"] or 0) >= MIN_TOUCHES)
    return person.position in ("RB", "WR", "TE") and has_role and person.roster_status != PRACTICE_SQUAD


def _is_reported(person: Person) -> bool:
    if person.status is Status.UNKNOWN:
        return person.practice_status in ("dnp", "limited")
    return True


def _identity(person: Person) -> Row:
    return {name: getattr(person, name) for name in ("name", "position", "player_id", "designation", "games_missed")}


def _figures(person: Person, team: str, form: Form) -> Row:
    figures = form.players.get(person.player_id, {})
    if figures.get("position") != person.position:  # ranks are within a position
        return {}
    has_usage = figures["team"] == team and person.position != "QB"
    return {
        name: value
        for name, value in figures.items()
        if value is not None and name not in ("name", "team", "touches") and (has_usage or name not in _USAGE)
    }


def _entry(person: Person) -> Row:
    return {
        "player": person.name,
        "status": None if person.status is Status.UNKNOWN else person.status.value,
        "body_part": person.body_part and person.body_part[:100].lower(),
    } | {n: getattr(person, n) for n in ("player_id", "position", "designation", "practice_status", "games_missed")}
