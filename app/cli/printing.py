"""What commands write: progress, JSON, sentences and tables."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from app.progress import Progress

# A name or a note must not be able to move the cursor or recolor the terminal.
_CONTROLS = dict.fromkeys((*range(10), *range(11, 32), *range(127, 160)), " ")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """On standard error: a bar on a terminal, and otherwise a line for each tenth of the work."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = (title, BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False))
    with Bar(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task, last_tenth = bar.add_task("", total=None), -1

        async def advance(done: int, total: int, what: str) -> None:
            nonlocal last_tenth
            bar.update(task, completed=done, total=total, description=what)
            if bar.disable and last_tenth != (last_tenth := done * 10 // max(1, total)):
                say(f"{title} {done}/{total} {what}", err=True)

        yield advance


def print_json(value: object) -> None:
    from pydantic_core import to_json

    sys.stdout.buffer.write((value if isinstance(value, bytes) else to_json(value)) + b"\n")


def say(text: str, *, err: bool = False) -> None:
    typer.echo(text.translate(_CONTROLS), err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(header, overflow="fold") for header in headers), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell).translate(_CONTROLS)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)
