"""Forecasts' grades in the database, and the accuracy that they add up to."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import orjson
from cachetools import LRUCache
from pydantic import TypeAdapter

from app.forecasts.grade_book import GradeBook
from app.forecasts.scorecards import Accuracy, AccuracyQuery, Grading, Source, StatGrade, Version
from app.forecasts.tables import gradings
from app.games.schedule import Game
from app.runtime import Runtime

MAX_ANSWERS_HELD = 50
_GRADES = TypeAdapter(list[StatGrade])
_BOOK = GradeBook(gradings, ("game_id", "source", "version"), "forecast grades", also_compared=("forecast_id",))


class Marked(NamedTuple):
    game: Game
    source: Source
    version: Version
    forecast_id: UUID | None
    body: bytes


def body_of(grades: list[StatGrade]) -> bytes:
    return _GRADES.dump_json(grades, exclude_defaults=True)


async def add_gradings(runtime: Runtime, marked: Sequence[Marked]) -> int:
    rows = [
        {"game_id": game.game_id, "season": game.season, "week": game.week, "source": source, "version": version}
        | {"forecast_id": forecast_id, "body": body}
        for game, source, version, forecast_id, body in marked
    ]
    return await _BOOK.add(runtime, rows)


async def gradings_of(runtime: Runtime, game: Game) -> list[Grading]:
    rows = await _BOOK.of_game(runtime, game.game_id)
    return [Grading(**row._mapping, grades=_GRADES.validate_json(row.body)) for row in rows]


def _answers(_: Runtime) -> LRUCache[tuple[int, AccuracyQuery], list[Accuracy]]:
    return LRUCache(MAX_ANSWERS_HELD)


async def accuracy(runtime: Runtime, query: AccuracyQuery) -> list[Accuracy]:
    """One item for each source, period and stat. Answers are kept until a grade changes."""
    from app.forecasts.accuracy import accuracy_of  # numpy

    answers, key = runtime.part(_answers), (runtime.signals.version(_BOOK.topic), query)
    if key in answers and runtime.signals.listening:
        return answers[key]
    rows = await _BOOK.chosen_by(runtime, query)
    games = ((row.source, row.season, row.week, orjson.loads(row.body)) for row in rows)
    found = answers[key] = await asyncio.to_thread(accuracy_of, games, query)
    return found
