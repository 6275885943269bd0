"""The National Weather Service's hourly forecast: the United States only, about seven days ahead."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from statistics import fmean
from typing import Annotated, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from app import clock
from app.nfl.venues import Venue
from app.runtime import Runtime
from app.sources.fetch import Download, SourceError, fetch, public_form
from app.sources.replies import read_reply
from app.sources.weather_hours import MAX_REPLY_BYTES, Forecast, Hour, Precipitation, summarise

HORIZON = timedelta(days=7)
MAX_AGE = timedelta(hours=18)  # offices issue a forecast at least twice a day
MAX_CLOCK_SKEW = timedelta(hours=1)
GRID_LIFETIME = timedelta(days=1)  # a point's grid cell can change
_WIND = re.compile(r"(\d{1,3})(?: to (\d{1,3}))? mph")
_SNOW = re.compile("snow|sleet|flurries|blizzard|wintry")
_RAIN = re.compile("rain|shower|drizzle|thunder|t-storm")


class _Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Links(_Reply):
    forecast_hourly: Annotated[str, Field(pattern=r"/gridpoints/[A-Z]{3}/\d+,\d+/forecast/hourly$")]


class _Point(_Reply):
    properties: _Links


class _Percent(_Reply):
    unit_code: Literal["wmoUnit:percent", "unit:percent"]
    value: float | None = None


class _Period(_Reply):
    start_time: AwareDatetime
    temperature: float | None = None
    temperature_unit: Literal["F"]
    wind_speed: str | None = None
    probability_of_precipitation: _Percent | None = None
    short_forecast: str | None = None


class _Hourly(_Reply):
    update_time: AwareDatetime  # when the office issued it; `generatedAt` is only when the reply was rendered
    periods: list[_Period]


class _HourlyReply(_Reply):
    properties: _Hourly


class _Cell(NamedTuple):
    """A venue's cell of the forecast grid, with its last good forecast and the headers that ask for a newer one."""

    path: str
    expires_at: datetime
    hourly: _Hourly | None = None
    conditions: Mapping[str, str] | None = None


def _cells(_: Runtime) -> dict[Venue, _Cell]:
    return {}


async def forecast(runtime: Runtime, venue: Venue, kickoff: datetime) -> Forecast:
    cells, hourly = runtime.part(_cells), None
    known = cells.pop(venue, None)  # put back only on success, so that after any failure all is asked afresh
    if known and clock.now() < known.expires_at:
        try:
            cell, hourly = await _read(runtime, known)
        except SourceError as error:
            if error.http_status != 404:
                raise
    if hourly is None:
        cell, hourly = await _read(runtime, await _look_up(runtime, venue))
    cells[venue] = cell
    return summarise("nws", clock.as_utc(hourly.update_time), map(_hour, hourly.periods), kickoff)


async def _look_up(runtime: Runtime, venue: Venue) -> _Cell:
    download, shown = await _get(runtime, f"/points/{round(venue.latitude, 4)},{round(venue.longitude, 4)}")
    link = read_reply(_Point, download.content, shown).properties.forecast_hourly
    # Only the path: the host is always the configured one, whatever the reply names.
    return _Cell(link[link.rindex("/gridpoints/") :], clock.now() + GRID_LIFETIME)


async def _read(runtime: Runtime, cell: _Cell) -> tuple[_Cell, _Hourly]:
    download, shown = await _get(runtime, cell.path, cell.conditions)
    hourly = cell.hourly
    if hourly is None or download.content is not None:
        hourly = read_reply(_HourlyReply, download.content, shown).properties
        cell = cell._replace(hourly=hourly, conditions=download.conditions)
    if (age := clock.now() - hourly.update_time) > MAX_AGE:
        raise SourceError(f"{shown} sent a stale forecast, issued {age // timedelta(hours=1)} hours ago")
    if age < -MAX_CLOCK_SKEW:  # as in a replay, which must not see the future
        raise SourceError(f"{shown} sent a forecast issued at {hourly.update_time.isoformat()}, which is after now")
    return cell, hourly


async def _get(runtime: Runtime, path: str, conditions: Mapping[str, str] | None = None) -> tuple[Download, str]:
    url = runtime.settings.nws_url + path
    headers = {"Accept": "application/geo+json", **(conditions or {})}
    return await fetch(runtime.settings, url, headers=headers, max_bytes=MAX_REPLY_BYTES), public_form(url)


def _hour(period: _Period) -> Hour:
    wind = _WIND.fullmatch(period.wind_speed or "")
    return Hour(
        start=period.start_time,
        temperature=period.temperature,
        wind_mph=fmean(int(speed) for speed in wind.groups() if speed) if wind else None,
        precipitation_chance=period.probability_of_precipitation.value if period.probability_of_precipitation else None,
        precipitation_type=_precipitation(period.short_forecast or ""),
    )


def _precipitation(words: str) -> Precipitation | None:
    falling = words.lower().replace("blowing snow", "")  # which is already on the ground
    return "snow" if _SNOW.search(falling) else "rain" if _RAIN.search(falling) else "none" if words else None
