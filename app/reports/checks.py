"""What a draft must satisfy to be published, whoever wrote it. The arithmetic is the forecasts' own. Pure."""

from collections.abc import Sequence
from itertools import islice

from app.errors import MAX_FIELD_ERRORS, FieldError, InvalidInput
from app.forecasts import checks
from app.forecasts.checks import ADDS_UP_TO, Problems
from app.inputs import read_json
from app.nfl.implications import MARKET_OF
from app.nfl.injury_lines import Status
from app.reports.draft import (
    REQUIRED_VOLUME,
    DraftLean,
    Estimate,
    PlayerEstimate,
    PlayerProjection,
    ReportDraft,
    ReportScore,
    TeamEstimate,
    TeamVolume,
)
from app.reports.packet import SECTIONS, Packet

TOLERANCE = 0.5  # in the stat's units: an author may round
BASELINE_TOLERANCE = 0.06
CLEAR_MARGIN = 3


def checked(body: bytes, packet: Packet) -> ReportDraft:
    """The draft, or an error that lists what is wrong with it."""
    try:
        draft = read_json(ReportDraft, body)
        found = list(islice(problems(draft, packet), MAX_FIELD_ERRORS))
    except InvalidInput as error:
        found = error.fields
    if found:
        raise InvalidInput.of(found, code="report_rejected", preface="The report was rejected. ")
    return draft


def problems(draft: ReportDraft, packet: Packet) -> Problems:
    roster = packet.roster
    yield from checks.known_id("game_id", draft.game_id, [packet.game_id], f"this packet's game, {packet.game_id}")
    yield from _citations(draft, packet)
    if draft.score:
        yield from _score(draft.score)
    elif packet.forecast or draft.teams or draft.players:
        yield FieldError("score", "a score is required")
    if draft.score and sorted(side.team for side in draft.teams) != sorted(packet.teams):
        yield FieldError("teams", f"give {' and '.join(packet.teams)}, once each")
    yield from _players(draft.players, packet)
    for number, side in enumerate(draft.teams):
        own = [p for p in draft.players if p.player_id in roster and roster[p.player_id].team == side.team]
        yield from _team(f"teams.{number}", side, own)
    markets = (f"{MARKET_OF[lean.implication].name} of {lean.subject or 'the game'}" for lean in draft.leans)
    yield from checks.listed_once("leans", markets)
    for number, lean in enumerate(draft.leans):
        yield from lean_problems(f"leans.{number}", lean, packet)


def _citations(draft: ReportDraft, packet: Packet) -> Problems:
    known = packet.citable()
    yield from checks.listed_once("sources", (source.id for source in draft.sources))
    for number, source in enumerate(draft.sources):
        if source.id in known or source.id in SECTIONS:
            yield FieldError(f"sources.{number}.id", f"{source.id} is one of the packet's ids")
    known |= {source.id for source in draft.sources}
    for path, citation in draft.cited():
        yield from checks.known_id(path, citation, known, "an id in the packet or in sources")


def _range(path: str, stat: str, each: Estimate) -> Problems:
    return checks.ordered(path, stat, (each.low, each.point, each.high))


def _score(score: ReportScore) -> Problems:
    for name in ("away_points", "home_points", "total", "margin"):
        yield from _range(f"score.{name}", name, getattr(score, name))
    home, away, margin = score.home_points.point, score.away_points.point, score.margin.point
    yield from checks.scores_add_up("score", home, away, score.total.point, margin, TOLERANCE)
    if abs(margin) >= CLEAR_MARGIN and (score.home_win - 0.5) * margin < 0:
        yield FieldError("score.home_win", f"{score.home_win:g} contradicts a home margin of {margin:g}")


def _stats(path: str, stats: Sequence[TeamEstimate | PlayerEstimate]) -> Problems:
    yield from checks.listed_once(path, (each.stat for each in stats))
    for number, each in enumerate(stats):
        yield from _range(f"{path}.{number}", each.stat, each)
    yield from checks.parts_within_wholes(path, {each.stat: each.point for each in stats})


