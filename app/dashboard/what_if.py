"""What would change if a player were out, or the wind were different."""

from typing import NamedTuple

from fastapi import Request, Response
from pydantic import Field

from app import clock
from app.dashboard.game import standing_forecast
from app.dashboard.rendering import form_of, page_router, picked, render
from app.errors import InvalidInput
from app.forecasts.jobs import defer_if_unfitted
from app.forecasts.schemas import Forecast, PlayerForecast
from app.forecasts.service import ForecastRequest, forecast_game
from app.games.schedule import get_game
from app.inputs import Name, Strict, read_fields
from app.nfl.context import Injury, InjuryEntry, Weather
from app.nfl.injury_lines import Status
from app.runtime import Runtime
from app.scans.agent_settings import in_force
from app.scans.assemble import Assembled, assemble
from app.scans.diff import compare
from app.scans.prepare import prepare
from app.scans.schemas import ScanRequest
from app.web.requests import runtime_of

router = page_router()
LEAST_SHIFT_YARDS = 2
MOST_SHIFTS = 8


class Supposed(Strict):
    out: list[Name] = Field(max_length=22)
    wind_mph: float | None = Field(None, ge=0, le=150)


class Shift(NamedTuple):
    player: PlayerForecast
    stat: str
    before: int | None
    after: int

    @property
    def size(self) -> int:
        return self.after - (self.before or 0)


async def _try_scan(runtime: Runtime, request: ScanRequest) -> Assembled:
    """It is not stored: history is for what was found, not for what was wondered about."""
    context, occasion = await prepare(runtime, request, clock.now())
    lineup = (await runtime.part(in_force).get()).lineup
    return await assemble(context, lineup, occasion, runtime.settings.agent_timeout_s)


def _shifts(before: Forecast, after: Forecast) -> list[Shift]:
    earlier, shifts = before.distributions(), []
    for player in after.players:
        was = earlier.get((player.player_id, stat := player.main_stat))
        shifts.append(Shift(player, stat, round(was.mean) if was else None, round(player.stats[stat].mean)))
    moved = [shift for shift in shifts if abs(shift.size) >= LEAST_SHIFT_YARDS]
    return sorted(moved, key=lambda shift: -abs(shift.size))[:MOST_SHIFTS]


@router.post("/games/{game_id}/what-if")
async def what_if(request: Request, game_id: str) -> Response:
    runtime, form = runtime_of(request), await form_of(request)
    game = await get_game(runtime, game_id)
    supposed = read_fields(Supposed, {"out": form.getlist("out")} | picked(form, "wind_mph"))
    if not supposed.out and supposed.wind_mph is None:
        raise InvalidInput("Choose a player to mark out, or give a wind speed.")
    # Set against a scan made now and not against the board, so that the supposition is the only difference.
    control = await _try_scan(runtime, ScanRequest(game_id=game.game_id))
    listed = {p.player_id: (team, p) for team, players in (control.context.players or {}).items() for p in players}
    injuries: dict[str, list[InjuryEntry]] = {}
    for player_id in (out := dict.fromkeys(supposed.out)):
        if player_id not in listed:
            raise InvalidInput.at("out", f"{player_id!r} is not one of this game's players")
        team, player = listed[player_id]
        injuries.setdefault(team, []).append(Injury(player=player.name, player_id=player_id, status=Status.OUT))
    weather = control.context.weather or Weather()
    windy = None if supposed.wind_mph is None else weather.model_copy(update={"wind_mph": supposed.wind_mph})
    trial = await _try_scan(runtime, ScanRequest(game_id=game.game_id, injuries=injuries or None, weather=windy))
    shifts, has_forecast = None, bool(injuries and await standing_forecast(runtime, game))
    if has_forecast and not await defer_if_unfitted(runtime, game):
        before = (await forecast_game(runtime, game)).forecast
        shifts = _shifts(before, (await forecast_game(runtime, game, ForecastRequest(injuries=injuries))).forecast)
    return render(
        request,
        "what_if.html",
        game=game,
        out=[listed[player_id][1].name for player_id in out],
        wind_mph=supposed.wind_mph,
        indoor=weather.indoor,
        diff=compare(control.findings, trial.findings),
        shifts=shifts,
        has_forecast=has_forecast,
    )
