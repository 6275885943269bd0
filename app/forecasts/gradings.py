"""Forecasts' grades in the database, and the accuracy that they add up to."""

import asyncio
from functools import partial
from importlib import import_module

from pydantic import TypeAdapter

from app.forecasts.grade_book import GradeBook
from app.forecasts.scorecards import Accuracy, AccuracyQuery, Grading, StatGrade
from app.forecasts.tables import gradings
from app.games.schedule import Game
from app.runtime import Runtime

_GRADES = TypeAdapter(list[StatGrade])
BOOK = GradeBook(gradings, ("game_id", "source", "version"), "forecast grades", also_compared=("forecast_id",))


def body_of(grades: list[StatGrade]) -> bytes:
    return _GRADES.dump_json(grades, exclude_defaults=True)


async def gradings_of(runtime: Runtime, game: Game) -> list[Grading]:
    rows = await BOOK.of_game(runtime, game.game_id)
    return [Grading(**row._mapping, grades=_GRADES.validate_json(row.body)) for row in rows]


async def accuracy(runtime: Runtime, query: AccuracyQuery) -> list[Accuracy]:
    """One item for each source, period and stat. Answers are kept until a grade changes."""
    return await runtime.answers.get(BOOK.topic, query, partial(_accuracy, runtime, query))


async def _accuracy(runtime: Runtime, query: AccuracyQuery) -> list[Accuracy]:
    await asyncio.to_thread(import_module, "app.forecasts.accuracy")  # polars
    from app.forecasts.accuracy import accuracy_of, decoded, grades_in

    tables = await BOOK.read(runtime, query, lambda rows: grades_in(decoded(row._mapping for row in rows), query))
    return await asyncio.to_thread(accuracy_of, tables, query) if tables else []
