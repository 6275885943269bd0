"""How many plays the game is likely to hold."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import Field
from typing_extensions import TypedDict

from app.agents.base import Agent, Report, Rule, Signal, Thresholds, implied, implied_for_game
from app.agents.checks import above, at_least, at_most, difference
from app.nfl.findings import Check, Finding
from app.nfl.implications import Implication
from app.nfl.matchup import Matchup, Side
from app.nfl.stats import League, Plays, Share, TeamRank, TeamStats
from app.words import ordinal

Quality = Literal["full", "partial", "fallback"]
CONFIDENCE: dict[Quality, float] = {"full": 0.8, "partial": 0.65, "fallback": 0.5}
SECONDS_WITH_THE_BALL = 1800
LEAGUE = {
    2024: League(avg_plays_per_game=62.5, avg_seconds_per_play=30.2),
    2025: League(avg_plays_per_game=63.0, avg_seconds_per_play=30.0),
}


class PaceThresholds(Thresholds):
    fast_pace_rank: TeamRank = 10
    slow_pace_rank: TeamRank = 23
    seconds_delta_significant: float = Field(2.5, gt=0, le=60)
    projected_plays_high: Plays = 68
    projected_plays_low: Plays = 58
    projected_plays_delta: float = Field(5, gt=0, le=100)
    team_plays_delta: float = Field(5, gt=0, le=100)
    wind_mph: float = Field(20, ge=0, le=150)
    wind_confidence_factor: Share = 0.7


class PacePayload(TypedDict):
    projected_plays: float
    delta_vs_league: float
    data_quality: Quality
    league_plays_per_game: float
    plays_per_game: float | None
    seconds_per_play: float | None


class PaceFinding(Finding):
    agent: Literal["pace"]
    type: Literal[
        "pace_over_signal", "pace_under_signal", "pace_mismatch", "team_plays_above_avg", "team_plays_below_avg"
    ]
    scope: Literal["game", "team"]
    payload: PacePayload


OVER = Rule(
    "pace_over_signal",
    "Projected plays ≥ {projected_plays_high}, or {projected_plays_delta} above the league",
    [Implication.GAME_TOTAL_OVER, Implication.QB_PASS_YARDS_OVER],
)
UNDER = Rule(
    "pace_under_signal",
    "Projected plays ≤ {projected_plays_low}, or {projected_plays_delta} below the league",
    [Implication.GAME_TOTAL_UNDER, Implication.RB_RUSH_ATTEMPTS_OVER],
)
MISMATCH = Rule("pace_mismatch", "One `pace_rank` ≤ {fast_pace_rank} and the other ≥ {slow_pace_rank}", [])
FAST = Rule(
    "team_plays_above_avg",
    "No game signal, and `pace_rank` ≤ {fast_pace_rank}; with no rank, {team_plays_delta} plays above the league;"
    " with neither, {seconds_delta_significant} s a play quicker",
    [Implication.TEAM_TOTAL_OVER],
)
SLOW = Rule(
    "team_plays_below_avg",
    "No game signal, and `pace_rank` ≥ {slow_pace_rank}; otherwise the reverse of the above",
    [Implication.TEAM_TOTAL_UNDER],
)


class Hit(NamedTuple):
    rule: Rule
    checks: list[Check]
    sentence: str
    side: Side | None = None


def league_of(season: int | None) -> League:
    return LEAGUE[min(LEAGUE, key=lambda known: abs(known - season)) if season else max(LEAGUE)]


def _plays(stats: TeamStats, league: League) -> tuple[float, Quality]:
    if stats.plays_per_game:
        return stats.plays_per_game, "full"
    if stats.seconds_per_play:
        return SECONDS_WITH_THE_BALL / max(1.0, stats.seconds_per_play), "partial"
    return league.avg_plays_per_game, "fallback"


def run(matchup: Matchup, limits: PaceThresholds) -> Report:
    league = matchup.context.league or league_of(matchup.context.season)
    estimates = [_plays(side.stats, league) for side in matchup.sides]
    unmeasured = [side for side, (_, source) in zip(matchup.sides, estimates, strict=True) if source == "fallback"]
    report = Report(has_inputs=len(unmeasured) < 2 or any(side.stats.pace_rank for side in matchup.sides))
    report.gaps += [
        f"no plays_per_game or seconds_per_play for {side.team}" if side.has_stats else side.lacks("team_stats")
        for side in unmeasured
    ]

    projected = round(sum(plays for plays, _ in estimates) / 2, 4)
    quality = min((source for _, source in estimates), key=CONFIDENCE.__getitem__)
    delta = round(projected - league.avg_plays_per_game, 4)
    hits = list(_game_signal(projected, delta, league, limits)) if len(unmeasured) < 2 else []
    hits = hits or [hit for side in matchup.sides if (hit := _team_signal(side, league, limits))]
    wind = None if matchup.weather.indoor else above("wind_mph", matchup.weather.wind_mph, limits.wind_mph)

    for rule, checks, sentence, side in (*hits, *_mismatch(matchup, limits)):
        names = [name for name in rule.implications if not (wind and "total" in name)]
        report.signals.append(
            Signal(
                type=rule.type,
                scope="team" if side else "game",
                team=side.team if side else None,
                checks=[*checks, wind] if wind else checks,
                sentence=f"{sentence} A {wind['observed']:g} mph wind outweighs it for totals." if wind else sentence,
                confidence=CONFIDENCE[quality] * (limits.wind_confidence_factor if wind else 1),
                implications=[implied(name, side) for name in names] if side else implied_for_game(names, matchup),
                payload=PacePayload(
                    projected_plays=projected,
                    delta_vs_league=delta,
                    data_quality=quality,
                    league_plays_per_game=league.avg_plays_per_game,
                    plays_per_game=side.stats.plays_per_game if side else None,
                    seconds_per_play=side.stats.seconds_per_play if side else None,
                ),
                source_ref=f"team_stats.{side.team}" if side else "team_stats",
            )
        )
    return report


def _game_signal(projected: float, delta: float, league: League, limits: PaceThresholds) -> Iterator[Hit]:
    for rule, compare, level, swing in (
        (OVER, at_least, limits.projected_plays_high, limits.projected_plays_delta),
        (UNDER, at_most, limits.projected_plays_low, -limits.projected_plays_delta),
    ):
        either = (compare("projected_plays", projected, level), compare("delta_vs_league", delta, swing))
        if checks := [check for check in either if check]:
            average = league.avg_plays_per_game
            yield Hit(rule, checks, f"The game projects to {projected:.1f} plays a team; the league runs {average:g}.")
            return


def _mismatch(matchup: Matchup, limits: PaceThresholds) -> Iterator[Hit]:
    for side, opponent in matchup.pairings:
        rank, other = side.stats.pace_rank, opponent.stats.pace_rank
        fast, slow = (
            at_most("pace_rank", rank, limits.fast_pace_rank),
            at_least("pace_rank", other, limits.slow_pace_rank),
        )
        if rank and other and fast and slow:
            sentence = f"{side.team} ranks {ordinal(rank)} in pace and {opponent.team} {ordinal(other)}."
            yield Hit(MISMATCH, [fast, slow], f"{sentence} Whoever leads will set the tempo.")
            return


def _team_signal(side: Side, league: League, limits: PaceThresholds) -> Hit | None:
    stats = side.stats
    if stats.pace_rank:
        fast = at_most("pace_rank", stats.pace_rank, limits.fast_pace_rank)
        slow = at_least("pace_rank", stats.pace_rank, limits.slow_pace_rank)
        detail = f"it ranks {ordinal(stats.pace_rank)} in pace"
    elif stats.plays_per_game:
        plays = difference(stats.plays_per_game, league.avg_plays_per_game)
        fast = at_least("plays_per_game_vs_league", plays, limits.team_plays_delta)
        slow = at_most("plays_per_game_vs_league", plays, -limits.team_plays_delta)
        detail = f"it runs {stats.plays_per_game:g} plays a game to the league's {league.avg_plays_per_game:g}"
    else:
        seconds = difference(stats.seconds_per_play or None, league.avg_seconds_per_play)
        fast = at_most("seconds_per_play_vs_league", seconds, -limits.seconds_delta_significant)
        slow = at_least("seconds_per_play_vs_league", seconds, limits.seconds_delta_significant)
        detail = f"it takes {stats.seconds_per_play} s a play to the league's {league.avg_seconds_per_play:g}"
    if fast:
        return Hit(FAST, [fast], f"{side.team} plays fast: {detail}.", side)
    return Hit(SLOW, [slow], f"{side.team} plays slowly: {detail}.", side) if slow else None


AGENT = Agent(
    name="pace",
    question="Will this game hold more plays than most, or fewer?",
    inputs="Each team's pace rank, plays a game and seconds a play; the league's averages; the wind.",
    misleads="Teams that trail look fast and teams that lead look slow, and more plays need not mean more points.",
    rules=[OVER, UNDER, MISMATCH, FAST, SLOW],
    thresholds=PaceThresholds,
    finding=PaceFinding,
    run=run,
)
