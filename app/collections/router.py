from fastapi import APIRouter, Request, Response

from app.collections import questions, service
from app.collections.schemas import (
    CatalogueEntry,
    Collection,
    CollectionQuery,
    CollectionSummary,
    OpenQuestion,
    Plan,
    QuestionQuery,
)
from app.paging import Page, Paged
from app.web.requests import body_of, documents, query_of, runtime_of

router = APIRouter(prefix="/v1", tags=["collections"])
_PLAN = {"tasks": [{"matchup": "ATL @ SF"}, {"player": "Bijan Robinson", "metrics": ["rushing_yards", "snap_pct_l4"]}]}


@router.post("/collections", status_code=202, openapi_extra=documents(body=Plan, example=_PLAN))
async def start_collection(request: Request, response: Response) -> Collection:
    """Collect metrics of games, teams and players in the background."""
    collection = await service.start(runtime_of(request), await body_of(request, Plan))
    response.headers["Location"] = f"/v1/collections/{collection.id}"
    return collection


@router.get("/collections", openapi_extra=documents(query=Paged))
async def list_collections(request: Request) -> Page[CollectionSummary]:
    """Newest first."""
    return await service.list_collections(runtime_of(request), query_of(request, Paged))


@router.get("/collections/catalogue")
async def list_metrics() -> Page[CatalogueEntry]:
    """Every metric that a task can ask for."""
    return await service.list_metrics()


@router.get("/collections/{collection_id}", openapi_extra=documents(query=CollectionQuery))
async def get_collection(request: Request, collection_id: str) -> Collection:
    """A collection's progress, with the results and questions so far."""
    return await service.get_collection(runtime_of(request), collection_id, query_of(request, CollectionQuery).wait)


@router.get("/questions", openapi_extra=documents(query=QuestionQuery))
async def list_questions(request: Request) -> Page[OpenQuestion]:
    """The open questions of all collections, by priority and then newest first."""
    return await questions.list_questions(runtime_of(request), query_of(request, QuestionQuery))
