"""Every international result, rated in order. Each question takes a day and sees only the days before it."""

import math
from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from datetime import date, timedelta
from operator import itemgetter
from typing import NamedTuple

from app.soccer.model import ratings
from app.soccer.model.ratings import NEWCOMER, TUNING, Rating, Strengths, Tuning
from app.soccer.model.teams import CONMEBOL, MAJORS, Teams, continent_shown_by

Goals = tuple[int, int]
EDITION_DAYS = 45  # no tournament lasts longer
GROUP_MATCHES = 3
CLEAR_FAVOURITE = 0.3  # a supremacy
_DAY = itemgetter(0)


class Result(NamedTuple):
    day: date
    home: str
    away: str
    goals: Goals  # after 90 minutes
    competition: str
    neutral: bool
    city: str | None = None
    country: str | None = None
    halftime: Goals | None = None
    extra: Goals | None = None  # scored in extra time, if it was played
    shootout_winner: str | None = None
    scorers: tuple[Sequence[str], Sequence[str]] | None = None


class Played(NamedTuple):
    """A result from one team's side."""

    day: date
    team: str
    opponent: str
    result: Result
    side: int  # 0 at home, 1 away
    expected: tuple[float, float]  # its own goals first
    before: Rating
    after: Rating
    number: int  # its place among the team's matches at a major tournament, or 0
    continent: str | None
    surprise: float  # its margin beyond what the ratings expected, within three goals

    def own(self, goals: Goals) -> Goals:
        return goals[self.side], goals[1 - self.side]

    @property
    def margin(self) -> int:
        return self.result.goals[self.side] - self.result.goals[1 - self.side]

    @property
    def final_score(self) -> Goals:
        goals, extra = self.result.goals, self.result.extra or (0, 0)
        return self.own((goals[0] + extra[0], goals[1] + extra[1]))

    @property
    def odds_against(self) -> float:
        """The supremacy that the losers had."""
        return math.copysign(1, self.margin) * math.log(self.expected[1] / self.expected[0])

    @property
    def went_through(self) -> bool:
        scored, conceded = self.final_score
        return scored > conceded or self.result.shootout_winner == self.team

    @property
    def is_knockout(self) -> bool:
        """The results name no stage, so a fourth match at a major tournament stands for one."""
        return self.number > GROUP_MATCHES


