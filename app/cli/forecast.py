from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.printing import print_json, print_table, progress_bar, say, warn
from app.cli.shared import AsJson, AsOfOption, GameArgument, SeasonOption, WeekOption, game_named, run
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.forecasts.schemas import Distribution, Forecast, PlayerForecast
    from app.forecasts.store import Stored
    from app.runtime import Runtime


def forecast(
    game: GameArgument,
    season: SeasonOption = None,
    week: WeekOption = None,
    injury: Annotated[
        list[str] | None, typer.Option("--injury", "--what-if", help='Suppose this, unofficially: "KC: Kelce out".')
    ] = None,
    as_of: AsOfOption = None,
    as_json: AsJson = False,
) -> None:
    """Forecast a game: its score, and each player's stats."""
    from app import clock
    from app.forecasts import service
    from app.games.schedule import find_game
    from app.inputs import read_fields

    named = game_named(game, season, week)
    request = read_fields(service.ForecastRequest, {"injuries": _by_team(injury or ()), "as_of": as_of})

    async def work(runtime: "Runtime") -> "Stored":
        return await service.forecast_game(runtime, await find_game(runtime, named, clock.now()), request, progress)

    with progress_bar("Forecasting") as progress:
        stored = run(work)
    if as_json:
        print_json(stored.json)
    else:
        _print_forecast(stored.forecast)


def _by_team(given: Sequence[str]) -> dict[str, list[str]]:
    from app.nfl.teams import find_team

    injuries: dict[str, list[str]] = {}
    for text in given:
        name, _, line = text.partition(":")
        if not (team := find_team(name.strip())) or not line.strip():
            raise InvalidInput.at("--injury", f'{text[:100]!r} must give the team and then the line: "KC: Kelce out"')
        injuries.setdefault(team, []).append(line.strip())
    return injuries


def _range(each: "Distribution | None") -> str:
    return f"{each.median} ({round(each.p10)} to {round(each.p90)})" if each and each.mean >= 0.5 and each.p90 else ""


def _player_row(player: "PlayerForecast") -> tuple[str, ...]:
    stats = player.stats
    return (
        f"{player.name} ({player.team} {player.position})",
        f"{player.chance_to_play:.0%}",
        *(_range(stats.get(stat)) for stat in ("passing_yards", "rushing_yards", "receptions", "receiving_yards")),
        f"{stats['touchdowns'].chances(0.5).over:.0%}",
        next((reason.text for reason in player.reasons), ""),
    )


def _print_forecast(made: "Forecast") -> None:
    kind = f"version {made.version}" if made.official else "unofficial"
    say(
        f"{made.away_team} @ {made.home_team}, {made.season} week {made.week}: {kind}"
        + ", reconstructed" * made.reconstructed
    )
    for team, lines in (made.what_if or {}).items():
        say(f"What if, for {team}: {'; '.join(lines)}")
    team_stats = ("points", "passing_yards", "rushing_yards", "def_sacks", "fg_made")
    print_table(
        ("Team", "Wins", "Points", "Passing yards", "Rushing yards", "Sacks made", "Field goals"),
        [
            (side.team, f"{chance:.0%}", *(_range(side.stats[stat]) for stat in team_stats))
            for side, chance in ((made.away, made.game.away_win), (made.home, made.game.home_win))
        ],
    )
    for label, name in ((f"{made.home_team}'s margin", "margin"), ("Total", "total")):
        line = getattr(made.market, name, None)
        market = "" if line is None else f"; the market has {line:g}, and without it the model has "
        own = f"{getattr(made.game.without_lines, name):.1f}" if market else ""
        say(f"{label}: {_range(getattr(made.game, name))}{market}{own}")
    shown = [player for player in made.players if player.has_a_part]
    headers = ("Player", "Plays", "Passing yards", "Rushing yards", "Receptions", "Receiving yards", "Scores")
    print_table((*headers, "Main reason"), map(_player_row, shown))
    say("Each figure is the median and the 10-90 range, given that he plays. --json has every player and stat.")
    if made.absent:
        say(f"Absent: {', '.join(f'{each.name} ({each.team})' for each in made.absent)}.")
    for gap in made.gaps:
        say(f"Gap: {gap}")
    warn(made.warnings)
