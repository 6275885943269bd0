"""What each forecast and report was last graded on."""

from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.execute("create table grading_bases (grading text primary key, basis bytea not null)")
