"""Options and running. Commands import their services inside the function, so that `--help` stays instant."""

import re
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.games.schedule import NamedGame
    from app.runtime import Runtime

T = TypeVar("T")
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, in the shape that the API gives.")]
GameArgument = Annotated[str, typer.Argument(help='Such as "KC @ BUF", or a game id.')]
AsOfOption = Annotated[str | None, typer.Option(help="Use stored data as it stood at this time (ISO 8601).")]
SeasonOption = Annotated[int | None, typer.Option(help="The season, by the year that it starts in.")]
WeekOption = Annotated[int | None, typer.Option(help="The week; 19 to 22 are the playoffs.")]


def run(work: Callable[["Runtime"], Awaitable[T]], *, migrated: bool = True) -> T:
    """Run a service call against the database, with or without a server running."""
    import asyncio

    from app.db.engine import is_outage
    from app.errors import Unavailable
    from app.runtime import open_runtime
    from app.settings import load_settings

    async def connected() -> T:
        async with open_runtime(load_settings(), migrated=migrated) as runtime:
            return await work(runtime)

    try:
        return asyncio.run(connected())
    except Exception as error:
        if is_outage(error) and not getattr(error, "filename", None):
            raise Unavailable("The database went out of reach. Try again.") from error
        raise


def read_file(path: Path | str, limit_bytes: int) -> bytes:
    """A file's bytes, or standard input's for `-`."""
    try:
        with sys.stdin.buffer if str(path) == "-" else Path(path).open("rb") as file:
            content = file.read(limit_bytes + 1)
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit_bytes:
        raise InvalidInput(f"{path} is over the limit of {limit_bytes / 1e6:g} MB.")
    return content


def root_of(source: str | None) -> str | None:
    """A URL as it is, and a folder as a path that means the same to any process."""
    from app.sources.fetch import is_url

    return source if source is None or is_url(source) else str(Path(source).expanduser().absolute())


def game_named(game: str, season: int | None, week: int | None) -> "NamedGame":
    from app.games.schedule import naming
    from app.inputs import read_fields
    from app.scans.naming import named_game
    from app.scans.schemas import ScanRequest

    return named_game(read_fields(ScanRequest, naming(game) | {"season": season, "week": week}))


def numbers_in(text: str, option: str, low: int, high: int) -> list[int]:
    """`2021,2023-2025` is four numbers, and so is `2021,2023-25`."""
    numbers: set[int] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d{1,4})\s*(?:[-–]\s*(\d{1,4})\s*)?", part)
        first, last = (span[1], span[2] or span[1]) if span else ("0", "0")
        last = first[: -len(last)] + last if len(first) == 4 else last
        if not low <= int(first) <= int(last) <= high:
            raise InvalidInput.at(option, f"{part.strip()!r} is not a number from {low} to {high}, or a range of them")
        numbers.update(range(int(first), int(last) + 1))
    return sorted(numbers)
