"""Comparisons. Each returns the check that a finding will report, or None if it failed or its input is missing."""

from collections.abc import Sequence

from app.nfl.findings import Check


def at_least(key: str, observed: float | None, limit: float) -> Check | None:
    if observed is None or observed < limit:
        return None
    return {"key": key, "operator": "gte", "value": limit, "observed": observed, "met": True}


def at_most(key: str, observed: float | None, limit: float) -> Check | None:
    if observed is None or observed > limit:
        return None
    return {"key": key, "operator": "lte", "value": limit, "observed": observed, "met": True}


def above(key: str, observed: float | None, limit: float) -> Check | None:
    if observed is None or observed <= limit:
        return None
    return {"key": key, "operator": "gt", "value": limit, "observed": observed, "met": True}


def below(key: str, observed: float | None, limit: float) -> Check | None:
    if observed is None or observed >= limit:
        return None
    return {"key": key, "operator": "lt", "value": limit, "observed": observed, "met": True}


def one_of(key: str, observed: str | None, allowed: Sequence[str]) -> Check | None:
    if observed is None or observed not in allowed:
        return None
    return {"key": key, "operator": "in", "value": list(allowed), "observed": observed, "met": True}


def difference(one: float | None, other: float | None) -> float | None:
    """Rounded, so that 0.30 - 0.25 is exactly a five-point rise."""
    return None if one is None or other is None else round(one - other, 4)
