"""The Odds API v4. The key travels in the query string, so no message here quotes a URL's query or a reply's body."""

import re
from typing import Annotated, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, Field, RootModel

from app.errors import SetupError
from app.inputs import Moment, Name
from app.settings import Settings
from app.sources.fetch import SourceError, fetch
from app.sources.replies import read_reply

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
REGION = "us"  # each region multiplies the cost
TIMEOUT_S = 30
MAX_REPLY_BYTES = 20_000_000
_ADVICE = {
    "OUT_OF_USAGE_CREDITS": "the key's credits for this month are spent",
    "INVALID_KEY": "it does not know the key; check PRESSBOX_ODDS_API_KEY",
    "DEACTIVATED_KEY": "the key's subscription has ended",
    "INVALID_MARKET": "it does not know a market; check PRESSBOX_ODDS_API_MARKETS",
    "EXCEEDED_FREQ_LIMIT": "it limits the rate of requests; try again in a moment",
}


class Outcome(BaseModel):
    name: Name  # Over, Under, Yes, No, or a team
    description: Name | None = None  # the player, or the team of a team total
    price: float
    point: float | None = None


class Market(BaseModel):
    key: Name
    last_update: Moment | None = None
    outcomes: list[Outcome] = []


class Bookmaker(BaseModel):
    key: Name
    last_update: Moment | None = None
    markets: list[Market] = []


class Event(BaseModel):
    id: Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]  # it goes into a path
    commence_time: Moment
    home_team: str | None = None
    away_team: str | None = None
    bookmakers: list[Bookmaker] = []


class Answer(NamedTuple, Generic[T]):
    body: T
    cost: int | None  # in credits
    remaining: int | None


async def upcoming_events(settings: Settings) -> Answer[list[Event]]:
    """Costs nothing."""
    events, cost, remaining = await _get(settings, "events", RootModel[list[Event]], {}, attempts=3)
    return Answer(events.root, cost, remaining)


async def event_odds(settings: Settings, event_id: str) -> Answer[Event]:
    """Costs up to a credit for each market. It is tried once, since a reply that was lost may have been charged."""
    params = {"regions": REGION, "markets": ",".join(settings.odds_api_markets), "oddsFormat": "american"}
    return await _get(settings, f"events/{event_id}/odds", Event, params, attempts=1)


async def _get(settings: Settings, path: str, shape: type[M], params: dict[str, str], attempts: int) -> Answer[M]:
    if settings.odds_api_key is None:
        raise SetupError("Set PRESSBOX_ODDS_API_KEY to fetch lines from The Odds API, or import them from a file.")
    try:
        reply = await fetch(
            settings,
            f"{settings.odds_api_url}/v4/sports/americanfootball_nfl/{path}",
            params=params | {"apiKey": settings.odds_api_key.get_secret_value().strip()},
            timeout_s=TIMEOUT_S,
            max_bytes=MAX_REPLY_BYTES,
            attempts=attempts,
        )
    except SourceError as error:
        advice = next((f": {text} ({code})" for code, text in _ADVICE.items() if code.encode() in error.body), "")
        raise SourceError(f"The Odds API: {error.detail}{advice}", http_status=error.http_status) from None
    body = read_reply(shape, reply.content, "The Odds API")
    return Answer(body, *(_credits(reply.headers.get(f"x-requests-{name}", "")) for name in ("last", "remaining")))


def _credits(header: str) -> int | None:
    return int(count[1]) if (count := re.fullmatch(r"(-?[0-9]{1,9})(?:\.[0-9]+)?", header)) else None
