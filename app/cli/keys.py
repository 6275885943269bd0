from typing import Annotated

import typer

from app.auth.scopes import Scope
from app.cli.printing import print_json, print_table, say
from app.cli.shared import AsJson, run

cli = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


@cli.command()
def create(
    scope: Annotated[Scope, typer.Option(case_sensitive=False, help="Each scope includes those before it.")],
    name: Annotated[str | None, typer.Option(help="Who or what it is for.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a key and print it, once. From then on every request needs a key."""
    from app.auth.keys import create_key

    made = run(lambda runtime: create_key(runtime, scope, name))
    if as_json:
        print_json(made)
    else:
        say(made.key)
        say(f"Made key {made.id} with the {scope} scope. It cannot be shown again.", err=True)


@cli.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    from app.auth.keys import list_keys

    keys = run(list_keys)
    if as_json:
        print_json({"items": keys, "next_cursor": None})
    else:
        print_table(
            ("Id", "Name", "Scope", "Made", "Revoked"),
            [(k.id, k.name, k.scope, k.created_at.date(), k.revoked_at and k.revoked_at.date()) for k in keys],
        )


@cli.command()
def revoke(key: Annotated[str, typer.Argument(help="The key's id, or the key.")], as_json: AsJson = False) -> None:
    """Revoke a key, in every running process."""
    from app.auth.keys import revoke_key

    revoked = run(lambda runtime: revoke_key(runtime, key))
    if as_json:
        print_json(revoked)
    else:
        say(f"Revoked key {revoked.id}.")
