from dashboard.settings import *  # noqa: F403

INSTALLED_APPS += ["tests.support.probe"]  # noqa: F405
