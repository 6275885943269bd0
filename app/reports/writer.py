"""The report that code writes when there is no model. It says only what the packet says. Pure."""

from collections.abc import Iterator, Mapping
from itertools import islice
from statistics import fmean
from textwrap import shorten

from app.nfl.implications import MARKET_OF, SIDE_OF
from app.nfl.injury_lines import Status
from app.nfl.teams import TEAMS
from app.reports.checks import lean_problems
from app.reports.draft import CitedFact, DraftLean, Estimate, Figures, ReportDraft
from app.reports.packet import Packet, PacketAlert
from app.reports.wording import amount, figure_name, lean_name, ranged, record_in_words

MAX_LEANS = 6
MAX_FINDINGS = 12
MAX_NEWS = 6
MAX_CHARS = 1000
EVEN_CHANCE = 0.03
CONFIDENCE_WITH_NO_FINDINGS = 0.5


def write(packet: Packet) -> ReportDraft:
    figures = packet.forecast or Figures(score=None, teams=[], players=[])
    names = {player.player_id: player.name for player in packet.rosters}
    estimates = figures.estimates(*packet.teams)
    leans = list(islice(_leans(packet, estimates, names), MAX_LEANS))
    confidences = [finding.confidence for finding in packet.findings] or [CONFIDENCE_WITH_NO_FINDINGS]
    return ReportDraft(
        game_id=packet.game_id,
        headline=_headline(packet),
        key_points=list(_key_points(packet, leans, names)),
        facts=[CitedFact(text=shorten(text, MAX_CHARS), citations=[cited]) for text, cited in _facts(packet)],
        score=figures.score,
        teams=figures.teams,
        players=figures.players,
        leans=leans,
        sources=[],
        confidence=round(fmean(confidences), 2),
    )


def _headline(packet: Packet) -> str:
    away, home = (TEAMS[team].nickname for team in packet.teams)
    if not (packet.forecast and (score := packet.forecast.score)):
        return f"{away} at {home}: findings only, with no forecast"
    total = f"with about {score.total.point:.0f} points expected"
    if abs(score.home_win - 0.5) < EVEN_CHANCE:
        return f"{away} at {home} is close to even, {total}"
    favorite, other = (home, away) if score.home_win > 0.5 else (away, home)
    return f"{favorite} favored over the {other} by {abs(score.margin.point):.1f}, {total}"


def _key_points(packet: Packet, leans: list[DraftLean], names: Mapping[str, str]) -> Iterator[str]:
    away, home = packet.teams
    if packet.forecast and (score := packet.forecast.score):
        points = f"{away} {amount(score.away_points.point)}, {home} {amount(score.home_points.point)}"
        yield f"The forecast is {points}, and {home} wins {score.home_win:.0%} of the time."
        for name, stat, game in (("The total", "total", score.total), (f"{home}'s margin", "margin", score.margin)):
            line = packet.line_of("", stat)
            yield f"{name} is {ranged(game)}" + ("." if line is None else f", against the market's {line:g}.")
        moves = [
            (abs(each.point - each.baseline), player.player_id, each)
            for player in packet.forecast.players
            for each in player.stats
            if each.baseline is not None
            and each.stat.endswith("_yards")
            and player.player_id in packet.forecast.reasons
        ]
        for _, player_id, each in sorted(moves, key=lambda move: -move[0])[:2]:
            figure = f"{figure_name(player_id, each.stat, names)}: {amount(each.point)}"
            yield f"{figure}, against a recent average of {amount(each.baseline)}. {packet.forecast.reasons[player_id]}"
    edges = any(record["verdict"] == "edge" for alert in packet.alerts for record in alert.records.values())
    caution = "" if edges or not packet.findings else " None of their rules has a measured edge."
    yield f"Findings: {len(packet.findings)}. Leans that follow from them: {len(leans)}.{caution}"


