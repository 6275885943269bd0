from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import nbinom

from app.errors import InvalidInput
from app.hockey import backtest
from app.hockey.league import League
from app.hockey.outlook import outlook_of
from app.hockey.projection import quantiles
from app.hockey.sheets import read_sheet
from tests.hockey.rink import AS_OF, OPENING, earned, games, league_of, lines, true_rate


def skaters(league, as_of=AS_OF):
    return {skater.player_id: skater for skater in outlook_of(league, as_of).skaters}


def gap_fields(league, as_of=AS_OF):
    return {gap.field for gap in outlook_of(league, as_of).gaps}


def test_altering_or_removing_games_from_the_date_on_changes_nothing():
    as_of = AS_OF + timedelta(days=1)  # a day with games
    assert as_of in {game["date"] for game in games()}
    wild = {"goals": 5, "shots": 20, "toi_seconds": 60, "team": "TOR", "name": "Renamed", "position": "D"}
    altered = [line | wild if line["date"] >= as_of else line for line in lines()]
    rescored = [game | {"home_goals": 12} if game["date"] >= as_of else game for game in games()]
    seen = [
        outlook_of(league_of(*t), as_of) for t in ((lines(), games()), (altered, rescored), (lines(as_of), games()))
    ]
    assert all((each.skaters, each.fit, each.gaps) == (seen[0].skaters, seen[0].fit, seen[0].gaps) for each in seen)


def test_expected_points_find_the_true_rates_better_than_recent_form_does():
    found = skaters(league_of(lines(), games())).values()
    assert {skater.projection.games for skater in found} == {7}
    truth = np.array([7 * true_rate(skater.player_id) for skater in found])
    error = np.abs([skater.projection.expected for skater in found] - truth).mean()
    assert error < np.abs([0.7 * skater.stats.recent_points for skater in found] - truth).mean() / 1.5
    assert np.mean([s.projection.low <= earned(s.player_id) <= s.projection.high for s in found]) >= 0.8


def test_a_season_summary_counts_the_last_ten_games_as_recent():
    own = [line["goals"] + line["assists"] for line in lines(AS_OF) if line["player_id"] == 203]
    skater = skaters(league_of(lines(), games()))[203]
    assert (skater.stats.games, skater.stats.points, skater.trend.points) == (len(own), sum(own), own[-10:])
    assert skater.stats.consistency == sum(map(bool, own[-10:])) / 10


def test_a_skater_who_has_stopped_playing_is_expected_to_earn_less():
    hurt = [line for line in lines() if line["player_id"] != 100 or line["date"] < AS_OF - timedelta(days=10)]
    out, fit = (skaters(league_of(rows, games()))[100] for rows in (hurt, lines()))
    assert (out.stats.games_out, out.stats.team_games - out.stats.games) == (5, 5)
    assert out.projection.expected < fit.projection.expected / 2


def test_last_season_counts_towards_expected_points_and_not_towards_the_statistics():
    def with_last_season(assists):
        earlier = [line | {"date": line["date"].replace(year=line["date"].year - 1)} for line in lines()]
        earlier = [line | {"assists": assists} if line["player_id"] == 205 else line for line in earlier]
        return skaters(league_of(earlier + lines(), games()), OPENING + timedelta(days=7))[205]

    star, plodder = with_last_season(1), with_last_season(0)
    assert star.stats == plodder.stats
    assert star.projection.expected > plodder.projection.expected + 1


def test_a_scheduled_team_with_no_stored_skater_is_a_gap():
    league = league_of([line for line in lines() if line["team"] != "VAN"], games())
    assert [gap.reason for gap in outlook_of(league, AS_OF).gaps if gap.field == "teams"] == [
        "No skater's game of this season is stored for VAN, so theirs are not ranked."
    ]


def test_one_night_of_games_with_only_the_needed_columns_is_ranked_and_its_gaps_are_named():
    league = league_of(lines(OPENING + timedelta(days=1)), without=("pp_points", "game_id"))
    morning = OPENING + timedelta(days=1)
    assert gap_fields(league, morning) == {"schedule", "power_play", "team_strength", "model"}
    found = skaters(league, morning).values()
    assert all(0 < s.projection.expected < 12 and s.projection.games == 6 and s.stats.pp_points is None for s in found)


@pytest.mark.parametrize(("season", "games_left"), [(2025, 0), (2026, 2)])
def test_after_82_games_two_are_left_from_2026_27_on(season, games_left):
    *days, morning = (date(season, 10, 8) + timedelta(days=day) for day in range(83))
    played = [line | {"date": day} for day in days for line in lines(OPENING + timedelta(days=1))]
    found = skaters(league_of(played, without=("game_id",)), morning).values()
    assert {skater.projection.games for skater in found} == {games_left}


def test_without_a_schedule_the_skaters_goals_give_each_teams_strength():
    with_it, without = (skaters(league_of(lines(), schedule)) for schedule in (games(), ()))
    assert [s.team_strength for s in with_it.values()] == [s.team_strength for s in without.values()]


def test_results_that_lag_the_schedule_are_a_gap_and_not_missed_games():
    league = league_of(lines(AS_OF - timedelta(days=6)), games())
    assert "results" in gap_fields(league)
    assert {skater.stats.games_out for skater in skaters(league).values()} == {0}


@pytest.mark.parametrize("day", [OPENING, date.min, date(2025, 8, 1), date.max])
def test_a_date_with_no_games_before_it_is_refused_with_the_stored_span(day):
    with pytest.raises(InvalidInput, match="from 2024-10-08 to 2025-01-14"):
        outlook_of(league_of(lines()), day)


def test_the_range_is_the_negative_binomials():
    mean, dispersion = np.array([0.2, 1.5, 4, 11]), np.array([3, 0.5, 0.1, 0.01])
    expected = [nbinom.ppf(level, 1 / dispersion, 1 / (1 + mean * dispersion)).tolist() for level in (0.1, 0.9)]
    assert quantiles(mean, dispersion) == expected


def test_a_backtest_counts_what_each_methods_picks_earned(monkeypatch):
    monkeypatch.setattr(backtest, "TAKEN_SCORERS", 10)
    league = league_of(lines(), games())
    assert backtest.mondays(league, 2024) == [date(2024, 11, 4) + timedelta(weeks=week) for week in range(9)]
    outcomes = backtest.replay(league, AS_OF)
    best = sorted(outcomes, key=lambda outcome: -outcome.player.expected_points)[:20]
    result = backtest.summarize(2024, {AS_OF: outcomes})
    assert result.candidates == 62
    assert result.items[0].mean_points == sum(earned(player.player_id) for player, _ in best) / 20


def test_on_the_real_2024_25_season_the_top_20_earn_at_least_3_75_points_each(shared):
    schedule, *seasons = (read_sheet(file.read_bytes(), None).rows for file in sorted(shared.glob("data/nhl/*.csv")))
    league = League.of(pl.concat(seasons), schedule)
    result = backtest.summarize(2024, {day: backtest.replay(league, day) for day in backtest.mondays(league, 2024)})
    points = {method.method: method.mean_points for method in result.items}
    assert len(result.mondays) == 22
    assert points["expected_points"] >= 3.75 > points["season_average"] > points["last_ten_games"]
    assert result.in_range >= 0.8
