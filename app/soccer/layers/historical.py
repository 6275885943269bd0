"""Layer A: long-cycle priors. A record counts by how far it beat the ratings, which already hold the results."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from datetime import timedelta
from operator import attrgetter

from app.nfl.names import name_key
from app.soccer.layers.dimension import Dimension, Judgement, compared, mean_surprise, record
from app.soccer.layers.scene import Scene, Side
from app.soccer.model.history import EDITION_DAYS, GROUP_MATCHES, Played, in_edition
from app.soccer.model.records import Appointment
from app.soccer.words import clamp, count, matches, percent, tally

RECORD_YEARS = 24
USUAL_SET_PIECE_CONVERSION = 0.03
USUAL_LEADS_HELD = 0.8
_DAY = attrgetter("day")


def _meetings(scene: Scene, met: Sequence[Played], where: str) -> Judgement | None:
    if not met:
        return None
    beyond = mean_surprise(met)
    text = (
        f"in {count(len(met), 'meeting')}{where} {scene.names[0]} have {record(met)} over 90 minutes, "
        f"{abs(beyond):.1f} goals a game {'better' if beyond > 0 else 'worse'} than their ratings promised"
    )
    return Judgement(beyond, text, len(met))


def head_to_head(scene: Scene) -> Judgement | None:
    return _meetings(scene, scene.history.meetings(*scene.names, scene.day), "")


def tournament_head_to_head(scene: Scene) -> Judgement | None:
    met = scene.history.meetings(*scene.names, scene.day)
    return _meetings(scene, [each for each in met if each.number], " at major tournaments")


def cross_continental(scene: Scene) -> Judgement | None:
    ours, theirs = (side.continent for side in scene.sides)
    if not (ours and theirs):
        return None
    if ours == theirs:
        return Judgement(0, f"both sides are from {ours}")
    if not (met := scene.history.crossings(ours, theirs, scene.day - timedelta(365 * 12), scene.day)):
        return None
    beyond = sum(met) / len(met)
    better, worse = (ours, theirs) if beyond > 0 else (theirs, ours)
    text = f"teams from {better} have beaten their ratings by {abs(beyond):.2f} goals a game against {worse}"
    return Judgement(beyond, f"{text}, over {matches(len(met))} in twelve years", len(met))


def stage_win_rate(side: Side) -> Judgement | None:
    knockout = side.scene.knockout
    played = [each for each in side.within(RECORD_YEARS) if each.number and each.is_knockout == knockout]
    if not played:
        return None
    won = sum(each.went_through for each in played)
    kind = "major knockout" if knockout else "major group"
    return Judgement(mean_surprise(played), f"have won {won} of their last {matches(len(played), kind)}", len(played))


def first_knockout(side: Side) -> Judgement | None:
    if not (played := [each for each in side.within(RECORD_YEARS) if each.number == GROUP_MATCHES + 1]):
        return None
    applies = side.scene.knockout and len(side.this_tournament) == GROUP_MATCHES
    text = f"have survived {sum(each.went_through for each in played)} of {tally(len(played), 'first knockout round')}"
    return Judgement(mean_surprise(played) * applies, text, len(played))


def extra_time_record(side: Side) -> Judgement | None:
    if not (periods := [each.own(each.result.extra) for each in side.past if each.result.extra]):
        return None
    won, lost = sum(ours > theirs for ours, theirs in periods), sum(ours < theirs for ours, theirs in periods)
    text = f"have won {won} and lost {lost} of {tally(len(periods), 'extra time')}"
    return Judgement((won - lost) / len(periods), text, len(periods))


def shootout_record(side: Side) -> Judgement | None:
    if not (winners := [each.result.shootout_winner for each in side.past if each.result.shootout_winner]):
        return None
    won = winners.count(side.name)
    return Judgement(2 * won / len(winners) - 1, f"have won {won} of {tally(len(winners), 'shootout')}", len(winners))


def tournament_ceiling(side: Side) -> Judgement | None:
    scene = side.scene
    earlier = [each for each in side.within(13) if each.number and each.result.competition == scene.competition]
    if not (earlier := [each for each in earlier if not in_edition(each, scene.competition, scene.day)]):
        return None
    deepest, editions = max(each.number for each in earlier), sum(each.number == 1 for each in earlier)
    text = f"have lasted up to {matches(deepest)} in their last {count(editions, 'appearance')}"
    return Judgement((deepest - 4) / 4, text, editions)


def _career(side: Side) -> list[Appointment] | None:
    records = side.scene.records
    if not (side.sheet.manager and records.careers):
        return None
    return [
        each for each in records.careers.get(("manager", name_key(side.sheet.manager)), ()) if each.day < side.scene.day
    ]


def manager_experience(side: Side) -> Judgement | None:
    if (career := _career(side)) is None:
        return None
    text = f"have {side.sheet.manager}, with {len(career)} World Cup matches behind him"
    return Judgement(min(len(career), 20) / 20 - 0.25, text, len(career))


def manager_knockout_record(side: Side) -> Judgement | None:
    ties = [each for each in _career(side) or () if each.knockout]
    played = [each for tie in ties for each in side.scene.history.matches(tie.team, tie.day + timedelta(1), 1)]
    if not played:
        return None
    won = sum(each.went_through for each in played)
    text = f"have {side.sheet.manager}, who has won {won} of {tally(len(played), 'World Cup knockout tie')}"
    return Judgement(won / len(played) - 0.5, text, len(played))


def coaching_continuity(side: Side) -> Judgement | None:
    if (years := side.sheet.manager_years) is not None:
        return Judgement(min(years, 4) / 4 - 0.5, f"have had their manager for {years:g} years")
    if (career := _career(side)) is None:
        return None
    kept = any(each.team == side.name and EDITION_DAYS < (side.scene.day - each.day).days < 5 * 365 for each in career)
    text = "have kept their manager from" if kept else "have a manager who did not lead them at"
    return Judgement(0.25 if kept else -0.25, f"{text} the last World Cup")


def set_piece_conversion(side: Side) -> Judgement | None:
    if (rate := side.sheet.set_piece_conversion) is None:
        return None
    return Judgement(clamp(rate / USUAL_SET_PIECE_CONVERSION - 1), f"score from {rate:.1%} of set pieces")


def defensive_resilience(side: Side) -> Judgement | None:
    halves = [(each, each.own(each.result.halftime)) for each in side.within(8) if each.result.halftime]
    if not (leads := [each for each, (ours, theirs) in halves if ours - theirs == 1]):
        return None
    held = sum(each.margin > 0 for each in leads)
    text = f"have held {held} of their last {count(len(leads), 'one-goal half-time lead')}"
    return Judgement(2 * (held / len(leads) - USUAL_LEADS_HELD), text, len(leads))


def generational_cycle(side: Side) -> Judgement | None:
    if stage := side.sheet.generation:
        return Judgement({"rising": 0.25, "peak": 0.5, "fading": -0.5}[stage], f"have a {stage} generation")
    if not (cycle := side.within(4)):  # otherwise the rating's trend is the proxy
        return None
    change = side.scene.history.rating(side.name, side.scene.day).strength - cycle[0].before.strength
    text = f"rate {percent(abs(math.expm1(change)))} {'higher' if change > 0 else 'lower'} than four years ago"
    return Judgement(clamp(change), text, len(cycle))


def years_since_final(side: Side) -> Judgement | None:
    """A final is the last match of a finished tournament, between sides that won the round before."""
    scene = side.scene
    if not (runs := [each for each in side.past if each.number]):
        return None
    majors = scene.history.at_majors(scene.day)
    for before, last in zip(runs[-2::-1], runs[:0:-1], strict=True):
        competition = last.result.competition
        if last.is_knockout and before.went_through and not in_edition(last, competition, scene.day):
            start, end = (bisect_right(majors, last.day + timedelta(days), key=_DAY) for days in (0, EDITION_DAYS))
            if all(each.result.competition != competition for each in majors[start:end]):
                years = (scene.day - last.day).days / 365
                return Judgement(max(0, 1 - years / 20), f"last reached a major final in {last.day.year}")
    return Judgement(0, "have no major final on record")


def top_league_share(side: Side) -> Judgement | None:
    if (share := side.sheet.top_league_share) is None:
        return None
    return Judgement(share - 0.5, f"draw {percent(share)} of the squad from Europe's top five leagues")


EXTRA_TIME = Dimension("extra_time_record", "extra-time record", 0.15, compared(extra_time_record))
SHOOTOUT = Dimension("shootout_record", "shootout record", 0, compared(shootout_record))
DIMENSIONS = (
    Dimension("head_to_head", "head to head", None, head_to_head, "meetings"),
    Dimension("tournament_head_to_head", "tournament meetings", 0.03, tournament_head_to_head, "meetings"),
    Dimension("cross_continental", "continental pattern", None, cross_continental),
    Dimension("stage_win_rate", "record at this stage", 0.05, compared(stage_win_rate), "stage"),
    Dimension("first_knockout", "first knockout round", 0.05, compared(first_knockout), "stage"),
    EXTRA_TIME,
    SHOOTOUT,
    Dimension("tournament_ceiling", "tournament ceiling", 0.04, compared(tournament_ceiling), "pedigree"),
    Dimension("manager_experience", "managers' experience", 0.04, compared(manager_experience), "manager"),
    Dimension("manager_knockout_record", "managers' knockouts", 0.04, compared(manager_knockout_record), "manager"),
    Dimension("coaching_continuity", "coaching continuity", 0.02, compared(coaching_continuity)),
    Dimension("set_piece_conversion", "set pieces", 0.04, compared(set_piece_conversion), "style"),
    Dimension("defensive_resilience", "defending a lead", 0.04, compared(defensive_resilience), "style"),
    Dimension("generational_cycle", "generational cycle", 0.03, compared(generational_cycle), "style"),
    Dimension("years_since_final", "last final", 0.03, compared(years_since_final), "pedigree"),
    Dimension("top_league_share", "top-league share", 0.15, compared(top_league_share)),
)
