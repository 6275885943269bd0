"""After the result: four questions, the last of which changes the priors for the next match."""

from collections.abc import Sequence

from app.soccer.given import FinalScore, SoccerFixture
from app.soccer.model.grid import GoalLine
from app.soccer.reasoning import ledger, scenarios
from app.soccer.reasoning.learning import MIN_BIN, PRIORS, RECENT_MATCHES, bin_of, interval_bins, priors_after
from app.soccer.traces import CheckpointTally, CheckpointTrace, Lesson, MatchReflection, PriorAdjustment, Workings
from app.soccer.words import clamp, listing, percent

MAX_STEP = 0.03
MIN_STEP = 0.003
FORGETTING = 0.02  # of the distance from the default, each match
MAX_SURPRISE = 3
NOTABLE_SHIFT = 0.004


def _adjustments(workings: Workings, margin: float, goals: float, lessons: Sequence[Lesson]) -> list[PriorAdjustment]:
    """One step along the slope of the score's likelihood. `margin` and `goals` are what came beyond expectation."""
    priors, made = priors_after(lessons), []
    slopes = {name: carried * margin / 2 for name, carried in workings.sensitivities.items()} | {"goals": goals}
    for name, slope in slopes.items():
        prior, before = PRIORS[name], priors[name]
        if abs(move := prior.doubt**2 * slope) < MIN_STEP:
            continue
        move = clamp(move + FORGETTING * (prior.default - before), -MAX_STEP, MAX_STEP)
        after = round(clamp(before + move, prior.low, prior.high), 3)
        if (after - before) * slope > 0:
            if name == "goals":
                reason = f"the match had {abs(goals):.1f} goals {'more' if goals > 0 else 'fewer'} than I expected"
            else:
                way = "the way that" if slope > 0 else "against the way that"
                reason = f"the margin went {abs(margin):.1f} goals {way} this signal pointed"
            made.append(PriorAdjustment(prior=name, before=before, after=after, reason=reason))
    return made


def _interval(first: CheckpointTrace, outcome: int, lessons: Sequence[Lesson]) -> tuple[bool | None, str]:
    forecasts = [(each.pre_match, each.outcome, 1.0) for each in lessons[-RECENT_MATCHES:]]
    forecasts.append((first.probabilities, outcome, 1.0))
    point = first.probabilities.points[outcome]
    alike = interval_bins(forecasts)[bin_of(point)]
    opening = f"I gave what happened {percent(point)}. One result cannot fall inside an interval"
    if alike.held is None:
        return None, f"{opening}, and I have made {alike.forecasts} of the {MIN_BIN} such forecasts needed to judge it."
    return alike.held, (
        f"{opening}, but my {alike.forecasts} forecasts of that size have come true {percent(alike.observed)} of the "
        f"time, {'inside' if alike.held else 'outside'} their mean interval of {percent(alike.low)} to "
        f"{percent(alike.high)}."
    )


def reflect(
    fixture: SoccerFixture,
    traces: Sequence[CheckpointTrace],
    final: FinalScore,
    lessons: Sequence[Lesson],
    *,
    reconstructed: bool,
) -> tuple[MatchReflection, Lesson]:
    first, last, names = traces[0], traces[-1], (fixture.home, fixture.away)
    assert first.workings
    expected = GoalLine(first.state.supremacy, first.state.level).goals
    margin = clamp(final.score.lead - expected[0] + expected[1], -MAX_SURPRISE, MAX_SURPRISE)
    goals = clamp(final.score.home + final.score.away - sum(expected), -MAX_SURPRISE, MAX_SURPRISE)

    carried = first.workings.sensitivities
    signals = {"the ratings": carried["ratings"], "the market": carried.get("market", 0) * first.market_weight}
    signals |= {each.label: each.shift for each in first.dimensions}
    ranked = [
        label
        for label in sorted(signals, key=lambda label: -abs(signals[label]))
        if abs(signals[label]) >= NOTABLE_SHIFT
    ]
    over, under = ([label for label in ranked if sign * signals[label] * margin > 0][:3] for sign in (-1, 1))

    held, interval = _interval(first, final.outcome, lessons)
    failures = scenarios.checked(
        last.scenarios, scenarios.Seen(last.state.halftime or final.halftime, final.score, None)
    )
    came = listing(scenarios.recalled(names, each) for each in failures if each.status == "happened")
    favourite_won = final.outcome == (0 if failures[0].side == "home" else 2)
    adjustments = _adjustments(first.workings, margin, goals, lessons)
    changes = [f"my {PRIORS[c.prior].label} from {c.before:g} to {c.after:g}, as {c.reason}" for c in adjustments]
    unmet = "The favourite won, so none was needed." if favourite_won else "I cannot match the result to any of them."
    answers = [
        f"{names[margin < 0]} did {abs(margin):.1f} goals better than I expected. Over-weighted: "
        f"{listing(over) or 'nothing'}. Under-weighted: {listing(under) or 'nothing'}.",
        interval,
        f"Of my failure scenarios, this came true: {came}."
        if came
        else f"I rehearsed {len(failures)} failures. {unmet}",
        f"For the next match I move {'; '.join(changes)}." if changes else "The result moves no prior.",
    ]
    book = ledger.closed(last.ledger, final)
    reflection = MatchReflection(
        over_weighted=over,
        under_weighted=under,
        interval_held=held,
        scenarios=failures,
        scenarios_covered=None if favourite_won else bool(came),
        adjustments=adjustments,
        answers=answers,
        ledger=book,
    )
    lesson = Lesson(
        **fixture.model_dump(include={"home", "away", "tournament", "kickoff"}),
        reconstructed=reconstructed,
        outcome=final.outcome,
        pre_match=first.probabilities,
        halftime=traces[1].probabilities if last.state.halftime else None,
        market=first.market,
        workings=first.workings,
        agents={each.agent: each.probabilities for each in first.agents_read},
        adjustments=adjustments,
        checkpoints=[
            CheckpointTally(checkpoint=each.checkpoint, action=each.action, priced=each.priced, words=each.word_count)
            for each in traces
        ],
        profit=book.profit,
    )
    return reflection, lesson
