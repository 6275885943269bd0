import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.printing import print_json, print_table, progress_bar, say, warn
from app.cli.shared import AsJson, numbers_in, read_file, run
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.backtest.service import Backtest
    from app.forecasts.scorecards import Accuracy
_THRESHOLD_HELP = "Try an override beside the defaults, storing nothing: usage.target_share_high=0.24, JSON, or a file."


def backtest(
    seasons: Annotated[str, typer.Option(help="Such as 2024 or 2023-2024.")],
    weeks: Annotated[str | None, typer.Option(help="Such as 8-17. Default: all.")] = None,
    threshold: Annotated[list[str] | None, typer.Option("--threshold", "--thresholds", help=_THRESHOLD_HELP)] = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Forecast too, and write the rows here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Replay seasons as of just before each kickoff, and print each rule's record."""
    from app.backtest import service

    plan = service.Plan(
        seasons=numbers_in(seasons, "--seasons", 1999, 2200),
        weeks=numbers_in(weeks, "--weeks", 1, 22) if weeks else None,
        thresholds=_overrides(threshold or ()),
        out=out and _folder(out),
    )
    with progress_bar("Backtesting") as progress:
        result = run(lambda runtime: service.backtest(runtime, plan, progress))
    if as_json:
        print_json(result)
    else:
        _print_backtest(result)


def _folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput.at("--out", f"cannot make the folder {path}: {error.strerror}") from None
    return path


def _overrides(given: Sequence[str]) -> dict[str, dict[str, Any]]:
    from pydantic import RootModel

    from app.inputs import MAX_BODY_BYTES, read_json

    overrides: dict[str, dict[str, Any]] = {}
    for text in given:
        name, equals, value = text.partition("=")
        if text.lstrip().startswith("{") or not equals:
            body = text.encode() if text.lstrip().startswith("{") else read_file(text, MAX_BODY_BYTES)
            changes = read_json(RootModel[dict[str, dict[str, Any]]], body).root
        else:
            agent, _, threshold = name.strip().partition(".")
            changes = {agent: {threshold: _value(value)}}
        for agent, own in changes.items():
            overrides.setdefault(agent, {}).update(own)
    return overrides


def _value(text: str) -> Any:
    """A number, or a list such as OUT,DOUBTFUL."""
    try:
        return json.loads(text)
    except ValueError:
        return text if text.lstrip()[:1] in ".-0123456789" else [part.strip() for part in text.split(",")]


def _print_backtest(result: "Backtest") -> None:
    from app.grading.wording import FIGURES, figures_of

    rows = [((r.type, r.implication, r.basis), "override", r) for r in result.items]
    rows += [((r.type, r.implication, r.basis), "default", r) for r in result.defaults or ()]
    compared = result.defaults is not None
    print_table(
        ("Rule", "Implication", "Basis", *(["Thresholds"] if compared else []), *FIGURES),
        [
            (*rule, *([run] if compared else []), *figures_of(r))
            for rule, run, r in sorted(rows, key=lambda row: row[:2])
        ],
    )
    edges = sum(record.verdict == "edge" for record in result.items)
    stored = "Nothing was stored." if compared else f"{result.grades_added:,} were new or revised."
    say(f"{result.games:,} games, {result.grades:,} grades. {stored} Records with an edge: {edges}.")
    for used, count in result.hindsight.items():
        say(f"Not known in advance, and used in {count:,} grades: {used}.")
    _print_accuracy(result.forecasts)
    warn(result.warnings)


def _print_accuracy(items: Sequence["Accuracy"]) -> None:
    """Stats with a line are judged on the rows that had one."""
    rows = []
    for item in items:
        lined, chances = item.against_line, item.calibration
        if (errors := lined or item.errors) and (lined or item.scope != "team"):
            figures = (errors.mae, errors.baseline_mae, *((lined.line_mae, lined.without_lines_mae) if lined else ()))
            mae, average, line, unaided = (*("" if f is None else f"{f:.3f}" for f in figures), "", "")[:4]
            ratio = f"{lined.ratio:.3f}" if lined and lined.ratio else ""
            overs = f"{chances.forecast:.1%} / {chances.observed:.1%}" if chances else ""
            covered = f"{lined.count / (lined.count + lined.not_forecast):.1%}" if lined else ""
            name, held = f"{item.scope} {item.stat}", f"{errors.coverage:.1%}"
            rows.append((name, f"{errors.count:,}", covered, mae, line, ratio, average, unaided, held, overs))
    headers = ("Forecast", "Rows", "Of lines", "MAE", "Line's", "Ratio", "Average's", "Without lines", "In 10-90")
    if rows:
        print_table((*headers, "Overs said / seen"), rows)
    for wins in (item.calibration for item in items if item.stat == "home_win" and item.calibration):
        market = "" if wins.market_brier is None else f", the market's {wins.market_brier:.4f}"
        say(f"Brier score of the winner: {wins.brier:.4f}{market}, without lines {wins.without_lines_brier:.4f}.")
