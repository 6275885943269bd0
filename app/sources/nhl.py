"""The NHL's public API: schedules, each club's skaters, their game logs, and box scores."""

from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from app.inputs import Name
from app.settings import Settings
from app.sources.replies import fetch_reply

M = TypeVar("M", bound=BaseModel)
REGULAR_SEASON = 2
TIMEOUT_S = 60
MAX_REPLY_BYTES = 5_000_000


def _seconds(clock: Any) -> int:
    minutes, _, seconds = str(clock).partition(":")
    return int(minutes) * 60 + int(seconds)


Club = Annotated[str, Field(pattern="^[A-Z]{2,4}$")]  # it goes into a path
Id = Annotated[int, Field(ge=1, le=2**53)]
Count = Annotated[int, Field(ge=0, le=100)]


class Game(BaseModel):
    game_id: Id = Field(validation_alias="id")
    game_type: int = Field(validation_alias="gameType")
    day: date = Field(validation_alias="gameDate")
    state: str = Field(validation_alias="gameState")
    schedule_state: str = Field("OK", validation_alias="gameScheduleState")
    away: Club = Field(validation_alias=AliasPath("awayTeam", "abbrev"))
    home: Club = Field(validation_alias=AliasPath("homeTeam", "abbrev"))
    away_goals: Count | None = Field(None, validation_alias=AliasPath("awayTeam", "score"))
    home_goals: Count | None = Field(None, validation_alias=AliasPath("homeTeam", "score"))

    @property
    def is_over(self) -> bool:
        """A game under way has a score too."""
        return self.state in ("FINAL", "OFF")


class Skater(BaseModel):
    player_id: Id = Field(validation_alias="playerId")
    first_name: Name = Field(validation_alias=AliasPath("firstName", "default"))
    last_name: Name = Field(validation_alias=AliasPath("lastName", "default"))
    position: str = Field(validation_alias="positionCode", pattern="^[CLRD]$")
    games: int = Field(validation_alias="gamesPlayed")


class Line(BaseModel):
    goals: Count
    assists: Count
    shots: Count = Field(validation_alias=AliasChoices("shots", "sog"))
    toi_seconds: Annotated[int, BeforeValidator(_seconds)] = Field(validation_alias="toi", ge=0, le=20_000)
    pp_points: Count | None = Field(None, validation_alias="powerPlayPoints")  # no box score has them


class LogLine(Line):
    game_id: Id = Field(validation_alias="gameId")
    team: Club = Field(validation_alias="teamAbbrev")


class BoxLine(Line):
    player_id: Id = Field(validation_alias="playerId")
    name: Name = Field(validation_alias=AliasPath("name", "default"))  # "J. Eichel"
    position: str = Field(pattern="^[CLRD]$")


class _Schedule(BaseModel):
    games: list[Game]


class _Skaters(BaseModel):
    skaters: list[Skater]


class _Log(BaseModel):
    lines: list[LogLine] = Field([], validation_alias="gameLog")


class _Side(BaseModel):
    forwards: list[BoxLine]
    defense: list[BoxLine]


class _Box(BaseModel):
    away: Club = Field(validation_alias=AliasPath("awayTeam", "abbrev"))
    home: Club = Field(validation_alias=AliasPath("homeTeam", "abbrev"))
    away_side: _Side = Field(validation_alias=AliasPath("playerByGameStats", "awayTeam"))
    home_side: _Side = Field(validation_alias=AliasPath("playerByGameStats", "homeTeam"))


async def club_schedule(settings: Settings, season: int, club: str) -> list[Game]:
    """Its regular season, without games that are postponed or cancelled."""
    reply = await _get(settings, f"club-schedule-season/{club}/{season}{season + 1}", _Schedule)
    return [g for g in reply.games if g.game_type == REGULAR_SEASON and g.schedule_state not in ("PPD", "CNCL")]


async def club_skaters(settings: Settings, season: int, club: str) -> list[Skater]:
    return (await _get(settings, f"club-stats/{club}/{season}{season + 1}/{REGULAR_SEASON}", _Skaters)).skaters


async def game_log(settings: Settings, season: int, player_id: int) -> list[LogLine]:
    """Newest first."""
    return (await _get(settings, f"player/{player_id}/game-log/{season}{season + 1}/{REGULAR_SEASON}", _Log)).lines


async def box_score(settings: Settings, game_id: int) -> dict[str, list[BoxLine]]:
    """Each club's skaters."""
    box = await _get(settings, f"gamecenter/{game_id}/boxscore", _Box)
    return {club: side.forwards + side.defense for club, side in ((box.away, box.away_side), (box.home, box.home_side))}


async def _get(settings: Settings, path: str, shape: type[M]) -> M:
    url = f"{settings.nhl_url}/v1/{path}"
    return await fetch_reply(settings, shape, url, timeout_s=TIMEOUT_S, max_bytes=MAX_REPLY_BYTES)
