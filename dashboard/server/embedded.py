"""`opatlas serve`: the web server, workers and beat, as children of one process."""

import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection

import click
from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock, Timeout
from kombu.exceptions import OperationalError

from dashboard.accounts.links import first_admin, sign_in_link
from dashboard.accounts.models import User
from dashboard.celery import declare_queue
from dashboard.cli.output import print_problems
from dashboard.environment import SERVED_URL
from dashboard.files.problems import InputError
from dashboard.importing.starter import has_data, load_starter_set
from dashboard.jobs.models import LONG, SHORT, Process
from dashboard.server.supervisor import Child, supervise

LOOPBACK = "127.0.0.1"


def serve(port: int) -> None:
    lock = FileLock(settings.OPATLAS_DATA / "serve.lock", blocking=False)
    try:
        with lock, _listen(port) as listener:
            click.echo(f"Starting OpAtlas, with its data in {settings.OPATLAS_HOME}")
            _prepare()
            children = [
                Child(["web", "--bind", f"fd://{listener.fileno()}"], [listener.fileno()]),
                Child(["worker", "--queue", SHORT]),
                Child(["worker", "--queue", LONG]),
                Child(["beat"]),
            ]
            with _recording_address():
                supervise(children, Announcement(port))
    except Timeout:
        raise InputError(f"OpAtlas is already serving {settings.OPATLAS_HOME}") from None


def _listen(port: int) -> socket.socket:
    """Held from start to end, so that no other program can take the port and a sign-in link."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        message = f"port {port} cannot be used ({error.strerror}); choose another with --port"
        raise InputError(message) from error


@contextmanager
def _recording_address() -> Iterator[None]:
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
    # Otherwise the heartbeats of a killed server would make this one look ready.
    Process.objects.all().delete()
    try:
        for queue in (SHORT, LONG):  # now, or the children would race to make them
            declare_queue(queue)
    except OperationalError as error:
        raise InputError(f"the broker cannot be used: {error}") from error


class Announcement:
    """Prints the sign-in link once, when /healthz says that every part is up."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.made = False

    def __call__(self) -> None:
        if self.made or not self.is_healthy():
            return
        self.made = True
        click.secho("OpAtlas is running. Ctrl-C stops it.", bold=True)
        if admin := first_admin():
            click.echo(f"Sign in as {admin}, with this one-time link:\n\n  {sign_in_link(admin)}\n")
        connection.close()

    def is_healthy(self) -> bool:
        with suppress(OSError), closing(HTTPConnection(LOOPBACK, self.port, timeout=2)) as server:
            server.request("GET", "/healthz")
            return server.getresponse().status == HTTPStatus.OK
        return False
