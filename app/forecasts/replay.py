"""Forecasts for a backtest: made as live ones are, as of just before each kickoff, then graded and written out."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import polars as pl

from app import clock
from app.errors import Conflict
from app.forecasts.accuracy import accuracy_of, decoded, grades_in
from app.forecasts.grade_book import Row, row_for
from app.forecasts.grades import finals_for
from app.forecasts.gradings import BOOK, body_of
from app.forecasts.scorecards import Accuracy, AccuracyQuery
from app.forecasts.service import project_games
from app.forecasts.training import Memo
from app.games.evidence import evidence_for
from app.games.schedule import Game
from app.lines.quotes import last_pregame_lines
from app.progress import Progress
from app.runtime import Runtime
from app.sources.status import read_sources

_FIGURES = ("mean", "median", "p10", "p90")
_PLAYERS = dict.fromkeys(("game_id", "player_id", "stat"), pl.String) | dict.fromkeys(_FIGURES, pl.Float64)
_GAMES = {"game_id": pl.String} | {
    f"{name}{suffix}": pl.Float64 for suffix in ("", "_without_lines") for name in ("margin", "total", "home_win")
}


class Replayed(NamedTuple):
    accuracy: list[Accuracy]
    warnings: list[str]


async def replay_forecasts(runtime: Runtime, games: Sequence[Game], out: Path, progress: Progress) -> Replayed:
    """Writes players.parquet and games.parquet. A week with too little history before it is left out, and named."""
    sources, now = await read_sources(runtime), clock.now()
    memo: Memo = {}
    marked: list[Row] = []
    players, outcomes, skipped = [], [], []
    for season, of_season in groupby(sorted(games, key=lambda game: (game.season, game.week)), lambda g: g.season):
        finals = await finals_for(runtime, season)
        for week, of_week in groupby(of_season, lambda game: game.week):
            cases = [(game, await evidence_for(runtime, game, now, sources=sources, notes=())) for game in of_week]
            await progress(len(marked), len(games), f"forecasts for {season} week {week}")
            try:
                projected = await project_games(runtime, cases, sources, memo=memo)
            except Conflict as error:
                skipped.append(error.detail)
                continue
            lines = await last_pregame_lines(runtime, [game.game_id for game, _ in cases])
            for (game, _), (projection, _) in zip(cases, projected, strict=True):
                grades = finals.grade(game, projection, lines[game.game_id])
                marked.append(row_for(game, "backtest", "last") | {"forecast_id": None, "body": body_of(grades)})
                players += [
                    (game.game_id, player.player_id, stat, *(getattr(each, name) for name in _FIGURES))
                    for player in projection.players
                    for stat, each in player.stats.items()
                ]
                outcome, own = projection.game, projection.game.without_lines
                figures = (outcome.margin.mean, outcome.total.mean, outcome.home_win + outcome.tie / 2)
                outcomes.append((game.game_id, *figures, own.margin, own.total, own.home_win))
    pl.DataFrame(players, _PLAYERS, orient="row").write_parquet(out / "players.parquet")
    pl.DataFrame(outcomes, _GAMES, orient="row").write_parquet(out / "games.parquet")
    await BOOK.add(runtime, marked)
    query = AccuracyQuery.model_validate({})
    warnings = [f"{len(games) - len(marked)} games were not forecast. {skipped[-1]}"] if skipped else []
    return Replayed(accuracy_of([grades_in(decoded(marked), query)], query), warnings)
