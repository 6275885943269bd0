"""A season's players: which one a task means, and whose he was at the time. Pure."""

from collections import defaultdict
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property

from app.errors import InvalidInput
from app.games.contexts import AFTER_THE_SEASON
from app.games.personnel import Row
from app.games.season import Season
from app.nfl.names import NameIndex, name_key
from app.nfl.positions import position_group
from app.sources import nflverse

MAX_CANDIDATES = 10
_COLUMNS = ("player_id", "name", "position", "team", "week", "known_at")


class Directory:
    def __init__(self, season: Season) -> None:
        self._year = season.year
        self._rows: dict[str, list[Row]] = {}
        self._ids: dict[str, set[str]] = {}  # by name; the files spell some men's differently
        for dataset in (nflverse.INJURIES, nflverse.ROSTERS, nflverse.PLAYER_STATS):
            if (versions := season.versions(dataset)) is not None:
                for row in versions.filter(removed=False).select(_COLUMNS).drop_nulls().to_dicts():
                    self._rows.setdefault(row["player_id"], []).append(row)
                    self._ids.setdefault(row["name"], set()).add(row["player_id"])

    @cached_property
    def _by_key(self) -> dict[str, set[str]]:
        by_key: defaultdict[str, set[str]] = defaultdict(set)
        for name, ids in self._ids.items():
            by_key[name_key(name)] |= ids
        return dict(by_key)

    @cached_property
    def _each_name(self) -> list[tuple[NameIndex, set[str]]]:
        """One index of them all would say that a surname is ambiguous, but not between whom."""
        return [(NameIndex([name]), ids) for name, ids in self._ids.items()]

    def by_id(self, player_id: str, team: str | None) -> str:
        if player_id not in self._rows:
            reason = f"no player of {self._year} has the id {player_id!r}. Ids are nflverse's, such as 00-0033873"
            raise InvalidInput.at("player_id", reason, code="unknown_player")
        if not self._was_with(player_id, team):
            reason = f"{self._listed({player_id})} was not with {team} in {self._year}"
            raise InvalidInput.at("team", reason, code="unknown_player")
        return player_id

    def by_name(self, name: str, team: str | None) -> str:
        named = self._by_key.get(name_key(name)) or {
            player_id for index, ids in self._each_name if index.find(name) is not None for player_id in ids
        }
        found = {player_id for player_id in named if self._was_with(player_id, team)}
        if len(found) == 1:
            return found.pop()
        if found:
            reason = f"{name!r} is ambiguous. Add team, or give the player_id of one of: {self._listed(found)}"
            raise InvalidInput.at("player", reason, code="ambiguous_player")
        nearest = named or {i for k in get_close_matches(name_key(name), self._by_key, 3, 0.7) for i in self._by_key[k]}
        reason = f"{team or 'the league'} had no player {name!r} in {self._year}"
        reason += f". Nearest: {self._listed(nearest)}" if nearest else ""
        raise InvalidInput.at("player", reason, code="unknown_player")

    def described(self, player_id: str) -> tuple[str, str]:
        """His name and position."""
        row = self._rows[player_id][-1]
        return row["name"], position_group(row["position"])

    def team_of(self, player_id: str, week: int | None, as_of: datetime) -> str | None:
        known = [
            row
            for row in self._rows[player_id]
            if row["known_at"] <= as_of and row["week"] <= (week or AFTER_THE_SEASON)
        ]
        return max(known, key=lambda row: (row["week"], row["known_at"]))["team"] if known else None

    def _was_with(self, player_id: str, team: str | None) -> bool:
        return team is None or any(row["team"] == team for row in self._rows[player_id])

    def _listed(self, ids: set[str]) -> str:
        lines = []
        for player_id in ids:
            name, position = self.described(player_id)
            teams = "/".join(sorted({row["team"] for row in self._rows[player_id]}))
            lines.append(f"{name} ({position}, {teams}, {player_id})")
        more = f" and {len(ids) - MAX_CANDIDATES} more" if len(ids) > MAX_CANDIDATES else ""
        return ", ".join(sorted(lines)[:MAX_CANDIDATES]) + more
