"""Why a player's forecast differs from his baseline: what changes when one factor at a time is made ordinary. Pure."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from polars import col

from app.forecasts.schemas import MAIN_STAT, Factor, Reason

MAX_REASONS = 4
LEAST_YARDS, LEAST_SHARE = 1, 0.02
_KINDS = [f"{scope}_{kind}" for scope in ("team", "group") for kind in ("snap", "target", "carry")]
_ORDINARY: dict[Factor, list[pl.Expr]] = {
    "teammates": [
        *((col(f"{k}_rivals") + col(f"{k}_vacated") - col(f"{k}_returning")).clip(0) for k in _KINDS),
        col("^.*_(vacated|returning)$") * 0,
    ],
    "game_script": [
        (col("form_points") - col("form_points_allowed")).alias("spread"),
        (col("form_points") + col("form_points_allowed")).alias("total_line"),
    ],
    "opponent": [col("^versus_.*$") * 0],
    "quarterback": [
        (col(f"form_{stat}") / col("form_attempts")).alias(f"qb_{stat}")
        for stat in ("completions", "passing_yards", "passing_air_yards")
    ],
    "weather": [col("wind").clip(upper_bound=3), col("cold") * 0],
    "injury": [col("questionable", "no_practice", "limited_practice") & False, col("time_away") * 0],
}
# What each factor is called when it lowers a forecast, and when it raises one.
_WORDS: dict[Factor, tuple[str, str]] = {
    "teammates": ("Changes among his teammates leave him less", "Changes among his teammates leave him more"),
    "game_script": ("The expected score works against him", "The expected score suits him"),
    "opponent": ("{opponent} has allowed less than most", "{opponent} has allowed more than most"),
    "quarterback": ("His quarterback is below the team's usual", "His quarterback is above the team's usual"),
    "weather": ("Wind or cold holds him back", "Wind or cold moves work to him"),
    "injury": ("He is hurt, or back from an absence", "He is back from an absence"),
    "role": (
        "His role and his longer record point lower than his last games",
        "His role and his longer record point higher than his last games",
    ),
}


def with_ordinary_copies(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows, and then all of them again for each factor."""
    return pl.concat([rows, *(rows.with_columns(changes) for changes in _ORDINARY.values())], how="vertical_relaxed")


def reasons_of(player: Mapping[str, Any], mean: float, variants: list[float]) -> list[Reason]:
    """`variants` are his main stat's means in the order of `with_ordinary_copies`. `role` is what is left over."""
    stat = MAIN_STAT[player["position"]]
    effects = {factor: variants[0] - without for factor, without in zip(_ORDINARY, variants[1:], strict=True)}
    if (baseline := player[f"baseline_{stat}"]) is not None:
        effects["role"] = mean - baseline - sum(effects.values())
    ranked = sorted(effects.items(), key=lambda item: -round(abs(item[1]), 1))[:MAX_REASONS]
    return [
        Reason(
            factor=factor,
            stat=stat,
            effect=round(effect, 1),
            text=f"{_WORDS[factor][effect > 0].format_map(player)}: {effect:+.0f} {stat.replace('_', ' ')}.",
        )
        for factor, effect in ranked
        if abs(effect) >= max(LEAST_YARDS, LEAST_SHARE * mean)
    ]
