from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.printing import print_json, progress_bar, say
from app.cli.shared import AsJson, GameArgument, SeasonOption, WeekOption, game_named, run
from app.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from app.runtime import Runtime


def report(
    game: GameArgument,
    season: SeasonOption = None,
    week: WeekOption = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Have code write it, even if a model is set.")] = False,
    latest: Annotated[bool, typer.Option("--latest", help="Print the latest version, and publish none.")] = False,
    version: Annotated[int | None, typer.Option(min=1, max=10**6, help="Print this version, and publish none.")] = None,
    postgame: Annotated[bool, typer.Option("--postgame", help="Print the grades of the game's reports.")] = False,
    as_json: AsJson = False,
) -> None:
    """Research a game, publish a new version of its report, and print it as Markdown."""
    from app import clock
    from app.games.schedule import find_game
    from app.reports import grades, service, store
    from app.reports.markdown import markdown_of, postgame_markdown

    if sum((no_model, latest, version is not None, postgame)) > 1:
        raise InvalidInput("Give only one of --no-model, --latest, --version and --postgame.")
    named = game_named(game, season, week)

    async def work(runtime: "Runtime") -> tuple[object, str]:
        found = await find_game(runtime, named, clock.now())
        if postgame:
            await grades.grade_reports(runtime, found.game_id)
            if not (graded := await grades.postgames_of(runtime, found.game_id)):
                raise NotFound(f"{found.game_id} has no final score yet, or no report without hindsight to grade.")
            distinct = {each.report_id: each for each in graded}.values()
            return {"items": graded, "next_cursor": None}, "\n\n".join(map(postgame_markdown, distinct))
        if latest or version:
            made = await store.by_version(runtime, found.game_id, version)
        else:
            made = await service.report_now(runtime, found, use_model=not no_model, progress=progress)
        return made, markdown_of(made)

    with progress_bar("Researching") as progress:
        value, text = run(work)
    print_json(value) if as_json else say(text)
