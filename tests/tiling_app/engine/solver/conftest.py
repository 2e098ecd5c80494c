import itertools

import pytest

from tiling_app.engine.solver import search


@pytest.fixture
def ticking(monkeypatch):
    """Each look at the clock takes a second, so a time limit counts work."""
    ticks = itertools.count()
    monkeypatch.setattr(search.Clock, "elapsed", property(lambda _: next(ticks)))


@pytest.fixture
def short_rounds(monkeypatch):
    monkeypatch.setattr(search, "WORK_BETWEEN_LOOKS", 2**13)
