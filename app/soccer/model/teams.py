"""National teams and competitions, under the names that the international results use."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache

from app.nfl.names import name_key

WORLD_CUP = "FIFA World Cup"
FRIENDLY = "Friendly"
STRAIGHT_TO_PENALTIES = "Copa América"  # often, which the results do not tell from a goalless extra time
_MAJOR_SPELLINGS = {
    WORLD_CUP: ("WC", "World Cup", "FIFA Men's World Cup"),
    "UEFA Euro": ("Euro", "Euros", "European Championship"),
    "Copa América": ("Copa", "CA"),
    "African Cup of Nations": ("AFCON", "Africa Cup of Nations"),
    "AFC Asian Cup": ("Asian Cup",),
    "Gold Cup": ("CONCACAF Gold Cup",),
}
MAJORS = frozenset(_MAJOR_SPELLINGS)
_SPELLINGS = {
    "United States": "USA|US|United States of America|USMNT",
    "Ivory Coast": "Côte d'Ivoire|CIV",
    "Czech Republic": "Czechia|Czech Rep|CZE",
    "South Korea": "Korea Republic|Republic of Korea|Korea|Korea Rep|Korea South|KOR",
    "North Korea": "Korea DPR|DPR Korea|PRK",
    "Iran": "IR Iran|Islamic Republic of Iran|IRN",
    "Turkey": "Türkiye|TUR",
    "Netherlands": "Holland|NED",
    "Bosnia and Herzegovina": "Bosnia|Bosnia-Herzegovina|BIH",
    "Cape Verde": "Cabo Verde|Cape Verde Islands|CPV",
    "DR Congo": "Congo DR|Democratic Republic of the Congo|Democratic Republic of Congo|DRC|Zaire|COD",
    "Congo": "Republic of the Congo|Congo-Brazzaville",
    "Central African Republic": "Central Africa",
    "China": "China PR|PR China|CHN",
    "Taiwan": "Chinese Taipei",
    "Republic of Ireland": "Ireland|Rep of Ireland|IRL",
    "North Macedonia": "Macedonia|FYR Macedonia|MKD",
    "United Arab Emirates": "UAE",
    "Saudi Arabia": "KSA",
    "Germany": "West Germany|GER",
    "German DR": "East Germany",
    "Russia": "Russian Federation|RUS",
    "Kyrgyzstan": "Kyrgyz Republic",
    "Timor-Leste": "East Timor",
    "Brunei": "Brunei Darussalam",
    "Vietnam": "Viet Nam",
    "United States Virgin Islands": "US Virgin Islands",
    "Brazil": "Brasil|BRA",
    "Argentina": "ARG",
    "France": "FRA",
    "England": "ENG",
    "Spain": "ESP",
    "Portugal": "POR",
    "Italy": "ITA",
    "Mexico": "MEX",
}
# The Copa América invites guests, so it cannot show who belongs.
_SOUTH_AMERICA = "Argentina Bolivia Brazil Chile Colombia Ecuador Paraguay Peru Uruguay Venezuela"
CONMEBOL = frozenset(_SOUTH_AMERICA.split())
_MEMBERS_ONLY = {
    "UEFA": "Europe",
    "African Cup": "Africa",
    "AFC": "Asia",
    "CONCACAF": "North America",
    "CFU": "North America",
    "UNCAF": "North America",
    "Oceania": "Oceania",
}


def _key(name: str) -> str:
    plain = re.sub(r"\bst\b\.?", "saint ", name.lower().replace("&", " and "))
    return name_key(re.sub(r"^\s*the\s", "", plain))


class Teams:
    def __init__(self, names: Iterable[str], former: Mapping[str, str]) -> None:
        self.names = sorted(names)
        usual = {other: name for name, others in _SPELLINGS.items() for other in others.split("|")}
        spellings = {**former, **usual}.items()
        self._by_key = {_key(other): name for other, name in spellings if name in self.names}
        self._by_key |= {_key(name): name for name in self.names}

    def find(self, name: str) -> str | None:
        return self._by_key.get(_key(name))

    def resolve(self, name: str) -> str:
        if found := self.find(name):
            return found
        nearest = get_close_matches(name.title(), self.names, n=1, cutoff=0.7)
        raise ValueError(f"unknown team {name!r}" + (f" (did you mean {nearest[0]}?)" if nearest else ""))


_COMPETITIONS = {name_key(other): name for name, others in _MAJOR_SPELLINGS.items() for other in (name, *others)}
_COMPETITIONS[name_key(FRIENDLY)] = FRIENDLY


@lru_cache(maxsize=256)
def competition_of(tournament: str) -> str:
    """`WC2022` and `World Cup 2026` are both the FIFA World Cup. Any other name stands as it is."""
    return _COMPETITIONS.get(name_key(re.sub(r"\d", "", tournament)), tournament)


@lru_cache(maxsize=1024)
def continent_shown_by(competition: str) -> str | None:
    return next((continent for prefix, continent in _MEMBERS_ONLY.items() if competition.startswith(prefix)), None)
