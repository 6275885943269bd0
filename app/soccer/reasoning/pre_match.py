"""The checkpoint 30 minutes before kickoff, in its six steps."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.soccer.layers import historical, meta, squad, upsets
from app.soccer.layers.dimension import FEW_OBSERVATIONS, FEW_OBSERVATIONS_CAP, read, set_aside, total_shift
from app.soccer.model.grid import GoalLine, Standing, grid_to_come
from app.soccer.reasoning import biases, conflict, ledger, peers, scenarios, telling
from app.soccer.reasoning.belief import CrossCheck, Outlook, blended, cross_check
from app.soccer.reasoning.case import Case
from app.soccer.reasoning.decision import Desk, decide
from app.soccer.reasoning.learning import DEFAULT_PRIORS, PRIORS, RECENT_MATCHES, interval_scale, priors_after
from app.soccer.reasoning.offers import Offer, catastrophe_cut, offers_of
from app.soccer.reasoning.telling import step, worth
from app.soccer.traces import (
    AgentTrace,
    BeliefState,
    BiasCheck,
    CheckpointTrace,
    DimensionReading,
    Layer,
    Lesson,
    NamedInput,
    Workings,
)
from app.soccer.words import count, listing, matches, three_way
from app.words import capital, ordinal

FULL_CONFIDENCE = 0.9
GAP_COSTS = 0.05  # off the ceiling
MARKET_LEADS_NEVER = "I let layers A and B dominate layer E because a price gives me a number but no reasons to check."
_BIAS_NAMES = {"favourite_longshot": "favourite-longshot", "market_anchoring": "market anchoring"}
Layers = Mapping[Layer, list[DimensionReading]]


class Belief(NamedTuple):
    parts: dict[str, float]  # the supremacy that each prior multiplies
    own: GoalLine
    market: CrossCheck | None
    agents: list[NamedInput]
    line: GoalLine


def _gather(case: Case) -> Layers:
    scene, weights = case.scene, case.fit.weights
    layers: Layers = {
        "A": read("A", historical.DIMENSIONS, scene, weights),
        "B": read("B", squad.DIMENSIONS, scene, weights),
        "C": read("C", meta.TACTICS, scene, weights),
        "D": [],
        "E": read("E", (*meta.MARKET, *meta.SETTING), scene, weights),
    }
    set_aside(each for each in layers["A"] if each.dimension in (historical.EXTRA_TIME.name, historical.SHOOTOUT.name))
    return layers


def _ceiling(case: Case) -> tuple[float, str]:
    scene = case.scene
    if unknown := [side for side in scene.sides if len(side.past) < FEW_OBSERVATIONS]:
        gaps, ceiling = (
            [f"only {matches(len(each.past))} on record for {each.name}" for each in unknown],
            FEW_OBSERVATIONS_CAP,
        )
    else:
        lacking = {
            "no confirmed elevens": not all(side.sheet.lineup for side in scene.sides),
            "no injury news": any(side.sheet.absences is None for side in scene.sides),
            "no market to check against": not meta.market_chances(scene.given),
        }
        gaps = [gap for gap, is_so in lacking.items() if is_so]
        ceiling = round(FULL_CONFIDENCE - GAP_COSTS * len(gaps), 2)
    return (
        ceiling,
        f"With {listing(gaps) or 'team news and a market in hand'}, my confidence is capped at {ceiling:.2f}.",
    )


def _believe(
    case: Case,
    outlook: Outlook,
    rated: GoalLine,
    layers: Layers,
    priors: Mapping[str, float],
    others: Sequence[AgentTrace],
    lessons: Sequence[Lesson],
) -> Belief:
    host = total_shift(each for each in layers["E"] if each.dimension == "host")
    parts = {"ratings": rated.supremacy, "records": total_shift(layers["A"]), "squad": total_shift(layers["B"])}
    parts["host"] = host
    supremacy = sum(priors[name] * part for name, part in parts.items()) + total_shift([*layers["C"], *layers["E"]])
    own = GoalLine(supremacy - host, rated.level + math.log(priors["goals"]) + sum(each.tempo for each in layers["E"]))
    market = cross_check(case.scene.names, case.scene.given, outlook, own, priors["market"])
    agents = peers.weighed(others, lessons, market.weight if market else 0)
    outside = [(outlook.line_for(each.probabilities, own), each.weight) for each in agents if each.weight]
    if market:
        outside.append((market.line, market.weight))
        parts["market"] = market.line.supremacy - own.supremacy
    return Belief(parts, own, market, agents, blended(own, outside))


def _evidence(case: Case, outlook: Outlook, rated: GoalLine, layers: Layers, slope: float) -> list[str]:
    scene, names = case.scene, case.scene.names
    ranking = scene.history.ranking(scene.day)
    places = listing(f"{name} {ordinal(ranking.index(name) + 1)}" for name in names if name in ranking)
    ranked = f" rank {places} in the world, and" if places else ""
    opening = (
        f"Layer A, history. My ratings, built from every earlier international,{ranked} on neutral ground say "
        f"{three_way(names, outlook.chances(rated))}. The rest adjusts that, in points of probability passed from one "
        "side to the other."
    )
    told = [opening, *telling.evidence(names, layers["A"], slope), upsets.nearest(scene, rated.supremacy) or ""]
    titles: dict[Layer, str] = {"B": "the squads today", "C": "tactics", "E": "the setting"}
    for layer, title in titles.items():
        if sentences := telling.evidence(names, layers[layer], slope):
            told += [f"Layer {layer}, {title}. {sentences[0]}", *sentences[1:]]
    missing = telling.labels((each for layer in layers.values() for each in layer), "missing")
    return [*told, missing and f"Missing, and left out rather than guessed: {missing}."]


def _necessity(case: Case, layers: Layers, ceiling: str) -> list[str]:
    readings = [each for layer in layers.values() for each in layer]
    enabled = [each for layer, held in layers.items() if (each := conflict.verdict(layer, held)).enabled]
    on = [each.layer for each in sorted(enabled, key=lambda each: (each.layer == "E", -(each.confidence or 0)))]
    need = (
        "This is a knockout, so I need the chance to survive extra time and penalties as well as the 90 minutes."
        if case.fixture.knockout
        else "A draw stands today, so I need only the 90 minutes."
    )
    known = sum(each.status != "missing" for each in readings)
    faults = [f"Data quality: {fault}." for fault in case.faults]
    return [
        f"{need} I have data for {known} of {len(readings)} dimensions, in layers {listing(on)}: that is their order "
        f"of priority, firmest evidence first and the cross-check last. {ceiling}",
        *faults,
    ]


def _learned(names: Sequence[str], priors: Mapping[str, float], belief: Belief, read_count: int, swing: float) -> str:
    moved = [
        name for name in priors if priors[name] != DEFAULT_PRIORS[name] and belief.parts.get(name, name == "goals")
    ]
    moved.sort(key=lambda name: -abs(priors[name] / DEFAULT_PRIORS[name] - 1))
    if not moved:
        return ""
    changes = listing(f"my {PRIORS[n].label} from {DEFAULT_PRIORS[n]:g} to {priors[n]:g}" for n in moved[:2])
    return (
        f"Earlier matches left {count(read_count, 'adjustment')} in my log, which have moved {changes}. "
        f"Today the log is worth {worth(names, swing)}."
    )


def _bias_report(checks: Sequence[BiasCheck], ceiling: float, confidence: float) -> list[str]:
    told = [
        f"{capital(_BIAS_NAMES.get(each.bias, each.bias))}: {each.detail}. {'Found' if each.found else 'Clear'}."
        for each in checks
    ]
    if confidence < ceiling:
        return [
            *told,
            f"That lowers my confidence from {ceiling:.2f} to {confidence:.2f}; the intervals above allow for it.",
        ]
    return [*told, f"My confidence stays at {confidence:.2f}."]


def pre_match(case: Case, others: Sequence[AgentTrace], lessons: Sequence[Lesson]) -> CheckpointTrace:
    fixture, scene, fit, names = case.fixture, case.scene, case.fit, case.scene.names
    outlook = Outlook(case.shape, Standing(shootout=case.shootout, has_extra_time=fixture.extra_time))
    ratings = scene.history.rating(names[0], scene.day), scene.history.rating(names[1], scene.day)
    rated = fit.rating_line(*ratings, fixture.knockout)
    slope = outlook.slope(rated)

    layers = _gather(case)
    ceiling, ceiling_text = _ceiling(case)
    evidence = _evidence(case, outlook, rated, layers, slope)
    verdicts, rulings = conflict.resolve(names, layers, rated.supremacy, slope)
    readings = [each for layer in layers.values() for each in layer]

    priors, scale = priors_after(lessons), interval_scale(lessons)
    belief = _believe(case, outlook, rated, layers, priors, others, lessons)
    unadjusted = _believe(case, outlook, rated, layers, DEFAULT_PRIORS, others, lessons).line
    line, market = belief.line, belief.market

    checks = [
        biases.favourite_longshot(scene, fit, outlook, line, market.chances if market else None),
        biases.recency(scene, fit, slope, readings),
        biases.market_anchoring(None if line == belief.own else outlook.swing(belief.own, line)),
        biases.narrative(slope, readings),
    ]
    confidence = round(ceiling * biases.CONFIDENCE_KEPT ** sum(each.found for each in checks), 2)
    spread = math.sqrt(sum(each.variance for each in ratings) * FULL_CONFIDENCE / confidence) * scale
    bands = outlook.bands(line, spread)
    advance = outlook.advance_bands(line, spread) if fixture.knockout else None

    referee = next(each for each in readings if each.dimension == "referee_cards")
    strictness = 1 + (referee.signal or 0) * (referee.confidence or 0)
    failures = scenarios.rehearsed(names, outlook, line, strictness)

    def cut_for(offer: Offer) -> float:
        at = ledger.RESULT_CONTRACTS.index(offer.contract)
        after = [scenarios.after_early_red(outlook, line, side)[at] for side in (0, 1)]
        return catastrophe_cut(offer.belief.point, min(after) if offer.direction == "long" else 1 - max(after))

    desk = Desk(names, "pre_match", ledger.opened(fixture.capital), offers_of(scene.given, bands.bands))
    decision = decide(desk, case.faults, cut_for)

    adjustments = sum(len(each.adjustments) for each in lessons)
    judged_on = matches(min(len(lessons), RECENT_MATCHES), "earlier")
    through = f" {telling.advancing(names, advance, fixture.round)}." if advance else ""
    synthesis = [
        _learned(names, priors, belief, adjustments, outlook.swing(unadjusted, line)),
        f"I expect {line.goals[0]:.2f} goals from {names[0]} and {line.goals[1]:.2f} from {names[1]}, and the "
        f"likeliest score is {telling.likeliest(grid_to_come(line, *outlook))}. After 90 minutes, with 90% "
        f"intervals: {telling.bands(names, bands)}.{through}",
        f"Against the results of {judged_on} my intervals were too "
        f"{'narrow' if scale > 1 else 'wide'}, so these are scaled by {scale:g}." * (scale != 1),
    ]
    outside = [f"{market.text} {MARKET_LEADS_NEVER}" if market else "", *peers.told(names, belief.agents)]
    whistle = f"That red-card risk is {strictness:.0%} of the usual, because {referee.judgement}." * (
        abs(strictness - 1) > 0.05
    )
    favourite = names[line.supremacy < 0]
    steps = [
        step("signal_necessity", "state_refresh", "1. What this match needs", *_necessity(case, layers, ceiling_text)),
        step("evidence", "state_refresh", "2. The evidence", *evidence),
        step("conflict_resolution", "belief_update", "3. Which evidence wins", *rulings, *outside),
        step("synthesis", "belief_update", "4. The forecast", *synthesis),
        step(
            "failure_scenarios",
            "belief_update",
            f"5. How I could be wrong about {favourite}",
            f"{failures[0].description} {whistle}".strip(),
            *(each.description for each in failures[1:]),
        ),
        step("bias_checks", "decision", "Checking myself for bias", *_bias_report(checks, ceiling, confidence)),
        step("position", "decision", "6. The position", decision.reason),
    ]
    event = f"{scene.day.year} {scene.competition}" if scene.is_major else fixture.tournament
    billing = ", ".join(filter(None, (f"{names[0]} v {names[1]}", event, fixture.round)))
    headline = f"{billing}. Before kickoff I have {three_way(names, bands.points)} over 90 minutes."
    squad_shift = total_shift(read("B", squad.READ_AGAIN_IN_PLAY, scene, {}))
    return CheckpointTrace(
        **case.written(headline, steps, desk, decision),
        horizon="90_minutes",
        probabilities=bands,
        advance=advance,
        confidence=confidence,
        layers=verdicts,
        dimensions=readings,
        market=market.chances if market else None,
        market_weight=market.weight if market else 0,
        agents_read=belief.agents,
        scenarios=failures,
        bias_checks=checks,
        data_quality=list(case.faults),
        state=BeliefState(supremacy=line.supremacy, level=line.level, spread=spread, squad_shift=squad_shift),
        workings=Workings(
            priors=priors,
            adjustments_read=adjustments,
            sensitivities=belief.parts,
            interval_scale=scale,
            unadjusted=outlook.bands(unadjusted, spread).points,
            independent=outlook.chances(belief.own),
        ),
    )
