from typing import Annotated

from fastapi import APIRouter, Header, Path, Request, Response
from fastapi.responses import StreamingResponse

from app.board import service
from app.board.changes import follow_changes
from app.board.schemas import (
    Board,
    Change,
    ChangeQuery,
    ChangeStreamQuery,
    GameNotesResult,
    GameQuery,
    Rescans,
    SlateRequest,
    WeekNotes,
)
from app.board.views import boards_of, list_boards
from app.games.notes import notes_of
from app.games.schedule import get_game
from app.nfl.context import Notes
from app.paging import FeedPage, Page
from app.web.requests import body_of, documents, query_of, runtime_of
from app.web.responses import StoredJson, event_stream

router = APIRouter(prefix="/v1", tags=["games"])
_NOTES = {"injuries": {"SF": ["Kittle hamstring OUT"]}, "key_matchups": ["Bijan Robinson against the linebackers"]}


@router.get("/games", openapi_extra=documents(query=GameQuery))
async def list_games(request: Request) -> Page[Board]:
    """Games in order of kickoff, each with its official board. With no filter, the current week."""
    return await list_boards(runtime_of(request), query_of(request, GameQuery))


@router.get("/games/{game_id}")
async def get_board(request: Request, game_id: str) -> Board:
    """One game's official board."""
    runtime = runtime_of(request)
    return (await boards_of(runtime, [await get_game(runtime, game_id)]))[0]


@router.post("/slates", openapi_extra=documents(body=SlateRequest, example={"season": 2025, "week": 7}))
async def scan_slate(request: Request) -> Rescans:
    """Scan every game of a week officially. A scan is stored only where something changed."""
    return await service.scan_slate(runtime_of(request), await body_of(request, SlateRequest))


@router.get("/games/{game_id}/notes", response_model_exclude_none=True)
async def get_game_notes(request: Request, game_id: str) -> Notes:
    """The notes last put for a game."""
    runtime = runtime_of(request)
    written = await notes_of(runtime, await get_game(runtime, game_id))
    return written[-1].notes if written else Notes()


@router.put("/games/{game_id}/notes", openapi_extra=documents(body=Notes, example=_NOTES))
async def put_game_notes(request: Request, game_id: str) -> GameNotesResult:
    """Replace a game's notes and injury lines, and rescan it at once."""
    runtime, given = runtime_of(request), await body_of(request, Notes)
    board, warnings = await service.put_game_notes(runtime, await get_game(runtime, game_id), given)
    return GameNotesResult(**dict(board), warnings=warnings)


@router.put("/notes/{season}/{week}", openapi_extra=documents(body=WeekNotes, example={"games": {"ATL@SF": _NOTES}}))
async def put_week_notes(
    request: Request, season: Annotated[int, Path(ge=1920, le=2200)], week: Annotated[int, Path(ge=1, le=22)]
) -> Rescans:
    """Put a week's notes file, and rescan the games in it."""
    return await service.put_week_notes(runtime_of(request), season, week, await body_of(request, WeekNotes))


@router.get("/changes", response_model=FeedPage[Change], openapi_extra=documents(query=ChangeQuery))
async def poll_changes(request: Request) -> Response:
    """Official findings added, changed and withdrawn, oldest first, with the reason. It never skips or repeats one."""
    query = query_of(request, ChangeQuery)
    return StoredJson((await follow_changes(runtime_of(request), query, query.after).next(query.wait)).json())


@router.get(
    "/changes/stream",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {"schema": {"type": "string"}}}}},
    openapi_extra=documents(query=ChangeStreamQuery),
)
async def stream_changes(request: Request, last_event_id: Annotated[str | None, Header()] = None) -> Response:
    """The changes as server-sent events. It resumes from `Last-Event-ID`."""
    query = query_of(request, ChangeStreamQuery)
    return await event_stream(follow_changes(runtime_of(request), query, last_event_id or query.after))
