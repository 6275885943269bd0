"""What each player, offense and defense had done by the end of each game, as sums that fade with time. Pure.

A row holds only its own game and earlier ones, and `as_it_stood` gives a game the last row from an earlier week.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from app.forecasts.lineups import POSITIONS
from app.forecasts.schemas import BASELINE_GAMES, PLAYER_STATS, TEAM_STATS

# Half-lives in games. Roles change quickly and efficiency slowly.
FAST, MEDIUM, SLOW, CAREER = 1, 3, 8, 24
# An off-season and a change of team each age a player's record by this many games.
OFFSEASON_GAMES, NEW_TEAM_GAMES, TEAM_OFFSEASON_GAMES = 3, 3, 6
LAST_WEEK_WEIGHT = 0.3
LAST_WEEK = 17 + (pl.col("season") > 2020)  # of the regular season
WHEN = (pl.col("season") * 100 + pl.col("week")).alias("when")
_WORK = ("games", "snaps", "target_share", "carry_share", "targets", "carries", "receptions")
_USAGE = (*_WORK, "air_share", "receiving_yards", "rushing_yards")
_SKILL = (
    *(*_WORK, "receiving_yards", "rushing_yards"),
    *("receiving_air_yards", "receiving_epa", "touchdowns", "red_zone", "scrambles"),
)
_PASSING = (
    *("attempts", "completions", "passing_yards", "passing_tds", "passing_interceptions", "sacks_suffered"),
    *("passing_epa", "passing_air_yards"),
)
TEAM_FORM = (*_PASSING, "carries", "rushing_yards", "rushing_epa", "points", "fg_made", "targets")
BY_POSITION = tuple(f"{position}_{stat}" for position in POSITIONS[1:] for stat in ("targets", "receiving_yards"))
BY_POSITION += ("QB_rushing_yards",)


class History(NamedTuple):
    players: pl.DataFrame
    roles: pl.DataFrame  # a player's work for one team, on that team's clock, so that a game missed counts as none
    offenses: pl.DataFrame
    defenses: pl.DataFrame


def appearances(player_games: pl.DataFrame) -> pl.DataFrame:
    """Games with an offensive snap, or where there are no snap counts, a pass, a carry or a target."""
    touched = pl.sum_horizontal("attempts", "carries", "targets") > 0
    rows = player_games.filter("has_stats", (pl.col("offense_snaps").fill_null(0) > 0) | touched)
    return rows.with_columns(pl.col("longest_reception").fill_null(pl.when("has_plays").then(0)))


def history_of(player_games: pl.DataFrame, team_games: pl.DataFrame) -> History:
    teams = team_games.drop_nulls("attempts").with_columns(WHEN, games=1.0, weight=1.0).sort("when", "team")
    teams = teams.with_columns(clock=_clock("team", TEAM_OFFSEASON_GAMES))
    totals = teams.select("when", "team", team_clock="clock", team_carries="carries", team_air="passing_air_yards")
    players = (
        appearances(player_games)
        .filter(pl.col("position").is_in(POSITIONS))
        .with_columns(WHEN)
        .join(totals, on=["when", "team"])
        .sort("when", "team", "player_id")
        .with_columns(
            games=1.0,
            weight=1.0,
            target_share=pl.col("targets") / pl.col("team_targets").clip(1),
            carry_share=pl.col("carries") / pl.col("team_carries").clip(1),
            air_share=(pl.col("receiving_air_yards") / pl.col("team_air").clip(50)).clip(-0.2, 1),
            red_zone=pl.col("red_zone_targets") + pl.col("red_zone_carries"),
        )
    )
    # Snap counts can lag the box score. His last known share stands in, or else one from his part in the game.
    by_work = (3 * pl.col("target_share") + pl.col("carry_share") + pl.col("attempts") / 25).clip(0.1, 1)
    players = players.with_columns(snaps=pl.col("offense_pct").forward_fill().over("player_id").fill_null(by_work))
    by_position = players.group_by("when", "team").agg(
        pl.col(name[3:]).filter(pl.col("position") == name[:2]).sum().alias(name) for name in BY_POSITION
    )
    teams = teams.join(by_position, on=["when", "team"], how="left", maintain_order="left")
    return History(_players(players), _roles(players), *_teams(teams))


def as_it_stood(rows: pl.DataFrame, states: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """`rows` must be in order of `when`."""
    return rows.join_asof(states, on="when", by=by, allow_exact_matches=False, check_sortedness=False)


def _clock(owner: str, offseason_games: int) -> pl.Expr:
    seasons, moves = (pl.col(name).ne(pl.col(name).shift()).fill_null(False) for name in ("season", "team"))
    return (1 + seasons * offseason_games + moves * NEW_TEAM_GAMES).cum_sum().over(owner)


def _faded(names: Iterable[str], half_life: float, owner: str | list[str], clock: str = "clock") -> list[pl.Expr]:
    """Each column's running sum, in which a game counts half as much after `half_life` more."""
    growth = 2 ** (pl.col(clock) / half_life)
    scaled = growth * pl.col("weight")
    return [((pl.col(n).fill_null(0) * scaled).cum_sum().over(owner) / growth).alias(f"{n}_{half_life}") for n in names]


