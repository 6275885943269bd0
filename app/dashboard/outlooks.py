"""Forecasts as drawings: each a distribution, split at its line."""

from functools import lru_cache
from math import ceil, floor
from typing import NamedTuple

from markupsafe import Markup

from app.dashboard.charts import Axis, Layer, Mark, Point, Tone, chart
from app.dashboard.words import label, number, percent
from app.forecasts.schemas import GAME, Chances, Distribution, Forecast, PlayerForecast
from app.forecasts.scorecards import Grading
from app.lines.quotes import Lines

TAIL = 0.015  # the share left undrawn at each end
MOST_COLUMNS = 24
CURVE_STEPS = 36
LEADERS = 4  # a team's players who are shown at once
_RARE = ("touchdowns", "passing_interceptions")


class Outlook(NamedTuple):
    stat: str
    distribution: Distribution
    line: float | None = None
    actual: float | None = None
    player: PlayerForecast | None = None

    @property
    def chances(self) -> Chances | None:
        return None if self.line is None else self.distribution.chances(self.line)

    @property
    def chance_of_any(self) -> float | None:
        """Only for events so rare that a median, nearly always 0 or 1, says nothing."""
        return self.distribution.chances(0.5).over if self.stat in _RARE else None

    @property
    def figure(self) -> str:
        """The forecast as one number."""
        return number(self.distribution.median) if self.chance_of_any is None else percent(self.chance_of_any)

    def drawn(self, height_px: int = 104) -> Markup:
        return _drawn(self.stat, self.distribution.model_dump_json(), self.line, self.actual, height_px)


@lru_cache(maxsize=1024)
def _drawn(stat: str, distribution_json: str, line: float | None, actual: float | None, height_px: int) -> Markup:
    """Kept, since an open page asks for the same thirty drawings at every refresh."""
    spread = Distribution.model_validate_json(distribution_json)
    cumulative = list(zip(spread.values, spread.at_most, strict=True))
    shown: list[float] = [next(value for value, chance in cumulative if chance >= cut) for cut in (TAIL, 1 - TAIL)]
    shown += [each for each in (line, actual) if each is not None]
    low, high = floor(min(shown)), max(ceil(max(shown)), floor(min(shown)) + 2)
    is_count = high - low <= MOST_COLUMNS
    layers = (_columns if is_count else _curve)(spread, low, high, line)
    peak = max(value or 0 for layer in layers for _, value in layer.points)
    if actual is not None:
        layers.append(Layer("dots", [(actual, 0)], "ink"))
    mark = Mark(spread.median, f"Median {number(spread.median)}", "muted")
    if stat in _RARE:
        mark = Mark(0.5, f"{percent(spread.chances(0.5).over)} for one or more", "muted")
    mark = mark if line is None else Mark(line, f"Line {number(line)}")
    said = f"{label(stat)}: 80% of outcomes lie from {spread.p10:z.0f} to {spread.p90:z.0f}. {mark.text}."
    x = Axis(low - is_count / 2, high + is_count / 2, least_step=1)
    return chart(said, x, Axis(0, peak, ticks=()), layers, [mark], height_px)


def _tone(value: float, line: float | None) -> Tone:
    return "accent" if line is None else "over" if value > line else "under" if value < line else "muted"


def _columns(spread: Distribution, low: int, high: int, line: float | None) -> list[Layer]:
    by_tone: dict[Tone, list[Point]] = {}
    for value in range(low, high + 1):
        by_tone.setdefault(_tone(value, line), []).append((value, spread.chances(value).push))
    return [Layer("columns", points, tone) for tone, points in by_tone.items()]


def _curve(spread: Distribution, low: int, high: int, line: float | None) -> list[Layer]:
    """The density under a triangular window, since a stored distribution is straight between its points."""
    reach = max(1, (high - low) // 28)

    def at(x: float) -> Point:
        return x, sum(spread.chance_at_most(round(x) + d) - spread.chance_at_most(round(x) - d) for d in widths)

    widths = (reach, 2 * reach, 3 * reach)
    points = [at(round(low + (high - low) * step / CURVE_STEPS)) for step in range(CURVE_STEPS + 1)]
    if line is None:
        return [Layer("area", points)]
    under, over = [p for p in points if p[0] < line], [p for p in points if p[0] > line]
    return [Layer("area", [*under, at(line)], "under"), Layer("area", [at(line), *over], "over")]


class Sheet:
    """A forecast with each market's line and result."""

    def __init__(self, forecast: Forecast, quotes: Lines, grading: Grading | None) -> None:
        self._forecast, self._quotes = forecast, quotes
        self._distributions = forecast.distributions()
        self._actual = {(grade.subject, grade.stat): grade.actual for grade in (grading.grades if grading else ())}

    def of(self, subject: str, stat: str, player: PlayerForecast | None = None) -> Outlook:
        quote = self._quotes.get((subject, stat))
        line = quote["line"] if quote else getattr(self._forecast.market, stat, None) if subject == GAME else None
        return Outlook(stat, self._distributions[subject, stat], line, self._actual.get((subject, stat)), player)

    def main(self, player: PlayerForecast) -> Outlook:
        return self.of(player.player_id, player.main_stat, player)

    def team(self, team: str) -> tuple[list[Outlook], list[Outlook]]:
        """Its leading players, and the rest."""
        own = [self.main(player) for player in self._forecast.players if player.team == team]
        own.sort(key=lambda each: -each.distribution.mean * (each.player.chance_to_play if each.player else 1))
        return own[:LEADERS], own[LEADERS:]
