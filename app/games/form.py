"""Ranks, usage and pace over a set of earlier games. docs/contexts.md defines each field. Pure."""

from typing import Any, NamedTuple

import polars as pl

from app.games.personnel import WINDOW_GAMES

SKILL_POSITIONS = ("QB", "RB", "WR", "TE")
# A rate is ranked only on at least this much work for each game that the typical team has played.
QUALIFYING_PER_GAME = {"attempts": 14, "carries": 5, "targets": 2.5, "tracked_targets": 2.5}


class Form(NamedTuple):
    players: dict[str, dict[str, Any]]
    teams: dict[str, dict[str, Any]]
    league: dict[str, float] | None


def _total(name: str) -> pl.Expr:
    """Null if any game's value is missing, where a plain sum would count it as zero."""
    return pl.when(pl.col(name).null_count() == 0).then(pl.col(name).sum())


def _rate(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    """Over the games that have both."""
    both = part.is_not_null() & whole.is_not_null()
    return pl.when(whole.filter(both).sum() > 0).then(part.filter(both).sum() / whole.filter(both).sum())


def _rank(value: pl.Expr, *, most_is_best: bool) -> pl.Expr:
    return value.round(6).rank("min", descending=most_is_best)


def form_of(player_games: pl.DataFrame, team_games: pl.DataFrame) -> Form:
    """Both tables are in order of kickoff. Ranks leave out the playoffs, which only some teams reach."""
    regular = pl.col("game_type") == "REG"
    skill = player_games.filter(pl.col("has_stats"), pl.col("position").is_in(SKILL_POSITIONS))
    skill = skill.filter(pl.col("offense_snaps").fill_null(1) > 0)
    ranks, usage, teams, league = pl.collect_all(
        [
            _player_ranks(skill.filter(regular)),
            _usage(skill.lazy()),
            _team_ranks(skill.lazy().filter(regular), team_games.lazy().filter(regular)),
            team_games.lazy()
            .filter(regular)
            .select(
                avg_plays_per_game=pl.col("plays").mean().round(1),
                avg_seconds_per_play=_rate(pl.col("seconds"), pl.col("timed_plays")).round(1),
            ),
        ]
    )
    players = usage.join(ranks, on="player_id", how="left").rows_by_key("player_id", named=True, unique=True)
    constants = league.drop_nulls().to_dicts()
    return Form(players, teams.rows_by_key("team", named=True, unique=True), constants[0] if constants else None)


def _passer_rating() -> pl.Expr:
    attempts = pl.col("attempts")
    parts = (
        (pl.col("completions") / attempts - 0.3) * 5,
        (pl.col("passing_yards") / attempts - 3) * 0.25,
        pl.col("passing_tds") / attempts * 20,
        2.375 - pl.col("passing_interceptions") / attempts * 25,
    )
    return sum((part.clip(0, 2.375) for part in parts), pl.lit(0)) / 6 * 100


def _player_ranks(games: pl.DataFrame) -> pl.LazyFrame:
    played = games.group_by("team").agg(pl.col("game_id").n_unique())["game_id"].to_list()
    typical_games = sorted(played)[len(played) // 2] if played else 0
    counted = (
        *("attempts", "completions", "passing_yards", "passing_tds", "passing_interceptions"),
        *("carries", "rushing_yards", "rushing_tds", "rushing_epa", "targets", "receptions"),
        *("receiving_yards", "receiving_tds", "receiving_epa", "team_targets"),
    )
    totals = (
        games.lazy()
        .group_by("player_id")
        .agg(
            pl.col("position").last(),
            *(_total(name).alias(name) for name in counted),
            pl.col("tracked_targets").sum(),
            red_zone_targets=pl.when(pl.col("has_plays").any()).then(pl.col("red_zone_targets").sum()),
            separation=_rate(pl.col("avg_separation") * pl.col("tracked_targets"), pl.col("tracked_targets")),
        )
    )

    def rank(value: pl.Expr, positions: tuple[str, ...], on: str | None = None, *, best: bool = True) -> pl.Expr:
        """A count of none is not ranked, or everyone without a touchdown would share a high rank in week 2."""
        enough = value > 0 if on is None else pl.col(on) >= max(1, QUALIFYING_PER_GAME[on] * typical_games)
        eligible = pl.when(pl.col("position").is_in(positions) & enough).then(value)
        return _rank(eligible, most_is_best=best).over("position")

    quarterbacks, backs, catchers = ("QB",), ("RB",), ("WR", "TE")
    column = pl.col
    return totals.select(
        "player_id",
        attempts=pl.when(column("position") == "QB").then("attempts"),
        carries=pl.when(column("position") == "RB").then("carries"),
        targets=pl.when(column("position") != "QB").then("targets"),
        qb_rating_rank=rank(_passer_rating(), quarterbacks, "attempts"),
        yards_per_attempt_rank=rank(column("passing_yards") / column("attempts"), quarterbacks, "attempts"),
        turnover_pct_rank=rank(
            column("passing_interceptions") / column("attempts"), quarterbacks, "attempts", best=False
        ),
        rush_yards_rank=rank(column("rushing_yards"), backs),
        yards_per_carry_rank=rank(column("rushing_yards") / column("carries"), backs, "carries"),
        rush_td_rank=rank(column("rushing_tds"), backs),
        rushing_epa_rank=rank(column("rushing_epa"), backs, "carries"),
        reception_rank=rank(column("receptions"), backs),
        target_share_rank=rank(column("targets") / column("team_targets"), catchers, "targets"),
        receiving_yards_rank=rank(column("receiving_yards"), catchers),
        receiving_td_rank=rank(column("receiving_tds"), catchers),
        receiving_epa_rank=rank(column("receiving_epa"), ("WR",), "targets"),
        red_zone_target_rank=rank(column("red_zone_targets"), ("TE",)),
        separation_rank=rank(column("separation"), ("WR",), "tracked_targets"),
    )


def _usage(games: pl.LazyFrame) -> pl.LazyFrame:
    """Only over his games for his latest team: a share of another team's targets says little."""
    targets, team_targets, snaps = pl.col("targets"), pl.col("team_targets"), pl.col("offense_pct")
    return (
        games.filter(pl.col("team") == pl.col("team").last().over("player_id"))
        .group_by("player_id")
        .agg(
            pl.col("name", "team", "position").last(),
            touches=(targets + pl.col("carries") + pl.col("attempts")).sum(),
            snap_pct_season=snaps.mean().round(3),
            snap_pct_l4=snaps.tail(WINDOW_GAMES).mean().round(3),
            target_share_season=_rate(targets, team_targets).round(3),
            target_share_l4=_rate(targets.tail(WINDOW_GAMES), team_targets.tail(WINDOW_GAMES)).round(3),
            games_in_window=pl.len().clip(upper_bound=WINDOW_GAMES),
            targets_sample=_total("targets"),
        )
    )


def _team_ranks(players: pl.LazyFrame, teams: pl.LazyFrame) -> pl.LazyFrame:
    column, one = pl.col, pl.col("week").is_not_null().cast(pl.Int32)
    dropbacks = column("attempts") + column("sacks_suffered")

    def to(position: str, name: str) -> pl.Expr:
        return column(name).filter(column("position") == position).sum()

    by_position = players.group_by("game_id", "team").agg(
        *(to(p, name).alias(f"{p}_{name}") for p in ("WR", "TE") for name in ("targets", "receiving_epa")),
        *(to(p, name).alias(f"{p}_{name}") for p in ("WR", "TE") for name in ("receiving_yards", "receiving_tds")),
        *(to("RB", name).alias(f"RB_{name}") for name in ("carries", "rushing_epa")),
    )
    games = teams.join(by_position, on=["game_id", "team"], how="left")
    allowed = {
        "epa_allowed_to_wr_rank": _rate(column("WR_receiving_epa"), column("WR_targets")),
        "epa_allowed_to_rb_rank": _rate(column("RB_rushing_epa"), column("RB_carries")),
        "pass_defense_rank": _rate(column("passing_epa"), dropbacks),
        "pass_yards_allowed_rank": _rate(column("passing_yards"), one),
        "interception_rate_rank": -_rate(column("passing_interceptions"), column("attempts")),
        "rush_defense_rank": _rate(column("rushing_epa"), column("carries")),
        "rush_yards_allowed_rank": _rate(column("rushing_yards"), one),
        "rush_td_allowed_rank": _rate(column("rushing_tds"), one),
        "yards_allowed_to_wr_rank": _rate(column("WR_receiving_yards"), one),
        "td_allowed_to_wr_rank": _rate(column("WR_receiving_tds"), one),
        "te_defense_rank": _rate(column("TE_receiving_epa"), column("TE_targets")),
        "yards_allowed_to_te_rank": _rate(column("TE_receiving_yards"), one),
        "td_allowed_to_te_rank": _rate(column("TE_receiving_tds"), one),
        "pressure_rate_rank": -_rate(column("times_pressured"), dropbacks),
    }
    defense = games.group_by(team="opponent").agg(**allowed)
    offense = games.group_by("team").agg(
        pass_block_win_rate_rank=_rate(column("times_pressured"), dropbacks),  # a proxy: pressure rate allowed
        plays_per_game=column("plays").mean().round(1),
        pace_rank=_rate(column("seconds"), column("timed_plays")),
        neutral_pace=_rate(column("neutral_seconds"), column("neutral_plays")).round(1),
    )
    return defense.join(offense, on="team", how="full", coalesce=True).with_columns(
        *(_rank(column(name), most_is_best=False) for name in (*allowed, "pass_block_win_rate_rank", "pace_rank")),
        pressure_rate=(-column("pressure_rate_rank")).clip(0, 1).round(3),
        seconds_per_play=column("pace_rank").round(1),
    )
