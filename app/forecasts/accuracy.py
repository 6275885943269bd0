"""Grades summed into errors and calibration, beside the market and a plain average. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from app.forecasts.scorecards import (
    Accuracy,
    AccuracyQuery,
    AgainstLine,
    Calibration,
    CalibrationBin,
    Errors,
    StatGrade,
)
from app.grading import scoring
from app.grading.scoring import Floats

Columns = dict[str, Floats]  # the figures of StatGrades, with NaN for null
_NAMES = ("scope", "subject", "stat")
GRADES = pl.List(pl.Struct(dict.fromkeys(StatGrade.model_fields, pl.Float64) | dict.fromkeys(_NAMES, pl.String)))
_GAMES = {"source": pl.String, "season": pl.Int16, "week": pl.Int16, "body": pl.Binary}


def decoded(games: Iterable[Mapping[Any, Any]], shape: pl.DataType = GRADES) -> pl.DataFrame:
    """From rows of gradings."""
    table = pl.DataFrame([[game[name] for name in _GAMES] for game in games], _GAMES, orient="row")
    return table.with_columns(col("body").cast(pl.String).str.json_decode(shape))


def grades_in(games: pl.DataFrame, query: AccuracyQuery) -> pl.DataFrame:
    """A row for each grade that the query asks about, from games whose `body` is their list of grades."""
    grades = games.explode("body").unnest("body").filter(col("stat").is_not_null())
    wanted = [col(name).is_in(values) for name in ("stat", "scope") if (values := getattr(query, name))]
    return grades.filter(True, *wanted).with_columns(col("source", *_NAMES).cast(pl.Categorical))


def accuracy_of(tables: Iterable[pl.DataFrame], query: AccuracyQuery) -> list[Accuracy]:
    """Each table is from `grades_in`."""
    periods = pl.concat(tables).with_columns(col("season") * (query.by != "all"), col("week") * (query.by == "week"))
    groups = periods.partition_by("source", "season", "week", "scope", "stat", as_dict=True)
    return [_accuracy(key, groups[key]) for key in sorted(groups)]


def _accuracy(key: Sequence[Any], table: pl.DataFrame) -> Accuracy:
    source, season, week, scope, stat = key
    grades = {name: table[name].to_numpy() for name in StatGrade.model_fields if name not in _NAMES}
    settled = _having(grades, "actual")
    scored, lined = _having(settled, "median"), _having(settled, "median", "line")
    if stat == "home_win":
        events, chances, happened = settled, settled["mean"], settled["actual"]
    else:
        events = _where(lined, lined["actual"] != lined["line"])
        chances, happened = events["over"], (events["actual"] > events["line"]).astype(float)
    point = "mean" if scope == "game" else "median"
    return Accuracy(
        source=source,
        season=season or None,
        week=week or None,
        scope=scope,
        stat=stat,
        ungraded=_count(grades, "mean") - _count(settled, "mean"),
        errors=_errors(scored, point) if _count(scored) else None,
        against_line=_against_line(lined, point, _count(settled, "line") - _count(lined)) if _count(lined) else None,
        calibration=_calibration(chances, happened, events, is_winner=stat == "home_win") if _count(events) else None,
    )


def _where(grades: Columns, chosen: NDArray[np.bool_]) -> Columns:
    return {name: values[chosen] for name, values in grades.items()}


def _having(grades: Columns, *names: str) -> Columns:
    return _where(grades, ~np.isnan(np.sum([grades[name] for name in names], axis=0)))


def _count(grades: Columns, having: str = "actual") -> int:
    return int(np.count_nonzero(~np.isnan(grades[having])))


def _mae(grades: Columns, name: str) -> float | None:
    errors = np.abs(grades[name] - grades["actual"])
    return round(fmean(errors[~np.isnan(errors)].tolist()), 4) if _count(grades, name) else None


def _errors(grades: Columns, point: str) -> Errors:
    return Errors(
        count=_count(grades),
        mae=_mae(grades, point) or 0,
        coverage=round(float(np.mean((grades["p10"] <= grades["actual"]) & (grades["actual"] <= grades["p90"]))), 4),
        baseline_mae=_mae(grades, "baseline"),
    )


def _against_line(grades: Columns, point: str, not_forecast: int) -> AgainstLine:
    own, line_mae = _errors(grades, point), _mae(grades, "line") or 0
    return AgainstLine(
        **dict(own),
        line_mae=line_mae,
        ratio=round(own.mae / line_mae, 4) if line_mae else None,
        without_lines_mae=_mae(grades, "without_lines"),
        not_forecast=not_forecast,
    )


def _calibration(chances: Floats, happened: Floats, grades: Columns, *, is_winner: bool) -> Calibration:
    found = scoring.calibration(chances, happened)

    def rival_brier(name: str) -> float | None:
        given = ~np.isnan(grades[name])
        return round(scoring.brier(grades[name][given], happened[given]), 5) if given.any() else None

    # Least squares of what the market missed on what the model said that it would miss.
    said, missed = chances - grades["market_over"], happened - grades["market_over"]
    spread = float(np.nansum(said**2))
    return Calibration(
        count=len(chances),
        forecast=round(fmean(chances.tolist()), 4),
        observed=round(fmean(happened.tolist()), 4),
        error=round(found.expected_error, 4),
        bins=[CalibrationBin.model_validate({k: round(v, 4) for k, v in asdict(each).items()}) for each in found.bins],
        brier=round(scoring.brier(chances, happened), 5),
        market_brier=rival_brier("market_over"),
        without_lines_brier=rival_brier("without_lines") if is_winner else None,
        model_weight=round(float(np.nansum(said * missed)) / spread, 3) if spread else None,
    )
