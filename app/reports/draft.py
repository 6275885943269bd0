"""What an author writes, whether it is a model, an outside agent or code. Its JSON Schema is published. Pure."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from app.errors import NO_NUL
from app.forecasts.schemas import GAME, PLAYER_STATS, TEAM_STATS
from app.inputs import Strict
from app.nfl.implications import Implication
from app.paging import choice_of

VOLUME_STATS = tuple(stat for stat in TEAM_STATS if stat != "points")  # points are in the score
REQUIRED_VOLUME = ("attempts", "completions", "passing_yards", "carries", "rushing_yards")

Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40, pattern=NO_NUL)]
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=NO_NUL)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000, pattern=NO_NUL)]
WebAddress = Annotated[str, StringConstraints(max_length=2000, pattern=r"^https?://[^\x00-\x20\x7f]+$")]
Figure = Annotated[float, Field(ge=-200, le=1000, strict=True)]
Chance = Annotated[float, Field(ge=0, le=1, strict=True)]
Cited = Annotated[list[Id], Field(min_length=1, max_length=20, description="Ids from the packet or from `sources`.")]
VolumeStat = Annotated[str, *choice_of("stat", VOLUME_STATS)]
PlayerStat = Annotated[str, *choice_of("stat", PLAYER_STATS)]
Key = tuple[str, str]  # a subject (a player id, a team code, or "" for the game) and a stat


class Estimate(Strict):
    """`point` is the expected value. `low` and `high` are the 10th and 90th percentiles."""

    point: Figure
    low: Figure
    high: Figure


class ReportScore(Strict):
    away_points: Estimate
    home_points: Estimate
    total: Estimate
    margin: Estimate = Field(description="Home minus away.")
    home_win: Chance = Field(description="A tie counts as half.")


class TeamEstimate(Estimate):
    stat: VolumeStat


class Remainder(Strict):
    stat: PlayerStat
    point: Figure


class TeamVolume(Strict):
    team: Id
    volume: list[TeamEstimate] = Field(max_length=len(VOLUME_STATS), description="Passing is gross of sacks.")
    others: list[Remainder] = Field(max_length=len(PLAYER_STATS), description="What is left for players not listed.")


class PlayerEstimate(Estimate):
    stat: PlayerStat
    baseline: Figure | None = Field(description="His recent average, as in the packet. Null if it has none.")
    sample: int = Field(ge=0, le=100, strict=True, description="The games behind `baseline`, as in the packet.")


class PlayerProjection(Strict):
    player_id: Id
    chance_to_play: Chance = Field(description="For a quarterback, of starting.")
    stats: list[PlayerEstimate] = Field(min_length=1, max_length=len(PLAYER_STATS), description="Given that he plays.")


class Figures(Strict):
    score: ReportScore | None = Field(description="Null only if the packet has no forecast.")
    teams: list[TeamVolume] = Field(max_length=2)
    players: list[PlayerProjection] = Field(max_length=60)

    def estimates(self, away: str, home: str) -> dict[Key, Estimate]:
        found: dict[Key, Estimate] = {}
        if score := self.score:
            found = {(away, "points"): score.away_points, (home, "points"): score.home_points}
            found |= {(GAME, "total"): score.total, (GAME, "margin"): score.margin}
        found |= {(side.team, each.stat): each for side in self.teams for each in side.volume}
        return found | {(player.player_id, each.stat): each for player in self.players for each in player.stats}


class CitedFact(Strict):
    text: Text
    citations: Cited


class WebSource(Strict):
    id: Id = Field(description="Your own, such as W1.")
    url: WebAddress
    title: Title


class DraftLean(Strict):
    agent: Id = Field(description="`citations` must hold one of its findings.")
    implication: Implication = Field(description="One of the packet's `implications` for that agent.")
    subject: Id | None = Field(description="A player id or a team code. Null for the game total.")
    reasoning: Text
    adverse_case: Text = Field(description="How it loses.")
    invalidated_by: Text = Field(description="What news before kickoff would withdraw it.")
    citations: Cited


class ReportDraft(Figures):
    """A pregame report on one game."""

    game_id: Id
    headline: Title
    key_points: list[Text] = Field(min_length=1, max_length=10)
    facts: list[CitedFact] = Field(max_length=50)
    leans: list[DraftLean] = Field(max_length=12)
    sources: list[WebSource] = Field(max_length=40, description="The web pages that are cited.")
    confidence: Chance = Field(description="The strength of the evidence, never a chance of winning a bet.")

    def cited(self) -> Iterator[tuple[str, str]]:
        """Each citation's path and id."""
        parts: dict[str, Sequence[CitedFact | DraftLean]] = {"facts": self.facts, "leans": self.leans}
        for name, claims in parts.items():
            for number, claim in enumerate(claims):
                yield from ((f"{name}.{number}.citations.{n}", each) for n, each in enumerate(claim.citations))


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | ReportDraft.model_json_schema()
