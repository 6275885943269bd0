from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response

from app.auth import tokens
from app.errors import Unauthenticated
from app.games.schedule import get_game
from app.paging import Page
from app.reports import grades, publish, runs, service, store
from app.reports.diff import diff
from app.reports.draft import ReportDraft, json_schema
from app.reports.packet import Packet
from app.reports.schemas import (
    Postgame,
    Report,
    ReportAccuracy,
    ReportAccuracyQuery,
    ReportDiff,
    ReportDiffQuery,
    ReportEvidence,
    ReportQuery,
    ReportRun,
    ReportToken,
    RunRequest,
    TokenRequest,
)
from app.web.requests import bytes_of, documents, optional_body_of, query_of, runtime_of
from app.web.responses import StoredJson

router = APIRouter(prefix="/v1", tags=["reports"])


@router.post("/games/{game_id}/reports", status_code=202, openapi_extra=documents(body=RunRequest, example={}))
async def start_report(request: Request, response: Response, game_id: str) -> ReportRun:
    """Start a run, and follow it at `Location`. With no model configured, code writes the report."""
    runtime, given = runtime_of(request), await optional_body_of(request, RunRequest)
    run = await service.start_run(runtime, await get_game(runtime, game_id), use_model=given.use_model)
    response.headers["Location"] = f"/v1/report-runs/{run.id}"
    return run


@router.get("/games/{game_id}/reports", response_model=Page[Report], openapi_extra=documents(query=ReportQuery))
async def list_reports(request: Request, game_id: str) -> Response:
    """A game's published versions, newest first."""
    runtime, query = runtime_of(request), query_of(request, ReportQuery)
    return StoredJson((await store.page(runtime, await get_game(runtime, game_id), query)).json())


@router.get("/games/{game_id}/reports/grades")
async def list_postgame_reports(request: Request, game_id: str) -> Page[Postgame]:
    """Each author's earliest and last pregame version, beside what happened."""
    runtime = runtime_of(request)
    return Page(items=await grades.postgames_of(runtime, (await get_game(runtime, game_id)).game_id), next_cursor=None)


@router.post(
    "/games/{game_id}/report-tokens",
    status_code=201,
    openapi_extra=documents(body=TokenRequest, example={"agent": "my-agent"}),
)
async def create_report_token(request: Request, response: Response, game_id: str) -> ReportToken:
    """A research packet for an outside agent, and a token that can publish one report from it."""
    runtime, given = runtime_of(request), await optional_body_of(request, TokenRequest)
    response.headers["Cache-Control"] = "no-store"
    return await service.invite(runtime, await get_game(runtime, game_id), given.agent)


@router.post("/reports", status_code=201, openapi_extra=documents(body=ReportDraft))
async def publish_report(request: Request, response: Response) -> Report:
    """Publish with a report token in place of a key. A rejected draft leaves the token unspent."""
    runtime, token = runtime_of(request), tokens.token_in(request.headers.get("authorization", ""))
    if token is None:
        raise Unauthenticated(f"Publishing needs a report token. {tokens.HOW_TO_GET_ONE}", code="token_required")
    await publish.permit_for(runtime, token)  # before a stranger's body is read
    report = await publish.publish(runtime, token, await bytes_of(request))
    response.headers["Location"] = f"/v1/reports/{report.id}"
    return report


@router.get("/reports/schema")
async def get_report_schema() -> dict[str, Any]:
    """The JSON Schema of what an author writes."""
    return json_schema()


@router.get("/reports/accuracy", openapi_extra=documents(query=ReportAccuracyQuery))
async def get_report_accuracy(request: Request) -> Page[ReportAccuracy]:
    """Each author's errors by stat, beside the statistical forecast's on the same figures."""
    items = await grades.accuracy(runtime_of(request), query_of(request, ReportAccuracyQuery))
    return Page(items=items, next_cursor=None)


@router.get("/reports/{report_id}", response_model=Report)
async def get_report(request: Request, report_id: UUID) -> Response:
    """One version. Its body never changes."""
    return StoredJson(await store.json_by_id(runtime_of(request), report_id))


@router.get("/reports/{report_id}/evidence")
async def get_report_evidence(request: Request, report_id: UUID) -> ReportEvidence:
    """Its packet, and each search and page as its model was shown them."""
    runtime = runtime_of(request)
    return await service.evidence_of(runtime, await store.by_id(runtime, report_id))


@router.get("/reports/{report_id}/diff", openapi_extra=documents(query=ReportDiffQuery))
async def diff_reports(request: Request, report_id: UUID) -> ReportDiff:
    """What changed from another version of the same game's report."""
    runtime, against = runtime_of(request), query_of(request, ReportDiffQuery).against
    report = await store.by_id(runtime, report_id)
    return diff(report, await store.compared_with(runtime, report, against))


@router.get("/report-runs/{run_id}")
async def get_report_run(request: Request, run_id: UUID) -> ReportRun:
    """A run's status, its usage and its steps, whether or not it published."""
    return await runs.get_run(runtime_of(request), run_id)


@router.get("/report-packets/{packet_id}")
async def get_report_packet(request: Request, packet_id: UUID) -> Packet:
    """A research packet, as it was saved."""
    return await store.packet_by_id(runtime_of(request), packet_id)
