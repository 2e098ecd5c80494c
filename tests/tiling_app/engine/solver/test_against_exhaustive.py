import random
from contextlib import suppress

import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.random_models import exhaustive, random_problem
from tiling_app.engine.solver import search, solve


@pytest.fixture(params=["usual", "tiny boxes", "crowded"])
def method(request, monkeypatch):
    """Small models need few splits and no pause, so thresholds are moved to reach every path."""
    if request.param != "usual":
        monkeypatch.setattr(search, "SMALL_BOX", 1)
    if request.param == "crowded":
        monkeypatch.setattr(search, "CROWDED", 50)
        monkeypatch.setattr(search, "WORK_BETWEEN_LOOKS", 2**10)
    return request.param


def check(seed, risky):
    rng = random.Random(seed)
    model, shape, limits = random_problem(rng, risky)
    alternatives = rng.choice([0, 0, 3])
    with suppress(InputError):  # leaves a plan, which must be reused only if it holds
        solve(model, {"M": rng.randint(1, 99), "N": rng.randint(1, 50)}, limits)
    expected, is_undefined = exhaustive(model, shape, limits, 1 + alternatives)
    try:
        solution = solve(
            model, shape, limits, alternatives=alternatives, is_one_off=rng.random() < 0.2
        )
    except InputError:
        # With no feasible tiling, a NaN in one part may be met before another is found empty.
        assert risky, seed
        assert is_undefined or not expected, seed
        return "undefined"
    assert not is_undefined, seed
    if expected:
        assert solution.status == "optimal", seed
        assert [solution.tiling, *(other.tiling for other in solution.alternatives)] == expected, (
            seed
        )
    else:
        assert solution.status == "infeasible", seed
        raised = {each.constraint: each.least_capacity for each in solution.obstacles}
        if None not in raised.values():
            assert exhaustive(model, shape, limits | raised, 1)[0], seed
            for name, least in raised.items():
                assert not exhaustive(model, shape, limits | raised | {name: least - 1}, 1)[0], seed
    return solution.status


def test_finds_the_same_tilings_in_the_same_order(method):
    statuses = [check(f"{method} {seed}", risky=False) for seed in range(100)]
    assert statuses.count("optimal") > 45
    assert statuses.count("infeasible") > 5


def test_a_nan_at_any_feasible_tiling_is_reported(method):
    statuses = [check(f"{method} {seed}", risky=True) for seed in range(50)]
    assert statuses.count("undefined") > 5
    assert statuses.count("optimal") > 2
