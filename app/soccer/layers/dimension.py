"""What a dimension is, and the rules that all of them share: confidence, discounts and counting once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from app.soccer.layers.scene import Scene, Side
from app.soccer.model.history import Played
from app.soccer.traces import DimensionReading, Layer
from app.soccer.words import clamp, listing

FEW_OBSERVATIONS = 10
FEW_OBSERVATIONS_CAP = 0.5
MAX_CONFIDENCE = 0.9
REPORTED_CONFIDENCE = 0.7  # of a single reported fact, which has no sample behind it
INJURY_DISCOUNT = 0.6  # teams hide injuries during tournaments


class Judgement(NamedTuple):
    signal: float  # from -1 to 1; positive favours the home side, or for one side's measure, that side
    text: str
    observations: int | None = None
    trust: float = 1  # multiplies the confidence
    tempo: float = 0
    certain: bool = False  # a plain fact, such as who is at home

    @property
    def confidence(self) -> float:
        if self.certain:
            return self.trust
        if self.observations is None:
            return REPORTED_CONFIDENCE * self.trust
        cap = FEW_OBSERVATIONS_CAP if self.observations < FEW_OBSERVATIONS else MAX_CONFIDENCE
        return min(cap, self.observations / (self.observations + 6)) * self.trust

    @property
    def strength(self) -> float:
        return clamp(self.signal) * self.confidence


class Dimension(NamedTuple):
    name: str
    label: str
    weight: float | None  # supremacy at full signal and confidence; None where it is fitted
    judge: Callable[[Scene], Judgement | None]
    group: str | None = None  # correlated dimensions share one
    least_weight: float = 0  # under a fitted one, where posted facts say more than the fit could see


def compared(measure: Callable[[Side], Judgement | None]) -> Callable[[Scene], Judgement | None]:
    """One side's measure less the other's. Each is 0 for a typical team, so one alone counts, at half the trust."""

    def judge(scene: Scene) -> Judgement | None:
        found = [(side, each) for side in scene.sides if (each := measure(side))]
        if not found:
            return None
        counted = [each.observations for _, each in found if each.observations is not None]
        texts = [f"{side.name} {each.text}" for side, each in found]
        if len(found) == 1:
            texts.append(f"nothing is known for {scene.names[1 - found[0][0].index]}")
        elif found[0][1].text == found[1][1].text:
            texts = [f"both sides {found[0][1].text}"]
        else:
            texts[1] = _without_echo(texts[1], texts[0])
        return Judgement(
            sum(-each.signal if side.index else each.signal for side, each in found),
            "; ".join(texts),
            min(counted, default=None),
            min(each.trust for _, each in found) * len(found) / 2,
        )

    return judge


def _without_echo(text: str, before: str) -> str:
    """Drops an ending that repeats the one before: "have played 540" after "have played 570 minutes here"."""
    words = text.split()
    echo = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words[::-1], before.split()[::-1], strict=False))))
    return " ".join(words[:-echo]) if 2 < echo < len(words) and words[-echo - 1][-1].isdigit() else text


def mean_surprise(played: Sequence[Played]) -> float:
    return sum(each.surprise for each in played) / len(played)


def record(played: Sequence[Played]) -> str:
    won, lost = sum(each.margin > 0 for each in played), sum(each.margin < 0 for each in played)
    parts = (("won", won), ("drawn", len(played) - won - lost), ("lost", lost))
    return listing(f"{verb} {number}" for verb, number in parts if number)


def read(
    layer: Layer, dimensions: Iterable[Dimension], scene: Scene, fitted: Mapping[str, float]
) -> list[DimensionReading]:
    """Every dimension's reading. Of those that are correlated, only the strongest counts."""
    readings, groups = [], dict[str, list[DimensionReading]]()
    for dimension in dimensions:
        reading = DimensionReading(layer=layer, dimension=dimension.name, label=dimension.label, status="missing")
        readings.append(reading)
        if judgement := dimension.judge(scene):
            weight = (
                max(fitted[dimension.name], dimension.least_weight) if dimension.weight is None else dimension.weight
            )
            reading.status, reading.judgement = "used", judgement.text
            reading.signal, reading.observations = round(clamp(judgement.signal), 3), judgement.observations
            reading.confidence = round(judgement.confidence, 3)
            reading.shift = round(weight * judgement.strength, 5)
            reading.tempo = round(judgement.tempo * judgement.confidence, 5)
            groups.setdefault(dimension.group or dimension.name, []).append(reading)
    for correlated in groups.values():
        for weaker in sorted(correlated, key=lambda each: -abs(each.shift))[1:]:
            weaker.status, weaker.shift = "duplicate", 0
    return readings


def set_aside(readings: Iterable[DimensionReading]) -> None:
    """Keep their judgements in view, but let them move nothing."""
    for reading in readings:
        if reading.status != "missing":
            reading.status, reading.shift, reading.tempo = "noted", 0, 0


def total_shift(readings: Iterable[DimensionReading]) -> float:
    return sum(reading.shift for reading in readings)
