"""A week's games, or the first-run page until there are any."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import Request, Response

from app import clock
from app.board import service
from app.board.schemas import Board, GameQuery, SlateRequest
from app.board.views import list_boards
from app.dashboard.rendering import form_of, page_router, render, see_other, url, without_blanks
from app.dashboard.syncs import running_sync
from app.dashboard.words import week_name
from app.forecasts.grades import grade_forecasts
from app.games.schedule import find_week, loaded_seasons, schedule
from app.grading.service import grade_boards
from app.inputs import read_fields
from app.lines.quotes import last_pregame_lines
from app.nfl.context import Season, Spread, Totals, Week
from app.nfl.injury_report import ReadLine
from app.nfl.positions import Designation
from app.paging import Filters
from app.runtime import Runtime
from app.scans.alerts import Alert
from app.sources.status import catalog, of_nfl_seasons
from app.web.requests import query_of, runtime_of

router = page_router()
TOP_ALERTS = 3
_BETTORS_FIRST = {position: place for place, position in enumerate(("QB", "RB", "WR", "TE"))}


class WeekQuery(Filters):
    season: Season | None = None
    week: Week | None = None


class Card(NamedTuple):
    board: Board
    top: list[Alert]
    absences: list[ReadLine]


def key_absences(board: Board) -> list[ReadLine]:
    """Starters whose absence is news, which is for the injury agent to say."""
    material = {(finding.team, finding.player) for finding in board.findings if finding.agent == "injury"}
    last_word = {(line["team"], line["player"]): line for line in (board.scan.injury_report if board.scan else ())}
    lines = [line for who, line in last_word.items() if who in material and line["designation"] == Designation.STARTER]
    return sorted(lines, key=lambda line: _BETTORS_FIRST.get(line["position"] or "", len(_BETTORS_FIRST)))


def _top(alerts: Sequence[Alert]) -> list[Alert]:
    """One for each subject, or a single finding's markets would fill the card."""
    best: dict[tuple[str | None, str], Alert] = {}
    for alert in alerts:
        best.setdefault((alert.team, alert.subject), alert)
    return list(best.values())[:TOP_ALERTS]


async def _add_lines(runtime: Runtime, unscanned: Sequence[Board]) -> None:
    """A board has its lines from its scan. Until then, they are the stored quotes."""
    quotes = await last_pregame_lines(runtime, [board.game_id for board in unscanned]) if unscanned else {}
    for board in unscanned:
        lines = {market: quote["line"] for market, quote in quotes[board.game_id].items()}
        if (margin := lines.get(("", "margin"))) is not None:
            board.spread = Spread.model_construct(
                favorite=board.home_team if margin >= 0 else board.away_team, line=margin
            )
        board.totals = Totals.model_construct(
            home=lines.get((board.home_team, "points")), away=lines.get((board.away_team, "points"))
        )


@router.get("/")
async def slate_page(request: Request) -> Response:
    if tidied := without_blanks(request):
        return tidied
    runtime, query = runtime_of(request), query_of(request, WeekQuery)
    known = await runtime.part(schedule).get()
    if not known.by_id:
        return render(request, "first_run.html", syncing=await running_sync(runtime))
    season, week = await find_week(runtime, query.season, query.week, clock.now())
    weeks = {game.week: week_name(game.week, game.game_type) for game in known.of_season(season)}
    boards = (await list_boards(runtime, GameQuery(season=(season,), week=(week,)))).items
    boards.sort(key=lambda board: (board.status != "upcoming", board.scan is None))  # Thursday's game is old news
    await _add_lines(runtime, [board for board in boards if board.scan is None])
    is_loaded = season in await loaded_seasons(runtime)
    sources = of_nfl_seasons(await runtime.part(catalog).get(), season)
    return render(
        request,
        "slate.html",
        season=season,
        week=week,
        seasons=[(year, year) for year in sorted(known.by_season, reverse=True)],
        weeks=dict(sorted(weeks.items())),
        cards=[Card(board, _top(board.alerts), key_absences(board)) for board in boards],
        unscanned=sum(board.scan is None for board in boards),
        has_edge=any(alert.has_edge for board in boards for alert in board.alerts),
        is_loaded=is_loaded,
        syncing=None if is_loaded else await running_sync(runtime),
        checked_at=max((source.succeeded_at for source in sources if source.succeeded_at), default=None),
        failing=sum(source.status in ("stale", "failed") for source in sources),
    )


async def grade_if_over(runtime: Runtime, boards: Sequence[Board]) -> None:
    """Grades otherwise wait for the next sync, and whoever scans a finished game wants to see how it went."""
    if any(board.status == "final" for board in boards):
        await grade_boards(runtime)
        await grade_forecasts(runtime)


@router.post("/slates")
async def scan_week(request: Request) -> Response:
    runtime = runtime_of(request)
    scanned = await service.scan_slate(runtime, read_fields(SlateRequest, dict(await form_of(request))))
    await grade_if_over(runtime, scanned.items)
    return see_other(url("/", season=scanned.season, week=scanned.week))
