"""What a feature declares to have work done in the background."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from app.progress import Progress, silently
from app.runtime import Runtime


@dataclass(frozen=True)
class Run:
    """One start of one job."""

    id: str
    payload: dict[str, Any]
    start: int = 1  # crash recoveries count too
    progress: Progress = silently


@dataclass(frozen=True)
class Job:
    """`run` must be safe to repeat: a worker can die between its effect and the record of it."""

    name: str
    run: Callable[[Runtime, Run], Awaitable[object]]  # gives the result, as anything that pydantic can write as JSON
    timeout_s: float = 600
    max_starts: int = 3
    concurrency: int | None = None  # across all workers
    on_failed: Callable[[Runtime, Run, str], Awaitable[None]] | None = None  # when it fails for good, with the error


@dataclass(frozen=True)
class Schedule:
    """A periodic look for due rows. `tick` should be quick, and enqueue a keyed job for each."""

    name: str
    every_s: float
    tick: Callable[[Runtime], Awaitable[None]]