def _players(players: Sequence[PlayerProjection], packet: Packet) -> Problems:
    forecast = packet.forecast.players if packet.forecast else []
    given = {
        (player.player_id, each.stat): (each.baseline, each.sample) for player in forecast for each in player.stats
    }
    yield from checks.listed_once("players", (player.player_id for player in players))
    for number, player in enumerate(players):
        path = f"players.{number}"
        yield from _available(f"{path}.player_id", player.player_id, packet)
        yield from _stats(f"{path}.stats", player.stats)
        for n, each in enumerate(player.stats):
            baseline, sample = given.get((player.player_id, each.stat), (None, 0))
            is_off = abs((each.baseline or 0) - (baseline or 0)) > BASELINE_TOLERANCE
            if is_off or (each.baseline is None, each.sample) != (baseline is None, sample):
                stated = "null" if baseline is None else f"{baseline:g}"
                yield FieldError(f"{path}.stats.{n}", f"the packet has a baseline of {stated} and a sample of {sample}")


def _available(path: str, player_id: str, packet: Packet) -> Problems:
    yield from checks.known_id(path, player_id, packet.roster, "on either roster")
    last_word = {entry.player_id: entry.status for entry in packet.injuries if entry.status is not Status.UNKNOWN}
    if last_word.get(player_id) is Status.OUT:
        yield FieldError(path, f"{player_id} is ruled out")


def _team(path: str, side: TeamVolume, players: Sequence[PlayerProjection]) -> Problems:
    yield from _stats(f"{path}.volume", side.volume)
    yield from checks.listed_once(f"{path}.others", (each.stat for each in side.others))
    volume = {each.stat: each.point for each in side.volume}
    if missing := [stat for stat in REQUIRED_VOLUME if stat not in volume]:
        yield FieldError(f"{path}.volume", f"no figure is given for {', '.join(missing)}")
    if volume.get("targets", 0) > volume.get("attempts", 0) + TOLERANCE:
        yield FieldError(f"{path}.volume", "there are more targets than attempts")
    expected = [{each.stat: each.point * player.chance_to_play for each in player.stats} for player in players]
    # A remainder that is left out is none, so leaving it out does not escape the sum.
    others = dict.fromkeys((stat for own in expected for stat in own if stat in ADDS_UP_TO), 0.0)
    yield from checks.reconciled(path, volume, expected, others | {e.stat: e.point for e in side.others}, TOLERANCE)
    for stat in ("passing_tds", "sacks_suffered"):
        if stat in volume and (listed := sum(own.get(stat, 0) for own in expected)) > volume[stat] + TOLERANCE:
            yield FieldError(f"{path}.volume", f"players' {stat} ({listed:.1f}) exceed the team's ({volume[stat]:g})")


def lean_problems(path: str, lean: DraftLean, packet: Packet) -> Problems:
    roster = packet.roster
    cited = {finding.id for finding in packet.findings if finding.agent == lean.agent} & set(lean.citations)
    if not cited:
        yield FieldError(f"{path}.citations", f"none is a finding of the agent {lean.agent!r}")
    elif lean.implication not in (valid := packet.implications[lean.agent]):
        reason = f"{lean.implication} is not valid for {lean.agent}; valid: {', '.join(valid) or 'none'}"
        yield FieldError(f"{path}.implication", reason)
    market, path, subject = MARKET_OF[lean.implication], f"{path}.subject", lean.subject or "null"
    if market.subject == "game" and lean.subject:
        yield FieldError(path, "the game total has no subject: give null")
    elif market.subject == "team":
        yield from checks.known_id(path, subject, packet.teams, "a team in this game")
    elif market.subject == "player":
        yield from _available(path, subject, packet)
        if subject in roster and roster[subject].position != market.position:
            yield FieldError(path, f"{roster[subject].name} is no {market.position}")
