"""Team ratings: a Kalman filter on goals, in which every result informs every team that is linked to its two.

Strength is in units of supremacy, the logarithm of the ratio between two sides' expected goals.
The constants were chosen on internationals without the World Cups since 2014: `python -m tools.tune_soccer`.
"""

import math
from bisect import bisect_left
from copy import copy
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Tuning(NamedTuple):
    drift_per_year: float = 0.02  # variance that a team's strength gains
    openness_drift_per_year: float = 0.00032
    dispersion: float = 1.3  # goals vary more than a Poisson count does
    home_supremacy: float = 0.45
    ground_variance: float = 0.03  # how much teams differ in their advantage at home


class Rating(NamedTuple):
    strength: float = -1.0  # newcomers are weak
    variance: float = 1.5  # had its opponents' errors been independent of its own
    openness: float = 0.0  # how many goals its matches hold, as a logarithm
    openness_variance: float = 0.03
    ground: float = 0.0  # its advantage at home, beyond the usual one
    ground_doubt: float = 1.0  # the share of `ground_variance` that its results have left

    def home_supremacy(self, tuning: Tuning) -> float:
        return tuning.home_supremacy + self.ground

    def later(self, strength: float, days: int, tuning: Tuning) -> "Rating":
        years = days / 365
        return Rating(
            strength,
            self.variance + tuning.drift_per_year * years,
            self.openness,
            self.openness_variance + tuning.openness_drift_per_year * years,
            self.ground,
            self.ground_doubt + years / GROUND_MEMORY_YEARS,
        )


TUNING = Tuning()
NEWCOMER = Rating()
LEVEL = math.log(1.15)  # goals a side, between equals
MAX_SUPREMACY = 5.0
GROUND_MEMORY_YEARS = 60
BATCH = 64  # matches whose updates of the covariance are applied in one product


class Evidence(NamedTuple):
    """What one score says, as slopes of its log likelihood."""

    margin: float
    total: float
    information: float  # about the level; a quarter of it is about the supremacy


def expected_goals(home: Rating, away: Rating, hosted: bool, tuning: Tuning) -> tuple[float, float]:
    supremacy = home.strength - away.strength + home.home_supremacy(tuning) * hosted
    half = max(-MAX_SUPREMACY, min(MAX_SUPREMACY, supremacy)) / 2
    level = LEVEL + home.openness + away.openness
    return math.exp(level + half), math.exp(level - half)


def evidence_of(goals: tuple[int, int], expected: tuple[float, float], tuning: Tuning) -> Evidence:
    # A rout says little more than a heavy win does.
    home = min(goals[0] - expected[0], 3 * math.sqrt(expected[0]) + 1)
    away = min(goals[1] - expected[1], 3 * math.sqrt(expected[1]) + 1)
    dispersion = tuning.dispersion
    return Evidence((home - away) / 2 / dispersion, (home + away) / dispersion, sum(expected) / dispersion)


def after_match(team: Rating, opponent: Rating, seen: Evidence, ground_variance: float = 0) -> Rating:
    """Its strength is left to `Strengths`. `ground_variance` is given for a team that was at home."""
    ground_variance *= team.ground_doubt
    damping = 1 + seen.information / 4 * (team.variance + opponent.variance + ground_variance)
    openness_damping = 1 + seen.information * (team.openness_variance + opponent.openness_variance)
    return Rating(
        team.strength,
        team.variance * (1 - team.variance * seen.information / 4 / damping),
        team.openness + team.openness_variance * seen.total / openness_damping,
        team.openness_variance * (1 - team.openness_variance * seen.information / openness_damping),
        team.ground + ground_variance * seen.margin / damping,
        team.ground_doubt * (1 - ground_variance * seen.information / 4 / damping),
    )


class Strengths:
    """Every team's strength, with their full covariance, and as it stood at the start of each day.

    Continents seldom meet. The covariance lets one such match move all the teams that were rated against its two.
    """

    def __init__(self, teams: list[str]) -> None:
        self._place = {team: at for at, team in enumerate(teams)}
        self._means = np.full(len(teams), NEWCOMER.strength)
        self._covariance = np.eye(len(teams)) * NEWCOMER.variance
        self._pending, self._waiting = np.zeros((BATCH, len(teams))), 0
        self._days: list[date] = []
        self._mornings: list[NDArray[np.float32]] = []

    def fork(self) -> "Strengths":
        other = copy(self)
        other.__dict__ = {name: copy(value) for name, value in vars(self).items()}
        return other

    def on(self, team: str, day: date) -> float:
        at = len(self._days) if self._days and self._days[-1] < day else bisect_left(self._days, day)
        place = self._place[team]
        return float(self._mornings[at][place] if at < len(self._days) else np.float32(self._means[place]))

    def learn(self, day: date, teams: tuple[str, str], drifts: list[float], seen: Evidence) -> None:
        """A match from before the latest day is passed over: the days after it have been written."""
        if self._days and day < self._days[-1]:
            return
        if not self._days or day > self._days[-1]:
            self._days.append(day)
            self._mornings.append(self._means.astype(np.float32))
        home, away = (self._place[team] for team in teams)
        covariance, pending = self._covariance, self._pending[: self._waiting]
        covariance[home, home] += drifts[0]
        covariance[away, away] += drifts[1]
        with_gap = covariance[home] - covariance[away] - (pending[:, home] - pending[:, away]) @ pending
        damping = 1 + seen.information / 4 * float(with_gap[home] - with_gap[away])
        self._means += with_gap * (seen.margin / damping)
        self._pending[self._waiting] = with_gap * math.sqrt(seen.information / 4 / damping)
        self._waiting = (self._waiting + 1) % BATCH
        if not self._waiting:
            covariance -= self._pending.T @ self._pending
