from uuid import UUID

from fastapi import APIRouter, Request, Response

from app.forecasts import gradings, prices, service, store
from app.forecasts.jobs import defer_if_unfitted
from app.forecasts.prices import Price, PriceRequest
from app.forecasts.schemas import Forecast
from app.forecasts.scorecards import Accuracy, AccuracyQuery, Grading
from app.forecasts.service import ForecastRequest
from app.forecasts.store import ForecastQuery
from app.games.schedule import get_game
from app.jobs.schemas import Accepted
from app.paging import Page
from app.web.requests import body_of, documents, optional_body_of, query_of, runtime_of
from app.web.responses import StoredJson

router = APIRouter(prefix="/v1", tags=["forecasts"])
_PRICE = {"game_id": "2025_07_ATL_SF", "player": "Bijan Robinson", "stat": "rushing_yards", "line": 84.5}


@router.post(
    "/games/{game_id}/forecasts",
    status_code=201,
    response_model=Forecast,
    responses={
        200: {"model": Forecast, "description": "Nothing has changed, so this is the standing version."},
        202: {"model": Accepted, "description": "With `Prefer: respond-async`: ask again when this job is done."},
    },
    openapi_extra=documents(body=ForecastRequest, example={"injuries": {"SF": ["Kittle OUT"]}}),
)
async def create_forecast(request: Request, game_id: str) -> Response:
    """Bring a game's official forecast up to date. With what-if injuries, make an unofficial one.

    If its model is not fitted yet, the reply waits for the fit, which can take a minute. With the header
    `Prefer: respond-async` and no `as_of`, it is instead a 202 that names the job.
    """
    runtime, given = runtime_of(request), await optional_body_of(request, ForecastRequest)
    game = await get_game(runtime, game_id)
    is_hurried = "respond-async" in request.headers.get("prefer", "").lower() and not given.as_of
    if is_hurried and (job_id := await defer_if_unfitted(runtime, game)):
        return StoredJson(Accepted(job_id=job_id).model_dump_json().encode(), 202, {"Location": f"/v1/jobs/{job_id}"})
    stored = await service.forecast_game(runtime, game, given)
    return StoredJson(stored.json, 201 if stored.is_new else 200)


@router.get("/games/{game_id}/forecasts", response_model=Page[Forecast], openapi_extra=documents(query=ForecastQuery))
async def list_forecasts(request: Request, game_id: str) -> Response:
    """A game's official versions, newest first."""
    runtime, query = runtime_of(request), query_of(request, ForecastQuery)
    return StoredJson((await store.page(runtime, await get_game(runtime, game_id), query)).json())


@router.get("/games/{game_id}/forecasts/grades")
async def list_forecast_grades(request: Request, game_id: str) -> Page[Grading]:
    """The earliest and the last pregame version, each beside what happened."""
    runtime = runtime_of(request)
    return Page(items=await gradings.gradings_of(runtime, await get_game(runtime, game_id)), next_cursor=None)


@router.get("/forecasts/accuracy", openapi_extra=documents(query=AccuracyQuery))
async def get_forecast_accuracy(request: Request) -> Page[Accuracy]:
    """Errors and calibration by stat, beside the market's and a plain average's."""
    return Page(items=await gradings.accuracy(runtime_of(request), query_of(request, AccuracyQuery)), next_cursor=None)


@router.get("/forecasts/{forecast_id}", response_model=Forecast)
async def get_forecast(request: Request, forecast_id: UUID) -> Response:
    """One forecast, official or not."""
    return StoredJson((await store.by_id(runtime_of(request), forecast_id)).json)


@router.post("/prices", openapi_extra=documents(body=PriceRequest, example=_PRICE))
async def price_line(request: Request) -> Price:
    """The chance of over, under and push at any line, with fair odds and the expected value of a price.

    With no `forecast_id` it brings the official forecast up to date first, and so can wait for a model to be fitted.
    """
    return await prices.price(runtime_of(request), await body_of(request, PriceRequest))
