import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from app.forecasts import checks
from app.forecasts.accuracy import accuracy_of, decoded, grades_in
from app.forecasts.regression import FOLDS, Examples, Regression, fit_regression
from app.forecasts.scorecards import AccuracyQuery
from app.forecasts.shapes import distributions, fit_shape, no_more_than, tilted, values_of

CHANCE = np.random.default_rng(1)
MEANS = CHANCE.uniform(0.5, 7, 20_000)
CATCHES = fit_shape("receptions", np.sqrt(MEANS), CHANCE.poisson(MEANS) * 1.0, np.ones(len(MEANS)), rooted=True)
YARDS = fit_shape(
    "receiving_yards", np.sqrt(12 * MEANS), CHANCE.gamma(2, 6 * MEANS).round(), MEANS * 0 + 1, rooted=True
)


def test_tilting_a_poisson_gives_the_poisson_of_the_new_mean():
    values = np.arange(40.0)
    moved = tilted(stats.poisson.pmf(values, 3)[None], values[None], np.array([[5.0]]))
    assert moved[0] == pytest.approx(stats.poisson.pmf(values, 5), abs=1e-7)


@pytest.mark.parametrize("mean", [1, 3, 6.5])
def test_a_shape_learns_the_distribution_that_its_results_came_from(mean):
    at_most = CATCHES.at(np.array([mean * 1.0]))[0].cumsum()
    assert at_most == pytest.approx(stats.poisson.cdf(values_of("receptions"), mean), abs=0.02)
    (yards,) = distributions("receiving_yards", YARDS.at(np.array([12.0 * mean])), [None])
    truth = stats.gamma.ppf([0.1, 0.5, 0.9], 2, scale=6 * mean)
    assert [yards.p10, yards.median, yards.p90] == pytest.approx(truth, rel=0.06, abs=0.6)


@given(st.floats(0.004, 200))
def test_any_mean_is_met_exactly_by_a_distribution_whose_quantiles_agree_with_its_chances(mean):
    (yards,) = distributions("receiving_yards", YARDS.at(np.array([mean])), [None])
    assert yards.mean == pytest.approx(mean, abs=1e-3)
    assert yards.p10 <= yards.p25 <= yards.median <= yards.p75 <= yards.p90
    assert yards.chance_at_most(yards.median - 1) <= 0.5 <= yards.chance_at_most(yards.median)
    assert (yards.at_most == sorted(yards.at_most), yards.at_most[-1]) == (True, 1)


def test_a_part_is_held_within_its_whole():
    part, whole = np.array([[0.1, 0.2, 0.7]]), np.array([[0.2, 0.5, 0.2, 0.1]])
    assert no_more_than(part, whole)[0] == pytest.approx([0.2, 0.5, 0.3])


def test_a_stored_regression_predicts_a_curve_that_a_line_cannot():
    inputs = np.random.default_rng(2).normal(size=(8000, 2))
    examples = Examples(
        inputs, np.column_stack([np.abs(inputs[:, 0]), 3 * inputs[:, 1]]), np.ones(8000), np.arange(8000) % FOLDS
    )
    stored = Regression.model_validate_json(fit_regression(examples, 1, networks=True)[0].model_dump_json())
    left, middle, right = stored.predict(np.array([[-2, 1], [0, 1], [2, 1]]))
    assert min(left[0], right[0]) > middle[0] + 1
    assert middle[1] == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize(
    ("problems", "words"),
    [
        (checks.known_id("p", "X", ["Y"], "on KC's roster"), "X is not on KC's roster"),
        (checks.listed_once("p", "aba"), "a is listed twice"),
        (checks.ordered("p", "carries", [1, 3, 2]), "out of order"),
        (checks.ordered("p", "carries", [1, float("nan")]), "out of order"),
        (checks.ordered("p", "carries", [-1, 3]), "cannot be -1"),
        (checks.sum_to_one("p", [0.5, 0.4]), "add up to 0.900"),
        (checks.parts_within_wholes("p", {"receptions": 6, "targets": 5}), "more than 5 targets"),
        (checks.scores_add_up("p", 24, 20, 45), "do not add up to 45"),
        (checks.scores_add_up("p", 24, 20, 44, -4), "do not differ by -4"),
        (checks.reconciled("p", {"passing_yards": 250}, [{"receiving_yards": 200}], {"receiving_yards": 9}), "are not"),
        (checks.reconciled("p", {"targets": 30}, [{"targets": 35}], {"targets": -5}), "negative"),
    ],
)
def test_each_check_names_what_is_wrong(problems, words):
    (found,) = problems
    assert words in found.reason


def test_accuracy_is_set_beside_the_line_and_the_average_and_skips_what_is_missing():
    usual = {"scope": "player", "stat": "carries", "mean": 11, "median": 10, "p10": 5, "p90": 15, "baseline": 14}
    lined = usual | {"line": 12, "over": 0.3, "market_over": 0.5}
    unforecast = {"scope": "player", "stat": "carries", "line": 3.5, "actual": 1}
    grades = [lined | {"actual": 8}, lined | {"actual": 20}, lined | {"actual": 12}, usual | {"actual": 10}]
    game = {"source": "live", "season": 2025, "week": 1, "body": json.dumps([*grades, lined, unforecast]).encode()}
    (item,) = accuracy_of([grades_in(decoded([game]), AccuracyQuery())], AccuracyQuery())
    assert (item.ungraded, item.errors.count, item.errors.mae, item.errors.coverage) == (1, 4, 3.5, 0.75)
    line = item.against_line
    assert (line.count, line.line_mae, line.ratio, line.baseline_mae, line.not_forecast) == (3, 4, 1.1667, 4.6667, 1)
    chances = item.calibration  # the push is left out
    assert (chances.count, chances.observed, chances.brier, chances.market_brier) == (2, 0.5, 0.29, 0.25)
    assert chances.model_weight == 0
