"""Starts Django for a command, so that no command needs an earlier set-up step."""

import os

import django
from django.apps import apps


def start_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.settings")
    django.setup()


def open_home() -> None:
    """After this, models can be imported and their tables are current."""
    if apps.ready:
        return
    start_django()

    from dashboard.server.upgrade import upgrade_database

    upgrade_database()
