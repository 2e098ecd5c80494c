"""Starts Django for a command, so that no command needs an earlier set-up step."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError

from dashboard.files.problems import InputError


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.settings")
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        causes = ": ".join(str(each) for each in (error, error.__cause__) if each)
        raise InputError(f"a setting cannot be used: {causes}") from error


def open_home() -> None:
    """After this, models can be imported and their tables are current."""
    if apps.ready:
        return
    start_django()

    from dashboard.server.upgrade import upgrade_database

    upgrade_database()


@contextmanager
def reporting_database_errors() -> Iterator[None]:
    """A server that is down, a full disk or a damaged file gets a message, not a traceback."""
    try:
        yield
    except DatabaseError as error:
        raise InputError(f"the database cannot be used: {error}") from error
