"""The ways that the favourite can fail: rehearsed before the match, and checked as it goes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from app.soccer.given import MatchStats, Scoreline
from app.soccer.model.grid import MAX_GOALS, GoalLine, Standing, Triple, outcomes, score_grid
from app.soccer.reasoning.belief import Outlook
from app.soccer.reasoning.offers import catastrophe_cut
from app.soccer.traces import FailureScenario
from app.soccer.words import listing, percent
from app.words import capital

FIRST_HALF_RED = 0.02  # for one side, under a usual referee
_RECALLED = {
    "early_red_card": "an early red card for {team}",
    "behind_at_halftime": "{team} trailing at half time",
    "lead_lost": "{team} throwing away a half-time lead",
    "stalemate": "a draw with no lead at the break",
    "beaten_late": "{team} losing after a level first half",
}
Status = Literal["open", "happened", "avoided", "unknown"]


class Seen(NamedTuple):
    """What is known of the match so far."""

    halftime: Scoreline | None
    ninety: Scoreline | None
    first_half_stats: MatchStats | None


def after_early_red(outlook: Outlook, line: GoalLine, side: int) -> Triple:
    return Outlook(outlook.shape, Standing(red_cards=(1 - side, side))).chances(line)


def _paths(outlook: Outlook, line: GoalLine, side: int) -> dict[int, list[float]]:
    """By the sign of the side's half-time lead: the chance of that and then a win, a draw or a defeat."""
    own = 1 - 2 * side
    first_half = score_grid(*(goals * outlook.shape.first_half for goals in line.goals))
    paths = np.zeros((3, 3))
    for lead in range(1 - MAX_GOALS // 2, MAX_GOALS // 2):
        ends = Outlook(outlook.shape, Standing(45, lead)).chances(line)
        paths[1 - np.sign(lead)] += outcomes(first_half, -lead)[1] * np.array(ends)
    # The halves' grids lack the low-score term, so each result's paths are scaled to add up to its stated chance.
    paths *= outlook.chances(line) / paths.sum(axis=0)
    return dict(zip((1, 0, -1), paths[::own, ::own].tolist(), strict=True))


def rehearsed(names: Sequence[str], outlook: Outlook, line: GoalLine, strictness: float) -> list[FailureScenario]:
    """`strictness` is the referee's rate of cards over the usual one."""
    side = int(line.supremacy < 0)
    team, rival, win = names[side], names[1 - side], 2 * side
    paths = _paths(outlook, line, side)
    now, short = outlook.chances(line)[win], after_early_red(outlook, line, side)[win]
    behind = sum(paths[-1])
    made = {
        "early_red_card": (
            FIRST_HALF_RED * strictness,
            f"{team} have a player sent off in the first half",
            f"Their chance could fall from {percent(now)} to {percent(short)}, and I cannot act until the break.",
        ),
        "behind_at_halftime": (
            behind,
            f"{rival} lead at half time",
            f"{team} win only {percent(paths[-1][0] / behind)} of those matches.",
        ),
        "lead_lost": (sum(paths[1][1:]), f"{team} lead at half time and let it slip", ""),
        "stalemate": (paths[0][1], "It is level at the break and still level after 90 minutes", ""),
        "beaten_late": (paths[0][2], f"It is level at the break and {rival} win the second half", ""),
    }
    return [
        FailureScenario.model_validate(
            {
                "kind": kind,
                "side": ("home", "away")[side],
                "description": f"{event} ({percent(chance)}). {effect}".strip(),
                "probability": round(chance, 4),
                "catastrophic": kind == "early_red_card" and catastrophe_cut(now, short) > 0,
            }
        )
        for kind, (chance, event, effect) in made.items()
    ]


def _status(scenario: FailureScenario, seen: Seen) -> Status:
    if scenario.kind == "early_red_card":
        reds = getattr(seen.first_half_stats, scenario.side).red_cards if seen.first_half_stats else None
        return "unknown" if reds is None else "happened" if reds else "avoided"
    if seen.halftime is None:
        return "unknown"
    sign = 1 if scenario.side == "home" else -1
    early, late = sign * seen.halftime.lead, sign * seen.ninety.lead if seen.ninety else None
    if scenario.kind == "behind_at_halftime":
        return "happened" if early < 0 else "avoided"
    if not (early > 0 if scenario.kind == "lead_lost" else early == 0):
        return "avoided"
    if late is None:
        return "open"
    came = {"lead_lost": late <= 0, "stalemate": late == 0, "beaten_late": late < 0}
    return "happened" if came[scenario.kind] else "avoided"


def checked(scenarios: Sequence[FailureScenario], seen: Seen) -> list[FailureScenario]:
    return [
        each if each.status in ("happened", "avoided") else each.model_copy(update={"status": _status(each, seen)})
        for each in scenarios
    ]


def recalled(names: Sequence[str], scenario: FailureScenario) -> str:
    team = names[scenario.side == "away"]
    return f"{_RECALLED[scenario.kind].format(team=team)} ({percent(scenario.probability)} before kickoff)"


def news(names: Sequence[str], before: Sequence[FailureScenario], now: Sequence[FailureScenario]) -> str:
    changed = [new for old, new in zip(before, now, strict=True) if new.status != old.status or new.status == "open"]

    def having(status: Status) -> str:
        return listing(recalled(names, each) for each in changed if each.status == status)

    sentences = [
        having("happened") and f"A failure that I rehearsed has come true: {having('happened')}.",
        having("open") and f"Still alive from my rehearsal: {having('open')}.",
        having("unknown") and f"{capital(having('unknown'))} cannot be checked on this data.",
    ]
    if not any(sentences) and changed:
        return "None of the failures that I rehearsed has come true."
    return " ".join(filter(None, sentences))
