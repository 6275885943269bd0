"""Played games as examples: what was known before each, beside what happened. Pure."""

from collections.abc import Mapping, Sequence

import polars as pl
from threadpoolctl import threadpool_limits

from app.forecasts.features import SIDE, Joined, join
from app.forecasts.history import appearances
from app.forecasts.lineups import POSITIONS, frames_of, lineup_of
from app.forecasts.model import Model, fit_model
from app.forecasts.schemas import PLAYER_STATS, TEAM_STATS
from app.forecasts.seasons import Forecaster
from app.games.contexts import Contexts, Results
from app.games.evidence import JUST_BEFORE
from app.games.schedule import Game
from app.games.season import Season
from app.sources import nflverse

PLAYER = [*SIDE, "player_id"]
USUAL_SNAP_SHARE = 0.3  # where snaps were not counted. It only steers the fitting, and is never served.


# Whole seasons' examples, by season and the snapshots behind them, for a caller that fits several models in a row.
Memo = dict[tuple[int, int, tuple[int, ...]], Joined]


def season_examples(seasons: Mapping[int, Season], games: Sequence[Game], memo: Memo) -> Joined:
    """`seasons` holds that of the games, and the two before it where they are stored."""
    year = games[0].season
    snapshots = (n for back in range(3) if (s := seasons.get(year - back)) for n in s.snapshot_ids.values())
    if (key := (year, len(games), tuple(snapshots))) not in memo:
        oldest = seasons.get(year - 2)
        forecaster = Forecaster(Contexts(seasons[year], seasons.get(year - 1)), Results(oldest) if oldest else None)
        memo[key] = examples_of(forecaster, games)
    return memo[key]


def train(parts: Sequence[Joined]) -> Model:
    import sklearn.linear_model  # noqa: F401  A library's threads can be limited only once it is loaded.

    with threadpool_limits(1):  # a sum split over threads differs in its last bits, and the networks would amplify that
        return fit_model(Joined(*(pl.concat(each, how="diagonal_relaxed") for each in zip(*parts, strict=True))))


def examples_of(forecaster: Forecaster, games: Sequence[Game]) -> Joined:
    """One season's, in order of kickoff. What happened is in columns named `actual_`."""
    contexts, history = forecaster.contexts, forecaster.history(games[-1].week, games[-1].kickoff)
    player_games, team_games = contexts.results.final
    sides, players = frames_of(lineup_of(contexts, game, game.kickoff - JUST_BEFORE) for game in games)
    if contexts.season.versions(nflverse.ROSTERS) is None:
        players = _as_they_dressed(players, player_games.join(sides, on=SIDE, how="semi"))
    sides, players = join(sides, players, history, contexts.season.players)
    team_results = team_games.drop_nulls("points").select(*SIDE, *_actual((*TEAM_STATS, "points_allowed")))
    results = appearances(player_games).select(
        *PLAYER,
        *_actual(PLAYER_STATS),
        played=True,
        actual_snap_share=pl.col("offense_pct").fill_null(USUAL_SNAP_SHARE),
        actual_target_share=pl.col("targets") / pl.col("team_targets").clip(1),
        actual_carry_share=pl.col("carries") / pl.col("carries").sum().over(SIDE).clip(1),
    )
    counted = player_games.filter("has_stats", "has_snaps").select(SIDE).unique().with_columns(has_snaps=True)
    players = players.join(results, on=PLAYER, how="left", maintain_order="left")
    return Joined(
        sides.join(team_results, on=SIDE, maintain_order="left"),
        players.join(counted, on=SIDE, how="left", maintain_order="left").with_columns(
            pl.col("played").fill_null(pl.when("has_snaps").then(False))
        ),
    )


def _actual(stats: Sequence[str]) -> list[pl.Expr]:
    return [pl.col(stat).cast(pl.Float64).alias(f"actual_{stat}") for stat in stats]


def _as_they_dressed(players: pl.DataFrame, player_games: pl.DataFrame) -> pl.DataFrame:
    """A season without rosters has no inactives, so whoever took any snap stands in for those who dressed."""
    appeared = player_games.filter(pl.col("position").is_in(POSITIONS))
    appeared = appeared.select(*PLAYER, "season", "week", "name", "position", dressed=True)
    both = pl.concat([players, appeared.join(players, on=PLAYER, how="anti").drop("dressed")], how="diagonal_relaxed")
    return (
        both.join(appeared.select(*PLAYER, "dressed"), on=PLAYER, how="left")
        .with_columns(pl.col("starts", "questionable", "scratched").fill_null(False), confirmed=False)
        .with_columns(available=(pl.col("dressed").fill_null(False) | pl.col("starts")).cast(pl.Float64))
        .drop("dressed")
    )
