"""Wording that every sport shares."""


def ordinal(rank: float) -> str:
    suffix = "th" if 11 <= rank % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(int(rank) % 10, "th")
    return f"{rank:g}{suffix}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
