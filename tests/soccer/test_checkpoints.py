import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from app.soccer.given import FinalScore
from app.soccer.layers.dimension import Judgement
from app.soccer.model.grid import GoalLine, Shape, Standing
from app.soccer.reasoning.belief import Outlook
from app.soccer.reasoning.learning import PRIORS, RECENT_MATCHES, interval_scale, priors_after
from app.soccer.reasoning.reflection import reflect
from app.soccer.reasoning.scenarios import rehearsed
from app.soccer.traces import AgentTrace, Band, ResultBands
from tests.soccer.world import ODDS, bands, fixture, play, priced, reading

ELEVEN = [f"Player {letter}" for letter in "ABCDEFGHIJK"]
ROTATED = [*ELEVEN[:3], *(f"Reserve {letter}" for letter in "ABCDEFGH")]


def out(reason):
    return {"absences": [{"player": "Ten", "reason": reason, "key_role": "playmaker"}]}


def lesson_of(score, given=None, **options):
    match = fixture(knockout=False)
    traces = play(given or {}, match=match, **options)
    return reflect(match, traces, FinalScore(score=score), options.get("lessons", []), reconstructed=True)[1]


def test_every_dimension_is_judged_or_listed_as_missing():
    before, halftime = play({}, {"score": "0-0"})
    assert Counter(each.layer for each in before.dimensions) == {"A": 16, "B": 14, "C": 1, "E": 13}
    assert Counter(each.layer for each in halftime.dimensions) == {"B": 3, "D": 13, "E": 13}
    for each in before.dimensions:
        assert (each.status == "missing") == (each.judgement is None) == (each.confidence is None)
        assert each.status != "missing" or (each.label in before.narrative and each.shift == 0)


def test_the_pre_match_trace_takes_six_steps_and_checks_itself_before_the_last():
    (trace,) = play({})
    steps = "signal_necessity evidence conflict_resolution synthesis failure_scenarios bias_checks position action"
    assert [each.name for each in trace.steps] == steps.split()
    assert re.search(r"I let layer [A-E] dominate layer [A-E] because \w", trace.narrative)
    assert 3 <= len(trace.scenarios) <= 5
    assert len(trace.bias_checks) == 4
    assert (trace.action, trace.priced) == ("WAIT", False)


@pytest.mark.parametrize("supremacy", [-2.5, -0.3, 0, 0.8, 4])
def test_the_ways_to_fail_add_up_to_the_favourite_not_winning(supremacy):
    outlook, line = Outlook(Shape(low_score_link=-0.2), Standing()), GoalLine(supremacy, 0.1)
    made = {each.kind: each for each in rehearsed(("Home", "Away"), outlook, line, 1)}
    comeback = int(re.search(r"win only (\d+)%", made["behind_at_halftime"].description)[1]) / 100
    failing = made["behind_at_halftime"].probability * (1 - comeback)
    failing += sum(made[kind].probability for kind in ("lead_lost", "stalemate", "beaten_late"))
    assert failing == pytest.approx(1 - max(outlook.chances(line)[::2]), abs=0.002)


@pytest.mark.parametrize(
    "inputs",
    [
        {"away": out("injury")},
        {"away": {"lineup": ROTATED, "expected_lineup": ELEVEN}},
        {"away": {"formation": "3-5-2", "previous_formation": "4-3-3"}},
        {"away": {"centre_backs": ["A", "B"], "previous_centre_backs": ["C", "D"]}},
        {"away": {"average_age": 33}},
        {"away": {"travel_km": 4000, "climate_gap_c": 12}},
        {"home": {"club_form": 1}},
        {"home": {"top_league_share": 1}},
        {"home": {"manager_years": 6}},
        {"home": {"set_piece_conversion": 0.06}, "away": {"set_piece_conversion": 0}},
        {"home": {"base_altitude_m": 2200}, "away": {"base_altitude_m": 0}, "conditions": {"altitude_m": 2240}},
        {"conditions": {"crowd_tilt": 0.8}},
        {"market": {"large_order_flow": 1}},
        {"market": {"price_change": 0.04}},
        {"tactics": {"lean": 1, "confidence": 0.9}},
    ],
    ids=str,
)
def test_good_news_for_the_home_side_raises_its_chance(inputs):
    assert play(inputs)[0].probabilities.home.point > play({})[0].probabilities.home.point


