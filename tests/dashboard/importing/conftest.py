import pytest
from django.apps import apps

from dashboard import FEATURE_APPS
from dashboard.importing import claims


@pytest.fixture
def rows(db):
    """Every row of the feature apps, whole."""
    configs = [c for c in apps.get_app_configs() if c.name in FEATURE_APPS]
    models = [model for config in configs for model in config.get_models()]
    return lambda: {model: list(model._base_manager.order_by("pk").values()) for model in models}


@pytest.fixture
def settled(monkeypatch):
    """Files count as old enough to be remembered as soon as they are written."""
    monkeypatch.setattr(claims, "SETTLED_AFTER_NS", 0)
