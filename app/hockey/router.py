"""Handlers import the services that need polars, so that the API starts without it."""

from fastapi import APIRouter, Request, Response

from app.hockey import runs
from app.hockey.asking import BreakoutRequest
from app.hockey.schemas import ActionRecord, GradedCall, LoadResult, Ranking, RunSummary
from app.hockey.vocabulary import MAX_FILE_BYTES, today
from app.paging import Filters, Page
from app.web.requests import bytes_of, documents, optional_body_of, query_of, runtime_of
from app.web.responses import StoredJson

router = APIRouter(prefix="/v1/hockey", tags=["hockey"])

_EXAMPLE = {"position": ["C"], "ownership_threshold": 50, "roster": ["Connor McDavid"], "sort": "expected_points"}
_CSV = {"requestBody": {"required": True, "content": {"text/csv": {"schema": {"type": "string"}}}}}


@router.post(
    "/breakouts",
    status_code=201,
    response_model=Ranking,
    openapi_extra=documents(body=BreakoutRequest, example=_EXAMPLE),
)
async def rank_breakouts(request: Request) -> Response:
    """Rank the skaters that a manager could add, best first, and store the run."""
    query_of(request, Filters)  # an option put in the query would be ignored unseen
    question = await optional_body_of(request, BreakoutRequest)
    from app.hockey.service import breakouts

    ranking, body = await breakouts(runtime_of(request), question)
    return StoredJson(body, 201, {"Location": f"{router.prefix}/breakouts/{ranking.id}"})


@router.get("/breakouts", openapi_extra=documents(query=runs.RunQuery))
async def list_breakout_runs(request: Request) -> Page[RunSummary]:
    """Past runs, newest first."""
    return await runs.list_runs(runtime_of(request), query_of(request, runs.RunQuery))


@router.get("/breakouts/{run_id}", response_model=Ranking)
async def get_breakout_run(request: Request, run_id: str) -> Response:
    """A run, exactly as it was first given."""
    return StoredJson(await runs.read_run(runtime_of(request), run_id))


@router.get("/breakouts/{run_id}/grades")
async def get_breakout_grades(request: Request, run_id: str) -> Page[GradedCall]:
    """What each of a run's skaters earned in its 14 days."""
    return await runs.run_grades(runtime_of(request), run_id)


@router.get("/records")
async def list_hockey_records(request: Request) -> Page[ActionRecord]:
    """Each action's record."""
    query_of(request, Filters)
    from app.hockey.grades import records

    return Page(items=await records(runtime_of(request), today()))


@router.post("/imports", status_code=201, openapi_extra=_CSV)
async def import_hockey_games(request: Request) -> LoadResult:
    """Store a CSV file of skaters' games, or a schedule, of up to 32 MB. A failed import stores nothing."""
    content = await bytes_of(request, MAX_FILE_BYTES)
    from app.hockey.importing import import_files

    return await import_files(runtime_of(request), [("body", content)])
