"""Which quarterback is expected to start, and who would otherwise. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from app.games.contexts import Contexts
from app.games.personnel import Person, Reports
from app.games.quarterbacks import pick_quarterback
from app.games.schedule import Game

DISPUTED = 0.1  # the other man's chance, where the schedule names one starter and the team's recent games another


class Starters(NamedTuple):
    first: Person | None
    second: Person | None
    doubt: float = 0  # the chance that the second starts though the first is fit


def starters_of(
    contexts: Contexts, game: Game, team: str, as_of: datetime, people: Sequence[Person], reports: Reports
) -> Starters:
    history = contexts.earlier(game.week, as_of).of_team(team)
    passers = {person.player_id: person for person in people if person.position == "QB"}

    def pick(known: Reports, without: Person | None = None) -> Person | None:
        copies = [replace(person) for person in passers.values() if person is not without]  # picking redesignates them
        chosen = pick_quarterback(game, copies, known, history)
        return passers[chosen.player_id] if chosen else None

    named, usual = pick(reports._replace(announced_last_game=None)), pick(reports._replace(announced_quarterback=None))
    if named is None or named is usual:
        return Starters(named, pick(reports._replace(announced_last_game=None), without=named))
    return Starters(named, usual, DISPUTED) if pick(reports) is named else Starters(usual, named, DISPUTED)
