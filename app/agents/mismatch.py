"""The shape shared by the epa, qb, hb, wr and te agents: a player's rank meets his opponent's."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from app.agents.base import Report, Rule, Signal, Thresholds, implied_for_player
from app.agents.checks import at_least, at_most
from app.nfl.findings import Check
from app.nfl.implications import Implication
from app.nfl.matchup import Matchup, Side
from app.nfl.stats import Player
from app.words import ordinal

BASE_CONFIDENCE = 0.7
FULL_SAMPLE_BONUS = 0.2  # reached at twice the smallest sample that the rule accepts


class Condition(NamedTuple):
    field: str
    compare: Callable[[str, float | None, float], Check | None]
    threshold: str
    words: str  # what the field measures

    def describe(self) -> str:
        return f"`{self.field}` {'≤' if self.compare is at_most else '≥'} {{{self.threshold}}}"


def top(field: str, words: str, threshold: str = "top_rank") -> Condition:
    return Condition(field, at_most, threshold, words)


def weak(field: str, words: str, threshold: str = "weak_rank") -> Condition:
    return Condition(field, at_least, threshold, words)


def enough(field: str) -> Condition:
    return Condition(field, at_least, f"min_{field}", field)


class Mismatch(NamedTuple):
    type: str
    position: str
    player: Condition
    implies: Sequence[Implication]
    sample: Condition | None = None
    defense: Condition | None = None

    def described(self) -> Rule:
        own = ", ".join(condition.describe() for condition in (self.player, self.sample) if condition)
        opposing = f"; opponent's {self.defense.describe()}" if self.defense else ""
        return Rule(self.type, f"{self.position} {own}{opposing}", self.implies)


class MismatchPayload(TypedDict):
    position: str
    rank: int
    sample: int | None
    opponent: str
    opponent_rank: int | None


def finder(rules: Sequence[Mismatch]) -> Callable[[Matchup, Any], Report]:
    """An agent's `run` for these rules. It reads fields through `vars`, which is quicker than `getattr`."""
    by_position = {rule.position: [r for r in rules if r.position == rule.position] for rule in rules}
    defense_fields = list(dict.fromkeys(rule.defense.field for rule in rules if rule.defense))
    player_fields = {
        position: list(dict.fromkeys(c.field for rule in group for c in (rule.player, rule.sample) if c))
        for position, group in by_position.items()
    }

    def run(matchup: Matchup, thresholds: Thresholds) -> Report:
        report, limits = Report(), vars(thresholds)
        for side, opponent in matchup.pairings:
            if not opponent.has_stats:
                report.gaps.append(opponent.lacks("team_stats"))
            elif missing := _missing(report, defense_fields, [vars(opponent.stats)]):
                report.gaps.append(f"no {missing} for {opponent.team}'s defense")
            if not side.players:
                report.gaps.append(side.lacks("players"))
                continue
            for position, group in by_position.items():
                rows = side.at(position)
                figures = [vars(row[1]) for row in rows]
                if missing := _missing(report, player_fields[position], figures):
                    report.gaps.append(f"no {missing} for any {side.team} {position}")
                for (number, player), own_figures in zip(rows, figures, strict=True):
                    if status := side.absence(player):
                        report.suppress(player.name, side.team, f"listed as {status}")
                        continue
                    for rule in group:
                        field, compare, threshold, _ = rule.player
                        own = compare(field, own_figures[field], limits[threshold])
                        if own and (signal := _signal(rule, own, player, number, side, opponent, thresholds)):
                            report.signals.append(signal)
        return report

    return run


def _missing(report: Report, fields: Sequence[str], holders: Sequence[dict[str, Any]]) -> str:
    """The fields that none of the holders has. Having any other counts as having inputs."""
    missing = []
    for field in fields:
        for holder in holders:
            if holder[field] is not None:
                report.has_inputs = True
                break
        else:
            missing.append(field)
    return ", ".join(missing)


def _check(condition: Condition | None, holder: object, limits: Thresholds) -> Check | None:
    if condition is None:
        return None
    return condition.compare(condition.field, getattr(holder, condition.field), getattr(limits, condition.threshold))


def _signal(
    rule: Mismatch, own: Check, player: Player, number: int, side: Side, opponent: Side, limits: Thresholds
) -> Signal | None:
    sample, defense = _check(rule.sample, player, limits), _check(rule.defense, opponent.stats, limits)
    if (rule.sample and not sample) or (rule.defense and not defense):
        return None
    rank, size, opponent_rank = getattr(player, rule.player.field), None, None
    sentence = f"{player.name} ranks {ordinal(rank)} among {rule.position}s in {rule.player.words}"
    confidence = BASE_CONFIDENCE
    if rule.sample:
        size = getattr(player, rule.sample.field)
        sentence += f" on {size} {rule.sample.words}"
        confidence += FULL_SAMPLE_BONUS * min(1, max(0, size / max(1, getattr(limits, rule.sample.threshold)) - 1))
    if rule.defense:
        opponent_rank = getattr(opponent.stats, rule.defense.field)
        sentence += f", and {opponent.team} ranks {ordinal(opponent_rank)} in {rule.defense.words}"
    return Signal(
        type=rule.type,
        scope="player",
        team=side.team,
        player=player.name,
        player_id=player.player_id,
        checks=[check for check in (own, sample, defense) if check],
        sentence=f"{sentence}.",
        confidence=confidence,
        implications=implied_for_player(rule.implies, side.team, player.name, player.player_id),
        payload=MismatchPayload(
            position=rule.position, rank=rank, sample=size, opponent=opponent.team, opponent_rank=opponent_rank
        ),
        source_ref=f"players.{side.team}.{number}",
    )
