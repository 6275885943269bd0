"""The chance of over, under and push at any line, and what a price on it is worth."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, WithJsonSchema, model_validator

from app.errors import InvalidInput
from app.forecasts import service, store
from app.forecasts.pricing import MODEL_WEIGHT, Anchor, Side, anchored, one_sided_chance, side_of
from app.forecasts.schemas import GAME, GAME_STATS, Absence, Distribution, Forecast, PlayerForecast
from app.games.schedule import get_game
from app.inputs import Name, Strict, unknown_choice
from app.lines.prices import PRICE_FORMS, check_pair, read_price
from app.lines.quotes import Quote, lines_of_game, over_probability
from app.lines.stats import wager_named
from app.nfl.names import match_name
from app.nfl.teams import TeamCode
from app.runtime import Runtime

LEAST_EDGE = 0.02  # of the stake. The weight given to the model is not known well enough to trust less.


def _price(given: Any) -> Any:
    return read_price(str(given).strip()[:100]) if isinstance(given, str | int | float) else given


Odds = Annotated[int, BeforeValidator(_price), WithJsonSchema({"type": ["number", "string"]})]


class PriceRequest(Strict):
    game_id: Name
    stat: Name = Field(description="Any name that a lines file may use. `margin` is home minus away.")
    player_id: Name | None = None
    player: Name | None = Field(None, description="A name, instead of `player_id`.")
    team: TeamCode | None = Field(None, description="For a team's stat.")
    line: float | None = Field(None, ge=-1000, le=1000, description="Left out: the stored line, with its prices.")
    over_odds: Odds | None = Field(
        None, validation_alias=AliasChoices("over_odds", "over_price"), description=PRICE_FORMS
    )
    under_odds: Odds | None = Field(
        None, validation_alias=AliasChoices("under_odds", "under_price"), description=PRICE_FORMS
    )
    forecast_id: UUID | None = Field(None, description="Left out: the official forecast, brought up to date.")

    @model_validator(mode="after")
    def _is_one_market(self) -> "PriceRequest":
        check_pair((self.over_odds, self.under_odds))
        return self


class Split(BaseModel):
    over: float
    under: float
    push: float


class Price(Split):
    """A player's chances are given that he plays, as books void his props when he does not."""

    game_id: str
    forecast_id: UUID
    version: int | None
    team: str | None
    player_id: str | None
    player: str | None
    chance_to_play: float | None
    stat: str
    line: float
    mean: float
    median: int
    model: Split = Field(description="The forecast's own chances, before any move toward the market.")
    market: Anchor | None = Field(description="The quote that the chances were moved toward.")
    model_weight: float = Field(description="The forecast's share in the chances. It is 1 with no quote.")
    sides: dict[Literal["over", "under"], Side]
    verdict: Literal["over", "under", "no_edge", "no_price"]


async def price(runtime: Runtime, request: PriceRequest) -> Price:
    game = await get_game(runtime, request.game_id)
    stat, implied_line = _stat(request)
    if request.forecast_id:
        forecast = (await store.by_id(runtime, request.forecast_id)).forecast
        if forecast.game_id != game.game_id:
            raise InvalidInput.at("forecast_id", f"it is a forecast of {forecast.game_id}, not {game.game_id}")
    else:
        forecast = (await service.forecast_game(runtime, game)).forecast
    subject, who, distribution = _subject(forecast, request, stat)
    quote = (await lines_of_game(runtime, game.game_id)).get((subject, stat))
    line = next((each for each in (request.line, implied_line, quote and quote["line"]) if each is not None), None)
    if line is None:
        raise InvalidInput.at("line", f"no line is stored for this {stat}, so give one")
    odds = (request.over_odds, request.under_odds)
    anchor = _anchor(line, odds, quote)
    if odds == (None, None) and quote and quote["line"] == line:
        odds = (quote["over_price"], quote["under_price"])
    over, under, push = anchored(distribution, line, anchor)
    sides = {"over": side_of(over, push, odds[0]), "under": side_of(under, push, odds[1])}
    worth = {name: side.expected_value for name, side in sides.items() if side.expected_value is not None}
    best = max(worth, key=worth.__getitem__, default=None)
    return Price.model_validate(
        dict.fromkeys(("team", "player_id", "player", "chance_to_play"))
        | who
        | {"game_id": game.game_id, "forecast_id": forecast.id, "version": forecast.version}
        | {"stat": stat, "line": line, "mean": distribution.mean, "median": distribution.median}
        | {"over": over, "under": under, "push": push, "model": anchored(distribution, line, None)._asdict()}
        | {"market": anchor, "model_weight": MODEL_WEIGHT if anchor else 1, "sides": sides}
        | {"verdict": "no_price" if best is None else best if worth[best] >= LEAST_EDGE else "no_edge"}
    )


