import msgspec
import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.engine.solver.helpers import parts_of
from tests.tiling_app.small_models import COPY, COPY_LIMITS, COPY_SHAPE, MULTICORE, model_of
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.evaluation import evaluate
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.solution import Solution
from tiling_app.engine.solver import search, solve
from tiling_app.engine.solver.plans import known_plans

LLM_SHAPE = {"maxTokens": 8192, "K1": 4096, "N1": 11008, "N2": 4096}
LOWEST_COST = 11_294_208


@pytest.fixture
def multicore():
    model = model_of(MULTICORE)
    return model, LLM_SHAPE, limits_for(model, DEFAULT_CHIP)


def two_sizes(pipes, rest=""):
    return model_of(f"tiles: {{a: {{max: 10}}, b: {{max: 10}}}}\npipes: {pipes}\n{rest}")


def parts(model):
    solve(model, {}, {"UB": 5})
    return parts_of(model)


def test_a_plan_serves_each_shape_for_which_its_facts_hold():
    model = model_of("shape: [N]\ntiles: {a: {max: 999}}\npipes: {P: (N - 5) * (a + 1) * a}")
    assert [solve(model, {"N": n}, {}).tiling["a"] for n in (9, 70, 2, 8, 1)] == [1, 1, 999, 1, 999]
    assert len(known_plans(model)) == 2


def test_models_that_differ_only_in_the_order_of_their_pipes_get_the_same_answer():
    for pipes in ("{P: a + 9 / b, Q: 'max(b, 7 / a)'}", "{Q: 'max(b, 7 / a)', P: a + 9 / b}"):
        assert solve(two_sizes(pipes), {}, {}).tiling == {"a": 2, "b": 4}


@pytest.mark.parametrize("is_one_off", [False, True])
def test_nine_sizes_are_proven_optimal(multicore, is_one_off):
    solution = solve(*multicore, is_one_off=is_one_off)
    assert (solution.status, solution.gap) == ("optimal", 0)
    assert solution.cost == solution.lower_bound == LOWEST_COST
    assert list(solution.tiling.values()) == [2736, 1376, 128, 256, 16, 2736, 512, 128, 256]


def test_parts_are_found_through_scaled_sums():
    model = two_sizes("{P: 3 * (a + 7 / b) / 2, Q: a * a}", "buffers: {UB: 'max(a, b)'}")
    assert parts(model) == [["a"], ["b"]]
    assert parts(two_sizes("{P: a * b}")) == [["a", "b"]]


@pytest.mark.parametrize(
    ("pipe", "use", "count"),
    [("a + b", "2 * (a + b)", 2), ("a + b", "0.1 * a + b", 1), ("b + 1 / (a - 7)", "a + b", 1)],
    ids=["whole", "rounded", "may be NaN"],
)
def test_parts_share_a_buffer_only_where_that_is_exact(pipe, use, count):
    assert len(parts(two_sizes(f"{{P: {pipe}}}", f"buffers: {{UB: {use}}}"))) == count


def test_parts_that_meet_only_in_a_max_stay_apart():
    model = two_sizes("{P: 'max(a + 9 / a, b + 16 / b)'}")
    assert len(parts(model)) == 2
    assert solve(model, {}, {}).tiling == {"a": 2, "b": 4}


def test_a_wide_plateau_is_not_searched_point_by_point():
    text = """
    tiles: {a: {max: 1e9}, b: {max: 1e9}}
    pipes:
      P: ceil(1e9 / a) + ceil(1e9 / b)
      Q: ceil(a / 1e7) + ceil(b / 1e7)
    """
    solution = solve(model_of(text), {}, {})
    assert (solution.status, solution.tiling) == ("optimal", {"a": 10**8, "b": 10**8})


def test_ties_go_to_the_lowest_sum_and_then_the_smallest_sizes():
    solution = solve(two_sizes("{P: 100, Q: abs(a + b - 13)}"), {}, {}, alternatives=2)
    tilings = [solution.tiling, *(other.tiling for other in solution.alternatives)]
    assert tilings == [{"a": 3, "b": 10}, {"a": 4, "b": 9}, {"a": 5, "b": 8}]


def test_rounding_breaks_no_tie():
    model = model_of("tiles: {a: {max: 100}}\npipes: {P: 1 / a * a, Q: 1 / (a + 1)}")
    assert 1 / 49 * 49 < 1
    assert solve(model, {}, {}).tiling == {"a": 100}


def test_a_divisor_of_a_large_prime_is_found_at_once(ticking):
    model = model_of("shape: [L]\ntiles: {a: {divides: L}, b: {divides: a}}\npipes: {P: L / b + a}")
    solution = solve(model, {"L": 999_999_937}, {}, time_limit=5)
    assert (solution.status, solution.tiling) == ("optimal", {"a": 1, "b": 1})


def test_out_of_time_gives_a_feasible_tiling_and_a_true_bound(multicore, ticking, short_rounds):
    solution = solve(*multicore, time_limit=30)
    assert solution.status == "feasible"
    assert 0 < solution.lower_bound <= LOWEST_COST <= solution.cost
    assert solution.gap == pytest.approx(1 - solution.lower_bound / solution.cost)
    assert not evaluate(*multicore, solution.tiling).broken


def test_no_tiling_in_time_is_not_called_infeasible(multicore, ticking, short_rounds):
    with pytest.raises(InputError, match="no feasible tiling was found, nor proof"):
        solve(*multicore, time_limit=0.5)


def test_the_search_stops_at_its_memory_limit(multicore, monkeypatch):
    monkeypatch.setattr(search, "MAX_NUMBERS_HELD", 30_000)
    assert solve(*multicore).status == "feasible"


def test_progress_can_cancel(multicore, short_rounds):
    def cancel(done, total, note=""):
        if note:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        solve(*multicore, progress=cancel)


def test_infeasible_names_each_buffer_and_its_least_capacity():
    solution = solve(model_of(COPY), COPY_SHAPE, {"L1": 100, "UB": 0})
    assert (solution.status, solution.cost, solution.tiling) == ("infeasible", None, {})
    needs = [(each.constraint, each.limit, each.least_capacity) for each in solution.obstacles]
    assert needs == [("L1", 100, 512), ("UB", 0, 512)]


def test_infeasible_names_only_the_constraints_that_conflict():
    model = two_sizes("{P: a}", "constraints: [b <= 9, a >= 8, b divides 6, a <= b]")
    (obstacle,) = solve(model, {}, {}).obstacles
    assert obstacle.constraint == "8 <= a; b divides 6; a <= b"


def test_a_division_by_zero_matters_only_at_a_feasible_tiling():
    with pytest.raises(InputError, match=r"P is not a number .* at a=7: .* division by zero"):
        solve(two_sizes("{P: a + 1 / (a - 7)}"), {}, {})
    assert solve(two_sizes("{P: 1 / (a - 7)}", "constraints: [a <= 6]"), {}, {}).cost == -1


@pytest.mark.parametrize(
    "option",
    [
        {"time_limit": 0},
        {"time_limit": float("nan")},
        {"alternatives": -1},
    ],
)
def test_bad_options(option):
    with pytest.raises(InputError, match="must be"):
        solve(model_of(COPY), COPY_SHAPE, COPY_LIMITS, **option)


@pytest.mark.parametrize("limits", [COPY_LIMITS, {"L1": 1, "UB": 1}])
def test_a_solution_stores_as_json(limits):
    solution = solve(model_of(COPY), COPY_SHAPE, limits, alternatives=2)
    assert msgspec.json.decode(msgspec.json.encode(solution), type=Solution) == solution