def test_heat_and_snow_lower_the_goals_and_favour_nobody():
    usual, harsh = play({})[0].state, play({"conditions": {"temperature_c": 38, "weather": "snow"}})[0].state
    assert (harsh.level < usual.level, harsh.supremacy) == (True, usual.supremacy)


def test_fewer_than_ten_observations_cap_confidence_at_a_half():
    assert Judgement(1, "", 9).confidence == 0.5 < Judgement(1, "", 10).confidence


def test_an_injury_counts_for_less_than_a_suspension_and_only_once():
    hurt, banned = (play({"away": out(reason)})[0] for reason in ("injury", "suspension"))
    assert reading(hurt, "key_role_availability").confidence < reading(banned, "key_role_availability").confidence
    assert (reading(hurt, "absences").status, reading(hurt, "absences").shift) == ("duplicate", 0)


def test_a_layer_that_pulls_against_a_firmer_one_is_halved():
    firm = {"home": {"absences": []}, "away": out("suspension")}
    (trace,) = play(firm | {"tactics": {"lean": -1, "confidence": 0.3}})
    assert "dominate layer C because its evidence is firmer" in trace.narrative
    assert reading(trace, "tactical_matchup").shift == pytest.approx(-0.2 * 0.7 * 0.3 / 2)


def test_the_market_pulls_but_never_leads_and_a_large_pull_lowers_confidence():
    (alone,), (pulled,) = play({}), play(priced(0.85, 0.1, 0.05))
    own = alone.probabilities.home.point
    assert own < pulled.probabilities.home.point < (own + 0.85) / 2
    assert f"weight of {pulled.market_weight:.2f}" in pulled.narrative
    assert {"market_anchoring", "favourite_longshot"} <= {each.bias for each in pulled.bias_checks if each.found}
    assert pulled.confidence < alone.confidence
    assert pulled.state.spread > alone.state.spread


def test_a_thin_market_gets_half_the_weight():
    assert play({"market": {"odds": ODDS, "liquidity": 50}})[0].market_weight == 0.175


def test_a_strong_story_is_found_as_narrative_bias():
    (trace,) = play({"tactics": {"lean": 1, "confidence": 1}})
    assert next(each for each in trace.bias_checks if each.bias == "narrative").found


@pytest.mark.parametrize("chance", [{"point": 0.5}, {"point": 0.5, "low": 0.5, "high": 0.5}, 0.5])
def test_the_schema_refuses_a_bare_point(chance):
    with pytest.raises(ValidationError):
        Band.model_validate(chance)


def test_half_time_gives_prior_observation_likelihoods_and_posterior():
    first, even = play({}, {"score": "0-0", "stats": {"home": {"xg": 0.5}, "away": {"xg": 0.5}}})
    _, onesided = play({}, {"score": "0-0", "stats": {"home": {"xg": 2.1}, "away": {"xg": 0.1}}})
    home, away = onesided.update.likelihoods
    assert home.posterior == pytest.approx(home.likelihood / (home.likelihood + away.likelihood), abs=1e-4)
    assert (onesided.update.prior, onesided.update.posterior) == (first.probabilities, onesided.probabilities)
    assert "2.10 xG" in onesided.update.observation
    assert onesided.probabilities.home.point > even.probabilities.home.point


def test_a_red_card_loads_the_playbook_and_stays_loaded():
    first, _ = usual = play({}, {"score": "0-0"})
    favourite = first.scenarios[0].side
    _, short, later = play({}, {"score": "0-0", "stats": {favourite: {"red_cards": 1}}}, {"score": "0-0"})
    assert getattr(short.probabilities, favourite).point < getattr(usual[1].probabilities, favourite).point - 0.05
    assert "Red-card playbook" in short.narrative
    assert "Red-card playbook" in later.narrative
    assert [each.kind for each in later.scenarios if each.status == "happened"] == ["early_red_card", "stalemate"]


