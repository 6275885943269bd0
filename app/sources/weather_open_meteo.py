"""Open-Meteo's hourly forecast: worldwide, for today and the next 15 days."""

from datetime import datetime, timedelta, timezone
from typing import Literal, Self

from pydantic import BaseModel, Field, NaiveDatetime, model_validator

from app.nfl.venues import Venue
from app.runtime import Runtime
from app.sources.fetch import fetch, public_form
from app.sources.replies import read_reply
from app.sources.weather_hours import (
    HOUR,
    MAX_REPLY_BYTES,
    Forecast,
    Hour,
    Precipitation,
    game_hours,
    summarise,
)

HORIZON = timedelta(days=14, hours=18)  # so that the game's last hour is within the 16 days, at any time of day
_FREEZING_F = 32
_LIKELY_PCT = 50
# WMO 4677 codes. Below 50 nothing is falling.
_FIRST_WET_CODE = 50
_SNOW_CODES = (71, 73, 75, 77, 85, 86)


class _Units(BaseModel):
    temperature_2m: Literal["°F"]
    wind_speed_10m: Literal["mp/h", "mph"]
    precipitation_probability: Literal["%", "undefined"]  # undefined, with null values, where no model gives it


class _Hourly(BaseModel):
    time: list[NaiveDatetime]
    temperature_2m: list[float | None]
    wind_speed_10m: list[float | None]
    precipitation_probability: list[float | None]
    weather_code: list[int | None]

    @model_validator(mode="after")
    def _one_value_an_hour(self) -> Self:
        if any(len(values) != len(self.time) for _, values in self):
            raise ValueError("the columns differ in length")
        return self


class _Reply(BaseModel):
    utc_offset_seconds: int = Field(gt=-86400, lt=86400)
    hourly_units: _Units
    hourly: _Hourly


async def forecast(runtime: Runtime, venue: Venue, kickoff: datetime) -> Forecast:
    url, hours = f"{runtime.settings.open_meteo_url}/v1/forecast", game_hours(kickoff)
    params: dict[str, str | float] = {
        "latitude": venue.latitude,
        "longitude": venue.longitude,
        "hourly": "temperature_2m,wind_speed_10m,precipitation_probability,weather_code",
        "temperature_unit": "fahrenheit",
        "wind_speed_unit": "mph",
        "timezone": "GMT",
        "start_date": hours[0].date().isoformat(),
        "end_date": (hours[-1] + HOUR).date().isoformat(),
    }
    download = await fetch(runtime.settings, url, params=params, max_bytes=MAX_REPLY_BYTES)
    return summarise("open_meteo", None, _hours(read_reply(_Reply, download.content, public_form(url))), kickoff)


def _hours(reply: _Reply) -> list[Hour]:
    """Temperature and wind are as of each time, but precipitation is for the hour before it."""
    zone, hourly = timezone(timedelta(seconds=reply.utc_offset_seconds)), reply.hourly
    return [
        Hour(start.replace(tzinfo=zone), temperature, wind_mph, chance, _precipitation(code, chance, temperature))
        for start, temperature, wind_mph, chance, code in zip(
            hourly.time,
            hourly.temperature_2m,
            hourly.wind_speed_10m,
            hourly.precipitation_probability[1:],
            hourly.weather_code[1:],
            strict=False,
        )
    ]


def _precipitation(code: int | None, chance: float | None, temperature: float | None) -> Precipitation | None:
    if code is not None and code >= _FIRST_WET_CODE:
        return "snow" if code in _SNOW_CODES else "rain"
    if (chance or 0) >= _LIKELY_PCT:  # the code is from one model run and the chance from many, so they can disagree
        return None if temperature is None else "snow" if temperature <= _FREEZING_F else "rain"
    return None if code is None else "none"
