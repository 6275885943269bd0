"""Sets a report beside what happened, with the code that grades forecasts, and words the postgame report. Pure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from app.forecasts.schemas import GAME
from app.forecasts.scorecards import Source, StatGrade, Version
from app.forecasts.settle import Finals, winner_grade
from app.games.schedule import Game
from app.grading.settle import result_of
from app.nfl.implications import MARKET_OF, SIDE_OF
from app.reports.draft import Figures, Key
from app.reports.packet import Packet
from app.reports.schemas import LeanGrade, Postgame, Report
from app.reports.wording import amount, figure_name


def _grades(finals: Finals, game: Game, figures: Figures | None) -> list[StatGrade]:
    if not (figures and figures.score):
        return []
    grades = [winner_grade(game, figures.score.home_win)]
    for key, each in figures.estimates(*game.teams).items():
        grades.append(grade := finals.result(game, *key))
        grade.mean, grade.median, grade.p10, grade.p90 = each.point, each.point, each.low, each.high
        grade.baseline = getattr(each, "baseline", None)
    return grades


def _leans(finals: Finals, game: Game, report: Report) -> Iterator[LeanGrade]:
    for lean in report.leans:
        subject, line = lean.subject or GAME, lean.line
        actual = finals.result(game, subject, MARKET_OF[lean.implication].stat).actual
        result = "ungraded" if line is None or actual is None else result_of(SIDE_OF[lean.implication], actual, line)
        yield LeanGrade(implication=lean.implication, subject=subject, line=line, actual=actual, result=result)


def postgame(finals: Finals, game: Game, report: Report, packet: Packet, source: Source, version: Version) -> Postgame:
    grades, leans = _grades(finals, game, report), list(_leans(finals, game, report))
    own = {(grade.subject, grade.stat) for grade in grades}
    beside = [grade for grade in _grades(finals, game, packet.forecast) if (grade.subject, grade.stat) in own]
    headline = f"Final: {game.away_team} {game.away_score}, {game.home_team} {game.home_score}."
    if score := report.score:
        headline += f" The report had {amount(score.away_points.point)} to {amount(score.home_points.point)}."
    return Postgame(
        report_id=report.id,
        report_version=report.version,
        game_id=game.game_id,
        author=report.author,
        source=source,
        version=version,
        headline=headline,
        key_points=list(_key_points(grades, beside, leans, report.names)),
        leans=leans,
        grades=grades,
        forecast_grades=beside,
        names=report.names,
    )


def _yards_errors(grades: Sequence[StatGrade]) -> dict[Key, float]:
    return {
        (grade.subject, grade.stat): grade.actual - grade.mean
        for grade in grades
        if grade.scope == "player" and grade.stat.endswith("_yards")
        if grade.actual is not None and grade.mean is not None
    }


def _key_points(
    grades: Sequence[StatGrade], beside: Sequence[StatGrade], leans: Sequence[LeanGrade], names: Mapping[str, str]
) -> Iterator[str]:
    held = [
        g.p10 <= g.actual <= g.p90 for g in grades if g.actual is not None and g.p10 is not None and g.p90 is not None
    ]
    if held:
        yield f"{sum(held)} of {len(held)} results fell within their ranges, which aim to hold eight in ten."
    own, forecast = _yards_errors(grades), _yards_errors(beside)
    if forecast:
        ours, theirs = (fmean(abs(errors[key]) for key in forecast) for errors in (own, forecast))
        yield f"Players' yards were off by {ours:.1f} on average, and the statistical forecast's by {theirs:.1f}."
    if own:
        key = max(own, key=lambda each: abs(own[each]))
        side = "above" if own[key] > 0 else "below"
        yield f"The largest miss: {figure_name(*key, names)} came in {abs(own[key]):.0f} {side} the projection."
    if results := Counter(lean.result for lean in leans):
        yield "Leans: {win} won, {loss} lost, {push} pushed and {ungraded} ungraded.".format_map(results)
    if missing := sum(grade.actual is None for grade in grades):
        yield f"Figures left ungraded, because the stat is missing or the player took no snap: {missing}."
