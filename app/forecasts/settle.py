"""Sets each figure of a projection beside what happened and beside the market's line. Pure."""

import polars as pl

from app.forecasts.history import appearances
from app.forecasts.schemas import GAME, PLAYER_STATS, TEAM_STATS, Projection
from app.forecasts.scorecards import StatGrade
from app.games.schedule import Game
from app.lines.quotes import Lines


class Finals:
    """A season's final stats."""

    def __init__(self, player_games: pl.DataFrame, team_games: pl.DataFrame) -> None:
        players = appearances(player_games).select("game_id", "player_id", *PLAYER_STATS)
        self._stats = players.rows_by_key(["game_id", "player_id"], named=True, unique=True)
        teams = team_games.select("game_id", "team", *TEAM_STATS)
        self._stats |= teams.rows_by_key(["game_id", "team"], named=True, unique=True)

    def result(self, game: Game, subject: str, stat: str) -> StatGrade:
        """With no forecast in it yet. A stat that is missing, or a player who took no snap, has no `actual`."""
        final = _scores(game) if subject == GAME else self._stats.get((game.game_id, subject), {})
        scope = "game" if subject == GAME else "team" if subject in game.teams else "player"
        return StatGrade(scope=scope, subject=subject, stat=stat, actual=final.get(stat))

    def grade(self, game: Game, projection: Projection, lines: Lines) -> list[StatGrade]:
        outcome, forecast = projection.game, projection.distributions()
        winner = winner_grade(game, outcome.home_win + outcome.tie / 2)
        winner.market_over = projection.market.home_win if projection.market else None
        winner.without_lines = outcome.without_lines.home_win
        grades = [winner]
        for subject, stat in (*forecast, *sorted(key for key in lines.keys() - forecast if key[1] in PLAYER_STATS)):
            grade = self.result(game, subject, stat)
            if quote := lines.get((subject, stat)):
                grade.line, grade.market_over = quote["line"], quote["over_probability"]
            if subject == GAME:
                grade.without_lines = getattr(outcome.without_lines, stat)
                grade.line = grade.line if quote else getattr(projection.market, stat, None)
            if each := forecast.get((subject, stat)):
                grade.mean, grade.median, grade.p10, grade.p90 = each.mean, each.median, each.p10, each.p90
                grade.baseline = each.baseline
                grade.over = None if grade.line is None else round(each.chances(grade.line).over_if_decided, 4)
            grades.append(grade)
        return grades


def _scores(game: Game) -> dict[str, int]:
    assert game.home_score is not None
    assert game.away_score is not None
    return {"margin": game.home_score - game.away_score, "total": game.home_score + game.away_score}


def winner_grade(game: Game, home_win: float) -> StatGrade:
    """A tie is half a win, in the forecast and in the result."""
    margin = _scores(game)["margin"]
    actual = 0.5 if margin == 0 else float(margin > 0)
    return StatGrade(scope="game", subject=GAME, stat="home_win", actual=actual, mean=round(home_win, 4))
