"""Where in history each season's scans lie."""

from alembic import op

revision = "0014"
down_revision = "0013"

_COVER = """
insert into season_spans
select coalesce((select season from facets where id = facet_id), 0), min(position) - 1, max(position + finding_count)
from {scans} group by 1
on conflict (season) do update set through = excluded.through
"""


def upgrade() -> None:
    op.execute(
        "create table season_spans (season smallint primary key, after bigint not null, through bigint not null)"
    )
    op.execute(f"""
        create function cover_seasons() returns trigger language plpgsql as
        $$ begin {_COVER.format(scans="added")}; return null; end $$
    """)
    # First, because its lock keeps a running server from storing scans that neither it nor the fill would see.
    op.execute("""
        create trigger cover_seasons after insert on scans referencing new table as added
        for each statement execute function cover_seasons()
    """)
    op.execute(_COVER.format(scans="scans"))
