"""Fits the goal model for a year, on the twelve years before it. No World Cup match is ever among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
from numpy.typing import NDArray

from app.grading.scoring import Floats
from app.soccer.given import CheckpointRequest
from app.soccer.layers import historical, meta, squad
from app.soccer.layers.scene import Scene
from app.soccer.model.grid import GoalLine, Shape, outcomes_of_many
from app.soccer.model.history import History, Played
from app.soccer.model.ratings import LEVEL, Rating
from app.soccer.model.records import Records
from app.soccer.model.teams import FRIENDLY, STRAIGHT_TO_PENALTIES, WORLD_CUP

YEARS = 12
MAX_GAP = 3.0  # mismatches beyond it say nothing about tournament football
MAX_GOALS = 7
SETTLED_VARIANCE = 0.25
PULL = 30  # toward the starting values, which therefore stand where there are few results
SHAPE_PULL_GOALS = 30
LOOKALIKES = 400
LINK_PULL = 100  # of the major tournaments' link toward that of all matches
FITTED = tuple(each for each in (*historical.DIMENSIONS, *squad.DIMENSIONS, *meta.SETTING) if each.weight is None)
_SUPREMACY_START = {"strength": 1.0} | {
    each.name: meta.GREATEST_HOME_SUPREMACY * (each.name == "host") for each in FITTED
}
_LEVEL_START = {"base": LEVEL, "openness": 1.0, "mismatch": 0.0, "knockout": 0.0}
_NOTHING_GIVEN = CheckpointRequest(checkpoint="pre_match")


@dataclass(frozen=True)
class Fit:
    weights: Mapping[str, float]
    shape: Shape
    major_link: float  # matches at major tournaments are drawn more often
    matches: int
    favourites: Floats  # a row a match: its favourite's chance, and whether they won

    def rating_line(self, home: Rating, away: Rating, knockout: bool) -> GoalLine:
        terms = _rating_terms(home, away, knockout)
        weighted = {name: self.weights[name] * value for name, value in terms.items()}
        return GoalLine(weighted["strength"], sum(weighted[name] for name in _LEVEL_START))

    def favourites_won(self, chance: float) -> float | None:
        """How often, among those whose chance was nearest this one."""
        if self.matches < 2 * LOOKALIKES:
            return None
        nearest = np.argpartition(np.abs(self.favourites[:, 0] - chance), LOOKALIKES)[:LOOKALIKES]
        return float(self.favourites[nearest, 1].mean())


def _rating_terms(home: Rating, away: Rating, knockout: bool) -> dict[str, float]:
    gap = home.strength - away.strength
    return {
        "strength": gap,
        "base": 1,
        "openness": home.openness + away.openness,
        "mismatch": min(abs(gap), MAX_GAP) ** 2,
        "knockout": knockout,
    }


@dataclass
class Fitter:
    """Keeps each year's fit, and each match's terms, which neighbouring years share."""

    history: History
    _fits: dict[int, Fit] = field(default_factory=dict)
    _terms: dict[tuple[date, str, str], list[float] | None] = field(default_factory=dict)

    def for_year(self, year: int) -> Fit:
        if year not in self._fits:
            played = self.history.everything(date(year, 1, 1))
            first_year = (played[-1].day.year if played else year) - YEARS + 1
            wider = (each for each in played if each.day.year >= first_year and each.result.competition != WORLD_CUP)
            usable = [(each, terms) for each in wider if (terms := self._terms_of(each))]
            width = len(_SUPREMACY_START) + len(_LEVEL_START)
            table = np.array([terms for _, terms in usable], dtype=float).reshape(-1, width)
            self._fits[year] = _fit([each for each, _ in usable], table)
        return self._fits[year]

    def _terms_of(self, played: Played) -> list[float] | None:
        day, result = played.day, played.result
        if (key := (day, played.team, played.opponent)) not in self._terms:
            home, away = played.before, self.history.rating(played.opponent, day)
            terms = None
            if max(home.variance, away.variance) < SETTLED_VARIANCE and abs(home.strength - away.strength) < MAX_GAP:
                setting = result.competition, played.is_knockout, result.neutral, result.city, result.country
                scene = Scene(self.history, Records(), day, key[1:], *setting, _NOTHING_GIVEN, _NOTHING_GIVEN.stats)
                named = _rating_terms(home, away, played.is_knockout)
                named |= {each.name: judged.strength if (judged := each.judge(scene)) else 0 for each in FITTED}
                terms = [named[name] for name in (*_SUPREMACY_START, *_LEVEL_START)]
            self._terms[key] = terms
        return self._terms[key]


def _fit(played: Sequence[Played], table: Floats) -> Fit:
    start = _SUPREMACY_START | _LEVEL_START
    sided = np.arange(len(start)) < len(_SUPREMACY_START)
    design = np.vstack([table * np.where(sided, 0.5, 1), table * np.where(sided, -0.5, 1)])
    goals = np.minimum([each.result.goals for each in played], MAX_GOALS).reshape(-1, 2).astype(float)
    importance = np.array([0.5 if each.result.competition == FRIENDLY else 1 for each in played])
    weights = _poisson(design, goals.T.ravel(), np.tile(importance, 2), np.array(list(start.values())), sided)
    rates = np.exp(design @ weights).reshape(2, -1).T
    shape = _shape(played, goals, rates)
    major = np.array([each.number > 0 for each in played], dtype=bool)
    major_link = _low_score_link(goals[major], rates[major], shape.low_score_link)
    chances = outcomes_of_many(rates, np.where(major, major_link, shape.low_score_link))
    won = (rates[:, 0] - rates[:, 1]) * (goals[:, 0] - goals[:, 1]) > 0
    favourites = np.column_stack([chances[:, ::2].max(axis=1), won])
    return Fit(dict(zip(start, weights.tolist(), strict=True)), shape, major_link, len(played), favourites)


def _poisson(design: Floats, counts: Floats, importance: Floats, start: Floats, positive: NDArray[np.bool_]) -> Floats:
    """Ridge Poisson regression. A signal that would count against the side that it favours gets no weight."""
    weights, free = start.copy(), np.ones(len(start), dtype=bool)
    for _ in range(12):
        rates, columns = np.exp(design @ weights), design[:, free]
        slope = columns.T @ (importance * (counts - rates)) - PULL * (weights - start)[free]
        curvature = (columns.T * (importance * rates)) @ columns + PULL * np.eye(free.sum())
        weights[free] += np.linalg.solve(curvature, slope)
        free &= ~np.logical_and(positive, weights < 0)
        weights[~free] = 0
    return weights


def _shape(played: Sequence[Played], goals: Floats, rates: Floats) -> Shape:
    usual = Shape()

    def share(scored: Floats, expected: Floats, start: float) -> float:
        return float((scored.sum() + SHAPE_PULL_GOALS * start) / (expected.sum() + SHAPE_PULL_GOALS))

    # A goalless match is always timed, and others only where scorers are listed, so only listed competitions count.
    listed = {(each.result.competition, each.day.year) for each in played if any(each.result.scorers or ())}
    timed = [
        at
        for at, each in enumerate(played)
        if each.result.halftime and (each.result.competition, each.day.year) in listed
        if each.result.competition != FRIENDLY
    ]
    first = np.array([played[at].result.halftime for at in timed], dtype=float).reshape(-1, 2)
    ahead, second = np.sign(first - first[:, ::-1]), np.maximum(goals[timed] - first, 0)
    leading, level, trailing = (
        share(second[ahead == state], rates[timed][ahead == state], usual.second_half[0]) for state in (1, 0, -1)
    )
    long = [at for at in timed if played[at].result.extra and played[at].result.competition != STRAIGHT_TO_PENALTIES]
    extra = np.array([played[at].result.extra for at in long], dtype=float)
    return Shape(
        _low_score_link(goals, rates, usual.low_score_link),
        share(first, rates[timed], usual.first_half),
        (leading, level, trailing),
        share(extra, rates[long], usual.extra_time),
    )


def _low_score_link(goals: Floats, rates: Floats, start: float) -> float:
    """The link that best forecasts the results. Fitted to the exact scores, it gives too few draws."""
    outcome = 1 - np.sign(goals[:, 0] - goals[:, 1]).astype(int)
    at_0, at_1 = (outcomes_of_many(rates, link)[np.arange(len(goals)), outcome] for link in (0, 1))
    links = np.arange(-30, 6) / 100
    fits = np.log(np.maximum(1 + np.outer(links, at_1 / at_0 - 1), 0.05)).sum(axis=1)  # chances are linear in the link
    return float(links[np.argmax(fits - LINK_PULL * (links - start) ** 2 / 2)])
