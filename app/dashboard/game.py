"""One game: its findings, forecasts, timeline and grades."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from fastapi import Request, Response
from pydantic import BaseModel

from app.board.changes import read_changes
from app.board.schemas import Board, Change, ChangeFilters
from app.board.service import rescan_games
from app.board.views import boards_of
from app.dashboard.calls import arrange
from app.dashboard.outlooks import Sheet
from app.dashboard.rendering import page_router, render, see_other
from app.dashboard.slate import grade_if_over, key_absences
from app.dashboard.waiting import wait_for
from app.findings.schemas import AgentName
from app.findings.search import END
from app.forecasts import store
from app.forecasts.gradings import gradings_of
from app.forecasts.jobs import defer_if_unfitted
from app.forecasts.schemas import Forecast, ForecastVersion, Outcome
from app.forecasts.scorecards import Grading
from app.forecasts.service import current_forecasts, forecast_game
from app.games.schedule import Game, get_game, loaded_seasons
from app.grading import record_book
from app.grading.queries import GradeQuery, list_grades
from app.grading.schemas import Grade
from app.lines.quotes import lines_of_game
from app.nfl.context import MatchupContext
from app.paging import MAX_LIMIT, AnyOf, Filters
from app.runtime import Runtime
from app.scans.history import get_context
from app.web.requests import query_of, runtime_of

router = page_router()
_MOST_TRUSTED_FIRST = ("live", "reconstructed", "backtest")


class GameView(Filters):
    agent: AnyOf[AgentName] = ()
    chosen: bool = False  # tells no agents from no choice, since a form leaves out its unticked boxes


class Version(ForecastVersion):
    game: Outcome


class Moment(BaseModel):
    """One step of the timeline: a rescan's changes, or a forecast."""

    at: datetime
    changes: list[Change] = []
    version: Version | None = None


class Graded(NamedTuple):
    calls: Sequence[Grade] = ()
    forecast: Grading | None = None


async def _timeline(runtime: Runtime, game: Game) -> list[Moment]:
    """Newest first."""
    entries = await read_changes(runtime, ChangeFilters(game_id=(game.game_id,)), 0, END, 10 * MAX_LIMIT)
    changes = (Change.model_validate_json(entry.json) for entry in entries)
    moments = [Moment(at=at, changes=list(own)) for at, own in groupby(changes, lambda change: change.created_at)]
    for entry in reversed((await store.page(runtime, game, store.ForecastQuery())).entries):
        version = Version.model_validate_json(entry.json)
        moments.append(Moment(at=version.created_at, version=version))
    return sorted(moments, key=lambda moment: moment.at)[::-1]


async def graded(runtime: Runtime, game: Game, board: Board) -> Graded:
    """From one source alone, or a game that was also backtested would show each call twice."""
    if board.status != "final":
        return Graded()
    grades = (await list_grades(runtime, GradeQuery(game_id=(game.game_id,), limit=MAX_LIMIT))).items
    source = min((grade.source for grade in grades), key=_MOST_TRUSTED_FIRST.index, default=None)
    last = [grading for grading in await gradings_of(runtime, game) if grading.version == "last"]
    return Graded(
        [grade for grade in reversed(grades) if grade.source == source],
        min(last, key=lambda grading: _MOST_TRUSTED_FIRST.index(grading.source), default=None),
    )


async def standing_forecast(runtime: Runtime, game: Game) -> Forecast | None:
    return (await current_forecasts(runtime, [game.game_id])).get(game.game_id)


async def _context_of(runtime: Runtime, board: Board) -> MatchupContext | None:
    return MatchupContext.model_validate_json(await get_context(runtime, board.scan_id)) if board.scan_id else None


@router.get("/games/{game_id}")
async def game_page(request: Request, game_id: str) -> Response:
    runtime, view = runtime_of(request), query_of(request, GameView)
    game = await get_game(runtime, game_id)
    (board,) = await boards_of(runtime, [game])
    shown = [f for f in board.findings if f.agent in view.agent or not (view.agent or view.chosen)]
    grades, forecast = await graded(runtime, game, board), await standing_forecast(runtime, game)
    quotes = await lines_of_game(runtime, game.game_id)
    return render(
        request,
        "game.html",
        board=board,
        view=view,
        hidden=len(board.findings) - len(shown),
        calls=arrange(shown, await runtime.part(record_book.shown).get(), grades.calls, forecast),
        absences=key_absences(board),
        context=await _context_of(runtime, board),
        is_loaded=game.season in await loaded_seasons(runtime),
        forecast=forecast,
        wait=None if forecast else await wait_for(runtime, game),
        sheet=Sheet(forecast, quotes, grades.forecast) if forecast else None,
        timeline=await _timeline(runtime, game),
        grades=grades.calls,
    )


@router.post("/games/{game_id}/scans")
async def scan_game(request: Request, game_id: str) -> Response:
    runtime = runtime_of(request)
    game = await get_game(runtime, game_id)
    await grade_if_over(runtime, await rescan_games(runtime, [game]))
    return see_other(f"/games/{game.game_id}")


@router.post("/games/{game_id}/forecasts")
async def make_forecast(request: Request, game_id: str) -> Response:
    runtime = runtime_of(request)
    game = await get_game(runtime, game_id)
    if not await defer_if_unfitted(runtime, game):
        await forecast_game(runtime, game)
        await grade_if_over(runtime, await boards_of(runtime, [game]))
    return see_other(f"/games/{game.game_id}#forecasts")
