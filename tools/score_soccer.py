"""Scores the soccer forecaster on the matches that its design is chosen on: `python -m tools.score_soccer FOLDER`.

Those are the major tournaments since 1998, less the World Cups since 2014, on which accuracy is reported.
It also scores the qualifiers for 2026, which have odds.
"""

import csv
import math
import sys
from collections import defaultdict
from datetime import date, datetime
from itertools import groupby
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from app.soccer.fitting import Fitter
from app.soccer.forecaster import Forecaster
from app.soccer.given import FinalScore, MatchMarket, MatchStats, SoccerFixture
from app.soccer.metrics import measured
from app.soccer.model.teams import WORLD_CUP
from app.soccer.replay import replay
from app.soccer.replay_table import KICKOFF, ReplayRow
from app.soccer.tabulated import history_of, records_of
from app.sources.soccer_tables import TABLES

FIRST_YEAR, HELD_OUT_FROM, HELD_OUT_MATCHES = 1998, 2014, 192
ELO_STEP, ELO_HOME, ELO_FITTED_FROM = 30, 100, 1970


def row_of(played, odds=None):
    result = played.result
    place = {name: getattr(result, name) for name in ("home", "away", "neutral", "city", "country")}
    kickoff = datetime.combine(played.day, KICKOFF)
    fixture = SoccerFixture(**place, kickoff=kickoff, tournament=result.competition, knockout=played.is_knockout)
    final = FinalScore(score=result.goals, halftime=result.halftime)
    return ReplayRow(fixture, MatchMarket(odds=odds), final.halftime, final, MatchStats(), MatchStats())


def lessons_of(forecaster, rows, *, with_odds):
    """Every two years start from the default priors."""
    spans = groupby(rows, key=lambda row: row.fixture.kickoff.year // 2)
    return [each.reflected[1] for _, span in spans for each in replay(forecaster, [*span], with_odds=with_odds)]


def elo_chances(history, scored):
    """A plain Elo on goal difference. A regression on the years before the scored ones turns its gaps into chances."""
    points, gaps = defaultdict(float), {}
    everything = history.everything(date.max)
    for each in everything:
        gap = points[each.team] - points[each.opponent] + ELO_HOME * (not each.result.neutral)
        surprise = (1 + np.sign(each.margin)) / 2 - 1 / (1 + 10 ** (-gap / 400))
        change = ELO_STEP * math.sqrt(max(1, abs(each.margin))) * surprise
        points[each.team] += change
        points[each.opponent] -= change
        gaps[id(each)] = [gap / 400]
    earlier = [each for each in everything if ELO_FITTED_FROM <= each.day.year < FIRST_YEAR]
    model = LogisticRegression().fit([gaps[id(each)] for each in earlier], [-np.sign(each.margin) for each in earlier])
    return model.predict_proba([gaps[id(each)] for each in scored])


def score_majors(forecaster):
    played = [
        each
        for each in forecaster.history.at_majors(date.max)
        if each.day.year >= FIRST_YEAR and each.result.halftime
        if each.result.competition != WORLD_CUP or each.day.year < HELD_OUT_FROM
    ]
    lessons = lessons_of(forecaster, map(row_of, played), with_odds=False)
    record = measured(lessons)
    print(f"Major tournaments\n  Pre-match: {record.pre_match}\n  Half time: {record.halftime}")
    happened = np.arange(len(lessons)), [each.outcome for each in lessons]
    elo = -np.log(elo_chances(forecaster.history, played)[happened])
    gain = elo + np.log(np.array([each.pre_match.points for each in lessons])[happened])
    errors = (f"{gain.std() / math.sqrt(size):.4f} over {size} matches" for size in (len(gain), HELD_OUT_MATCHES))
    print(f"  Plain Elo: {elo.mean():.4f}. Gain {gain.mean():.4f}, with a standard error of {' and '.join(errors)}")


def score_qualifiers(forecaster, path):
    history, rows = forecaster.history, []
    with path.open(encoding="utf-8") as table:
        for cells in csv.DictReader(table):
            names = history.teams.resolve(cells["Home"]), history.teams.resolve(cells["Away"])
            odds = [float(cells[f"{side}_Avg"].strip("-") or 0) for side in "HDA"]
            if (day := history.day_of(*names, date.fromisoformat(cells["Date"]))) and min(odds) > 1:
                played = next(each for each in history.meetings(*names, date.max) if each.day == day)
                priced = zip(("home", "draw", "away"), odds[:: 1 - 2 * played.side], strict=True)
                rows.append(row_of(played, dict(priced)))
    rows.sort(key=lambda row: row.fixture.kickoff)
    alone, checked = (measured(lessons_of(forecaster, rows, with_odds=odds)) for odds in (False, True))
    print(f"Qualifiers\n  No odds: {alone.pre_match}\n  With odds: {checked.pre_match}\n  Bookmakers: {checked.market}")


def main(folder):
    frames = {table.path: table.parse((folder / f"{table.path}.csv").read_bytes()).rows for table in TABLES}
    history = history_of(frames)
    forecaster = Forecaster(history, records_of(frames, history.teams), Fitter(history))
    score_majors(forecaster)
    score_qualifiers(forecaster, folder / "odds_2026_qualifiers.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
