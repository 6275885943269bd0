"""History. A scan takes one position in the ledger, and its findings take the ones after it.

Rows hold their JSON ready to serve. What they can be filtered by, and a finding's implications, live in `facets`, one
row for each distinct combination, so a write updates few indexes and a search stays quick as games are scanned again.
"""

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    Table,
    Text,
    Uuid,
    text,
)

from app.db.base import Timestamp, metadata

facets = Table(
    "facets",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),  # a hash of the other columns
    Column("kind", Text, nullable=False),  # the table that it describes
    Column("game_id", Text),
    Column("season", SmallInteger),
    Column("week", SmallInteger),
    Column("origin", Text, nullable=False),
    Column("teams", ARRAY(Text), nullable=False),
    Column("agent", Text),
    Column("type", Text),
    Column("scope", Text),
    Column("player_id", Text),
    Column("confidence", Double),
    Column("rule_version", Text),
    Column("implied", Text),  # its implications as JSON
    Column("implications", ARRAY(Text)),  # their names
    # It answers any combination of filters. Every search reads the entries not yet merged in, so those are kept few.
    Index(
        "facets_search_idx",
        *(text(f"(ARRAY[{name}])") for name in ("kind", "game_id", "player_id")),
        text("(ARRAY[COALESCE(season::integer, 0)])"),
        *(text(f"(ARRAY[{name}])") for name in ("week", "origin")),
        "teams",
        *(text(f"(ARRAY[{name}])") for name in ("agent", "type", "scope")),
        "implications",
        text("(ARRAY[ceil(confidence * 20::double precision)::integer])"),
        postgresql_using="gin",
        postgresql_with={"gin_pending_list_limit": 64},
    ),
)

scans = Table(
    "scans",
    metadata,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("id", Uuid, nullable=False, unique=True),
    Column("facet_id", BigInteger, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Column("finding_count", Integer, nullable=False),
    Column("idempotency_key", LargeBinary),  # a hash of the caller and his key
    Column("request_hash", LargeBinary),
    Column("summary", LargeBinary, nullable=False),
    Column("context", LargeBinary, nullable=False),
    Index(None, "facet_id", "position"),
    Index(None, "idempotency_key", unique=True, postgresql_where="idempotency_key is not null"),
)

findings = Table(
    "findings",
    metadata,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("facet_id", BigInteger, nullable=False),
    Column("created_at", Timestamp, nullable=False),
    Column("agent", Text(collation="C"), nullable=False),
    Column("head", LargeBinary, nullable=False),  # its JSON, up to the fields that serving adds from its facet
    Index(None, "facet_id", "position"),
    Index(None, "agent", "position"),
)

# When each stretch of positions was written. Times need not rise with positions: clocks differ, and replays go back.
SPAN_POSITIONS = 2048
spans = Table(
    "spans",
    metadata,
    Column("block", BigInteger, primary_key=True, autoincrement=False),
    Column("after", BigInteger, nullable=False),
    Column("through", BigInteger, nullable=False),
    Column("earliest", Timestamp, nullable=False),
    Column("latest", Timestamp, nullable=False),
)

# The positions between which each season's scans lie. A trigger on `scans` keeps them.
NO_SEASON = 0
season_spans = Table(
    "season_spans",
    metadata,
    Column("season", SmallInteger, primary_key=True, autoincrement=False),
    Column("after", BigInteger, nullable=False),
    Column("through", BigInteger, nullable=False),
)
