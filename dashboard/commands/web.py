import gc

import click
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from django.urls import reverse
from gunicorn.app.base import BaseApplication

from dashboard.celery import app

THREADS = 4


class WebServer(BaseApplication):
    def __init__(self, **options: object) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        """Before the fork, so that no first request pays for the imports."""
        from dashboard.wsgi import application

        reverse("home")
        app.connection_for_write().get_transport_cls()
        connection.close()
        gc.freeze()
        return application


@click.command()
@click.option("--bind", default="127.0.0.1:8000", show_default=True, metavar="HOST:PORT")
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True)
def web(bind: str, processes: int) -> None:
    """Run the web server alone. Put a proxy with HTTPS in front of it for a team."""
    WebServer(
        bind=bind,
        workers=processes,
        threads=THREADS,
        preload_app=True,
        graceful_timeout=2,
        limit_request_line=8190,  # the most it allows: a page's whole state is in its URL
        control_socket_disable=True,
        logconfig_dict=settings.LOGGING,
        loglevel="warning",
    ).run()
