import os
from importlib import import_module

import click

from dashboard.home import open_home, reporting_database_errors


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@reporting_database_errors()
def serve(port: int) -> None:
    """Run the dashboard, its workers and beat, for this machine alone. Ctrl-C stops all."""
    # Settings read this, so it comes before Django does.
    os.environ.setdefault("OPATLAS_URL", f"http://127.0.0.1:{port}")
    open_home()
    import_module("dashboard.server.embedded").serve(port)
