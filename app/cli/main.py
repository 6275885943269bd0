"""The `pressbox` command."""

import gc
import io
import os
import sys

import typer

from app.cli import backtest, db, forecast, hockey, keys, lines, report, scan, serve, soccer, sync, worker
from app.cli.printing import say
from app.errors import PressboxError

cli = typer.Typer(
    help="Findings on NFL matchups, each with its evidence and its measured record. It places no bets.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so secrets
    rich_markup_mode=None,
)
cli.command()(serve.serve)
cli.command()(worker.worker)
cli.command()(scan.scan)
cli.command()(sync.sync)
cli.command()(backtest.backtest)
cli.command()(forecast.forecast)
cli.command()(report.report)
cli.add_typer(lines.cli, name="lines")
cli.add_typer(hockey.cli, name="hockey")
cli.add_typer(soccer.cli, name="soccer")
cli.add_typer(keys.cli, name="keys")
cli.add_typer(db.cli, name="db")


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its idle threads spin
    gc.set_threshold(500_000, 20, 20)  # commands import and build objects by the million, and hardly any cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that cannot show a name must not lose the table
    try:
        cli(prog_name="pressbox")
    except PressboxError as error:
        for line in [f"{path}: {reason}" for path, reason in error.fields] or [error.detail]:
            say(f"Error: {line}", err=True)
        sys.exit(1)
    finally:
        gc.freeze()  # or the interpreter walks every object of every library once more as it exits
