"""How each rule and the forecasts have done."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from fastapi import Request, Response
from markupsafe import Markup

from app.dashboard.charts import Axis, Layer, Tone, chart, interval
from app.dashboard.rendering import page_router, render, without_blanks
from app.dashboard.words import label, percent
from app.findings.schemas import AgentName
from app.forecasts.gradings import accuracy
from app.forecasts.scorecards import AccuracyQuery, Calibration
from app.grading.queries import RecordQuery, list_records
from app.grading.schemas import FullRecord
from app.nfl.findings import Basis
from app.paging import Filters
from app.web.requests import query_of, runtime_of

router = page_router()
LEAST_IN_A_BIN = 10
HIT_RATES = Axis(0.25, 0.75)  # as records.html labels it
_SOURCES = {"live": "Live", "reconstructed": "Replayed", "backtest": "Backtest", "shipped": "Shipped with Pressbox"}
_VERDICTS = ("edge", "no_edge", "too_few")


class RulesView(Filters):
    source: Literal["live", "reconstructed", "shipped"] | None = None
    basis: Basis | None = None
    agent: AgentName | None = None


class ForecastsView(Filters):
    source: Literal["live", "reconstructed", "backtest"] | None = None


def _sources(given: str | None, sizes: Iterable[tuple[str, int]]) -> tuple[dict[str, str], str | None]:
    """Those that have anything, and the one to show: by default the fullest, so one scanned game hides no season."""
    totals: Counter[str] = Counter()
    for source, size in sizes:
        totals[source] += size
    offered = {name: text for name, text in _SOURCES.items() if name in totals or name == given}
    return offered, given or max(offered, key=totals.__getitem__, default=None)


def _record_drawn(record: FullRecord) -> Markup | None:
    if record.hit_rate is None or record.low is None or record.high is None:
        return None
    name, against = ("break-even", record.break_even) if record.basis == "line" else ("base rate", record.base_rate)
    said = f"{percent(record.low)} to {percent(record.high)}, against a {name} of {percent(against, 1)}"
    # Green is for the verdict alone: among this many rules, some intervals clear break-even by luck.
    tone: Tone = "good" if record.verdict == "edge" else "bad" if record.high < (against or 0) else "muted"
    return interval(said, HIT_RATES, record.low, record.hit_rate, record.high, against, tone)


def _calibration_drawn(calibration: Calibration) -> Markup | None:
    points = [(each.forecast, each.observed) for each in calibration.bins if each.count >= LEAST_IN_A_BIN]
    if not points:
        return None
    said = "; ".join(f"forecast {percent(x)}, happened {percent(y)}" for x, y in points)
    chances = Axis(0, 1, percent, (0, 0.25, 0.5, 0.75, 1))
    layers = [Layer("dashes", [(0, 0), (1, 1)], "muted"), Layer("line", points), Layer("dots", points)]
    return chart(said, chances, chances, layers, height_px=190)


@router.get("/records")
async def rules_page(request: Request) -> Response:
    if tidied := without_blanks(request):
        return tidied
    runtime, view = runtime_of(request), query_of(request, RulesView)
    records = (await list_records(runtime, RecordQuery(source=("live", "reconstructed", "shipped")))).items
    sources, source = _sources(view.source, ((record.source, record.wins + record.losses) for record in records))
    records = [record for record in records if record.source == source]
    basis = view.basis or ("line" if any(record.basis == "line" for record in records) else "baseline")
    shown = [record for record in records if record.basis == basis and view.agent in (None, record.agent)]
    shown.sort(key=lambda record: (_VERDICTS.index(record.verdict), -record.wins - record.losses))
    return render(
        request,
        "records.html",
        sources=sources,
        source=source,
        basis=basis,
        agent=view.agent,
        agents=sorted({(record.agent, label(record.agent)) for record in records}, key=lambda pair: pair[1]),
        records=shown,
        drawn=_record_drawn,
    )


@router.get("/records/forecasts")
async def forecasts_page(request: Request) -> Response:
    view, measured = query_of(request, ForecastsView), await accuracy(runtime_of(request), AccuracyQuery())
    sources, source = _sources(view.source, ((item.source, item.errors.count) for item in measured if item.errors))
    items = [item for item in measured if item.source == source]
    return render(
        request,
        "accuracy.html",
        sources=sources,
        source=source,
        items=items,
        drawn=_calibration_drawn,
        least=LEAST_IN_A_BIN,
    )
