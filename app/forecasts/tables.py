from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Identity, Index, Integer, LargeBinary, Table, Text, Uuid

from app.db.base import Timestamp, metadata

# All three are append-only.
models = Table(
    "forecast_models",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("fingerprint", LargeBinary, nullable=False, unique=True),  # of the recipe and what it was fitted on
    Column("recipe", Integer, nullable=False),
    Column("games", Integer, nullable=False),
    Column("first_season", Integer, nullable=False),
    Column("through_season", Integer, nullable=False),
    Column("through_week", Integer, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Column("body", Text, nullable=False),  # JSON: numbers only
)

forecasts = Table(
    "forecasts",
    metadata,
    Column("position", BigInteger, Identity(), primary_key=True),
    Column("id", Uuid, nullable=False, unique=True),
    Column("game_id", Text, nullable=False),
    Column("version", Integer),  # null for an unofficial one
    Column("reconstructed", Boolean, nullable=False),
    Column("model_id", BigInteger, ForeignKey("forecast_models.id"), nullable=False),
    Column("fingerprint", LargeBinary, nullable=False),
    Column("as_of", Timestamp, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Column("digest", LargeBinary, nullable=False),  # the few figures that findings show
    Column("body", LargeBinary, nullable=False),
    Index(None, "game_id", "version", unique=True),
)

# One version's grades. The newest row for a game, source and version is in force.
gradings = Table(
    "forecast_gradings",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("game_id", Text, nullable=False, index=True),
    Column("season", Integer, nullable=False),
    Column("week", Integer, nullable=False),
    Column("source", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("forecast_id", Uuid, ForeignKey("forecasts.id")),  # null for a backtest, whose forecasts are not kept
    Column("created_at", Timestamp, nullable=False),
    Column("fingerprint", LargeBinary, nullable=False),  # of the body
    Column("body", LargeBinary, nullable=False),
)

# What each grading of a forecast or a report last rested on. It only saves work: grading again would add nothing.
bases = Table(
    "grading_bases",
    metadata,
    Column("grading", Text, primary_key=True),
    Column("basis", LargeBinary, nullable=False),
)
