"""One season's facts, each with the time that it became known, so that it can be seen as of any moment. Pure.

A game is *watched* if a snapshot was taken in the week before it, while it had no result. Its facts were known when
they were fetched. Any other game is history, whose facts were known on their own date or at an assumed time; but a
correction to them that arrives while the season is being watched was known only then.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property

import polars as pl

from app.games.personnel import ACTIVE, INACTIVE
from app.games.schedule import CLOCK_SKEW, FINAL_LEAD
from app.sources import nflverse
from app.sources.dataset import Dataset
from app.sources.versions import UTC_TIME, latest

REPORT_LEAD = timedelta(hours=24)
WATCH_WINDOW = timedelta(days=7)
_KICKOFF = pl.col("kickoff")
_GAME_DAY = _KICKOFF.dt.convert_time_zone("America/New_York").dt.date()
_NOON_AFTER = _GAME_DAY.cast(UTC_TIME) + timedelta(days=1, hours=12)
_SIDES = (("away", "home"), ("home", "away"))


class Season:
    """`sources` holds every version of every row, by dataset name. A dataset that was never loaded is left out."""

    def __init__(self, year: int, sources: Mapping[str, pl.DataFrame], snapshot_ids: Mapping[str, int]) -> None:
        self.year = year
        self.snapshot_ids = snapshot_ids  # by source
        self._sources = {
            name: rows.filter(pl.col("season") == year) if "season" in rows.columns else rows
            for name, rows in sources.items()
        }
        self._dated: dict[str, pl.DataFrame | None] = {}

    @cached_property
    def players(self) -> pl.DataFrame | None:
        rows = self._sources.get(nflverse.PLAYERS.name)
        return None if rows is None else latest(rows, nflverse.PLAYERS.key)

    @cached_property
    def games(self) -> pl.DataFrame:
        """The schedule as it stands now. Only its fixtures are safe to use for an earlier moment."""
        versions = self._sources[nflverse.SCHEDULE.name]
        first_sight = versions.group_by("game_id").agg(settled=pl.col("home_score").first().is_not_null())
        taken = (rows.select("snapshot_id", "fetched_at").unique("snapshot_id") for rows in self._sources.values())
        # A replay's clock runs behind the snapshots before it. It watches nothing, or they would lie in its future.
        in_order = pl.col("fetched_at") >= pl.col("fetched_at").cum_max() - CLOCK_SKEW
        fetches = pl.concat(taken).sort("snapshot_id").filter(in_order).select("fetched_at").sort("fetched_at")
        games = (
            latest(versions, nflverse.SCHEDULE.key).drop("fetched_at").join(first_sight, on="game_id").sort("kickoff")
        )
        games = games.join_asof(fetches, left_on="kickoff", right_on="fetched_at", tolerance=WATCH_WINDOW)
        return games.with_columns(watched=pl.col("fetched_at").is_not_null() & ~pl.col("settled")).drop("fetched_at")

    @cached_property
    def calendar(self) -> pl.DataFrame:
        """One row for each team's game."""
        shared = ("season", "week", "game_id", "game_type", "kickoff", "watched", "settled")
        sides = (
            self.games.select(*shared, team=f"{own}_team", opponent=f"{other}_team", is_home=own == "home")
            for own, other in _SIDES
        )
        return pl.concat(sides).sort("kickoff", "game_id", "is_home")

    @cached_property
    def markets(self) -> pl.DataFrame:
        """Versions of each game's lines, announced quarterbacks, roof and recorded weather."""
        return self._schedule_versions(_KICKOFF - FINAL_LEAD).drop("away_score", "home_score")

    @cached_property
    def scores(self) -> pl.DataFrame:
        """Versions of each team's points in each game."""
        versions = self._schedule_versions(_NOON_AFTER)
        shared = ("week", "removed", "snapshot_id", "known_at", "assumed")
        sides = (
            versions.select(*shared, team=f"{own}_team", points=f"{own}_score", points_allowed=f"{other}_score")
            for own, other in _SIDES
        )
        return pl.concat(sides).sort("snapshot_id", maintain_order=True)

    def _known_at(self, assumed: pl.Expr) -> dict[str, pl.Expr]:
        """`assumed` marks a time that we did not see for ourselves."""
        fetched, last_watched = pl.col("fetched_at"), self.games.filter("watched")["kickoff"].max()
        is_revision = pl.col("snapshot_id") > pl.col("snapshot_id").min()
        seen_arriving = is_revision & (fetched <= pl.lit(last_watched, UTC_TIME))
        known = (
            pl.when(pl.col("watched") | (pl.col("settled") & seen_arriving))
            .then(fetched)
            .when("settled")
            .then(assumed)
            .otherwise(pl.min_horizontal(fetched, assumed))
        )
        return {"known_at": known, "assumed": known != fetched}

    def _schedule_versions(self, assumed: pl.Expr) -> pl.DataFrame:
        fixtures = self.games.select("game_id", "kickoff", "watched", "settled")
        versions = self._sources[nflverse.SCHEDULE.name].drop("kickoff")
        return versions.join(fixtures, on="game_id", maintain_order="left").with_columns(**self._known_at(assumed))

    def versions(self, dataset: Dataset) -> pl.DataFrame | None:
        """Every version of the dataset's rows, with `known_at` and `assumed`."""
        if dataset.name not in self._dated:
            rows = self._sources.get(dataset.name)
            self._dated[dataset.name] = None if rows is None else self._with_times(dataset, rows)
        return self._dated[dataset.name]

    def rows(self, dataset: Dataset, as_of: datetime | None = None) -> pl.DataFrame | None:
        """The dataset as it stood then, or as it stands now."""
        if (versions := self.versions(dataset)) is None:
            return None
        versions = known_by(versions, as_of)
        if dataset in nflverse.RESULTS and versions["removed"].any():
            # A game is never unplayed. If all of its rows are gone the file is partial, so the last ones are kept.
            lost = pl.col("removed").all() & (pl.col("snapshot_id") == pl.col("snapshot_id").max())
            versions = versions.unique(dataset.key, keep="last", maintain_order=True)
            versions = versions.with_columns(removed=pl.col("removed") & ~lost.over("week", "team"))
        return latest(versions, dataset.key)

    def _with_times(self, dataset: Dataset, rows: pl.DataFrame) -> pl.DataFrame:
        calendar = self.calendar.select("week", "team", "kickoff", "watched", "settled")
        if rows["week"].has_nulls():  # a dated depth chart belongs to its team's next game
            days = rows.select("team", "dated").drop_nulls().unique().sort("dated")
            upcoming = days.join_asof(
                calendar, left_on="dated", right_on="kickoff", by="team", strategy="forward", check_sortedness=False
            ).select("team", "dated", next_week="week")
            rows = rows.join(upcoming, on=["team", "dated"], how="left", maintain_order="left")
            rows = rows.with_columns(week=pl.coalesce("week", "next_week")).drop("next_week")
        rows = rows.join(calendar, on=["week", "team"], maintain_order="left")

        assumed = _NOON_AFTER if dataset in nflverse.RESULTS else _KICKOFF - REPORT_LEAD
        if "dated" in rows.columns:
            assumed = pl.coalesce("dated", assumed)
        if dataset is nflverse.ROSTERS:
            # Until the inactives are named, a player who will be one of them is on the roster like any other.
            is_inactive = pl.col("status") == INACTIVE
            before = rows.filter(is_inactive & ~pl.col("watched")).with_columns(status=pl.lit(ACTIVE))
            rows = pl.concat([before, rows]).sort("snapshot_id", maintain_order=True)
            assumed = pl.when(is_inactive).then(_KICKOFF - FINAL_LEAD).otherwise(assumed)
        dated = rows.with_columns(**self._known_at(assumed))
        if "dated" in rows.columns:
            dated = dated.with_columns(pl.col("assumed") & pl.col("dated").is_null())
        return dated.drop("kickoff", "watched", "settled", "fetched_at")

    def forecasts(self) -> pl.DataFrame | None:
        """Versions of each game's weather forecast. We fetched these ourselves, so no time is assumed."""
        rows = self._sources.get("weather")
        return None if rows is None else rows.with_columns(known_at="fetched_at", assumed=False)


def known_by(versions: pl.DataFrame, as_of: datetime | None) -> pl.DataFrame:
    return versions if as_of is None else versions.filter(pl.col("known_at") <= as_of)
