import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.printing import print_json, print_table, progress_bar, say, warn
from app.cli.shared import AsJson, numbers_in, read_file, run
from app.errors import PressboxError

if TYPE_CHECKING:
    from app.hockey.schemas import ActionRecord, LoadResult, Ranking

cli = typer.Typer(help="Find the skaters to add in fantasy hockey.", no_args_is_help=True)
FIRST_SEASON, LAST_SEASON = 2000, 2200
SHOWN_EXPLANATIONS = 3


def _list_option(what: str) -> Any:
    return typer.Option(metavar="FILE", help=f"A CSV file of {what}, with a column name or player_id.")


@cli.command()
def sync(
    seasons: Annotated[
        str | None, typer.Option(help="By starting year, such as 2024 or 2023-2025. Default: this one and the last.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Load the schedule and skaters' game logs from the NHL."""
    from app.hockey.sync import sync

    wanted = numbers_in(seasons, "--seasons", FIRST_SEASON, LAST_SEASON) if seasons else None
    with progress_bar("Syncing") as progress:
        result = run(lambda runtime: sync(runtime, wanted, progress))
    _print_loaded(result, as_json)


@cli.command("import")
def import_(
    files: Annotated[list[str], typer.Argument(help="CSV files of skaters' games or schedules; - is standard input.")],
    as_json: AsJson = False,
) -> None:
    """Import skaters' games and schedules. If one file is faulty, none is stored."""
    from app.hockey.importing import import_files
    from app.hockey.vocabulary import MAX_FILE_BYTES

    contents = [(file, read_file(file, MAX_FILE_BYTES)) for file in files]
    say(f"Importing {sum(len(content) for _, content in contents) / 1e6:.1f} MB of games", err=True)
    _print_loaded(run(lambda runtime: import_files(runtime, contents)), as_json)


@cli.command()
def breakouts(
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Use only games before it. Default: today.")] = None,
    limit: Annotated[int, typer.Option(help="How many skaters, up to 1000.")] = 20,
    sort: Annotated[str, typer.Option(metavar="score|expected_points")] = "score",
    position: Annotated[list[str] | None, typer.Option(help="C, LW, RW, D, W or F. Repeat it or use commas.")] = None,
    ownership_threshold: Annotated[float, typer.Option(help="Leave out skaters owned above this percentage.")] = 50,
    skip_top_scorers: Annotated[int, typer.Option(help="Leave out this many, as a stand-in for ownership.")] = 0,
    personality: Annotated[str, typer.Option(metavar="competitive|plain")] = "competitive",
    roster: Annotated[str | None, _list_option("skaters to leave out")] = None,
    free_agents: Annotated[str | None, _list_option("the only skaters to rank")] = None,
    trending: Annotated[str | None, _list_option("the most added skaters, in order")] = None,
    ownership: Annotated[str | None, _list_option("skaters' percent_owned")] = None,
    explain: Annotated[int, typer.Option(min=0, help="How many explanations to print.")] = SHOWN_EXPLANATIONS,
    as_json: AsJson = False,
) -> None:
    """Rank the skaters that you could add, and store the run."""
    from app.hockey.asking import BreakoutRequest
    from app.hockey.service import breakouts
    from app.inputs import read_fields

    asked: dict[str, object] = {
        "as_of": as_of,
        "limit": limit,
        "sort": sort,
        "position": position,
        "personality": personality,
    }
    asked |= {"ownership_threshold": ownership_threshold, "skip_top_scorers": skip_top_scorers}
    files = {"roster": roster, "free_agents": free_agents, "trending": trending, "ownership": ownership}
    question = read_fields(BreakoutRequest, asked | {name: _read_list(file) for name, file in files.items() if file})
    ranking, body = run(lambda runtime: breakouts(runtime, question))
    if as_json:
        print_json(body)
    else:
        _print_ranking(ranking, explain)


@cli.command()
def backtest(
    season: Annotated[str | None, typer.Option(help="Such as 2024 or 2024-25. Default: the latest stored.")] = None,
    as_json: AsJson = False,
) -> None:
    """Replay the Mondays of November to March, and count what each method's top 20 earned."""
    from app.hockey.service import run_backtest
    from app.hockey.vocabulary import season_label

    start = season and re.sub(r"(?<=^\d{4})[-–/]?(\d\d){1,2}$", "", season.strip())
    year = numbers_in(start, "--season", FIRST_SEASON, LAST_SEASON)[0] if start else None
    with progress_bar("Replaying") as progress:
        result = run(lambda runtime: run_backtest(runtime, year, progress))
    if as_json:
        print_json(result)
        return
    say(f"{season_label(result.season)}: {len(result.mondays)} Mondays, {result.candidates:,} candidates.")
    rows = ((m.method, f"{m.mean_points:.2f}", m.standard_error and f"{m.standard_error:.2f}") for m in result.items)
    print_table(("Top 20 by", "Points each in 14 days", "Standard error"), rows)
    say(f"The top 20 by expected_points were expected to earn {result.mean_expected_points:.2f}.")
    say(f"{result.in_range:.1%} of all candidates finished within their range.")


@cli.command()
def records(as_json: AsJson = False) -> None:
    """Each action's record, from the stored runs."""
    from app.hockey.grades import records
    from app.hockey.vocabulary import today

    found = run(lambda runtime: records(runtime, today()))
    if as_json:
        print_json({"items": found, "next_cursor": None})
    elif found:
        _print_records(found)
    else:
        say("No call is graded yet. A run is graded once the games of its 14 days are stored.")


def _read_list(file: str) -> object:
    from app.hockey.importing import error_in
    from app.hockey.sheets import read_players
    from app.inputs import MAX_BODY_BYTES

    content = read_file(file, MAX_BODY_BYTES)
    try:
        return read_players(content)
    except PressboxError as error:
        raise error_in(file, error) from None


def _print_loaded(result: "LoadResult", as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        for item in (item for item in result.items if item.rows or not item.error):
            say(f"{item.source}: {item.rows:,} rows, {item.rows_changed:,} new or changed.")
        if result.graded:
            say(f"Calls graded: {result.graded:,}.")
        warn(result.warnings)
    for item in (failed := [item for item in result.items if item.error]):
        say(f"Failed: {item.source}: {item.error}. What is stored stays in use.", err=True)
    if failed:
        raise typer.Exit(1)


def _print_ranking(ranking: "Ranking", explained: int) -> None:
    say(f"As of {ranking.as_of}: {len(ranking.items)} of {ranking.candidates} skaters, by {ranking.sort}.")
    rows = (
        (
            *(p.rank, p.name, p.position, p.team, f"{p.score:.1f}", p.confidence, p.action),
            f"{p.expected_points:.1f} ({p.expected_low}-{p.expected_high})",
        )
        for p in ranking.items
    )
    print_table(("", "Skater", "Pos", "Team", "Score", "Conf", "Action", "Expected"), rows)
    for player in ranking.items[:explained]:
        say(f"{player.explanation}\n")
    if ranking.records:
        _print_records(ranking.records)
    for gap in ranking.gaps:
        say(f"Gap in {gap.field}: {gap.reason}")
    for each in ranking.unmatched:
        could_be = f"could be {' or '.join(map(str, each.candidates))}; give his id, team or position"
        say(f"Unmatched in {each.field}: {each.player} {could_be if each.candidates else 'is no stored skater'}.")


def _print_records(found: list["ActionRecord"]) -> None:
    rows = (
        (
            *(r.action, "reconstructed" if r.reconstructed else "live", r.calls),
            *(f"{r.mean_points:.2f}", f"{r.mean_expected_points:.2f}", f"{r.hit_rate:.0%} ({r.low:.0%}-{r.high:.0%})"),
        )
        for r in found
    )
    print_table(("Action", "Made", "Calls", "Points", "Expected", "4 or more"), rows)
