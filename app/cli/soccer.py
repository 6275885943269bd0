from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.printing import print_json, print_table, progress_bar, say
from app.cli.shared import AsJson, read_file, root_of, run
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.runtime import Runtime
    from app.soccer.metrics import SoccerCalibration
    from app.soccer.replay import Replayed

cli = typer.Typer(help="Forecast international soccer at four checkpoints.", no_args_is_help=True)
MAX_TABLE_BYTES = 5_000_000


@cli.command()
def sync(
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="FOLDER|URL", help="Holds international/, and maybe worldcup/ and statsbomb/."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Load international results and World Cup records."""
    from app.soccer import library

    root = root_of(source)
    with progress_bar("Syncing") as progress:
        items = run(lambda runtime: library.sync(runtime, root, progress))
    if as_json:
        print_json({"items": items})
    else:
        say(f"Sources: {', '.join(f'{n} {outcome}' for outcome, n in Counter(e.outcome for e in items).items())}.")
        if missing := [each.source.removeprefix("soccer/") for each in items if each.outcome == "missing"]:
            say(f"Not there, and so gaps: {', '.join(missing)}.")
    if failed := [e for e in items if e.outcome == "failed" or (e.error and e.source == library.RESULTS)]:
        for each in failed:
            say(f"Failed: {each.source}: {each.error}. Any earlier snapshot stays in use.", err=True)
        raise typer.Exit(1)


@cli.command()
def replay(
    file: Annotated[str, typer.Argument(help="A table of matches, or - for standard input.")],
    out: Annotated[Path, typer.Option(help="Where to write the traces, one JSON object a line.")],
    odds: Annotated[bool, typer.Option(help="Whether the table's odds are read.")] = True,
    store: Annotated[bool, typer.Option("--store", help="Also keep the matches, for the API and dashboard.")] = False,
    as_json: AsJson = False,
) -> None:
    """Walk forward through finished matches, each checkpoint seeing only what was known then."""
    from app.soccer import replay as walking
    from app.soccer.library import Library
    from app.soccer.metrics import measured
    from app.soccer.replay_table import read_matches
    from app.soccer.service import keep_replay

    content = read_file(file, MAX_TABLE_BYTES)
    if out.exists() and file != "-" and out.samefile(file):
        raise InvalidInput.at("--out", "it is the table itself, which would be overwritten")

    async def work(runtime: "Runtime") -> list["Replayed"]:
        await progress(0, 1, "rating the results")
        forecaster = await runtime.part(Library).forecaster()
        rows, played = read_matches(content, forecaster), []
        for each in walking.replay(forecaster, rows, with_odds=odds):
            played.append(each)
            await progress(len(played), len(rows), f"{each.row.fixture.home} v {each.row.fixture.away}")
        _write(out, played)
        if store:
            kept = await keep_replay(runtime, played)
            say(f"Matches stored: {kept}. Already registered: {len(played) - kept}.", err=True)
        return played

    with progress_bar("Replaying") as progress:
        played = run(work)
    record = measured([each.reflected[1] for each in played if each.reflected])
    if as_json:
        print_json(record)
    else:
        say(f"Matches: {len(played)}. Traces written to {out}: {sum(len(each.traces) for each in played)}.")
        _print_record(record)


def _write(out: Path, played: list["Replayed"]) -> None:
    lines = (f"{trace.model_dump_json()}\n" for each in played for trace in each.traces)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text("".join(lines), encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"Cannot write {out}: {error.strerror}.") from None


def _print_record(record: "SoccerCalibration") -> None:
    if not record.matches:
        return
    scores = {"Pre-match": record.pre_match, "Half time": record.halftime, "Market": record.market}
    print_table(
        ("Forecast", "Matches", "Log loss", "Brier", "Calibration error"),
        ((name, *dict(each).values()) for name, each in scores.items() if each),
    )
    print_table(
        ("Tournament", "Matches", "Log loss", "Adjustments applied", "Their effect on log loss"),
        (list(dict(each).values()) for each in record.tournaments),
    )
    met = {True: "met", False: "missed", None: ""}
    print_table(
        ("Metric", "Target", "Value", "", "Note"),
        ((each.name, each.target, each.value, met[each.met], each.note) for each in record.success_metrics),
    )


@cli.command()
def verify(
    known: Annotated[
        str | None, typer.Option("--hash", help="A hash noted earlier, which must still be there.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that no stored trace has been altered or removed."""
    from app.soccer import chain

    check = run(lambda runtime: chain.verify(runtime, known and known.strip().lower()))
    if as_json:
        print_json(check)
    else:
        say(check.problem or f"The chain is intact. Traces: {check.traces:,}. Head: {check.head}")
    if not check.intact:
        raise typer.Exit(1)