class History:
    def __init__(self, results: Iterable[Result], former: Mapping[str, str], tuning: Tuning = TUNING) -> None:
        self.tuning = tuning
        self._lists: dict[tuple[str, ...], list[Played]] = {}
        self._borrowed: Mapping[tuple[str, ...], list[Played]] = {}  # lists to copy before they are changed
        self._crossings: dict[tuple[str, str], list[tuple[date, float]]] = {}
        ordered = sorted(results, key=itemgetter(0, 1, 2))
        names = list(dict.fromkeys(team for result in ordered for team in (result.home, result.away)))
        self.teams, self._strengths = Teams(names, former), Strengths(names)
        for result in ordered:
            self._add(result)

    def extended(self, results: Iterable[Result]) -> "History":
        """With those of these results that it lacks. Matches after them keep the ratings that they had."""
        lacking = [result for result in results if not self.day_of(result.home, result.away, result.day)]
        if not lacking:
            return self
        wider = copy(self)
        wider._strengths = self._strengths.fork()
        wider._lists, wider._borrowed = dict(self._lists), self._lists
        wider._crossings = {key: list(held) for key, held in self._crossings.items()}
        for result in sorted(lacking, key=itemgetter(0, 1, 2)):
            wider._add(result)
        return wider

    def day_of(self, home: str, away: str, near: date) -> date | None:
        """Results are dated where they were played, which can be a day from the date in UTC."""
        met = self._before(("pair", home, away), near + timedelta(2), 1)
        return met[0].day if met and (near - met[0].day).days <= 1 else None

    def matches(self, team: str, day: date, last: int | None = None) -> list[Played]:
        return self._before(("team", team), day, last)

    def meetings(self, team: str, opponent: str, day: date) -> list[Played]:
        return self._before(("pair", team, opponent), day)

    def everything(self, day: date) -> list[Played]:
        """Each match once, from the home side."""
        return self._before(("all",), day)

    def at_majors(self, day: date) -> list[Played]:
        return self._before(("majors",), day)

    def country_of(self, city: str, day: date) -> str | None:
        return next((each.result.country for each in self._before(("city", city), day, 1)), None)

    def host_of(
        self, names: Sequence[str], neutral: bool, city: str | None, country: str | None, day: date
    ) -> int | None:
        """Its place in `names`. A fixture list can name the hosts second, which the country or else the city shows."""
        if country in names:
            return names.index(country)
        return None if neutral else int(not country and self.country_of(city or "", day) == names[1])

    def continent(self, team: str, day: date) -> str | None:
        return last.continent if (last := self._last(team, day)) else None

    def crossings(self, ours: str, theirs: str, since: date, day: date) -> list[float]:
        """The surprises of one continent's teams against another's."""
        held = self._crossings.get((ours, theirs), [])
        return [each[1] for each in held[bisect_left(held, since, key=_DAY) : bisect_left(held, day, key=_DAY)]]

    def upsets(self, day: date) -> list[Played]:
        """Defeats of clear favourites at major tournaments."""
        return self._before(("upsets",), day)

    def rating(self, team: str, day: date) -> Rating:
        return self._rating_after(self._last(team, day), day)

    def ranking(self, day: date) -> list[str]:
        """The active members of the confederations, strongest first."""
        lasts = (self._last(team, day) for team in self.teams.names)
        active = [last.team for last in lasts if last and last.continent and (day - last.day).days < 2 * 365]
        return sorted(active, key=lambda team: -self._strengths.on(team, day))

    def _before(self, key: tuple[str, ...], day: date, last: int | None = None) -> list[Played]:
        held = self._lists.get(key, [])
        end = len(held) if not held or held[-1].day < day else bisect_left(held, day, key=_DAY)
        return held[max(0, end - last) if last else 0 : end]

    def _last(self, team: str, day: date) -> Played | None:
        held = self._lists.get(("team", team))
        return held[-1] if held and held[-1].day < day else next(iter(self.matches(team, day, 1)), None)

    def _rating_after(self, last: Played | None, day: date) -> Rating:
        if not last:
            return NEWCOMER
        return last.after.later(self._strengths.on(last.team, day), (day - last.day).days, self.tuning)

    def _add(self, result: Result) -> None:
        day, names, hosted = result.day, (result.home, result.away), not result.neutral
        lasts = self._last(names[0], day), self._last(names[1], day)
        before = self._rating_after(lasts[0], day), self._rating_after(lasts[1], day)
        expected = ratings.expected_goals(*before, hosted, self.tuning)
        seen = ratings.evidence_of(result.goals, expected, self.tuning)
        after = (
            ratings.after_match(*before, seen, self.tuning.ground_variance * hosted),
            ratings.after_match(before[1], before[0], seen),
        )
        drifts = [self.tuning.drift_per_year * (day - last.day).days / 365 if last else 0 for last in lasts]
        self._strengths.learn(day, names, drifts, seen)
        both, surprise = [], max(-3.0, min(3.0, result.goals[0] - result.goals[1] - expected[0] + expected[1]))
        for side, (name, last) in enumerate(zip(names, lasts, strict=True)):
            number = 0
            if result.competition in MAJORS:
                number = 1 + (last.number if last and in_edition(last, result.competition, day) else 0)
            continent = "South America" if name in CONMEBOL else continent_shown_by(result.competition)
            continent = continent or (last.continent if last else None)
            rated = (expected[side], expected[1 - side]), before[side], after[side]
            played = Played(
                day, name, names[1 - side], result, side, *rated, number, continent, surprise * (1 - 2 * side)
            )
            self._file(("team", name), played)
            self._file(("pair", name, played.opponent), played)
            both.append(played)
        self._file(("all",), both[0])
        if both[0].number:
            self._file(("majors",), both[0])
            if both[0].margin and both[0].odds_against > CLEAR_FAVOURITE:
                self._file(("upsets",), both[0])
        if result.city and result.country:
            self._file(("city", result.city), both[0])
        for ours, theirs in (both, both[::-1]):
            if ours.continent and theirs.continent and ours.continent != theirs.continent:
                insort(self._crossings.setdefault((ours.continent, theirs.continent), []), (day, ours.surprise))

    def _file(self, key: tuple[str, ...], played: Played) -> None:
        held = self._lists.setdefault(key, [])
        if held is self._borrowed.get(key):
            held = self._lists[key] = list(held)
        if held and played.day < held[-1].day:
            insort(held, played, key=_DAY)
        else:
            held.append(played)


def in_edition(played: Played, competition: str, day: date) -> bool:
    return played.result.competition == competition and (day - played.day).days <= EDITION_DAYS
