"""Which game a row of lines is about, from whatever columns name it."""

from datetime import UTC, date, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from app.errors import PressboxError
from app.games.schedule import Game, NamedGame, Schedule, is_game_id
from app.nfl.teams import parse_matchup

_EASTERN = ZoneInfo("America/New_York")
_HOW = "give a game_id, or a team or matchup with a season and week or with the game's date"


class Clues(NamedTuple):
    game: str | None  # an id, or a matchup
    season: int | None
    week: int | None
    day: date | None
    team: str | None
    opponent: str | None
    home: str | None
    away: str | None

    @property
    def has_id(self) -> bool:
        return is_game_id(self.game or "")

    @property
    def needs_team(self) -> bool:
        return not (self.game or self.team or self.opponent or self.home or self.away)


def game_meant(known: Schedule, now: datetime, clues: Clues) -> Game:
    try:
        game = _find(known, now, clues)
    except PressboxError as error:
        raise ValueError(error.fields[0].reason if error.fields else error.detail) from None
    for team in filter(None, (clues.team, clues.opponent, clues.home, clues.away)):
        if team not in game.teams:
            raise ValueError(f"{team} does not play in {game}")
    if clues.season not in (None, game.season) or clues.week not in (None, game.week):
        raise ValueError(f"the season or week is not that of {game}")
    return game


def _find(known: Schedule, now: datetime, clues: Clues) -> Game:
    if clues.game and clues.has_id:
        return known.get(clues.game)
    pairing = parse_matchup(clues.game) if clues.game else None
    teams = {team for team in (clues.team, clues.opponent, clues.home, clues.away, *(pairing or ())[:2]) if team}
    if not teams:
        raise ValueError(f"nothing names the game: {_HOW}")
    season = clues.season or known.current_season(datetime.combine(clues.day, time(), UTC) if clues.day else now)
    if pairing and not clues.day and (clues.season or clues.week):
        found = [known.find(NamedGame(*pairing, clues.season, clues.week), season, now)]
    else:
        found = [
            game
            for game in known.of_season(season)
            if teams.issubset(game.teams)
            and clues.week in (None, game.week)
            and clues.home in (None, game.home_team)
            and (not clues.day or clues.day in (game.kickoff.date(), game.kickoff.astimezone(_EASTERN).date()))
        ]
    who = " and ".join(sorted(teams))
    if not clues.season and not clues.day:  # or last year's file would be filed under this year's games
        if upcoming := [game for game in found if game.kickoff > now and (clues.week or len(teams) > 1)]:
            return upcoming[0]
        raise ValueError(f"this names no one game of {who} that is still to come: {_HOW}")
    if len(found) == 1:
        return found[0]
    when = f"on {clues.day}" if clues.day else f"in {season}" + (f" week {clues.week}" if clues.week else "")
    raise ValueError(f"there are {len(found) or 'no'} games of {who} {when}: {_HOW}")
