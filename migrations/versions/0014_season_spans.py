"""Where in history each season's scans lie."""

from alembic import op

revision = "0014"
down_revision = "0013"

# A command can migrate under a server of the last release, which goes on storing scans and knows nothing of this table.
# Searches would never find those scans. The current writer covers its own, and pays only for the comparison.
_COVER = """
create function cover_seasons() returns trigger language plpgsql as $$
declare
    covered bigint := (select coalesce(max(through), 0) from season_spans);
begin
    if covered < new.through then
        insert into season_spans
        select coalesce(f.season, 0), min(s.position) - 1, max(s.position + s.finding_count)
        from scans s join facets f on f.id = s.facet_id where s.position > covered group by 1
        on conflict (season) do update set through = excluded.through;
    end if;
    return null;
end $$
"""


def upgrade() -> None:
    op.execute(
        "create table season_spans (season smallint primary key, after bigint not null, through bigint not null)"
    )
    op.execute(_COVER)
    op.execute(
        "create trigger cover_seasons after insert or update on spans for each row execute function cover_seasons()"
    )
    op.execute("""
        insert into season_spans
        select coalesce(f.season, 0), min(s.position) - 1, max(s.position + s.finding_count)
        from scans s join facets f on f.id = s.facet_id group by 1
    """)
