from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from fastapi.responses import StreamingResponse

from app.agents.registry import AnyFinding
from app.db.ledger import read_head
from app.findings import export, service
from app.findings.schemas import ExportQuery, FeedQuery, FindingQuery, StreamQuery
from app.paging import FeedPage, Page
from app.web.requests import documents, query_of, runtime_of
from app.web.responses import StoredJson, event_stream

router = APIRouter(prefix="/v1/findings", tags=["findings"])
_TEXT = {"schema": {"type": "string"}}


class FindingPage(Page[AnyFinding]):
    pass


class FindingFeed(FeedPage[AnyFinding]):
    pass


@router.get("", response_model=FindingPage, openapi_extra=documents(query=FindingQuery))
async def list_findings(request: Request) -> Response:
    """Stored findings, newest first."""
    batch = await service.list_findings(runtime_of(request), query_of(request, FindingQuery))
    return StoredJson(batch.json())


@router.get("/feed", response_model=FindingFeed, openapi_extra=documents(query=FeedQuery))
async def poll_findings(request: Request) -> Response:
    """Findings oldest first, in the order that they were committed. It never skips or repeats one."""
    query = query_of(request, FeedQuery)
    batch = await service.follow_findings(runtime_of(request), query, query.after).next(query.wait)
    return StoredJson(batch.json())


@router.get(
    "/stream",
    response_class=StreamingResponse,  # given EventSourceResponse, FastAPI would take the route for a generator
    responses={200: {"content": {"text/event-stream": _TEXT}}},
    openapi_extra=documents(query=StreamQuery),
)
async def stream_findings(request: Request, last_event_id: Annotated[str | None, Header()] = None) -> Response:
    """The feed as server-sent events, one finding each. It resumes from `Last-Event-ID`."""
    query = query_of(request, StreamQuery)
    feed = service.follow_findings(runtime_of(request), query, last_event_id or query.after)
    return await event_stream(feed)


@router.get(
    "/export",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": _TEXT, "application/x-ndjson": {}}}},
    openapi_extra=documents(query=ExportQuery),
)
async def export_findings(request: Request) -> Response:
    """Every finding that matches, newest first."""
    runtime, query = runtime_of(request), query_of(request, ExportQuery)
    pages = service.all_findings(runtime, query, (await read_head(runtime.pool)).position)
    write, kind = (export.as_csv, "text/csv") if query.format == "csv" else (export.as_ndjson, "application/x-ndjson")
    headers = {"Content-Disposition": f'attachment; filename="findings.{query.format}"'}
    return StreamingResponse(write(pages), media_type=kind, headers=headers)


@router.get("/{finding_id}", response_model=AnyFinding)
async def get_finding(request: Request, finding_id: str) -> Response:
    return StoredJson(await service.get_finding(runtime_of(request), finding_id))
