"""Everything on one machine, from one command."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock, Timeout
from kombu.exceptions import OperationalError

from dashboard.accounts.links import first_admin, sign_in_link
from dashboard.accounts.models import User
from dashboard.celery import declare_queues
from dashboard.cli.output import print_problems
from dashboard.environment import SERVED_URL
from dashboard.files.problems import InputError
from dashboard.importing.starter import has_data, load_starter_set
from dashboard.jobs.models import LONG, SHORT, Process
from dashboard.server.health import health
from dashboard.server.supervisor import supervise

LOOPBACK = "127.0.0.1"


def serve(port: int) -> None:
    try:
        with FileLock(settings.OPATLAS_DATA / "serve.lock", blocking=False):
            _check_port_is_free(port)
            click.echo(f"Starting OpAtlas, with its data in {settings.OPATLAS_HOME}")
            _prepare()
            commands = [
                ["web", "--bind", f"{LOOPBACK}:{port}"],
                ["worker", "--queue", SHORT],
                ["worker", "--queue", LONG],
                ["beat"],
            ]
            with _address_on_record():
                supervise(commands, Announcement(port))
    except Timeout:
        raise InputError(f"OpAtlas is already serving {settings.OPATLAS_HOME}") from None


def _check_port_is_free(port: int) -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        message = f"port {port} cannot be used ({error.strerror}); choose another with --port"
        raise InputError(message) from error


@contextmanager
def _address_on_record() -> Iterator[None]:
    record = settings.OPATLAS_DATA / SERVED_URL
    record.write_text(settings.OPATLAS_URL)
    try:
        yield
    finally:
        record.unlink(missing_ok=True)


def _prepare() -> None:
    with transaction.atomic():
        if not (User.objects.exists() or has_data()):
            print_problems(load_starter_set(), "warning")
        first_admin()
    # Heartbeats of a server that was killed would pass for those of this one.
    Process.objects.all().delete()
    try:
        declare_queues(SHORT, LONG)  # or the children race to make them
    except OperationalError as error:
        raise InputError(f"the broker cannot be used: {error}") from error


class Announcement:
    """Prints the sign-in link once, when all that stands behind it is up."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.made = False

    def __call__(self) -> None:
        if self.made or not all(health().values()):
            return
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, self.port)):
                return
        self.made = True
        click.secho("OpAtlas is running. Ctrl-C stops it.", bold=True)
        if admin := first_admin():
            click.echo(f"Sign in as {admin}, with this one-time link:\n\n  {sign_in_link(admin)}\n")
        connection.close()
