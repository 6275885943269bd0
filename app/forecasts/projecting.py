"""A model's projections of any number of games, in one pass. Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from polars import col

from app.forecasts.checks import ADDS_UP_TO, WITHIN
from app.forecasts.features import SIDE, join, with_sides
from app.forecasts.history import History
from app.forecasts.lineups import Lineup, frames_of
from app.forecasts.model import EVERYONE, IS_SKILL, PARTS, PASSER_PARTS, SKILL_PARTS, Model, positions_of, with_points
from app.forecasts.outcomes import outcomes_of
from app.forecasts.reasons import reasons_of, with_ordinary_copies
from app.forecasts.schemas import MAIN_STAT, Absence, Distribution, MarketView, PlayerForecast, Projection, TeamForecast
from app.forecasts.shapes import Shape, distributions, no_more_than
from app.grading.scoring import Floats

LEAST_CHANCE_TO_PLAY = 0.1
LEAST_REMAINDER = 0.005  # of a team's mean, for linemen, call-ups and trick plays
MAX_CHANCE_TO_PLAY = 0.995
Stats = dict[str, Distribution]
_DESCRIBED = ("player_id", "name", "team", "position", "status")


def project(model: Model, lineups: Sequence[Lineup], history: History, people: pl.DataFrame | None) -> list[Projection]:
    """A game's projection does not depend on which others are made with it."""
    fixtures, members = frames_of(lineups)
    sides, players = join(fixtures, members, history, people)
    sides = fixtures.select(SIDE).join(sides, on=SIDE, maintain_order="left")
    sides = with_points(sides, model.means("scoring", sides)["points"])
    numbered = with_sides(players, sides.with_row_index("side"))
    squads: list[list[PlayerForecast]] = [[] for _ in range(sides.height)]
    for parts, rows in _likely_players(model, numbered).items():
        for side, player in zip(rows["side"], _players(model, parts, rows), strict=True):
            squads[side].append(player)
    teams = _teams(model, sides, squads)
    return [
        Projection(
            game=outcome,
            away=teams[2 * number],
            home=teams[2 * number + 1],
            players=[player for side in (0, 1) for player in sorted(squads[2 * number + side], key=_prominence)],
            absent=[Absence(**{n: row[n] for n in _DESCRIBED}) for row in lineup.players if not row["available"]],
            market=_market(lineup),
        )
        for number, (lineup, outcome) in enumerate(zip(lineups, outcomes_of(model, sides), strict=True))
    ]


def _likely_players(model: Model, players: pl.DataFrame) -> dict[tuple[str, ...], pl.DataFrame]:
    """A questionable player's chance already counts the games in which such players dressed and sat."""
    snap = pl.Series(model.chance_of_a_snap(players)).clip(upper_bound=MAX_CHANCE_TO_PLAY)
    chance = pl.when(~IS_SKILL).then("start_chance").when(col("available") < 1).then("available").otherwise(snap)
    likely = players.with_columns(chance=chance.round(3)).filter(col("chance") >= LEAST_CHANCE_TO_PLAY)
    parts = {PASSER_PARTS: likely.filter(~IS_SKILL), SKILL_PARTS: likely.filter(IS_SKILL)}
    return {name: rows for name, rows in parts.items() if rows.height}


def _players(model: Model, parts: Sequence[str], rows: pl.DataFrame) -> list[PlayerForecast]:
    copies = with_ordinary_copies(rows)
    means = {stat: each.reshape(-1, rows.height) for name in parts for stat, each in model.means(name, copies).items()}
    stats: dict[int, Stats] = {}
    for position, own in positions_of(rows).items():
        shapes = {stat: model.parts[name].shape(position, stat) for name in parts for stat in PARTS[name].stats}
        found = _stats(shapes, {stat: each[0, own] for stat, each in means.items()}, rows[own], "baseline_")
        stats |= zip(own, found, strict=True)
    described = rows.select(*_DESCRIBED, "opponent", "chance", "games_of_history", "^baseline_.*_yards$")
    return [
        PlayerForecast(
            **{field: row[field] for field in _DESCRIBED},
            chance_to_play=row["chance"],
            games_of_history=row["games_of_history"],
            stats=stats[number],
            reasons=reasons_of(row, stats[number][main].mean, means[main][:, number].tolist()),
        )
        for number, row in enumerate(described.to_dicts())
        for main in [MAIN_STAT[row["position"]]]
    ]


def _stats(shapes: Mapping[str, Shape], means: Mapping[str, Floats], rows: pl.DataFrame, prefix: str) -> list[Stats]:
    chances = {stat: shapes[stat].at(each) for stat, each in means.items()}
    for part, whole in WITHIN:
        if part in chances and whole in chances:
            chances[part] = no_more_than(chances[part], chances[whole])
    columns = [distributions(stat, each, rows[prefix + stat].to_list()) for stat, each in chances.items()]
    return [dict(zip(chances, row, strict=True)) for row in zip(*columns, strict=True)]


def _teams(model: Model, sides: pl.DataFrame, squads: Sequence[Sequence[PlayerForecast]]) -> list[TeamForecast]:
    """A team is expected to do at least what its listed players are."""
    means = {"points": sides["points"].to_numpy()} | model.means("team", sides)
    listed: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(sides.height))
    for side, squad in enumerate(squads):
        for player in squad:
            for stat in ADDS_UP_TO.keys() & player.stats.keys():
                listed[stat][side] += player.chance_to_play * player.stats[stat].mean
    for stat, whole in ADDS_UP_TO.items():
        means[whole] = np.maximum(means[whole], listed[stat] / (1 - LEAST_REMAINDER))
    means["targets"] = np.maximum(means["targets"], means["completions"])
    means["attempts"] = np.maximum(means["attempts"], means["targets"])
    stats = _stats(model.parts["team"].shapes[EVERYONE] | model.game, means, sides, "team_baseline_")
    teams = []
    for side, (team, usual) in enumerate(sides.select("team", col("team_baseline_def_sacks").round(2)).rows()):
        own, sacks_made = stats[side], stats[side ^ 1]["sacks_suffered"].model_copy(update={"baseline": usual})
        others = {stat: round(own[whole].mean - listed[stat][side], 2) for stat, whole in ADDS_UP_TO.items()}
        teams.append(TeamForecast(team=team, stats=own | {"def_sacks": sacks_made}, others=others))
    return teams


def _prominence(player: PlayerForecast) -> tuple[int, float, str]:
    expected = player.chance_to_play * player.stats[player.main_stat].mean
    return list(MAIN_STAT).index(player.position), -expected, player.player_id


def _market(lineup: Lineup) -> MarketView | None:
    margin, total, win = (lineup.sides[1][name] for name in ("spread", "total_line", "market_win"))
    if margin is None and total is None:
        return None
    return MarketView(margin=margin, total=total, home_win=win and round(win, 4))
