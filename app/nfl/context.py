"""The matchup context: everything that the agents may know about one game, raw and uninterpreted."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from app.errors import InvalidInput
from app.inputs import Lenient, Line, Name, Paragraph, Prose
from app.nfl.stats import Count, League, Player, Position, Role, TeamStats
from app.nfl.teams import TeamCode, team_code

T = TypeVar("T")
Season = Annotated[int, Field(ge=1920, le=2200)]
Week = Annotated[int, Field(ge=1, le=22)]
Points = Annotated[float, Field(ge=0, le=150)]
_PRECIPITATION = {"sleet": "snow", "flurries": "snow", "showers": "rain", "drizzle": "rain", "": "none"}


def _known_team(given: str) -> str:
    team_code(given)
    return given


def _by_code(given: dict[str, T]) -> dict[str, T]:
    by_team = {team_code(team): value for team, value in given.items()}
    if len(by_team) < len(given):
        raise ValueError(f"two of {', '.join(given)} name the same team; give each team once")
    return by_team


# Two steps, so that an unknown team is reported at its own path and two spellings of one team do not overwrite.
ByTeam = Annotated[dict[Annotated[str, AfterValidator(_known_team)], T], Field(max_length=32), AfterValidator(_by_code)]


def _precipitation(given: Any) -> Any:
    word = given.strip().lower() if isinstance(given, str) else None
    return given if word is None else _PRECIPITATION.get(word, word)


class Weather(Lenient):
    indoor: bool | None = None
    temperature: float | None = Field(
        None, ge=-60, le=135, validation_alias=AliasChoices("temperature", "temp_f", "tempF"), description="°F"
    )
    wind_mph: float | None = Field(None, ge=0, le=150)
    precipitation_chance: float | None = Field(None, ge=0, le=100, description="Percent.")
    precipitation_type: Annotated[Literal["rain", "snow", "none"], BeforeValidator(_precipitation)] | None = None
    snow_chance_pct: float | None = Field(None, ge=0, le=100, description="Short for a chance of type snow.")

    def precipitation(self) -> tuple[str | None, float | None]:
        if self.snow_chance_pct is not None and None in (self.precipitation_chance, self.precipitation_type):
            return "snow", self.snow_chance_pct
        return self.precipitation_type, self.precipitation_chance


class Injury(Lenient):
    """An injury entry given as fields instead of as a line of text."""

    player: Name | None = Field(None, validation_alias=AliasChoices("player", "name"))
    player_id: Name | None = None
    status: Line | None = None
    position: Position | None = None
    designation: Role | None = None
    practice_status: Line | None = None
    body_part: Line | None = None
    games_missed: Count | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> "Injury":
        if not (self.player or self.player_id):
            raise ValueError("give player or player_id")
        return self


def _form(entry: Any) -> str:
    return "line" if isinstance(entry, str) else "entry"


InjuryEntry = Annotated[Annotated[Line, Tag("line")] | Annotated[Injury, Tag("entry")], Discriminator(_form)]


class News(Lenient):
    text: Paragraph = Field(validation_alias=AliasChoices("text", "headline", "title", "summary", "note"))
    date: Name | None = None
    source: Line | None = None


class Totals(Lenient):
    """Each team's total, as the market has it."""

    home: Points | None = None
    away: Points | None = None


class Spread(Lenient):
    favorite: TeamCode
    line: float = Field(ge=-75, le=75, description="Points, with either sign.")


class Notes(Lenient):
    """The part of a matchup that a person curates."""

    injuries: ByTeam[Annotated[list[InjuryEntry], Field(max_length=200)]] | None = None
    weather: Weather | None = None
    game_notes: Prose | None = Field(None, validation_alias=AliasChoices("game_notes", "gameNotes", "notes"))
    key_matchups: list[Paragraph] | None = Field(None, max_length=100)
    news: list[Annotated[News, BeforeValidator(lambda n: {"text": n} if isinstance(n, str) else n)]] | None = Field(
        None, max_length=100
    )
    totals: Totals | None = None
    spread: Spread | None = None

    def parts(self) -> Iterator[tuple[str, Lenient]]:
        """This model and those inside it, each with the prefix of its fields' paths."""
        yield "", self
        for name in ("weather", "totals", "spread"):
            if part := getattr(self, name):
                yield f"{name}.", part
        for team, entries in (self.injuries or {}).items():
            yield from ((f"injuries.{team}.{n}.", e) for n, e in enumerate(entries) if not isinstance(e, str))
        yield from ((f"news.{n}.", item) for n, item in enumerate(self.news or ()))

    def check_teams(self, away: str, home: str) -> None:
        for team in self.injuries or ():
            _in_game(f"injuries.{team}", team, away, home)
        if self.spread:
            _in_game("spread.favorite", self.spread.favorite, away, home)


class Evidence(Notes):
    """The sections of a matchup. One that is left out is a gap."""

    players: ByTeam[Annotated[list[Player], Field(max_length=200)]] | None = None
    rosters: ByTeam[Annotated[list[Player], Field(max_length=200)]] | None = Field(
        None, description="The rest of each team, used only to resolve injury lines and to name replacements."
    )
    team_stats: ByTeam[TeamStats] | None = None
    no_injury_report: list[TeamCode] | None = Field(
        None, max_length=2, description="Teams whose `injuries` are only reserve lists or notes, with no report."
    )
    league: League | None = None
    data_timestamp: int | None = Field(None, ge=0, le=2**53, description="Epoch milliseconds.")
    data_version: Name | None = None

    def parts(self) -> Iterator[tuple[str, Lenient]]:
        yield from super().parts()
        if self.league:
            yield "league.", self.league
        yield from ((f"team_stats.{team}.", stats) for team, stats in (self.team_stats or {}).items())
        for section, by_team in (("players", self.players), ("rosters", self.rosters)):
            for team, players in (by_team or {}).items():
                yield from ((f"{section}.{team}.{n}.", p) for n, p in enumerate(players) if p.__pydantic_extra__)

    def check_teams(self, away: str, home: str) -> None:
        super().check_teams(away, home)
        for team in self.team_stats or ():
            _in_game(f"team_stats.{team}", team, away, home)
        for team in self.no_injury_report or ():
            _in_game("no_injury_report", team, away, home)
        for section, by_team in (("players", self.players), ("rosters", self.rosters)):
            for team, players in (by_team or {}).items():
                _in_game(f"{section}.{team}", team, away, home)
                _check_players(section, team, players)


class MatchupContext(Evidence):
    """What one scan ran on. Posting it back gives the same findings."""

    home_team: TeamCode
    away_team: TeamCode
    season: Season | None = None
    week: Week | None = None
    injuries: ByTeam[list[InjuryEntry]] | None = None  # with the stored report, they can pass a request's limit

    @property
    def teams(self) -> tuple[str, str]:
        return self.away_team, self.home_team


def _in_game(path: str, team: str, away: str, home: str) -> None:
    if team not in (away, home):
        raise InvalidInput.at(path, f"{team} is not in this game ({away} @ {home})")


def _check_players(section: str, team: str, players: list[Player]) -> None:
    seen = set()
    for n, player in enumerate(players):
        if player.team and player.team != team:
            raise InvalidInput.at(f"{section}.{team}.{n}.team", f"{player.team} is not {team}, whose list he is in")
        identity = player.player_id or (player.name, player.position)
        if identity in seen:
            raise InvalidInput.at(f"{section}.{team}.{n}", f"{player.name} is listed twice; give each player once")
        seen.add(identity)
