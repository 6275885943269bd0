"""What both weather providers share: hourly readings, and how the hours of a game become one forecast. Pure."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import ValidationError

from app.nfl.context import Weather
from app.sources.fetch import SourceError

Provider = Literal["nws", "open_meteo"]
Precipitation = Literal["rain", "snow", "none"]
HOUR = timedelta(hours=1)
GAME_LENGTH = timedelta(hours=3, minutes=15)
MAX_REPLY_BYTES = 2_000_000


class Hour(NamedTuple):
    start: datetime
    temperature: float | None  # °F
    wind_mph: float | None
    precipitation_chance: float | None  # percent
    precipitation_type: Precipitation | None


class Forecast(NamedTuple):
    provider: Provider
    issued_at: datetime | None
    temperature: float | None  # °F, the mean of the game's hours
    wind_mph: float | None  # sustained, the mean of the game's hours
    precipitation_chance: float | None  # percent, the highest of the game's hours
    precipitation_type: Precipitation | None


def game_hours(kickoff: datetime) -> list[datetime]:
    """The start of each hour in which the game is being played."""
    first = kickoff.replace(minute=0, second=0, microsecond=0)
    return [first + HOUR * number for number in range(-((first - kickoff - GAME_LENGTH) // HOUR))]


def summarise(provider: Provider, issued_at: datetime | None, hours: Iterable[Hour], kickoff: datetime) -> Forecast:
    """One forecast from the hours of the game, all of which must be there. A bad reading is left out."""
    by_start = {hour.start: hour for hour in hours}
    if missing := [start for start in game_hours(kickoff) if start not in by_start]:
        raise SourceError(f"the {provider} forecast does not cover the game's hour of {missing[0]:%Y-%m-%d %H:%M} UTC")
    game = [by_start[start] for start in game_hours(kickoff)]

    def across(field: str, combine: Callable[[list[float]], float]) -> float | None:
        values = [getattr(hour, field) for hour in game if _in_range(field, getattr(hour, field))]
        return round(combine(values), 1) if values else None

    temperature, wind_mph = across("temperature", fmean), across("wind_mph", fmean)
    chance = across("precipitation_chance", max)
    if temperature is None and wind_mph is None and chance is None:
        raise SourceError(f"the {provider} forecast has no usable value for the hours of the game")
    return Forecast(provider, issued_at, temperature, wind_mph, chance, _precipitation(game))


def _in_range(field: str, value: float | None) -> bool:
    try:
        Weather.model_validate({field: value})
    except ValidationError:
        return False
    return value is not None


def _precipitation(game: list[Hour]) -> Precipitation | None:
    """The type of the likeliest wet hour; snow where rain is just as likely."""
    if wet := [hour for hour in game if hour.precipitation_type in ("rain", "snow")]:
        likeliest = max(wet, key=lambda hour: (hour.precipitation_chance or 0, hour.precipitation_type == "snow"))
        return likeliest.precipitation_type
    return "none" if all(hour.precipitation_type for hour in game) else None
