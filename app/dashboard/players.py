"""A player's forecasts, and the price of any line."""

from fastapi import Request, Response

from app.board.views import boards_of
from app.dashboard.game import graded, standing_forecast
from app.dashboard.outlooks import Outlook, Sheet
from app.dashboard.rendering import form_of, page_router, picked, render
from app.errors import Conflict, NotFound
from app.forecasts import prices
from app.forecasts.prices import PriceRequest
from app.forecasts.schemas import GAME, GAME_STATS
from app.games.schedule import get_game
from app.inputs import read_fields
from app.lines.quotes import lines_of_game
from app.web.requests import runtime_of

router = page_router()


@router.get("/games/{game_id}/players/{player_id}")
async def player_page(request: Request, game_id: str, player_id: str) -> Response:
    runtime = runtime_of(request)
    game = await get_game(runtime, game_id)
    forecast = await standing_forecast(runtime, game)
    player = next((each for each in forecast.players if each.player_id == player_id), None) if forecast else None
    if not (forecast and player):
        raise NotFound(f"{game.game_id} has no forecast for this player. He may have been ruled out.")
    (board,) = await boards_of(runtime, [game])
    quotes = await lines_of_game(runtime, game.game_id)
    sheet = Sheet(forecast, quotes, (await graded(runtime, game, board)).forecast)
    stats = sorted(player.stats, key=lambda stat: stat != player.main_stat)
    return render(request, "player.html", board=board, forecast=forecast, player=player, sheet=sheet, stats=stats)


@router.post("/games/{game_id}/prices")
async def price_line(request: Request, game_id: str) -> Response:
    """The form's `market` is a stat, after "player_id:ID:" or "team:CODE:" unless it is the game's."""
    runtime, form = runtime_of(request), await form_of(request)
    game = await get_game(runtime, game_id)
    whose, _, stat = form.get("market", "").rpartition(":")
    kind, _, subject = whose.partition(":")
    fields = picked({kind: subject}, "player_id", "team") | picked(form, "line", "over_odds", "under_odds")
    asked = read_fields(PriceRequest, fields | {"game_id": game.game_id, "stat": stat})
    # The forecast that the page shows, and by default the line that it draws.
    if (forecast := await standing_forecast(runtime, game)) is None:
        raise Conflict(f"{game.game_id} has no forecast yet. Make one from the game's page.")
    asked.forecast_id = forecast.id
    if asked.line is None and stat in GAME_STATS:
        quotes = await lines_of_game(runtime, game.game_id)
        asked.line = Sheet(forecast, quotes, None).of(GAME, stat).line
    price = await prices.price(runtime, asked)
    distribution = forecast.distributions()[price.player_id or price.team or GAME, price.stat]
    return render(request, "price.html", price=price, outlook=Outlook(price.stat, distribution, price.line))
