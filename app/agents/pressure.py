"""A pass rush against a line that cannot hold it."""

from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from app.agents.base import Agent, Report, Rule, Signal, Thresholds, implied, implied_for_player
from app.agents.checks import at_least, at_most, below
from app.nfl.findings import Finding
from app.nfl.implications import Implication
from app.nfl.matchup import Matchup, Side
from app.nfl.stats import TeamRank
from app.words import ordinal

INPUTS = ("pressure_rate_rank", "pass_block_win_rate_rank", "qb_passer_rating_under_pressure")
MISMATCH_CONFIDENCE = 0.75
VULNERABILITY_CONFIDENCE = 0.65  # a rating under pressure rests on few throws


class PressureThresholds(Thresholds):
    top_rank: TeamRank = 10
    weak_rank: TeamRank = 22
    rating_under_pressure: float = Field(60, ge=0, le=158.4)


class PressurePayload(TypedDict):
    defense: str
    offense: str
    pressure_rate: float | None
    pressure_rate_rank: int
    pass_block_win_rate_rank: int
    qb_passer_rating_under_pressure: float | None


class PressureFinding(Finding):
    agent: Literal["pressure"]
    type: Literal["pressure_rate_advantage", "qb_pressure_vulnerability"]
    scope: Literal["team", "player"]
    payload: PressurePayload


ADVANTAGE = Rule(
    "pressure_rate_advantage",
    "A defense's `pressure_rate_rank` ≤ {top_rank}; opponent's `pass_block_win_rate_rank` ≥ {weak_rank}",
    [Implication.DEF_SACKS_OVER, Implication.QB_SACKS_OVER],
)
VULNERABILITY = Rule(
    "qb_pressure_vulnerability",
    "The above, and the opposing `qb_passer_rating_under_pressure` < {rating_under_pressure}",
    [Implication.QB_INTS_OVER, Implication.QB_PASS_YARDS_UNDER],
)


def run(matchup: Matchup, limits: PressureThresholds) -> Report:
    report = Report()
    for defense, offense in matchup.pairings:
        if not defense.has_stats:
            report.gaps.append(defense.lacks("team_stats"))
            continue
        missing = [field for field in INPUTS if getattr(defense.stats, field) is None]
        report.has_inputs |= len(missing) < len(INPUTS)
        if missing:
            report.gaps.append(f"no {', '.join(missing)} for {defense.team}")
        _rush_against_line(report, defense, offense, limits)
    return report


def _rush_against_line(report: Report, defense: Side, offense: Side, limits: PressureThresholds) -> None:
    rush_rank, line_rank = defense.stats.pressure_rate_rank, offense.stats.pass_block_win_rate_rank
    rush = at_most("pressure_rate_rank", rush_rank, limits.top_rank)
    line = at_least("pass_block_win_rate_rank", line_rank, limits.weak_rank)
    if not (rush_rank and line_rank and rush and line):
        return
    name, rating = offense.stats.qb_name, offense.stats.qb_passer_rating_under_pressure
    payload = PressurePayload(
        defense=defense.team,
        offense=offense.team,
        pressure_rate=defense.stats.pressure_rate,
        pressure_rate_rank=rush_rank,
        pass_block_win_rate_rank=line_rank,
        qb_passer_rating_under_pressure=rating,
    )
    mismatch = (
        f"{defense.team} ranks {ordinal(rush_rank)} in pressure rate,"
        f" and {offense.team} ranks {ordinal(line_rank)} in pass protection."
    )
    report.signals.append(
        Signal(
            type=ADVANTAGE.type,
            scope="team",
            team=defense.team,
            checks=[rush, line],
            sentence=mismatch,
            confidence=MISMATCH_CONFIDENCE,
            implications=[implied(Implication.DEF_SACKS_OVER, defense), implied(Implication.QB_SACKS_OVER, offense)],
            payload=payload,
            source_ref=f"team_stats.{defense.team}",
        )
    )

    rattled = below("qb_passer_rating_under_pressure", rating, limits.rating_under_pressure)
    if not rattled:
        return
    if not name:
        report.gaps.append(f"no qb_name for {offense.team}")
        return
    if status := offense.absence_by_name(name):
        report.suppress(name, offense.team, f"listed as {status}")
        return
    listed = offense.quarterback_named(name)
    name, player_id = (listed.name, listed.player_id) if listed else (name, None)
    report.signals.append(
        Signal(
            type=VULNERABILITY.type,
            scope="player",
            team=offense.team,
            player=name,
            player_id=player_id,
            checks=[rattled, rush, line],
            sentence=f"{name} has a passer rating of {rating:g} under pressure. {mismatch}",
            confidence=VULNERABILITY_CONFIDENCE,
            implications=implied_for_player(VULNERABILITY.implications, offense.team, name, player_id),
            payload=payload,
            source_ref=f"team_stats.{offense.team}",
        )
    )


AGENT = Agent(
    name="pressure",
    question="Does a strong pass rush meet a weak line, and does the quarterback behind it fold?",
    inputs="Each team's ranks in pressure rate and pass blocking, and its quarterback's rating under pressure.",
    misleads="Sacks depend on the quarterback as much as on his line, and quick passing blunts any rush.",
    rules=[ADVANTAGE, VULNERABILITY],
    thresholds=PressureThresholds,
    finding=PressureFinding,
    run=run,
)
