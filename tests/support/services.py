"""PostgreSQL and Redis servers of the tests' own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psycopg


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, psycopg.OperationalError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"waited {seconds} s for {what}")


def find_program(name):
    """Debian keeps some servers off the PATH."""
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    return shutil.which(name, path=os.pathsep.join(folders))


class Service:
    program = ""
    stop_signal = signal.SIGTERM
    user = None

    def __enter__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="opatlas-service-")
        self.databases = count(1)
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def launch(self, program, *args):
        return subprocess.Popen(
            [find_program(program), *map(str, args)],
            cwd=self.folder,
            user=self.user,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgres(Service):
    program = "postgres"
    stop_signal = signal.SIGQUIT  # as a crash would: no checkpoint, and clients are cut off
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["-A", "trust", "-U", "opatlas", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        assert self.launch("initdb", "-D", self.folder, *options).wait() == 0

    def start(self):
        options = ["-h", "127.0.0.1", "-p", self.port, "-k", self.folder, "-F"]
        self.process = self.launch("postgres", "-D", self.folder, *options)
        wait_for(lambda: psycopg.connect(self.url("postgres")).close() or True, "PostgreSQL")

    def url(self, database):
        return f"postgres://opatlas@127.0.0.1:{self.port}/{database}"

    def new_url(self):
        name = f"opatlas{next(self.databases)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Service):
    """Keeps nothing on disk, so a restart loses its queues."""

    program = "redis-server"
    stop_signal = signal.SIGKILL

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", self.port, "--save", "", "--databases", 1000]
        self.process = self.launch("redis-server", *options)
        wait_for(lambda: socket.create_connection(("127.0.0.1", self.port)), "Redis").close()

    def new_url(self):
        return f"redis://127.0.0.1:{self.port}/{next(self.databases)}"