def _stat(request: PriceRequest) -> tuple[str, float | None]:
    try:
        wager = wager_named(request.stat)
    except ValueError as error:
        raise InvalidInput.at("stat", str(error)) from None
    if wager.for_team or wager.stat == "home_win":  # their signs depend on the side, which a line here does not name
        raise InvalidInput.at("stat", "price it as `margin`, home minus away: over 0 is a home win, over 3 is home -3")
    return wager.stat, wager.line


def _subject(forecast: Forecast, request: PriceRequest, stat: str) -> tuple[str, dict[str, Any], Distribution]:
    who: dict[str, Any] = {}
    if request.team and request.team not in (forecast.away_team, forecast.home_team):
        raise InvalidInput.at("team", f"{request.team} is not in {forecast.game_id}")
    if request.player_id or request.player:
        player = _player(forecast, request)
        subject, name = player.player_id, player.name
        who = {"team": player.team, "player_id": subject, "player": name, "chance_to_play": player.chance_to_play}
    elif request.team and stat not in GAME_STATS:
        subject = name = who["team"] = request.team
    elif request.team:
        raise InvalidInput.at("team", f"{stat} is the game's, so leave the team out. A team's score is `points`")
    else:
        subject, name = GAME, "the game as a whole (give player_id, player or team)"
    own = {key[1]: each for key, each in forecast.distributions().items() if key[0] == subject}
    if stat not in own:
        raise InvalidInput.at(
            "stat", f"no forecast for {name}: {unknown_choice('stat', stat, own)}", code="no_forecast"
        )
    return subject, who, own[stat]


def _player(forecast: Forecast, request: PriceRequest) -> PlayerForecast:
    field, given = ("player_id", request.player_id) if request.player_id else ("player", request.player or "")
    everyone: list[PlayerForecast | Absence] = [*forecast.players, *forecast.absent]
    everyone = [each for each in everyone if request.team in (None, each.team)]
    ids = [each.player_id for each in everyone]
    found = ids.index(given) if given in ids else match_name(given, [each.name for each in everyone])
    if found is None:
        reason = f"{given!r} is not one of the players forecast for {forecast.game_id}, or could be several of them"
        raise InvalidInput.at(field, reason, code="unknown_player")
    if isinstance(player := everyone[found], Absence):
        raise InvalidInput.at(field, f"{player.name} is {player.status}, so he has no forecast", code="no_forecast")
    return player


def _anchor(line: float, odds: tuple[int | None, int | None], quote: Quote | None) -> Anchor | None:
    """Two given prices say most of the market's view, then the stored quote, then one given price."""
    if (chance := over_probability(*odds)) is not None:
        return Anchor(line=line, over_probability=chance, source="request", book=None)
    if quote and (chance := one_sided_chance(quote["over_price"], quote["under_price"])) is not None:
        return Anchor(line=quote["line"], over_probability=chance, source=quote["source"], book=quote["book"])
    if (chance := one_sided_chance(*odds)) is not None:
        return Anchor(line=line, over_probability=chance, source="request", book=None)
    if quote and abs(quote["line"]) > 2:  # a bare line is about even, unless it is on something as rare as a touchdown
        return Anchor(line=quote["line"], over_probability=0.5, source=quote["source"], book=quote["book"])
    return None
