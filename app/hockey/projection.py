"""`expected_points`: a Poisson regression on earlier fortnights, held near a regressed scoring rate. Pure.

Fitting takes milliseconds, so no model is stored: each date and each new result gets its own fit.
"""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from app.grading.scoring import Floats
from app.hockey.features import BASE_RATE, INPUTS, panel
from app.hockey.league import League
from app.hockey.schemas import Fit
from app.hockey.vocabulary import HORIZON, HORIZON_DAYS, games_in, season_of

PENALTY = 10.0
NEWTON_STEPS = 12
MOST_POINTS_A_GAME = 3.0
GAMES_A_DAY = 0.43
RANGE_LEVELS = (0.1, 0.9)
# Skaters are grouped by how many of the team's games they have just missed: none, 1, 2-3, 4-9, more.
ABSENCE_STARTS = (1, 2, 4, 10)
PRIOR_RETURN = np.array([1.0, 0.65, 0.5, 0.35, 0.15])  # the share of his usual points that each group goes on to get
PRIOR_DISPERSION = np.array([0.1, 0.5, 1.0, 2.0, 5.0])
PRIOR_POINTS = 100  # the weight of both priors
_DAY_OFFSETS = pl.DataFrame({"offset": [timedelta(days=days) for days in range(HORIZON_DAYS)]})


class Projection(NamedTuple):
    expected: float
    low: int
    high: int
    games: float
    games_estimated: bool  # the stored schedule ends too soon


def project(league: League, as_of: date) -> tuple[dict[int, Projection], Fit]:
    """`league` is as it stood before `as_of`."""
    days = _training_days(league)
    past, coming = _windows(league.team_games, days), _windows(league.fixtures, [as_of])
    rows = panel(league, [*days, as_of], pl.concat([past, coming]))
    earned = _windows(league.lines, days, "player_id", "points").group_by("day", "player_id").agg(col("points").sum())
    examples = rows.filter(col("day") < as_of, col("games_ahead") > 0).join(
        earned, on=["day", "player_id"], how="left", maintain_order="left"
    )
    now = _with_unlisted_games(rows.filter(col("day") == as_of), league, as_of)

    points, groups = examples["points"].fill_null(0).to_numpy().astype(float), _absence_groups(examples)
    playing = groups == 0
    weights = _fit(examples.filter(playing), points[playing])
    usual = _usual_points(examples, weights)
    share = _pooled(groups, points, usual, PRIOR_RETURN)
    fitted = usual * share[groups]
    dispersion = np.maximum(_pooled(groups, (points - fitted) ** 2 - fitted, fitted**2, PRIOR_DISPERSION), 0.01)

    expected = _usual_points(now, weights) * share[_absence_groups(now)]
    low, high = quantiles(expected, dispersion[_absence_groups(now)])
    projected = zip(now["player_id"], expected.tolist(), low, high, now["games_ahead"], now["estimated"], strict=True)
    coefficients = dict(zip(("intercept", *INPUTS), weights.round(3).tolist(), strict=True))
    return (
        {
            player: Projection(round(mean, 2), least, most, round(games, 1), estimated)
            for player, mean, least, most, games, estimated in projected
        },
        Fit(examples=len(examples), games_through=league.last_day, coefficients=coefficients),
    )


def _training_days(league: League) -> list[date]:
    """Mondays whose next 14 days are all stored."""
    days = pl.date_range(col("date").min(), league.last_day - HORIZON + timedelta(days=1))
    return league.lines.select(days.filter(days.dt.weekday() == 1)).to_series().to_list()


def _windows(games: pl.DataFrame, days: list[date], *columns: str) -> pl.DataFrame:
    """The games of the 14 days from each day."""
    starts = pl.DataFrame({"day": days}, schema={"day": pl.Date})
    dates = starts.join(_DAY_OFFSETS, how="cross").select("day", date=col("day") + col("offset"))
    return dates.join(games, on="date").select("day", *(columns or ("team", "opponent")))


def _with_unlisted_games(now: pl.DataFrame, league: League, as_of: date) -> pl.DataFrame:
    """Past the end of the stored schedule, a team plays at the league's usual pace until its season is full."""
    listed = league.fixtures.filter(col("season") == season_of(as_of))
    last: date = max(listed["date"], default=date.min)
    unlisted_days = min(max((as_of + HORIZON - last).days - 1, 0), HORIZON_DAYS)
    known = now.join(listed.group_by("team").len("listed"), on="team", how="left", maintain_order="left")
    counted = pl.max_horizontal("listed", col("team_games") + col("games_ahead")).cast(pl.Float64)
    extra = (games_in(season_of(as_of)) - counted).clip(0, unlisted_days * GAMES_A_DAY)
    return known.with_columns(games_ahead=col("games_ahead") + extra, estimated=extra > 0)


def _absence_groups(rows: pl.DataFrame) -> NDArray[np.intp]:
    return np.searchsorted(ABSENCE_STARTS, rows["games_out"].to_numpy(), side="right")


def _design(rows: pl.DataFrame) -> tuple[Floats, Floats, Floats]:
    """The inputs behind a column of ones, the base rate, and the games to come."""
    table = rows.select(**INPUTS, rate=BASE_RATE, games=col("games_ahead")).to_numpy().astype(float)
    return np.column_stack([np.ones(len(table)), table[:, :-2]]), table[:, -2], table[:, -1]


def _fit(examples: pl.DataFrame, points: Floats) -> Floats:
    """Newton's method. With no examples every weight stays zero, which leaves the base rate."""
    inputs, rate, games = _design(examples)
    weights = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        mean = games * rate * np.exp(inputs @ weights)
        curvature = (inputs.T * mean) @ inputs + PENALTY * np.eye(len(weights))
        step = np.linalg.solve(curvature, inputs.T @ (points - mean) - PENALTY * weights)
        weights += step / max(1, np.abs(step).max())  # a long step can overshoot
    return weights


def _usual_points(rows: pl.DataFrame, weights: Floats) -> Floats:
    inputs, rate, games = _design(rows)
    return np.asarray(games * np.minimum(rate * np.exp(inputs @ weights), MOST_POINTS_A_GAME))


def _pooled(groups: NDArray[np.intp], above: Floats, below: Floats, prior: Floats) -> Floats:
    """Each group's ratio of two sums, shrunk to its prior."""
    top, bottom = (np.bincount(groups, values, len(prior)) for values in (above, below))
    return np.asarray((top + PRIOR_POINTS * prior) / (bottom + PRIOR_POINTS))


def quantiles(mean: Floats, dispersion: Floats) -> list[list[int]]:
    """Of negative binomials with variance mean * (1 + dispersion * mean). scipy is slow to import."""
    size, odds = 1 / dispersion[:, None], (mean * dispersion)[:, None]
    counts = np.arange(1, 80)
    ratios = np.hstack([(1 + odds) ** -size, (counts - 1 + size) / counts * odds / (1 + odds)])
    at_most = np.cumprod(ratios, axis=1).cumsum(axis=1)
    return [(at_most < level).sum(axis=1).tolist() for level in RANGE_LEVELS]
