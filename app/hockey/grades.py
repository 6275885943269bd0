"""Grading calls once their 14 days are over, and each action's record."""

import asyncio
from collections.abc import Container, Sequence
from datetime import date, timedelta
from typing import Any

from polars import col
from sqlalchemy import Row, func, select, text

from app.hockey.league import League
from app.hockey.library import Library
from app.hockey.schemas import ActionRecord
from app.hockey.tables import calls
from app.hockey.vocabulary import HORIZON, Action, games_in, season_of, today
from app.runtime import Runtime

HIT_POINTS = 4
_POINTS = "coalesce((cast(:points as smallint[]))[array_position(cast(:players as bigint[]), player_id)], 0)"
_GRADE = text(f"""update hockey_calls set points = {_POINTS}
    where as_of = :as_of and team <> all(:waiting) and points is distinct from {_POINTS}""")


async def grade(runtime: Runtime, *, only: date | None = None, loaded: Container[int] = ()) -> int:
    """Grades the calls that wait, and again those of the seasons just `loaded`. Gives how many it changed.

    A skater who did not play earned nothing.
    """
    waits = func.bool_or(calls.c.points.is_(None))
    due = select(calls.c.as_of, waits).where(calls.c.as_of <= today() - HORIZON).group_by("as_of").order_by("as_of")
    async with runtime.engine.connect() as connection:
        rows = await connection.execute(due.where(calls.c.as_of == only) if only else due)
    days = [day for day, waiting in rows if waiting or season_of(day) in loaded or season_of(day + HORIZON) in loaded]
    changed = 0
    for as_of in days:
        if outcome := await asyncio.to_thread(_outcome, await runtime.part(Library).league(), as_of):
            async with runtime.engine.begin() as connection:
                changed += (await connection.execute(_GRADE, outcome)).rowcount
    return changed


def _outcome(league: League, as_of: date) -> dict[str, Any] | None:
    """Missing games must not pass for scoreless ones: a team's calls wait while one of its results has no lines."""
    end = as_of + HORIZON
    within = col("date").is_between(as_of, end, closed="left")
    listed, lined = league.fixtures.filter(within), league.lines.filter(within)
    last_needed = max(listed["date"], default=end) if _is_whole_season(league, as_of) else end - timedelta(days=1)
    if league.last_day < last_needed or lined.is_empty():
        return None
    unlined = listed.drop_nulls("scored").join(lined, on=["team", "date"], how="anti")
    earned = league.points_between(as_of, end)
    return {"as_of": as_of, "players": [*earned], "points": [*earned.values()], "waiting": [*set(unlined["team"])]}


def _is_whole_season(league: League, as_of: date) -> bool:
    """Only then does a day with no listed game have none."""
    listed = league.fixtures.filter(col("season") == season_of(as_of)).group_by("team").len()
    return bool(listed.select(col("len").median() >= games_in(season_of(as_of))).item())


async def records(runtime: Runtime, as_of: date) -> list[ActionRecord]:
    """Of the calls whose 14 days had ended by `as_of`."""
    in_range = calls.c.points.between(calls.c.expected_low, calls.c.expected_high)
    statement = (
        select(
            calls.c.action,
            calls.c.reconstructed,
            func.avg(calls.c.points).label("mean_points"),
            func.avg(calls.c.expected_points).label("mean_expected_points"),
            func.count().filter(in_range).label("within"),
            func.array_agg(calls.c.points >= HIT_POINTS).label("hits"),
            func.array_agg(calls.c.player_id).label("players"),
        )
        .where(calls.c.points.is_not(None), calls.c.as_of <= as_of - HORIZON)
        .group_by(calls.c.action, calls.c.reconstructed)
    )
    async with runtime.engine.connect() as connection:
        rows = (await connection.execute(statement)).all()
    return await asyncio.to_thread(_records, rows)


def _records(rows: Sequence[Row[*tuple[Any, ...]]]) -> list[ActionRecord]:
    from app.grading.scoring import design_effect, wilson  # numpy, which an import of games does without

    found = []
    for row in sorted(rows, key=lambda row: (row.reconstructed, list(Action).index(row.action))):
        count, effect = len(row.hits), design_effect(row.hits, row.players)  # one skater's fortnights overlap
        low, high = wilson(sum(row.hits) / effect, count / effect)
        figures = {
            "mean_points": row.mean_points,
            "mean_expected_points": row.mean_expected_points,
            "in_range": row.within / count,
            "hit_rate": sum(row.hits) / count,
            "low": low,
            "high": high,
        }
        rounded = {name: round(float(value), 3) for name, value in figures.items()}
        found.append(ActionRecord(action=row.action, reconstructed=row.reconstructed, calls=count, **rounded))
    return found
