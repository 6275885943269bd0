from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, WithJsonSchema

from app.games.filters import GameFilters
from app.inputs import Moment, Name
from app.lines.prices import PRICE_FORMS
from app.lines.quotes import LineSource
from app.lines.stats import SUBJECT_OF, wager_named
from app.nfl.context import Season, Week
from app.nfl.implications import Implication
from app.paging import AnyOf, Filters, Page, Paged, choice_of

StatName = Annotated[
    str,
    AfterValidator(lambda name: wager_named(name).stat),
    WithJsonSchema({"type": "string", "enum": list(SUBJECT_OF)}),
]


class LineQuery(GameFilters, Paged):
    player_id: AnyOf[Name] = ()
    stat: AnyOf[StatName] = ()
    implication: AnyOf[Annotated[str, *choice_of("implication", Implication)]] = Field(
        (), description="Lines on the stat that settles it."
    )
    scope: AnyOf[Annotated[str, *choice_of("scope", ("game", "team", "player"))]] = ()
    book: AnyOf[Name] = ()
    source: AnyOf[Annotated[str, *choice_of("source", ("nflverse", "implied", "import", "odds_api"))]] = ()
    assumed_closing: bool | None = None
    since: Moment | None = Field(None, description="Imported at or after this time.")
    until: Moment | None = Field(None, description="Imported before this time.")


class MarketLine(BaseModel):
    id: int
    game_id: str
    season: int
    week: int
    subject: str = Field(description="A player id, a team code, or empty for the game.")
    team: str | None
    player_id: str | None
    player: str | None
    stat: str
    line: float
    over_price: int | None = Field(description="American odds. On `margin` and `home_win`, the home team's.")
    under_price: int | None
    over_probability: float | None = Field(description="With the margin removed, given no push. It needs both prices.")
    under_probability: float | None
    book: str | None
    quoted_at: datetime | None = Field(description="Null for an assumed closing line.")
    imported_at: datetime
    source: LineSource
    assumed_closing: bool
    pregame: bool = Field(description="False if it is dated at or after kickoff. Nothing is graded against those.")


class LinePage(Page[MarketLine]):
    pass


class ImportQuery(Filters):
    season: Season | None = Field(None, description="For rows that give none.")
    week: Week | None = Field(None, description="For rows that give none.")


class NewLine(BaseModel):
    """The usual fields. Every column of a lines file is accepted too, under any of its names."""

    game_id: str | None = Field(None, description="An id, or a matchup such as `KC @ BUF`.")
    season: int | None = None
    week: int | None = None
    team: str | None = None
    player_id: str | None = None
    player: str | None = None
    stat: StatName
    line: float | None = None
    over_odds: float | str | None = Field(None, description=PRICE_FORMS)
    under_odds: float | str | None = Field(None, description=PRICE_FORMS)
    book: str | None = None
    quoted_at: datetime | None = None


class NewLines(BaseModel):
    items: list[NewLine]


class UnmatchedPlayer(BaseModel):
    player: str | None
    player_id: str | None
    team: str | None
    game_id: str | None = Field(description="Of his first quote.")
    row: int | None = Field(description="His first row in the file, or his first index in the list.")
    quotes: int = 1


class ImportResult(BaseModel):
    rows: int = 0
    added: int = 0
    unchanged: int = Field(0, description="Quotes that were stored already.")
    assumed_closing: int = Field(0, description="Of those added: undated, and imported after kickoff or in a replay.")
    after_kickoff: int = Field(0, description="Of those added: dated at or after kickoff, and so never a game's line.")
    unmatched: list[UnmatchedPlayer] = Field(
        [], description="Players who match nobody, or several. Their quotes are left out."
    )
    warnings: list[str] = []


class FetchResult(ImportResult):
    games: list[str] = []
    credits_spent: int = 0
    credits_left: int = Field(0, description="This month: the lesser of the budget's and the provider's count.")
