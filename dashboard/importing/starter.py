"""The small set that a new home begins with, so that every page has something to show."""

from importlib.resources import files
from pathlib import Path

from django.apps import apps

from dashboard import FEATURE_APPS, extensions
from dashboard.files.problems import Problem
from dashboard.importing.importers import STARTER, Batch
from dashboard.importing.pipeline import import_paths


def has_data() -> bool:
    configs = (config for config in apps.get_app_configs() if config.name in FEATURE_APPS)
    return any(model._base_manager.exists() for config in configs for model in config.get_models())


def load_starter_set() -> list[Problem]:
    packages = dict.fromkeys(each for app in FEATURE_APPS for each in (app.split(".")[0], app))
    folders = [Path(str(files(package))) / "starter" for package in packages]
    batch = Batch(release=STARTER)
    # One by one, as an app's files may build on those of the app before it.
    for folder in filter(Path.is_dir, folders):
        import_paths([folder], batch)
    for step in extensions.after_starter_set:
        step()
    return batch.problems
