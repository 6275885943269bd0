from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.printing import print_json, progress_bar, say
from app.cli.shared import AsJson, run

if TYPE_CHECKING:
    from app.backup.archive import Manifest

cli = typer.Typer(help="The database.", no_args_is_help=True)


@cli.command()
def url(as_json: AsJson = False) -> None:
    """Print the database's URL. The embedded one starts if need be, and stays up until `db stop`."""
    from app.db import embedded
    from app.settings import load_settings

    settings = load_settings()
    address = settings.database_url.get_secret_value() if settings.database_url else embedded.pin(settings.home)
    if as_json:
        print_json({"url": address})
    else:
        say(address)


@cli.command()
def stop(as_json: AsJson = False) -> None:
    """Stop the embedded database."""
    from app.db import embedded
    from app.settings import load_settings

    stopped = embedded.stop(load_settings().home)
    if as_json:
        print_json({"stopped": stopped})
    else:
        say("Stopped the embedded database." if stopped else "The embedded database was not running.")


@cli.command()
def backup(file: Path, as_json: AsJson = False) -> None:
    """Write everything in the database to one file. The service can keep running."""
    from app.backup import service

    with progress_bar("Backing up") as progress:
        manifest = run(lambda runtime: service.back_up(runtime, file, progress))
    _report(manifest, f"Backed up to {file}", as_json)


@cli.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the database holds now.")] = False,
    as_json: AsJson = False,
) -> None:
    """Load a backup into an empty database, whole or not at all."""
    from app.backup import service

    with progress_bar("Restoring") as progress:
        manifest = run(
            lambda runtime: service.restore(runtime, file, replace=replace, progress=progress), migrated=False
        )
    _report(manifest, f"Restored the backup of {manifest.created_at:%Y-%m-%d %H:%M} UTC", as_json)


def _report(manifest: "Manifest", what: str, as_json: bool) -> None:
    if as_json:
        print_json(manifest)
    else:
        say(f"{what}: {sum(table.rows for table in manifest.tables):,} rows in {len(manifest.tables)} tables.")