def _baselines(stats: Iterable[str], owner: str, prefix: str) -> list[pl.Expr]:
    recent = (pl.col(stat).rolling_mean(BASELINE_GAMES, min_samples=1).over(owner) for stat in stats)
    return [mean.name.prefix(prefix) for mean in recent]


def _players(players: pl.DataFrame) -> pl.DataFrame:
    """Starters rest in the last week, so that game counts for less and ages the others less."""
    weight = pl.when(pl.col("week") == LAST_WEEK).then(LAST_WEEK_WEIGHT).otherwise(1.0)
    clock = _clock("player_id", OFFSEASON_GAMES) - (1 - weight).cum_sum().over("player_id")
    rows = players.with_columns(weight=weight, clock=clock)
    return rows.select(
        "when",
        "player_id",
        *(sums for half_life in (FAST, MEDIUM, SLOW) for sums in _faded(_USAGE, half_life, "player_id")),
        *_faded(_PASSING, SLOW, "player_id"),
        *_faded((*_SKILL, *_PASSING), CAREER, "player_id"),
        *_baselines(PLAYER_STATS, "player_id", "baseline_"),
        last_season="season",
        last_team="team",
        last_snaps="snaps",
        last_carry_share="carry_share",
        top_snaps=pl.col("snaps").rolling_max(4, min_samples=1).over("player_id"),
        usual_snaps=pl.col("snaps").rolling_median(5, min_samples=1).over("player_id"),
        usual_carry_share=pl.col("carry_share").rolling_median(5, min_samples=1).over("player_id"),
        games_of_history=pl.col("games").cum_sum().over("player_id"),
    )


def _roles(players: pl.DataFrame) -> pl.DataFrame:
    owner = ["player_id", "team"]
    sums = _faded(("games", "snaps", "target_share", "carry_share"), FAST, owner, "team_clock")
    return players.select("when", *owner, *sums, role_clock="team_clock").rename(
        lambda name: f"role_{name.removesuffix(f'_{FAST}')}" if name.endswith(f"_{FAST}") else name
    )


def _teams(teams: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A defense is judged by what it allowed beyond each offense's own average going in."""
    form = (*TEAM_FORM, *BY_POSITION)
    offenses = teams.with_columns(
        *_faded(("games", *form, "points_allowed"), SLOW, "team"), *_faded(("games", *TEAM_FORM), MEDIUM, "team")
    )
    usual = {n: (pl.col(f"{n}_{SLOW}") / pl.col(f"games_{SLOW}")).shift().over("team") for n in form}
    allowed = offenses.select(
        "when", "season", "games", "weight", *(pl.col(n) - usual[n] for n in form), team="opponent"
    )
    allowed = allowed.with_columns(clock=_clock("team", TEAM_OFFSEASON_GAMES))
    defenses = allowed.select("when", "team", *_faded(("games", *form), SLOW, "team"))
    offenses = offenses.select(
        "when",
        "team",
        "clock",
        pl.col(f"^.*_({MEDIUM}|{SLOW})$"),
        *_baselines(TEAM_STATS, "team", "baseline_"),
        *_baselines(["points_allowed"], "team", "baseline_"),
        last_season="season",
    )
    return _prefixed(offenses, "team_"), _prefixed(defenses, "allowed_").rename({"team": "opponent"})


def _prefixed(states: pl.DataFrame, prefix: str) -> pl.DataFrame:
    return states.select("when", "team", pl.exclude("when", "team").name.prefix(prefix))
