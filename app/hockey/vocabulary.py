"""Hockey's positions, teams, seasons and actions."""

import re
from datetime import date, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from app import clock
from app.inputs import unknown_choice
from app.nfl.names import name_key

HORIZON_DAYS = 14
HORIZON = timedelta(days=HORIZON_DAYS)
RECENT_GAMES = 10
SOURCE_PREFIX = "nhl/"
MAX_FILE_BYTES = 32_000_000
MAX_ID = 2**53  # past it, a spreadsheet or a browser changes the number


class Action(StrEnum):
    MUST_ADD = "MUST-ADD"
    STRONG_ADD = "STRONG-ADD"
    MONITOR = "MONITOR"
    PASS = "PASS"


POSITIONS = ("C", "LW", "RW", "D")
WINGS = ("LW", "RW")
GOALIE = "G"
_SPELLINGS = {
    ("C",): "c center centre",
    ("LW",): "l lw leftwing",
    ("RW",): "r rw rightwing",
    ("D",): "d ld rd defense defence defenseman defenceman",
    WINGS: "w wing winger",
    ("C", *WINGS): "f forward",
    (GOALIE,): "g goalie goaltender",
}
_POSITIONS_BY_KEY = {key: positions for positions, keys in _SPELLINGS.items() for key in keys.split()}

# The NHL's code, the place, the nickname, then Yahoo's and other usual codes.
_TEAMS = """ANA,Anaheim,Ducks,ANH; ARI,Arizona,Coyotes,PHX; BOS,Boston,Bruins; BUF,Buffalo,Sabres;
CAR,Carolina,Hurricanes; CBJ,Columbus,Blue Jackets,CLS; CGY,Calgary,Flames; CHI,Chicago,Blackhawks;
COL,Colorado,Avalanche; DAL,Dallas,Stars; DET,Detroit,Red Wings; EDM,Edmonton,Oilers; FLA,Florida,Panthers;
LAK,Los Angeles,Kings,LA; MIN,Minnesota,Wild; MTL,Montreal,Canadiens,MON; NJD,New Jersey,Devils,NJ;
NSH,Nashville,Predators; NYI,New York,Islanders; NYR,New York,Rangers; OTT,Ottawa,Senators; PHI,Philadelphia,Flyers;
PIT,Pittsburgh,Penguins; SEA,Seattle,Kraken; SJS,San Jose,Sharks,SJ; STL,St. Louis,Blues; TBL,Tampa Bay,Lightning,TB;
TOR,Toronto,Maple Leafs; UTA,Utah,Mammoth,UTAH,Utah Hockey Club; VAN,Vancouver,Canucks; VGK,Vegas,Golden Knights,VEG;
WPG,Winnipeg,Jets; WSH,Washington,Capitals,WAS"""
_TEAM_BY_KEY = {
    name_key(spelling): code
    for code, place, nickname, *others in (team.strip().split(",") for team in _TEAMS.split(";"))
    for spelling in (code, nickname, f"{place} {nickname}", *others)
}


def positions_of(text: str) -> tuple[str, ...]:
    """`L` is LW, `F` is any forward, and `C,LW` or `C/LW` is both."""
    found: list[str] = []
    for part in re.split("[,/]", text):
        if not (meant := _POSITIONS_BY_KEY.get(re.sub(r"[\s_-]", "", part.lower()))):
            raise ValueError(unknown_choice("position", part.strip(), (*POSITIONS, "W", "F")))
        found += meant
    return tuple(dict.fromkeys(found))


def team_code(text: str) -> str:
    """Any other short code stands as it is, since the league adds teams."""
    if code := _TEAM_BY_KEY.get(name_key(text)):
        return code
    if not re.fullmatch("[A-Za-z][A-Za-z0-9]{1,3}", text):
        raise ValueError(f"{text!r} is not a team. Give its code, such as TOR, or its name")
    return text.upper()


def season_of(day: date) -> int:
    """By the year that it starts in."""
    return day.year - (day.month < 9)


def games_in(season: int) -> int:
    """Each team's. The league added two in 2026-27."""
    return 84 if season >= 2026 else 82


def season_label(season: int) -> str:
    return f"{season}-{(season + 1) % 100:02}"


def today() -> date:
    """The league dates its games by New York's calendar."""
    return clock.now().astimezone(ZoneInfo("America/New_York")).date()
