"""The questions that are still open, across all collections."""

from typing import get_args

from sqlalchemy import BigInteger, Subquery, cast, exists, func, select, tuple_

from app.collections.schemas import (
    OpenQuestion,
    Priority,
    QuestionQuery,
)
from app.collections.tables import questions, tasks
from app.listing import AnyRow, matching, newest_first
from app.paging import Page
from app.runtime import Runtime

# Priority and then age as one number, which is what a cursor holds.
_URGENCY = cast(questions.c.priority, BigInteger) * 2**48 + questions.c.position


def _open_questions(query: QuestionQuery) -> Subquery:
    """A question is open until a later look at its subject, for at least the same metrics, replaces it.

    Of several in the same words, as when many tasks meet one stale source, only the latest is kept.
    """
    later, wording = tasks.alias("later"), questions.c.body["question"].as_string()
    is_replaced = exists().where(
        later.c.subject_key == tasks.c.subject_key,
        later.c.metrics.op("@>", is_comparison=True)(tasks.c.metrics),
        tuple_(later.c.read_as_of, later.c.position) > tuple_(tasks.c.read_as_of, tasks.c.position),
        (later.c.status != "failed") | (tasks.c.status == "failed"),
    )
    latest_first = (tasks.c.read_as_of.desc(), questions.c.position.desc())
    recency = func.row_number().over(partition_by=wording, order_by=latest_first)
    columns = (*questions.c["body", "priority", "type"], *tasks.c["collection_id", "number", "plan", "completed_at"])
    statement = select(_URGENCY.label("urgency"), recency.label("recency"), *columns).join_from(questions, tasks)
    for name, values in (("season", query.season), ("week", query.week)):
        if values:
            statement = statement.where(tasks.c.plan["subject"][name].as_integer().in_(values))
    return statement.where(~is_replaced).subquery()


async def list_questions(runtime: Runtime, query: QuestionQuery) -> Page[OpenQuestion]:
    """By priority and then newest first."""
    asked = _open_questions(query)
    chosen = select(asked).where(asked.c.recency == 1, *matching(asked, query, ["type"]))
    if query.priority:
        chosen = chosen.where(asked.c.priority.in_([get_args(Priority).index(p) for p in query.priority]))
    return await newest_first(runtime, chosen, asked.c.urgency, query, _served)


def _served(row: AnyRow) -> OpenQuestion:
    return OpenQuestion(
        **row.body,
        collection_id=row.collection_id,
        source=f"data_{row.number}",
        subject=row.plan["subject"],
        generated_at=row.completed_at,
    )
