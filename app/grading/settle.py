"""Settles findings against a season's final stats. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from statistics import median
from typing import Any, NamedTuple

import polars as pl

from app.games.schedule import Game
from app.grading.schemas import BaseCounts, Graded, GradeSource, Result, base_key
from app.lines.quotes import Lines, Quote
from app.nfl.findings import Basis, Finding, Implied, subject_of
from app.nfl.implications import MARKET_OF, MARKETS, SIDE_OF, Implication, Market

Row = dict[str, Any]
RARE_EVENTS = ("touchdowns", "passing_tds", "passing_interceptions")  # a median of these is mostly 0
RARE_EVENT_LINE = 0.5
ENOUGH_GAMES_THIS_SEASON = 4
FEWEST_GAMES = 3
REGULAR_SNAP_PCT = 0.3
THURSDAY = 3
RECORDED_WEATHER = "recorded weather"
ASSUMED_CLOSING = "assumed closing line"
_STATS = {
    kind: {m.stat for m in MARKETS.values() if (m.subject == "player") == (kind == "player")}
    for kind in ("player", "team")
}
_SIDES_OF = {name: [side for side in Implication if MARKET_OF[side].name == name] for name in MARKETS}


class Fact(NamedTuple):
    actual: float | None
    failure: Result | None = None
    reason: str | None = None


def corrections_close(kickoff: datetime) -> datetime:
    """12:00 UTC on the first Thursday that is at least two days after the game."""
    earliest = kickoff + timedelta(days=2)
    day = earliest.date() + timedelta(days=(THURSDAY - earliest.weekday()) % 7)
    closing = datetime.combine(day, time(12), kickoff.tzinfo)
    return closing if closing >= earliest else closing + timedelta(days=7)


def result_of(side: str, actual: float, line: float) -> Result:
    return "push" if actual == line else "win" if (actual > line) == (side == "over") else "loss"


class Settler:
    """The tables hold this season's games and last season's, in order of kickoff."""

    def __init__(self, player_games: pl.DataFrame, team_games: pl.DataFrame) -> None:
        covered = player_games.filter("has_snaps").select("game_id", "team").unique()
        self._has_snaps = set(covered.rows())
        touches = pl.sum_horizontal("attempts", "carries", "targets", "sacks_suffered")
        played = player_games.filter((pl.col("offense_snaps") > 0) | (touches > 0)).filter(pl.col("position") != "OL")
        shared = ("game_id", "season", "kickoff", "team")
        players = played.select(*shared, "position", "offense_pct", "attempts", *_STATS["player"], subject="player_id")
        self._history: defaultdict[str, list[Row]] = defaultdict(list)
        self._in_game: defaultdict[str, dict[str, Row]] = defaultdict(dict)
        for row in (*players.to_dicts(), *team_games.select(*shared, *_STATS["team"], subject="team").to_dicts()):
            self._history[row["subject"]].append(row)
            self._in_game[row["game_id"]][row["subject"]] = row
        self._earlier: dict[str, list[Row]] = {}

    def is_over(self, game: Game) -> bool:
        """It has a result, or it never will: both teams have since played another."""
        later = [any(r["kickoff"] > game.kickoff for r in self._history[team]) for team in game.teams]
        return game.home_score is not None or all(later)

    def grade(
        self, game: Game, findings: Sequence[Finding], lines: Lines, source: GradeSource, *, recorded_weather: bool
    ) -> tuple[list[Graded], BaseCounts]:
        self._earlier.clear()
        final_at, stored = corrections_close(game.kickoff), source != "backtest"
        grades = []
        for finding in findings:
            used_weather = recorded_weather and any(c["key"] in ("wind_mph", "temperature") for c in finding.thresholds)
            for implied in finding.implications:
                name, market = implied["name"], MARKET_OF[implied["name"]]
                subject = self._subject(game, implied)
                basis, line, quote = self._line(game, subject, market, lines)
                actual, result, reason = self._fact(game, subject, market, implied["team"])
                if actual is not None and line is not None:
                    result = result_of(SIDE_OF[name], actual, line)
                elif result is None:
                    result, reason = "ungraded", f"no line, and fewer than {FEWEST_GAMES} earlier games for a median"
                hindsight = [RECORDED_WEATHER] * used_weather + [ASSUMED_CLOSING] * bool(
                    quote and quote["assumed_closing"]
                )
                grades.append(
                    Graded(
                        source=source,
                        game_id=game.game_id,
                        season=game.season,
                        week=game.week,
                        scan_id=finding.scan_id if stored else None,
                        finding_id=finding.id if stored else None,
                        finding_key=finding.key,
                        agent=finding.agent,
                        type=finding.type,
                        scope=finding.scope,
                        rule_version=finding.rule_version,
                        confidence=finding.confidence,
                        implication=str(name),
                        team=implied["team"],
                        player=implied["player"],
                        player_id=subject if market.subject == "player" else None,
                        stat=market.stat,
                        basis=basis,
                        line=line,
                        price=quote["over_price" if SIDE_OF[name] == "over" else "under_price"] if quote else None,
                        actual=actual,
                        result=result,
                        reason=reason,
                        hindsight=hindsight,
                        final_at=final_at,
                    )
                )
        return grades, self._base_counts(game, grades, lines)

    def _subject(self, game: Game, implied: Implied) -> str | None:
        """A quarterback's market that names nobody is that of whoever played there."""
        if implied["player"] is None and MARKET_OF[implied["name"]].position == "QB":
            rows = self._in_game[game.game_id].values()
            passers = [row for row in rows if row["team"] == implied["team"] and row.get("position") == "QB"]
            leader = max(passers, key=lambda row: row["attempts"] or 0, default=None)
            return leader["subject"] if leader else None
        return subject_of(implied)

    def _fact(self, game: Game, subject: str | None, market: Market, team: str | None) -> Fact:
        if game.home_score is None or game.away_score is None:
            return Fact(None, "void", "the game was cancelled")
        if subject is None:
            return Fact(None, "ungraded", "it names no known player")
        if market.subject == "game":
            return Fact(game.home_score + game.away_score)
        row = self._in_game[game.game_id].get(subject)
        if row is None and market.subject == "player":
            if (game.game_id, team) in self._has_snaps:
                return Fact(None, "void", "he took no offensive snap")
            return Fact(None, "ungraded", "he has no stats, and the snap counts are missing")
        if row is None or row[market.stat] is None:
            return Fact(None, "ungraded", f"{market.stat} is missing")
        return Fact(row[market.stat])

    def _line(
        self, game: Game, subject: str | None, market: Market, lines: Lines
    ) -> tuple[Basis, float | None, Quote | None]:
        if subject is None:
            return "baseline", None, None
        if quote := lines.get((subject, market.stat)):
            return "line", quote["line"], quote
        if market.stat in RARE_EVENTS:
            return "baseline", RARE_EVENT_LINE, None
        owners = game.teams if market.subject == "game" else (subject,)
        values = [value for owner in owners for r in self._before(game, owner) if (value := r[market.stat]) is not None]
        return "baseline", float(median(values)) if len(values) >= FEWEST_GAMES else None, None

    def _before(self, game: Game, subject: str) -> list[Row]:
        """This season's earlier games, with last season's while there are few."""
        if subject not in self._earlier:
            rows = [row for row in self._history[subject] if row["kickoff"] < game.kickoff]
            recent = [row for row in rows if row["season"] == game.season]
            self._earlier[subject] = recent if len(recent) >= ENOUGH_GAMES_THIS_SEASON else rows
        return self._earlier[subject]

    def _base_counts(self, game: Game, grades: Iterable[Graded], lines: Lines) -> BaseCounts:
        taken = {(grade.implication, grade.player_id or grade.team or "") for grade in grades}
        counts: BaseCounts = {}
        for subject, market in self._markets(game, lines):
            actual = self._fact(game, subject, market, None).actual
            basis, line, _ = self._line(game, subject, market, lines)
            if actual is None or line is None or actual == line:
                continue
            for name in _SIDES_OF[market.name]:
                if (name, subject) not in taken:
                    counts.setdefault(base_key(name, basis), [0, 0])[
                        result_of(SIDE_OF[name], actual, line) == "loss"
                    ] += 1
        return counts

    def _markets(self, game: Game, lines: Lines) -> Iterator[tuple[str, Market]]:
        """Those that a finding could have taken: the game's, each team's, and each regular's, by his earlier snaps."""
        for market in MARKETS.values():
            if market.subject != "player":
                yield from ((subject, market) for subject in (("",) if market.subject == "game" else game.teams))
        for subject, row in self._in_game[game.game_id].items():
            if markets := [market for market in MARKETS.values() if market.position == row.get("position", "")]:
                snaps = [share for r in self._before(game, subject) if (share := r["offense_pct"]) is not None]
                is_regular = bool(snaps) and median(snaps) >= REGULAR_SNAP_PCT
                yield from ((subject, m) for m in markets if is_regular or (subject, m.stat) in lines)
