"""Where in history each season's scans lie."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute(
        "create table season_spans (season smallint primary key, after bigint not null, through bigint not null)"
    )
    op.execute("""
        insert into season_spans
        select coalesce(f.season, 0), min(s.position) - 1, max(s.position + s.finding_count)
        from scans s join facets f on f.id = s.facet_id group by 1
    """)
