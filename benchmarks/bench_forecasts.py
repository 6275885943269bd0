"""Fitting a model, forecasting a slate and replaying seasons with forecasts, and how accurate those are."""

import asyncio
import json
import time

from app.forecasts.service import forecast_games
from app.games.schedule import schedule
from app.runtime import open_runtime
from benchmarks.harness import command_cost, seconds
from tests.support import SHARED, pressbox, settings_for

PROPS = ("passing_yards", "rushing_yards", "receiving_yards", "receptions")


async def slates_s(database):
    """A process's first slate, which loads the season and the model, and its second. Every forecast is stored."""
    times = []
    async with open_runtime(settings_for(database)) as runtime:
        known = await runtime.part(schedule).get()
        for week in (4, 3):
            began = time.perf_counter()
            assert all(each.is_new for each in await forecast_games(runtime, known.of_week(2024, week)))
            times.append(time.perf_counter() - began)
    return times


def run(bench):
    database = bench.new_database()

    def command(*arguments):
        done = pressbox(*arguments, database_url=database)
        done.check_returncode()
        return done.stdout

    command("sync", "--from", SHARED / "data/nflverse")
    command("lines", "import", SHARED / "data/prop_lines_2023_2024.csv")
    fit_s, peak = command_cost("forecast", "2025_07_ATL_SF", database_url=database)  # on six and a third seasons
    bench.figure("pressbox forecast, fitting a model first", fit_s, "s", at_most=60)
    bench.figure("its peak memory", peak, "MB", at_most=2000)
    bench.figure(
        "pressbox forecast, with the model stored", seconds(lambda: command("forecast", "2025_07_TB_DET")), "s"
    )
    replay = ("backtest", "--out", bench.folder / "forecasts", "--seasons")
    bench.figure("a season's backtest with forecasts", seconds(lambda: command(*replay, 2024)), "s", at_most=180)
    cold, warm = asyncio.run(slates_s(database))
    bench.figure("a slate of 16 games, as a process's first work", cold, "s")
    bench.figure("a slate of 16 games", warm, "s", at_most=2)
    accuracy(bench, json.loads(command(*replay, "2023-2024", "--json"))["forecasts"])


def accuracy(bench, items):
    found = {item["stat"]: item for item in items if item["scope"] != "team"}
    for stat in PROPS:
        lined, overs = found[stat]["against_line"], found[stat]["calibration"]
        covered = 100 * lined["count"] / (lined["count"] + lined["not_forecast"])
        bench.figure(f"{stat}: lines covered", covered, "%", at_least=98)
        bench.figure(f"{stat}: MAE above the line's", 100 * (lined["ratio"] - 1), "%", at_most=2)
        gap = 100 * abs(overs["forecast"] - overs["observed"])
        bench.figure(f"{stat}: chance of an over, off by", gap, "pts", at_most=3)
        if stat.endswith("_yards"):
            bench.figure(f"{stat}: 10-90 coverage, off 80% by", abs(100 * lined["coverage"] - 80), "pts", at_most=3)
    for stat in ("margin", "total"):
        lined = found[stat]["against_line"]
        bench.figure(f"{stat}: MAE above the market's", 100 * (lined["ratio"] - 1), "%", at_most=0.5)
        bench.figure(f"{stat}: the same without lines", 100 * (lined["without_lines_mae"] / lined["line_mae"] - 1), "%")
    wins = found["home_win"]["calibration"]
    own, unaided = (100 * (wins[name] / wins["market_brier"] - 1) for name in ("brier", "without_lines_brier"))
    bench.figure("winner: Brier score above the market's", own, "%", at_most=0.5)
    bench.figure("winner: the same without lines", unaided, "%")
