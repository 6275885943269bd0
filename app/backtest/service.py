"""Replays seasons through the code of a live scan, as of just before each kickoff, and grades what it finds."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl
from pydantic import BaseModel, Field

from app import clock
from app.agents.lineup import Lineup, Overrides
from app.errors import InvalidInput, PressboxError
from app.forecasts.scorecards import Accuracy
from app.games.conditions import RECORDED_WEATHER
from app.games.evidence import evidence_for
from app.games.schedule import Game, require_loaded, schedule
from app.grading.schemas import FullRecord, Graded
from app.grading.service import settler_for
from app.grading.store import GradedGame, store_grades
from app.grading.tally import sum_base_counts, tally
from app.lines.quotes import last_pregame_lines
from app.progress import Progress, silently
from app.runtime import Runtime
from app.scans.agent_settings import read_in_force
from app.scans.assemble import assemble
from app.scans.prepare import occasion_of
from app.sources.versions import UTC_TIME

_NOT_TEXT = dict.fromkeys(("season", "week", "price"), pl.Int32) | dict.fromkeys(
    ("confidence", "line", "actual"), pl.Float64
)
_SCHEMA = dict.fromkeys(Graded._fields, pl.String) | _NOT_TEXT | {"hindsight": pl.List(pl.String), "final_at": UTC_TIME}


class Plan(NamedTuple):
    seasons: Sequence[int]
    weeks: Sequence[int] | None = None
    thresholds: Overrides | None = None
    out: Path | None = None


class Backtest(BaseModel):
    items: list[FullRecord] = Field(description="The records of just these games, under any overrides.")
    next_cursor: None = None
    defaults: list[FullRecord] | None = Field(description="With overrides: the same agents' records without them.")
    games: int
    grades: int
    grades_added: int
    hindsight: dict[str, int] = Field(description="How many grades used each value that was not known in advance.")
    forecasts: list[Accuracy] = Field(description="The forecasts' accuracy. They are made only with a folder to write.")
    warnings: list[str]


async def backtest(runtime: Runtime, plan: Plan, progress: Progress = silently) -> Backtest:
    """With overrides it stores nothing, so that trying an idea never touches the official record."""
    lineups = [(await read_in_force(runtime)).lineup]
    if plan.thresholds:
        lineups = [lineups[0].adjusted(list(plan.thresholds), changes) for changes in (plan.thresholds, None)]
    games = await _finished_games(runtime, plan)
    runs = await _replay(runtime, games, lineups, progress)
    added = 0 if plan.thresholds else await store_grades(runtime, runs[0])
    grades = pl.DataFrame([grade for game in runs[0] for grade in game.grades], schema=_SCHEMA, orient="row")
    if plan.out:
        grades.drop("source", "scan_id", "finding_id", "final_at").write_parquet(plan.out / "grades.parquet")
    accuracy: list[Accuracy] = []
    warnings: list[str] = []
    if plan.out and not plan.thresholds:  # no forecast reads a threshold
        from app.forecasts.replay import replay_forecasts

        accuracy, warnings = await replay_forecasts(runtime, games, plan.out, progress)
    return Backtest(
        forecasts=accuracy,
        warnings=warnings,
        items=_records(runs[0]),
        defaults=_records(runs[1]) if plan.thresholds else None,
        games=len(games),
        grades=grades.height,
        grades_added=added,
        hindsight=dict(grades["hindsight"].explode().drop_nulls().value_counts(sort=True).rows()),
    )


async def _finished_games(runtime: Runtime, plan: Plan) -> list[Game]:
    known, now = await runtime.part(schedule).get(), clock.now()
    games = []
    for season in plan.seasons:
        of_season = known.of_season(season)
        await require_loaded(runtime, season)
        games += [
            g for g in of_season if g.home_score is not None and g.kickoff < now and g.week in (plan.weeks or [g.week])
        ]
    if not games:
        raise InvalidInput("None of the games in those seasons and weeks has a result yet.")
    return games


async def _replay(
    runtime: Runtime, games: Sequence[Game], lineups: Sequence[Lineup], progress: Progress
) -> list[list[GradedGame]]:
    runs: list[list[GradedGame]] = [[] for _ in lineups]
    now = clock.now()
    for season in sorted({game.season for game in games}):
        own = [game for game in games if game.season == season]
        settler = await settler_for(runtime, season)
        lines = await last_pregame_lines(runtime, [game.game_id for game in own])
        for game in own:
            evidence = await evidence_for(runtime, game, now, notes=())  # notes can be written with hindsight
            occasion = occasion_of(evidence, now, "official", reconstructed=True)
            recorded = RECORDED_WEATHER in occasion.assumptions
            for run, lineup in zip(runs, lineups, strict=True):
                scan = await assemble(evidence.filled.context, lineup, occasion, runtime.settings.agent_timeout_s)
                if failure := next((entry for entry in scan.summary.agents if entry["error"]), None):
                    raise PressboxError(f"The {failure['agent']} agent failed on {game.game_id}: {failure['error']}.")
                quotes = lines.get(game.game_id, {})
                settled = settler.grade(game, scan.findings, quotes, "backtest", recorded_weather=recorded)
                run.append(GradedGame(game, "backtest", *settled))
            await progress(len(runs[0]), len(games), f"{season} week {game.week}")
    return runs


def _records(run: Sequence[GradedGame]) -> list[FullRecord]:
    base_rates = sum_base_counts((each.source, each.game.season, each.base_counts) for each in run)
    return tally((grade for each in run for grade in each.grades), base_rates)
