"""A forecast, as it is stored and served. Pure."""

from bisect import bisect_right
from datetime import datetime
from math import ceil, floor
from typing import Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field

GAME = ""  # the subject of the game's own stats
GAME_STATS = ("margin", "total")
# A team's passing is gross of sacks, so that it equals its players' receiving.
TEAM_STATS = (
    *("points", "attempts", "completions", "passing_yards", "passing_tds", "targets", "carries", "rushing_yards"),
    *("sacks_suffered", "def_sacks", "fg_made"),
)
PASSER_STATS = (
    *("attempts", "completions", "passing_yards", "passing_tds", "passing_interceptions", "sacks_suffered"),
    *("carries", "rushing_yards", "touchdowns"),
)
SKILL_STATS = (
    *("targets", "receptions", "receiving_yards", "longest_reception"),
    *("carries", "rushing_yards", "touchdowns"),
)
PLAYER_STATS = tuple(dict.fromkeys((*PASSER_STATS, *SKILL_STATS)))
MAIN_STAT = {"QB": "passing_yards", "RB": "rushing_yards", "WR": "receiving_yards", "TE": "receiving_yards"}
BASELINE_GAMES = 8
LEAST_YARDS_SHOWN = 8
STATS = tuple(dict.fromkeys((*GAME_STATS, *TEAM_STATS, *PASSER_STATS, *SKILL_STATS)))
Factor = Literal["teammates", "game_script", "opponent", "quarterback", "weather", "injury", "role"]


class Chances(NamedTuple):
    over: float
    under: float
    push: float

    @property
    def over_if_decided(self) -> float:
        return self.over / (self.over + self.under) if self.over + self.under else 0.5


class Distribution(BaseModel):
    """Of a whole-number stat. `values` and `at_most` are the whole of it, and the rest is read off them."""

    mean: float
    median: int = Field(description="The figure to set against a line.")
    p10: float = Field(
        description="For yards, quantiles are interpolated: each whole number covers half a yard each way."
    )
    p25: float
    p75: float
    p90: float
    values: list[int] = Field(description="Ascending. For a count or a score, every number in range.")
    at_most: list[float] = Field(description="The chance of each value or less, from 0 to 1. Linear between values.")
    baseline: float | None = Field(None, description="The plain average of the subject's last eight games.")

    def chance_at_most(self, value: int) -> float:
        above = bisect_right(self.values, value)
        if above in (0, len(self.values)):
            return float(above > 0)
        (low, high), (start, end) = self.values[above - 1 : above + 1], self.at_most[above - 1 : above + 1]
        return start + (end - start) * (value - low) / (high - low)

    def chances(self, line: float) -> Chances:
        under, not_over = self.chance_at_most(ceil(line) - 1), self.chance_at_most(floor(line))
        return Chances(1 - not_over, under, not_over - under)


class Reason(BaseModel):
    """Why a mean differs from the player's baseline."""

    factor: Factor
    stat: str
    effect: float = Field(description="On the mean, in the stat's units.")
    text: str


class PlayerForecast(BaseModel):
    player_id: str
    name: str
    team: str
    position: str
    status: str | None = Field(description="His game status, if he has one.")
    chance_to_play: float = Field(description="Of an offensive snap; for a quarterback, of starting.")
    games_of_history: int = Field(description="In this season and the two before it. With none, his role decides.")
    stats: dict[str, Distribution] = Field(
        description="Given that he plays, or starts. `touchdowns` are those he scores."
    )
    reasons: list[Reason] = Field(description="The largest first.")

    @property
    def main_stat(self) -> str:
        return MAIN_STAT[self.position]

    @property
    def has_a_part(self) -> bool:
        """Whether he is expected to gain enough to be worth listing."""
        return sum(each.mean for stat, each in self.stats.items() if stat.endswith("_yards")) >= LEAST_YARDS_SHOWN


class Absence(BaseModel):
    player_id: str
    name: str
    team: str
    position: str
    status: str


class TeamForecast(BaseModel):
    team: str
    stats: dict[str, Distribution]
    others: dict[str, float] = Field(
        description="By player stat: the team's mean less each listed player's mean times his chance to play."
    )


class Unaided(BaseModel):
    """The model's own view, made with the game lines withheld."""

    margin: float
    total: float
    home_win: float


class Outcome(BaseModel):
    home_win: float
    away_win: float
    tie: float
    margin: Distribution = Field(description="Home minus away.")
    total: Distribution
    without_lines: Unaided


class MarketView(BaseModel):
    """The game lines that the forecast saw."""

    margin: float | None = Field(description="Home minus away.")
    total: float | None
    home_win: float | None = Field(description="From the moneylines, without the bookmaker's margin.")


class Projection(BaseModel):
    """What a model says of one game."""

    game: Outcome
    home: TeamForecast
    away: TeamForecast
    players: list[PlayerForecast]
    absent: list[Absence] = Field(description="Backs, receivers and quarterbacks who are out or doubtful.")
    market: MarketView | None = Field(description="Null when it was made without game lines.")

    def distributions(self) -> dict[tuple[str, str], Distribution]:
        """By subject (a player id, a team code, or "" for the game) and stat."""
        subjects = [(GAME, {"margin": self.game.margin, "total": self.game.total})]
        subjects += [(side.team, side.stats) for side in (self.away, self.home)]
        subjects += [(player.player_id, player.stats) for player in self.players]
        return {(subject, stat): each for subject, stats in subjects for stat, each in stats.items()}


class ModelVersion(BaseModel):
    id: int
    recipe: int = Field(description="Changes with the model's inputs and with how it is fitted.")
    games: int = Field(description="How many it was fitted on.")
    first_season: int
    through_season: int
    through_week: int
    created_at: datetime


class ForecastVersion(BaseModel):
    id: UUID
    game_id: str
    season: int
    week: int
    home_team: str
    away_team: str
    kickoff: datetime
    version: int | None = Field(description="Counts a game's official forecasts from 1. Null for an unofficial one.")
    official: bool
    reconstructed: bool = Field(description="Made after kickoff or in a replay, so never counted as a live call.")
    created_at: datetime
    as_of: datetime
    model: ModelVersion
    snapshots: dict[str, int] = Field(description="The snapshot of each source that it was made from.")
    what_if: dict[str, list[str]] | None = Field(description="The injuries supposed, as they were read.")
    gaps: list[str]
    assumptions: list[str]
    warnings: list[str]


class Forecast(Projection, ForecastVersion):
    """One version of a game's forecast. It never changes."""
