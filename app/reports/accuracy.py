"""Each author's accuracy beside the statistical forecast's, on the figures that both gave. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from app.forecasts.accuracy import GRADES, accuracy_of, decoded, grades_in
from app.listing import AnyRow
from app.reports.schemas import ReportAccuracy, ReportAccuracyQuery


class Paired(NamedTuple):
    author: str
    own: pl.DataFrame
    forecast: pl.DataFrame


def shared_grades(query: ReportAccuracyQuery, rows: Sequence[AnyRow]) -> list[Paired]:
    found, shape = [], pl.Struct({"grades": GRADES, "forecast_grades": GRADES})
    for author in {row.author for row in rows}:
        games = decoded((row._mapping for row in rows if row.author == author), shape)
        own, forecast = (
            grades_in(games.with_row_index("game").with_columns(body=pl.col("body").struct[name]), query)
            for name in ("grades", "forecast_grades")
        )
        found.append(Paired(author, own.join(forecast, on=["game", "subject", "stat"], how="semi"), forecast))
    return found


def side_by_side(pairs: Sequence[Paired], query: ReportAccuracyQuery) -> list[ReportAccuracy]:
    found = []
    for author in sorted({pair.author for pair in pairs}):
        _, own, forecast = zip(*(pair for pair in pairs if pair.author == author), strict=True)
        for ours, theirs in zip(accuracy_of(own, query), accuracy_of(forecast, query), strict=True):
            found.append(ReportAccuracy(author=author, report=ours, forecast=theirs))
    return found
