from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.printing import print_json, print_table, say, warn
from app.cli.shared import AsJson, AsOfOption, SeasonOption, WeekOption, read_file, run

if TYPE_CHECKING:
    from app.scans.schemas import Scan


def scan(
    game: Annotated[str, typer.Argument(metavar="FILE|GAME", help='A matchup file, - for stdin, or "KC @ BUF".')],
    season: SeasonOption = None,
    week: WeekOption = None,
    as_of: AsOfOption = None,
    agents: Annotated[str | None, typer.Option(help="Run only these, separated by commas.")] = None,
    as_json: AsJson = False,
) -> None:
    """Scan a matchup and store its findings."""
    from app.games.schedule import naming
    from app.inputs import MAX_BODY_BYTES, read_fields, read_json
    from app.scans import service
    from app.scans.schemas import Scan, ScanRequest

    chosen = None if agents is None else [name for name in agents.split(",") if name.strip()]
    options = {
        name: value
        for name, value in (("season", season), ("week", week), ("as_of", as_of), ("agents", chosen))
        if value is not None
    }
    if game == "-" or "/" in game or game.lower().endswith(".json") or Path(game[:200]).exists():
        request = read_json(ScanRequest, read_file(game, MAX_BODY_BYTES))
        request = request.model_copy(update=read_fields(ScanRequest, options).model_dump(include=set(options)))
    else:
        request = read_fields(ScanRequest, options | naming(game))
    stored = run(lambda runtime: service.scan(runtime, request))
    if as_json:
        print_json(stored.json)
    else:
        _print_scan(Scan.model_validate_json(stored.json))


def _print_scan(scan: "Scan") -> None:
    from app.nfl.implications import in_words

    when = f", {scan.season} week {scan.week}" if scan.game_id else ""
    say(f"{scan.away_team} @ {scan.home_team}{when}: {len(scan.findings)} findings (scan {scan.id})")
    rows = []
    for finding in scan.findings:
        implies = []
        for implied in finding.implications:
            whose = implied["player"] or implied["team"]
            implies.append(in_words(implied["name"]) + (f" ({whose})" if whose and whose != finding.player else ""))
        rows.append((finding.agent, finding.comparison_context, "\n".join(implies), f"{finding.confidence:.2f}"))
    if rows:
        print_table(("Agent", "Finding", "Implies", "Confidence"), rows)
    for status in ("silent", "no_data", "failed"):
        if names := [entry["agent"] for entry in scan.agents if entry["status"] == status]:
            say(f"{status.replace('_', ' ').capitalize()}: {', '.join(names)}")
    suppressed = sum(len(entry["suppressed"]) for entry in scan.agents)
    if suppressed or scan.gaps:
        say(f"Suppressed: {suppressed}. Gaps: {len(scan.gaps)}. --json lists them.")
    warn(scan.warnings)
