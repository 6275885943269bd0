"""Names and figures as people say them. Each of FILTERS is a filter in every template."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from markupsafe import Markup, escape

from app import clock
from app.agents.registry import AGENTS
from app.nfl.context import Weather
from app.nfl.findings import Check
from app.nfl.implications import MARKET_OF, in_words
from app.nfl.teams import TEAMS
from app.words import capital

DASH = "–"
_NAMES = {
    "hb": "Running back",
    "qb": "Quarterback",
    "wr": "Wide receiver",
    "te": "Tight end",
    "epa": "Efficiency",
    "wind_mph": "Wind (mph)",
    "passing_interceptions": "Interceptions thrown",
    "sacks_suffered": "Sacks taken",
    "def_sacks": "Sacks made",
    "fg_made": "Field goals",
    "attempts": "Pass attempts",
    "total": "Game total",
    "margin": "Home margin",
    "games_in_window": "Recent games",
    "targets_sample": "Targets this season",
    "too_few": "Too few bets",
    "no_edge": "No proven edge",
}
_WORDS = {
    **{word: word.upper() for word in ("qb", "wr", "te", "rb", "epa")},
    **{"hb": "RB", "td": "touchdown", "tds": "touchdowns", "pct": "share", "l4": "(last 4)", "oline": "O-line"},
    **{"min": "minimum", "max": "maximum", "avg": "average", "def": "defensive"},
}
_FIELD_NAME = re.compile(r"`(\w+)`|\b([a-z]+(?:_[a-z0-9]+)+)\b")
_OPERATORS = {"gte": "at least", "lte": "at most", "gt": "above", "lt": "below", "in": "one of"}
_ROUNDS = {"WC": "Wild card", "DIV": "Divisional round", "CON": "Conference finals", "SB": "Super Bowl"}
_TIME_FORMATS = {"full": "%a %b %d, %H:%M UTC", "time": "%H:%M UTC", "date": "%b %d, %Y"}


@lru_cache(maxsize=2048)
def label(name: str) -> str:
    """Any name from the API: `target_share_l4` is "Target share (last 4)"."""
    if name in MARKET_OF:
        return in_words(name)
    return _NAMES.get(name) or capital(" ".join(_WORDS.get(word, word) for word in name.split("_")))


def plain(sentence: str) -> str:
    """One of our own sentences, with the field names in it spelled out."""

    def spelled(found: re.Match[str]) -> str:
        words = label(found[1] or found[2])
        return words if words[:2].isupper() else words[0].lower() + words[1:]

    agent, colon, rest = sentence.partition(": ")
    sentence = f"{label(agent)}{colon}{rest}" if agent in AGENTS else sentence
    return capital(_FIELD_NAME.sub(spelled, sentence).replace("`", ""))


def with_code(sentence: str) -> Markup:
    """A message whose commands stand between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def position_of(implication: str) -> str:
    return MARKET_OF[implication].position or ""


def number(value: Any, places: int | None = None, sign: str = "") -> str:
    if value is None or isinstance(value, str):
        return value or DASH
    text = f"{round(value, 3):{sign}z,g}" if places is None else f"{value:{sign}z,.{places}f}"
    return text.replace("-", "−")


def percent(rate: float | None, places: int = 0, sign: str = "") -> str:
    return DASH if rate is None else f"{number(rate * 100, places, sign)}%"


def odds(american: int | None) -> str:
    return number(american, 0, "+").replace(",", "")


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def check(compared: Check) -> str:
    """ "Wind (mph) 17, needs at least 15"."""
    key, needed = compared["key"], compared["value"]
    is_share = any(word in key for word in ("share", "pct", "participation", "rate")) and "rank" not in key

    def said(value: Any) -> str:
        return f"{number(round(value * 100, 1))}%" if is_share and not isinstance(value, str) else number(value)

    wanted = ", ".join(needed) if isinstance(needed, list) else said(needed)
    return f"{label(key)}: {said(compared['observed'])} (needs {_OPERATORS[compared['operator']]} {wanted})"


def when(moment: datetime, style: str = "full") -> Markup:
    """In UTC, until the page's script rewrites it in the reader's own time zone."""
    moment = moment.astimezone(UTC)
    element = Markup('<time datetime="{}" data-style="{}">{}</time>')
    return element.format(moment.isoformat(timespec="seconds"), style, moment.strftime(_TIME_FORMATS[style]))


def ago(moment: datetime) -> str:
    minutes = int((clock.now() - moment).total_seconds() // 60)
    if minutes < 1:
        return "just now"
    if minutes < 60:
        return f"{minutes} min ago"
    return f"{count(minutes // 60, 'hour') if minutes < 48 * 60 else count(minutes // 1440, 'day')} ago"


def nickname(code: str) -> str:
    return TEAMS[code].nickname if code in TEAMS else code


def week_name(week: int, game_type: str | None = None) -> str:
    return _ROUNDS.get(game_type or "", f"Week {week}")


def conditions(weather: Weather | None) -> str:
    if weather and weather.indoor:
        return "Indoors"
    kind, chance = weather.precipitation() if weather else (None, None)
    parts = weather and [
        weather.temperature is not None and f"{number(weather.temperature, 0)} °F",
        weather.wind_mph is not None and f"wind {weather.wind_mph:.0f} mph",
        chance and f"{chance:.0f}% {kind if kind in ('rain', 'snow') else 'precipitation'}",
    ]
    return capital(", ".join(part for part in parts or () if isinstance(part, str)))


_FILTERS: list[Callable[..., Any]] = [
    *(label, capital, plain, position_of, number, percent, odds, check, when, ago, nickname, week_name, conditions)
]
FILTERS = {each.__name__: each for each in _FILTERS} | {"counted": count, "with_code": with_code}
