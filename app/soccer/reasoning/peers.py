"""Other agents: the weight that each has earned, and a simple one that reads only the market."""

from collections.abc import Sequence

from app.grading.scoring import brier, calibration
from app.soccer.given import CheckpointRequest
from app.soccer.layers.meta import market_chances
from app.soccer.reasoning.learning import RECENT_MATCHES
from app.soccer.traces import MARKET_READER, AgentTrace, Band, Lesson, NamedInput, ResultBands
from app.soccer.words import count, matches, points, three_way

FULL_WEIGHT = 0.3
OUTSIDE_CAP = 0.49  # the market and all agents together
HALF_TRUST_MATCHES = 10
USELESS_BRIER_GAP = 0.1
LEAST_HALF_WIDTH = 0.01


def market_reader(names: Sequence[str], given: CheckpointRequest) -> AgentTrace | None:
    """Takes the margin off by a power, which charges most of it to the long shots, as markets do."""
    book = given.market.prices or given.market.odds or given.market.consensus
    if not (book and (plain := market_chances(given))):
        return None
    implied, low, high = [1 / odds for odds in book.decimal_odds()], 0.2, 20.0
    for _ in range(30):
        power = (low + high) / 2
        low, high = (power, high) if sum(chance**power for chance in implied) > 1 else (low, power)
    fair = [chance**low / sum(each**low for each in implied) for chance in implied]
    half = max(LEAST_HALF_WIDTH, abs(sum(implied) - 1) / 2)
    home, draw, away = (
        Band(point=round(each, 4), low=round(max(0, each - half), 4), high=round(min(1, each + half), 4))
        for each in fair
    )
    dearest = max(range(3), key=lambda at: plain[at] - fair[at])
    narrative = (
        f"The prices add up to {sum(implied):.1%}. With most of that margin charged to the long shots, the market "
        f"means {three_way(names, fair)}. Taking it off evenly overprices "
        f"{(names[0], 'the draw', names[1])[dearest]} by {points(plain[dearest] - fair[dearest])}."
    )
    bands = ResultBands(home=home, draw=draw, away=away)
    return AgentTrace(agent=MARKET_READER, probabilities=bands, action="WAIT", narrative=narrative)


def record_of(agent: str, lessons: Sequence[Lesson]) -> tuple[float | None, int]:
    """One less its calibration error. Saying a third each time is well calibrated, so trailing us costs too."""
    if not (graded := [each for each in lessons if agent in each.agents][-RECENT_MATCHES:]):
        return None, 0
    said, outcomes = [each.agents[agent] for each in graded], [each.outcome for each in graded]
    behind = brier(said, outcomes) - brier([each.workings.independent for each in graded], outcomes)
    useful = 1 - min(1, max(0, behind) / USELESS_BRIER_GAP)
    return round((1 - calibration(said, outcomes, bins=5).expected_error) * useful, 2), len(graded)


def weighed(traces: Sequence[AgentTrace], lessons: Sequence[Lesson], market_weight: float) -> list[NamedInput]:
    room, read = min(FULL_WEIGHT, OUTSIDE_CAP - market_weight), []
    for trace in traces:
        score, graded = record_of(trace.agent, lessons)
        earned = (score or 0) * graded / (graded + HALF_TRUST_MATCHES)
        said = trace.probabilities.points
        read.append(NamedInput(agent=trace.agent, probabilities=said, calibration=score, matches=graded, weight=earned))
    crowding = max(1, sum(each.weight for each in read))
    for each in read:
        each.weight = int(1000 * room * each.weight / crowding) / 1000
    return read


def told(names: Sequence[str], read: Sequence[NamedInput]) -> list[str]:
    heaviest = sorted(read, key=lambda each: -each.weight)
    sentences = [
        f"Another agent, {each.agent}, has {three_way(names, each.probabilities)}; "
        + (
            f"I weight it {each.weight:.2f}, given a calibration record of {each.calibration:.2f} over "
            f"{matches(each.matches)}."
            if each.matches
            else "it has no graded match yet, so it gets no weight."
        )
        for each in heaviest[:3]
    ]
    if rest := heaviest[3:]:
        sentences.append(f"I weight {count(len(rest), 'more agent')} {sum(each.weight for each in rest):.2f} in all.")
    return sentences
