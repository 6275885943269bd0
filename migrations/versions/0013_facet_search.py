"""One index for every filter on facets."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.execute("drop index facets_game_id_idx, facets_player_id_idx")
    op.execute("""
        create index facets_search_idx on facets using gin (
            (array[kind]), (array[game_id]), (array[player_id]), (array[coalesce(season, 0)]), (array[week]),
            (array[origin]), teams, (array[agent]), (array[type]), (array[scope]), implications,
            (array[ceil(confidence * 20)::int])
        ) with (gin_pending_list_limit = 64)
    """)
