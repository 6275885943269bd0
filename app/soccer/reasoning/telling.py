"""Puts readings and probabilities into sentences, and the steps into a trace."""

from collections.abc import Iterable, Sequence

from app.grading.scoring import Floats
from app.soccer.traces import AdvanceBands, Band, DimensionReading, Phase, ReasoningStep, ResultBands
from app.soccer.words import listing, percent, points
from app.words import capital

WORTH_TELLING = 0.001  # a tenth of a point


def step(name: str, phase: Phase, title: str, *paragraphs: str | None) -> ReasoningStep:
    return ReasoningStep(name=name, phase=phase, title=title, paragraphs=[each for each in paragraphs if each])


def narrative(headline: str, steps: Iterable[ReasoningStep]) -> str:
    return "\n\n".join([headline, *("\n".join([each.title, *each.paragraphs]) for each in steps)])


def worth(names: Sequence[str], swing: float) -> str:
    return f"{points(swing)} to {names[swing < 0]}" if abs(swing) >= WORTH_TELLING else "under a tenth of a point"


def evidence(names: Sequence[str], readings: Sequence[DimensionReading], slope: float, always: str = "") -> list[str]:
    """A sentence for each dimension that moved the belief, largest first, and for the one named `always`."""
    told = []
    for each in sorted(readings, key=lambda reading: -abs(reading.shift)):
        is_told = abs(each.shift * slope) >= WORTH_TELLING or (each.dimension == always and each.judgement)
        effects = [worth(names, each.shift * slope)] if is_told else []
        if abs(each.tempo) >= 0.005:
            effects.append(f"{percent(abs(each.tempo))} {'more' if each.tempo > 0 else 'fewer'} goals")
        if effects:
            effect = f"That is worth {listing(effects)}, at confidence {each.confidence:.2f}"
            told.append(f"{capital(each.label)}: {each.judgement}. {effect}.")
    return told


def labels(readings: Iterable[DimensionReading], status: str) -> str:
    return listing(each.label for each in readings if each.status == status)


def band(chance: Band) -> str:
    return f"{percent(chance.point)} ({percent(chance.low).rstrip('%')} to {percent(chance.high)})"


def bands(names: Sequence[str], chances: ResultBands, draw: str = "the draw") -> str:
    return f"{names[0]} {band(chances.home)}, {draw} {band(chances.draw)}, {names[1]} {band(chances.away)}"


def likeliest(grid: Floats, so_far: tuple[int, int] = (0, 0)) -> str:
    home, away = divmod(int(grid.argmax()), len(grid))
    return f"{so_far[0] + home}–{so_far[1] + away} ({percent(float(grid.max()))})"


def prize(round_name: str | None) -> str:
    stage = (round_name or "").lower()
    return "lift the trophy" if stage == "final" else "take third place" if "third" in stage else "go through"


def advancing(names: Sequence[str], advance: AdvanceBands, round_name: str | None) -> str:
    side = advance.away.point > advance.home.point
    return f"{names[side]} are {band(advance.away if side else advance.home)} to {prize(round_name)}"
