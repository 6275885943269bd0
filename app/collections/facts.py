"""What the sources held on one subject at one moment, read through the same code as a scan's context. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import polars as pl

from app.collections.schemas import Subject
from app.games.box_scores import GAME
from app.games.contexts import AFTER_THE_SEASON, LAST_WEEK_ON_LAST_SEASON, Contexts
from app.games.evidence import JUST_BEFORE
from app.games.form import Form
from app.games.personnel import Person, Row
from app.games.pregame import TeamWeek
from app.games.schedule import Game
from app.games.season import known_by
from app.sources import nflverse
from app.sources.versions import latest
from app.sources.weather import Forecast

RESULTS_DUE = timedelta(days=2)


class Missing(Exception):
    """A source should have the value and does not."""


class NotApplicable(Exception):
    """There is no such value to be had from this source, as with the wind in a dome. It is no gap."""


class Squad(NamedTuple):
    people: list[Person]
    quarterback: Person | None
    known: TeamWeek


@dataclass
class Facts:
    subject: Subject
    contexts: Contexts
    game: Game | None
    as_of: datetime
    live: Mapping[str, Forecast | str] = field(default_factory=dict)  # each provider asked: its forecast or its error
    _squads: dict[str, Squad] = field(default_factory=dict)

    @property
    def week(self) -> int:
        return self.subject.week or AFTER_THE_SEASON

    @property
    def before_kickoff(self) -> datetime:
        """The moment for everything but the game's own outcome."""
        return min(self.as_of, self.game.kickoff - JUST_BEFORE) if self.game else self.as_of

    @property
    def teams(self) -> tuple[str, ...]:
        return (self.subject.team,) if self.subject.team else self.game.teams if self.game else ()

    @property
    def uses_last_season(self) -> bool:
        return self.week <= LAST_WEEK_ON_LAST_SEASON and self.contexts.previous is not None

    @property
    def fixture(self) -> Game:
        if not self.teams:
            raise Missing(f"{self.subject.name} was not yet on any team's roster")
        if self.game is None:
            raise NotApplicable(f"{self.subject.name} has no game {'that week' if self.subject.week else 'left'}")
        return self.game

    @cached_property
    def market(self) -> Row | None:
        return self.game and self.contexts.pregame.market(self.game.game_id, self.before_kickoff)

    @cached_property
    def stored_forecast(self) -> Row | None:
        return self.game and self.contexts.pregame.forecast(self.game.game_id, self.before_kickoff)

    @cached_property
    def form(self) -> Form:
        return self.contexts.earlier(self.week, self.before_kickoff).form

    def points(self, team: str) -> int | None:
        scores = latest(known_by(self.contexts.season.scores, self.as_of), GAME).filter(week=self.week, team=team)
        return next(iter(scores["points"]), None)

    def squad(self, team: str) -> Squad:
        if team not in self._squads:
            self._squads[team] = Squad(*self.contexts.people(self.fixture, team, self.before_kickoff))
        return self._squads[team]

    def announced(self, team: str) -> tuple[str | None, str | None]:
        """The id and name of the quarterback whom the schedule gives as the starter."""
        side, market = "home" if team == self.fixture.home_team else "away", self.market or {}
        return market.get(f"{side}_qb_id"), market.get(f"{side}_qb_name")

    @cached_property
    def _box_scores(self) -> list[pl.DataFrame]:
        results = self.contexts.results
        return results.before(self.week, results.cut(self.week, self.before_kickoff))

    @cached_property
    def log(self) -> list[Row]:
        """The team's or the player's earlier games this season, in order."""
        if self.subject.player_id:
            return self._box_scores[0].filter(player_id=self.subject.player_id).to_dicts()
        return self.team_log if self.subject.team else []

    @cached_property
    def team_log(self) -> list[Row]:
        return self._box_scores[1].filter(pl.col("team") == (self.subject.team or "")).to_dicts()

    @cached_property
    def overdue(self) -> list[str]:
        """The team's earlier games whose results should have arrived, and had not."""
        known = {game["game_id"] for game in self.team_log}
        due = self.contexts.season.calendar.filter(
            pl.col("team") == (self.subject.team or ""), pl.col("week") < self.week
        )
        return [
            game_id
            for game_id, kickoff in due.select("game_id", "kickoff").rows()
            if kickoff + RESULTS_DUE <= self.before_kickoff and game_id not in known
        ]

    @cached_property
    def summed_log(self) -> list[Row]:
        """The team's games with its players' stats added up, and null where any of theirs is."""
        players = self._box_scores[0].filter("has_stats", pl.col("team") == (self.subject.team or ""))
        sums = players.group_by("week").agg(
            *(pl.when(~pl.col(name).has_nulls()).then(pl.col(name).sum()).alias(name) for name in nflverse.BOX_SCORE),
            has_stats=True,
        )
        by_week, nothing = sums.rows_by_key("week", named=True, unique=True), dict.fromkeys(sums.columns[1:])
        return [game | by_week.get(game["week"], nothing) for game in self.team_log]
