import pytest

from tests.traces_app.tracing import RULES, event, launch, operators, stack, write
from traces_app.models import StoredTrace

EVENTS = [
    event("ProfilerStep#1", 0, 500),
    *operators("silu mul silu mul", args=stack("net.py(3): mlp")),
    *operators("gelu pow mean", start=100, args=stack("net.py(9): act")),
    *operators("exp mm exp mm exp mm", start=200),
    *launch(100, 600, 50),
]


@pytest.fixture
def rules(imported, tmp_path):
    imported(write(tmp_path / "team.yaml", RULES.encode()))


@pytest.fixture
def store(imported, tmp_path):
    def run(name, events):
        imported(write(tmp_path / name, events))
        StoredTrace.objects.filter(name=name).update(cann="8.0.0", torch="2.1.0")
        return StoredTrace.objects.get(name=name)

    return run


@pytest.fixture
def trace(rules, store):
    return store("step.json", EVENTS)
