from collections import Counter
from typing import Annotated

import typer

from app.cli.printing import print_json, progress_bar, say
from app.cli.shared import AsJson, numbers_in, root_of, run


def sync(
    seasons: Annotated[
        str | None, typer.Option(help="Such as 2024 or 2023-2025. Default: this season, or all that a folder has.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="FOLDER|URL", help="Laid out as nflverse's releases, the default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Load NFL data and bring the official board up to date."""
    from app.refresh.service import refresh

    wanted = numbers_in(seasons, "--seasons", 1999, 2200) if seasons else None
    root = root_of(source)
    with progress_bar("Syncing") as progress:
        result = run(lambda runtime: refresh(runtime, root, wanted, progress))
    if as_json:
        print_json(result)
    else:
        counts = Counter(item.outcome for item in result.items)
        say(f"Sources: {', '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}.")
        if missing := [item.source.removeprefix("nflverse/") for item in result.items if item.outcome == "missing"]:
            say(f"Not published, and so gaps: {', '.join(missing)}.")
        if result.rescanned:
            say(f"Official boards updated: {len(result.rescanned)}.")
    failed = [item for item in result.items if item.outcome == "failed"]
    for item in failed:
        say(f"Failed: {item.source}: {item.error}. Any earlier snapshot stays in use.", err=True)
    if any(item.source.startswith("nflverse/") for item in failed):
        raise typer.Exit(1)
