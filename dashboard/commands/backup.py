import signal
from pathlib import Path

import click

from dashboard.cli.options import EXISTING_FILE, OUTPUT_FILE
from dashboard.cli.output import progress_bar
from dashboard.files.problems import InputError
from dashboard.server.backup import back_up
from dashboard.server.restore import restore as restore_from
from dashboard.server.schema import applied_migrations
from dashboard.storage import require_storage, stored_names


@click.command()
@click.argument("file", type=OUTPUT_FILE)
def backup(file: Path) -> None:
    """Write the database and every stored file to FILE, a zip. The server may be running."""
    if not applied_migrations():
        raise InputError("this installation is empty; is OPATLAS_HOME or DATABASE_URL set?")
    if not file.parent.is_dir():
        raise InputError("is not a folder", str(file.parent))
    require_storage()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up, as on Ctrl-C
    with progress_bar() as progress:
        back_up(file, progress=progress)
    click.echo(f"Backed up to {file}")


@click.command()
@click.argument("file", type=EXISTING_FILE)
def restore(file: Path) -> None:
    """Fill an empty installation from a backup, on SQLite or PostgreSQL alike."""
    require_storage()
    with progress_bar() as progress:
        restore_from(file, progress)
    click.echo(f"Restored from {file}")
    if not any(stored_names()):
        click.echo("It has no stored files. If it was made by an upgrade, copy files/ here too.")
