import gc
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.printing import print_json, print_table, say, warn
from app.cli.shared import AsJson, SeasonOption, WeekOption, read_file, run

if TYPE_CHECKING:
    from app.lines.schemas import FetchResult, ImportResult
    from app.runtime import Runtime

cli = typer.Typer(help="Load market lines.", no_args_is_help=True)


@cli.command("import")
def import_file(
    file: Annotated[str, typer.Argument(help="A CSV or JSON file of lines, or - for standard input.")],
    season: SeasonOption = None,
    week: WeekOption = None,
    as_json: AsJson = False,
) -> None:
    """Import lines from a file. --season and --week apply to rows that give none."""
    from app.inputs import read_fields
    from app.lines.importing import MAX_IMPORT_BYTES, import_lines
    from app.lines.schemas import ImportQuery

    gc.disable()  # rows hold no cycles, and walking them would double the time
    defaults = read_fields(ImportQuery, {"season": season, "week": week})
    content = read_file(file, MAX_IMPORT_BYTES)
    say(f"Importing {len(content) / 1e6:.1f} MB of lines", err=True)
    _print(run(lambda runtime: import_lines(runtime, content, season=defaults.season, week=defaults.week)), as_json)


@cli.command()
def fetch(
    game_ids: Annotated[list[str] | None, typer.Argument(help="Default: every game of the next seven days.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fetch props from The Odds API, within the month's credit budget."""
    from app.games.schedule import get_game
    from app.lines.provider import fetch_lines

    async def work(runtime: "Runtime") -> "FetchResult":
        games = list({await get_game(runtime, text): None for text in game_ids}) if game_ids else None
        return await fetch_lines(runtime, games)

    result = run(work)
    if not as_json:
        say(f"Games: {len(result.games)}. Credits: {result.credits_spent} spent, {result.credits_left} left.")
    _print(result, as_json)


def _print(result: "ImportResult", as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    say(f"Quotes: {result.added:,} added, {result.unchanged:,} already stored.")
    if result.assumed_closing:
        say(f"Undated, so assumed to be closing lines and kept out of live records: {result.assumed_closing:,}.")
    if result.after_kickoff:
        say(f"Dated after kickoff, so never graded against: {result.after_kickoff:,}.")
    if result.unmatched:
        say("Left out, because these match no one player of the game. Give the player_id or the full name:")
        rows = ((u.row, u.player, u.player_id, u.team, u.game_id, u.quotes) for u in result.unmatched)
        print_table(("Row", "Player", "Id", "Team", "Game", "Quotes"), rows)
    warn(result.warnings)
