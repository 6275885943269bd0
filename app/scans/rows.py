"""A scan as the rows that store it, and the one statement that writes any number of them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from hashlib import blake2b
from operator import itemgetter
from typing import Any, NamedTuple

import asyncpg
import orjson
from pydantic_core import to_jsonable_python

from app.db.ledger import EPOCH_SQL
from app.db.signals import CHANNEL
from app.findings.annotations import Facet
from app.findings.service import TOPIC
from app.findings.tables import SPAN_POSITIONS, facets
from app.scans.assemble import Assembled

# Changes when the agents' settings do, and when the database is replaced.
STAMP_SQL = f"({EPOCH_SQL} # ledger.revision)"
_DESCRIBING = itemgetter("team", "agent", "type", "scope", "player_id", "confidence", "rule_version")
_FACET_COLUMNS = [str(column.name) for column in facets.columns][1:]
# One round trip, so the ledger's lock is never held while Python runs.
_WRITE = f"""
with head as (
    update ledger set position = position + $1 where {STAMP_SQL} = $2 returning position - $1 as base
), new_facets as (
    insert into facets select f.* from head, json_populate_recordset(null::facets, $3::text::json) f
    on conflict do nothing
), new_span as (
    insert into spans select base / {SPAN_POSITIONS}, base, base + $1, min(at), max(at)
    from head, unnest($7::timestamptz[]) at group by base
    on conflict (block) do update set through = excluded.through,
        earliest = least(spans.earliest, excluded.earliest), latest = greatest(spans.latest, excluded.latest)
), new_scans as (
    insert into scans
        (position, id, facet_id, created_at, finding_count, idempotency_key, request_hash, summary, context)
    select base + unnest($4::int[]), unnest($5::uuid[]), unnest($6::bigint[]), unnest($7::timestamptz[]),
        unnest($8::int[]), unnest($9::bytea[]), unnest($10::bytea[]), unnest($11::bytea[]), unnest($12::bytea[])
    from head
), new_findings as (
    insert into findings (position, created_at, head, facet_id, agent)
    select base + ($4::int[])[unnest($13::int[])] + unnest($14::int[]), ($7::timestamptz[])[unnest($13::int[])],
        unnest($15::bytea[]), unnest($16::bigint[]), unnest($17::text[])
    from head
)
select base, pg_notify('{CHANNEL}', '{TOPIC}') from head
"""


class StaleSettings(Exception):
    """The agents' settings changed while the scan ran, so it must run again."""


class Idempotency(NamedTuple):
    key: bytes
    request_hash: bytes


@dataclass(slots=True)
class ScanRows:
    id: str
    facet_id: int
    created_at: datetime
    summary: bytes
    context: bytes
    findings: list[tuple[int, bytes, int, str]]  # number in the scan, head, facet id, agent
    facets: dict[int, Facet]
    idempotency: Idempotency | None


@lru_cache(maxsize=16_384)
def _facet(*values: Any) -> Facet:
    """From the columns after `id`, in order. A finding's last value is its implications as JSON."""
    facet = dict(zip(_FACET_COLUMNS, values, strict=False))
    if implied := facet.get("implied"):
        facet |= {"implied": implied.decode(), "implications": [each["name"] for each in orjson.loads(implied)]}
    return facet | {"id": int.from_bytes(blake2b(orjson.dumps(facet), digest_size=8).digest(), signed=True)}


def _json(fields: Any) -> bytes:
    """What pydantic would write, in a fifth of the time. A validated finding or summary holds only plain values."""
    return orjson.dumps(fields, to_jsonable_python, orjson.OPT_UTC_Z)


def rows_of(scan: Assembled, idempotency: Idempotency | None = None) -> ScanRows:
    summary = scan.summary
    game = (summary.game_id, summary.season, summary.week, summary.origin)
    own = _facet("scans", *game, scan.context.teams)
    described, findings = {own["id"]: own}, []
    for number, finding in enumerate(scan.findings, 1):
        fields = finding.__dict__.copy()
        del fields["game_id"], fields["record"]  # serving adds these, and the implications
        team, *traits = _DESCRIBING(fields)
        facet = _facet("findings", *game, (team,) if team else (), *traits, _json(fields.pop("implications")))
        described[facet["id"]] = facet
        findings.append((number, _json(fields)[:-1], facet["id"], traits[0]))
    context = scan.context_json()
    return ScanRows(
        summary.id, own["id"], summary.created_at, _json(summary.__dict__), context, findings, described, idempotency
    )


async def write_scans(
    database: asyncpg.Pool | asyncpg.Connection, scans: Sequence[ScanRows], stamp: int, stored_facets: Container[int]
) -> list[int]:
    """Store all of the scans or none, and give each one's position."""
    scan_rows, finding_rows, owners, new_facets, offset = [], [], [], {}, 0
    for number, scan in enumerate(scans, 1):
        offset += 1
        key, request_hash = scan.idempotency or (None, None)
        count = len(scan.findings)
        scan_rows.append(
            (offset, scan.id, scan.facet_id, scan.created_at, count, key, request_hash, scan.summary, scan.context)
        )
        finding_rows += scan.findings
        owners += [number] * count
        offset += count
        for facet_id, facet in scan.facets.items():
            if facet_id not in stored_facets:
                new_facets[facet_id] = facet
    base = await database.fetchval(
        _WRITE,
        offset,
        stamp,
        orjson.dumps(list(new_facets.values())).decode(),
        *map(list, zip(*scan_rows, strict=True)),
        owners,
        *(map(list, zip(*finding_rows, strict=True)) if finding_rows else [[]] * 4),
    )
    if base is None:
        raise StaleSettings
    return [base + row[0] for row in scan_rows]
