"""The statistical forecast in the shape of a report's figures, so that an author can start from it. Pure."""

from collections.abc import Sequence

from app.forecasts.checks import ADDS_UP_TO
from app.forecasts.schemas import BASELINE_GAMES, Distribution, Forecast, PlayerForecast, TeamForecast
from app.reports.draft import (
    VOLUME_STATS,
    Estimate,
    PlayerEstimate,
    PlayerProjection,
    Remainder,
    ReportScore,
    TeamEstimate,
    TeamVolume,
)
from app.reports.packet import PacketForecast

# Smaller parts than these are counted among each team's `others`.
LEAST_CHANCE = 0.2
LEAST_MEAN = 0.1
LEAST_MEAN_YARDS = 1


def figures_of(forecast: Forecast) -> PacketForecast:
    listed = [player for player in forecast.players if player.has_a_part and player.chance_to_play >= LEAST_CHANCE]
    game = forecast.game
    return PacketForecast(
        id=forecast.id,
        score=ReportScore(
            away_points=_estimate(forecast.away.stats["points"]),
            home_points=_estimate(forecast.home.stats["points"]),
            total=_estimate(game.total),
            margin=_estimate(game.margin),
            home_win=round(game.home_win + game.tie / 2, 4),
        ),
        teams=[
            _volume(side, [_projection(player) for player in listed if player.team == side.team])
            for side in (forecast.away, forecast.home)
        ],
        players=[_projection(player) for player in listed],
        reasons={player.player_id: player.reasons[0].text for player in listed if player.reasons},
    )


def _estimate(each: Distribution) -> Estimate:
    """A rare stat's mean can lie past its 90th percentile, and the range then stretches to hold it."""
    point = round(each.mean, 2)
    return Estimate(point=point, low=min(round(each.p10), point), high=max(round(each.p90), point))


def _projection(player: PlayerForecast) -> PlayerProjection:
    games = min(BASELINE_GAMES, player.games_of_history)
    stats = [
        PlayerEstimate(
            **dict(_estimate(each)), stat=stat, baseline=each.baseline, sample=0 if each.baseline is None else games
        )
        for stat, each in player.stats.items()
        if each.mean >= (LEAST_MEAN_YARDS if stat.endswith("_yards") else LEAST_MEAN)
    ]
    return PlayerProjection(player_id=player.player_id, chance_to_play=player.chance_to_play, stats=stats)


def _volume(side: TeamForecast, players: Sequence[PlayerProjection]) -> TeamVolume:
    def left(stat: str) -> float:
        listed = sum(each.point * p.chance_to_play for p in players for each in p.stats if each.stat == stat)
        return max(0, round(side.stats[ADDS_UP_TO[stat]].mean - listed, 2))

    return TeamVolume(
        team=side.team,
        volume=[TeamEstimate(**dict(_estimate(side.stats[stat])), stat=stat) for stat in VOLUME_STATS],
        others=[Remainder(stat=stat, point=left(stat)) for stat in ADDS_UP_TO],
    )
