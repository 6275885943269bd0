"""A match as the layers see it: its two sides, and only what came before its day."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from app.soccer.given import CheckpointRequest, MatchStats, SideStats, TeamSheet
from app.soccer.model.history import History, Played, in_edition
from app.soccer.model.records import Records
from app.soccer.model.teams import MAJORS

RECENT_MATCHES = 40


@dataclass(frozen=True)
class Side:
    name: str
    scene: "Scene"
    index: int

    @property
    def sheet(self) -> TeamSheet:
        return self.scene.given.away if self.index else self.scene.given.home

    @property
    def stats(self) -> SideStats:
        """Since kickoff."""
        return self.scene.given.stats.away if self.index else self.scene.given.stats.home

    @property
    def segment(self) -> SideStats:
        """Since the last checkpoint."""
        return self.scene.segment.away if self.index else self.scene.segment.home

    @cached_property
    def past(self) -> list[Played]:
        return self.scene.history.matches(self.name, self.scene.day)

    @cached_property
    def recent(self) -> list[Played]:
        return self.scene.history.matches(self.name, self.scene.day, RECENT_MATCHES)

    @cached_property
    def this_tournament(self) -> list[Played]:
        scene = self.scene
        return [each for each in self.recent if each.number and in_edition(each, scene.competition, scene.day)]

    @property
    def continent(self) -> str | None:
        return self.recent[-1].continent if self.recent else None

    def within(self, years: int) -> list[Played]:
        first = self.scene.day.toordinal() - 365 * years
        return self.past[bisect_left(self.past, first, key=lambda each: each.day.toordinal()) :]


@dataclass(frozen=True)
class Scene:
    history: History
    records: Records
    day: date
    names: tuple[str, str]
    competition: str
    knockout: bool
    neutral: bool
    city: str | None
    country: str | None
    given: CheckpointRequest
    segment: MatchStats
    segment_goals: tuple[int, int] | None = None

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        return Side(self.names[0], self, 0), Side(self.names[1], self, 1)

    @property
    def is_major(self) -> bool:
        return self.competition in MAJORS

    @property
    def host(self) -> Side | None:
        index = self.history.host_of(self.names, self.neutral, self.city, self.country, self.day)
        return None if index is None else self.sides[index]

    @cached_property
    def continent(self) -> str | None:
        """The venue's. A ground that is new to the results lies on the continent of the tournament's last match."""
        history, day = self.history, self.day
        country = self.country or (self.host.name if self.host else history.country_of(self.city or "", day))
        if not country and self.is_major:
            earlier = (each for each in history.at_majors(day)[:-200:-1] if in_edition(each, self.competition, day))
            country = next((each.result.country for each in earlier if each.result.country), None)
        return history.continent(country, day) if country else None