def _facts(packet: Packet) -> Iterator[tuple[str, str]]:
    for team in packet.teams:
        games = [game for game in packet.recent_games.get(team, ()) if game["points"] is not None]
        if scores := [f"{game['points']}-{game['points_allowed']}" for game in games]:
            yield f"{team}'s latest scores, newest first: {', '.join(scores)}.", "recent_games"
        players = {p.player_id for p in packet.rosters if p.team == team and p.position in ("QB", "RB", "WR", "TE")}
        in_doubt = (Status.OUT, Status.DOUBTFUL, Status.QUESTIONABLE)
        if lines := [each.line for each in packet.injuries if each.player_id in players and each.status in in_doubt]:
            yield f"{team}'s passers, backs and receivers who are out or in doubt: {'; '.join(lines)}.", "injuries"
    if (weather := packet.weather) and weather.indoor:
        yield "The game is indoors.", "weather"
    elif weather and weather.temperature is not None and weather.wind_mph is not None:
        yield f"It is {weather.temperature:z.0f}°F, with wind of {weather.wind_mph:.0f} mph.", "weather"
    for finding in sorted(packet.findings, key=lambda each: -each.confidence)[:MAX_FINDINGS]:
        yield finding.text, finding.id
    yield from ((item.text, item.id) for item in packet.news[:MAX_NEWS] if item.text.strip())


def _leans(
    packet: Packet, estimates: Mapping[tuple[str, str], Estimate], names: Mapping[str, str]
) -> Iterator[DraftLean]:
    """Markets with a line come first, since only those can be graded."""
    clear = [alert for alert in packet.alerts if not alert.is_split and alert.subject is not None]
    for alert in sorted(clear, key=lambda each: _line(packet, each) is None):
        lean = _lean(packet, alert, estimates.get((alert.subject or "", MARKET_OF[alert.implication].stat)), names)
        if not any(lean_problems("", lean, packet)):  # a finding can name a man who is listed at another position
            yield lean


def _line(packet: Packet, alert: PacketAlert) -> float | None:
    return packet.line_of(alert.subject or "", MARKET_OF[alert.implication].stat)


def _lean(packet: Packet, alert: PacketAlert, estimate: Estimate | None, names: Mapping[str, str]) -> DraftLean:
    findings, line = {finding.id: finding for finding in packet.findings}, _line(packet, alert)
    lead = max((findings[each] for each in alert.supported_by), key=lambda finding: finding.confidence)
    is_over = SIDE_OF[alert.implication] == "over"
    reasoning = [lead.text, record_in_words(alert.records.get(lead.id))]
    reasoning += ["No line is stored, so this cannot be priced or graded."] * (line is None)
    adverse = [f"Against it: {findings[each].text}" for each in alert.opposed_by[:2]]
    if estimate:
        reasoning.append(f"The forecast expects {ranged(estimate)}.")
        if line is not None and (round(estimate.point, 1) - line) * (1 if is_over else -1) < 0:
            adverse.append(f"The forecast expects {amount(estimate.point)}, on the other side of the line.")
        end = f"down to {amount(estimate.low)}" if is_over else f"up to {amount(estimate.high)}"
        adverse.append(f"The forecast's range runs {end}.")
    reasoning += [f"Also for it: {findings[each].text}" for each in alert.supported_by[:3] if each != lead.id]
    is_player = MARKET_OF[alert.implication].subject == "player"
    # Being limited only helps an under.
    withdrawals = [f"{names.get(alert.subject or '', 'he')} is ruled out{' or limited' * is_over}"] * is_player
    withdrawals.append(f"the {lead.agent} agent withdraws finding {lead.id}")
    withdrawals += [] if line is None else [f"the line moves {'above' if is_over else 'below'} {line:g}"]
    name = lean_name(alert.implication, alert.subject, None, names)
    return DraftLean(
        agent=lead.agent,
        implication=alert.implication,
        subject=alert.subject or None,
        reasoning=shorten(" ".join(reasoning), MAX_CHARS),
        adverse_case=shorten(" ".join(adverse) or f"No forecast backs {name}: it rests on the rule alone.", MAX_CHARS),
        invalidated_by=f"It falls if {', or '.join(withdrawals)}.",
        citations=[*alert.supported_by[:10], *alert.opposed_by[:2], *["forecast"] * bool(estimate)],
    )