@pytest.mark.parametrize(
    "stats",
    [
        {"home": {"shots": 0}, "away": {"shots": 0}},
        {"home": {"possession": 0.9}, "away": {"possession": 0.9}},
        {"home": {"xg": 9}, "away": {"xg": 0.2}},
    ],
)
def test_implausible_figures_are_dropped_and_the_action_is_wait(stats):
    _, trace = play({}, {"score": "0-0", "stats": stats} | priced(0.05, 0.4, 0.55))
    _, trusted = play({}, {"score": "0-0"} | priced(0.05, 0.4, 0.55))
    assert (trace.action, len(trace.data_quality), trusted.action) == ("WAIT", 1, "OPEN_SHORT")
    assert trace.probabilities.points == trusted.probabilities.points


def test_a_broken_feed_waits_on_the_prior_and_the_next_checkpoint_recovers():
    first, broken, back = play({}, {"feed_down": True} | priced(0.05, 0.05, 0.9), {"score": "1-1"})
    assert (broken.action, broken.probabilities.points) == ("WAIT", first.probabilities.points)
    assert broken.probabilities.home.low < first.probabilities.home.low
    assert (bool(broken.data_quality), back.data_quality, len(back.update.likelihoods)) == (True, [], 2)


def test_before_penalties_there_is_no_information_advantage():
    level, cheap = {"score": "1-1"}, {"market": {"advance": {"home": 0.2, "away": 0.8}}}
    *_, extra, shootout = play({}, level, level, level | cheap)
    assert "no information advantage" in shootout.narrative
    assert (shootout.action, shootout.probabilities.draw.point) == ("WAIT", 0)
    assert shootout.probabilities.home.low < 0.5 < shootout.probabilities.home.high
    assert reading(extra, "extra_time_record").status == reading(shootout, "shootout_record").status == "used"


@settings(max_examples=25)
@given(st.integers(0, 31), st.integers(0, 31), st.integers(0, 4), st.floats(0, 30), st.floats(0.001, 0.998))
def test_any_half_gives_chances_that_add_up(home, away, reds, xg, price):
    half = {"score": [home, away], "stats": {"home": {"xg": xg, "red_cards": reds}, "away": {"xg": 0.4}}}
    _, trace = play({"market": {"odds": ODDS}}, half | priced(price, (1 - price) / 2, (1 - price) / 2))
    assert sum(trace.probabilities.points) == pytest.approx(1)
    assert trace.ledger.cash >= 0


def test_reflection_moves_priors_that_the_next_match_reads_and_keeps_them_in_bounds():
    lessons = []
    for _ in range(35):
        lessons.append(lesson_of("5-4", lessons=lessons))
    assert priors_after(lessons[:1])["goals"] > 1
    assert priors_after(lessons)["goals"] == PRIORS["goals"].high
    (taught,), (untaught,) = play({}, lessons=lessons), play({})
    assert taught.probabilities.draw.point < untaught.probabilities.draw.point
    assert taught.workings.unadjusted == untaught.workings.unadjusted


def test_intervals_that_miss_the_observed_frequencies_are_widened():
    said = {"pre_match": ResultBands(**bands(0.7, 0.2, 0.1))}
    base = lesson_of("1-0").model_copy(update=said)
    right = [base.model_copy(update={"outcome": outcome}) for outcome in [0] * 70 + [1] * 20 + [2] * 10]
    wrong = [base.model_copy(update={"outcome": outcome}) for outcome in [0] * 30 + [1] * 20 + [2] * 50]
    assert (interval_scale(right), interval_scale(wrong), interval_scale(wrong[:5])) == (0.8, 1.5, 1)
    assert interval_scale(wrong * 50 + (right * RECENT_MATCHES)[:RECENT_MATCHES]) == 0.8


def test_another_agent_is_weighted_by_its_record_and_outsiders_stay_under_a_half():
    agents = [
        AgentTrace(agent="seer", probabilities=bands(0.9, 0.05, 0.05)),
        AgentTrace(agent="fool", probabilities=bands(0.05, 0.05, 0.9)),
    ]
    lessons = [lesson_of("1-0", others=agents)] * 40
    assert [each.weight for each in play({}, others=agents)[0].agents_read] == [0, 0]
    (trace,) = play({"market": {"odds": ODDS}}, others=agents, lessons=lessons)
    seer, fool, reader = trace.agents_read
    assert (seer.weight > 0, fool.weight, reader.agent) == (True, 0, "market-reader")
    assert trace.market_weight + seer.weight < 0.5
    assert (
        trace.probabilities.home.point > play({"market": {"odds": ODDS}}, lessons=lessons)[0].probabilities.home.point
    )
