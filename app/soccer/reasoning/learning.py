"""What finished matches teach the next: bounded priors, and a correction to the width of intervals."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from app.soccer.traces import Lesson, ResultBands
from app.soccer.words import clamp

MATCH_LENGTH = timedelta(hours=2)
Z_90 = 1.645
BINS = 5
MIN_BIN = 20  # fewer forecasts give no frequency worth judging an interval by
RECENT_MATCHES = 300  # that intervals and other agents are judged on: several tournaments, at a cost that stays level
SCALE_BOUNDS = (0.8, 1.5)
SCALE_HALF_TRUST_MATCHES = 100


class Prior(NamedTuple):
    label: str
    default: float
    low: float
    high: float
    doubt: float  # the standard deviation that sets how far one match moves it


PRIORS = {
    "ratings": Prior("trust in the ratings", 1, 0.85, 1.15, 0.08),
    "records": Prior("weight on historical records", 1, 0.5, 1.5, 0.4),
    "squad": Prior("weight on the state of the squads", 1, 0.5, 1.5, 0.4),
    "host": Prior("home advantage", 1, 0.6, 1.4, 0.2),
    "goals": Prior("expectation of goals", 1, 0.85, 1.15, 0.05),
    "market": Prior("weight on the market", 0.35, 0.25, 0.4, 0.1),
}
DEFAULT_PRIORS = {name: prior.default for name, prior in PRIORS.items()}


class IntervalBin(BaseModel):
    """Forecasts of about one size: their mean interval, and how often the outcome came."""

    forecasts: int
    point: float
    low: float
    high: float
    observed: float
    held: bool | None


def known_at(lessons: Iterable[Lesson], kickoff: datetime, *, reconstructed: bool) -> list[Lesson]:
    """Those of matches that had ended. A live match learns nothing from one that was forecast with hindsight."""
    latest = kickoff - MATCH_LENGTH
    return [each for each in lessons if each.kickoff < latest and (reconstructed or not each.reconstructed)]


def priors_after(lessons: Iterable[Lesson]) -> dict[str, float]:
    priors = dict(DEFAULT_PRIORS)
    for lesson in lessons:
        for change in lesson.adjustments:
            bounds = PRIORS[change.prior]
            priors[change.prior] = clamp(priors[change.prior] + change.after - change.before, bounds.low, bounds.high)
    return {name: round(value, 3) for name, value in priors.items()}


def bin_of(point: float) -> int:
    return min(BINS - 1, int(point * BINS))


def interval_bins(forecasts: Iterable[tuple[ResultBands, int, float]]) -> dict[int, IntervalBin]:
    """Each forecast comes with its outcome, and a scale that its interval is divided by."""
    grouped: dict[int, list[tuple[float, float, float, bool]]] = {}
    for bands, outcome, scale in forecasts:
        for at, band in enumerate(bands.bands):
            point = band.point
            row = point, point - (point - band.low) / scale, point + (band.high - point) / scale, at == outcome
            grouped.setdefault(bin_of(point), []).append(row)
    bins = {}
    for place, rows in sorted(grouped.items()):
        point, low, high, observed = (round(sum(column) / len(rows), 4) for column in zip(*rows, strict=True))
        held = low <= observed <= high if len(rows) >= MIN_BIN else None
        bins[place] = IntervalBin(forecasts=len(rows), point=point, low=low, high=high, observed=observed, held=held)
    return bins


def interval_scale(lessons: Sequence[Lesson]) -> float:
    """The factor at which earlier intervals would have held the observed frequencies nine times in ten."""
    lessons = lessons[-RECENT_MATCHES:]
    bins = interval_bins((each.pre_match, each.outcome, each.workings.interval_scale) for each in lessons)
    if not (judged := [each for each in bins.values() if each.held is not None]):
        return 1
    misses = sum(each.forecasts * (2 * (each.observed - each.point) / (each.high - each.low)) ** 2 for each in judged)
    needed = Z_90 * math.sqrt(misses / sum(each.forecasts for each in judged))
    trust = len(lessons) / (len(lessons) + SCALE_HALF_TRUST_MATCHES)
    return round(clamp(1 + trust * (needed - 1), *SCALE_BOUNDS), 2)
