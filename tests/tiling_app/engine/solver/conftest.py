import itertools

import pytest

from tiling_app.engine.solver import search


@pytest.fixture
def ticking(monkeypatch):
    """Each look at the clock takes a second."""
    ticks = itertools.count()
    monkeypatch.setattr(search.Clock, "elapsed", property(lambda _: next(ticks)))
