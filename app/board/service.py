"""What users ask of the board: scan a week, or put notes and rescan at once."""

import asyncio
from collections.abc import Mapping, Sequence

from app import clock
from app.board import official
from app.board.schemas import Rescanned, Rescans, SlateRequest, WeekNotes
from app.board.views import boards_of
from app.errors import Conflict, InvalidInput
from app.games import notes
from app.games.evidence import is_reconstructed
from app.games.schedule import (
    FINAL_LEAD,
    Game,
    NamedGame,
    find_week,
    is_game_id,
    require_loaded,
    schedule,
)
from app.inputs import take_unknown_fields
from app.nfl.context import Notes
from app.nfl.teams import parse_game_id, parse_matchup
from app.runtime import Runtime


async def rescan_games(runtime: Runtime, games: Sequence[Game]) -> list[Rescanned]:
    outcomes = await asyncio.gather(*(official.rescan(runtime, game) for game in games))
    boards = await boards_of(runtime, games)
    return [Rescanned(**dict(board), outcome=outcome) for board, outcome in zip(boards, outcomes, strict=True)]


async def scan_slate(runtime: Runtime, request: SlateRequest) -> Rescans:
    season, week = await find_week(runtime, request.season, request.week, clock.now())
    games = (await runtime.part(schedule).get()).of_week(season, week)
    if not games:
        raise InvalidInput.at("week", f"the {season} schedule has no games in week {week}", code="unknown_week")
    return Rescans(season=season, week=week, items=await rescan_games(runtime, games))


async def put_game_notes(runtime: Runtime, game: Game, given: Notes) -> tuple[Rescanned, list[str]]:
    warnings = take_unknown_fields(given.parts())
    given.check_teams(*game.teams)
    if await _save(runtime, {game: given}):
        raise Conflict(_closed(game), code="board_closed")
    (board,) = await rescan_games(runtime, [game])
    return board, warnings + (board.scan.warnings if board.scan else [])


async def put_week_notes(runtime: Runtime, season: int, week: int, file: WeekNotes) -> Rescans:
    """Every entry is checked before any is saved. A game that has closed is passed over, since the file outlives it."""
    for field, in_file, in_path in (("season", file.season, season), ("week", file.week, week)):
        if in_file not in (None, in_path):
            raise InvalidInput.at(field, f"the file says {in_file} and the address says {in_path}")
    known, entries = await runtime.part(schedule).get(), {}
    warnings = take_unknown_fields([("", file)])
    for name, given in file.games.items():
        path = f"games.{name}"
        game = known.find(_named(name, season, week), season, clock.now(), field=path)
        if game in entries:
            raise InvalidInput.at(path, f"{game.game_id} is in the file twice")
        try:
            given.check_teams(*game.teams)
        except InvalidInput as error:
            raise InvalidInput.at(f"{path}.{error.fields[0].path}", error.fields[0].reason) from None
        warnings += take_unknown_fields((f"{path}.{inner}", part) for inner, part in given.parts())
        entries[game] = given
    warnings += map(_closed, await _save(runtime, entries))
    return Rescans(season=season, week=week, items=await rescan_games(runtime, list(entries)), warnings=warnings)


def _named(name: str, season: int, week: int) -> NamedGame:
    try:
        teams = (*parse_game_id(name)[2:], True) if is_game_id(name) else parse_matchup(name)
    except ValueError as error:
        raise InvalidInput.at(f"games.{name}", str(error)) from None
    return NamedGame(str(teams[0]), str(teams[1]), bool(teams[2]), season, week)


async def _save(runtime: Runtime, entries: Mapping[Game, Notes]) -> list[Game]:
    """Gives the games whose boards have closed, for which nothing is saved."""
    closed = []
    for game, given in entries.items():
        await require_loaded(runtime, game.season)
        async with official.holding(runtime, game.game_id) as (connection, board):
            now = clock.now()
            if official.is_closed(board, game, now):
                closed.append(game)
                continue
            # Notes on a game already played stand in for what was known with its inactives.
            known_at = now if now < game.kickoff else game.kickoff - FINAL_LEAD
            await notes.add_notes(connection, game, notes.Written(known_at, is_reconstructed(game, now), given))
    runtime.signals.hear(notes.TOPIC)
    return closed


def _closed(game: Game) -> str:
    return f"{game.game_id} has a live board, which neither notes after kickoff nor a replay can change."
