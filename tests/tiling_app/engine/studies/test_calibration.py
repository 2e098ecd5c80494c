import msgspec
import numpy as np
import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.stored import COPY, COPY_MODEL, timings
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.evaluation import measure
from tiling_app.engine.studies.calibration import calibrate, find_time_scale
from tiling_app.engine.studies.measurements import read_measurements
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.engine.yaml_reader import read_yaml


def rows_of(text):
    return read_measurements(COPY_MODEL, Sheet(text, "times.csv")).rows


def fit_of(text, model=COPY_MODEL, scale=None):
    measured = read_measurements(model, Sheet(text, "times.csv"))
    return calibrate(model, measured.rows, find_time_scale(model, measured, DEFAULT_CHIP, scale))


def found(fit):
    return read_yaml(fit.definition, "").coefficients


def scaled(rows, factors):
    pairs = zip(rows, factors, strict=True)
    return [msgspec.structs.replace(row, time=row.time * float(by)) for row, by in pairs]


@pytest.mark.parametrize(
    ("column", "unit", "given"),
    [
        ("time", 1, None),
        ("cycles", 1, None),
        ("time_us", 1, None),  # the model is in microseconds already
        ("Task Duration(us)", 1 / 1800, None),
        ("time (µs)", 1 / 1800, None),
        ("latency_ns", 1 / 1.8, None),
        ("time", 0.001, 0.001),
    ],
)
def test_it_recovers_the_rates_and_leaves_the_idle_pipe(column, unit, given):
    fit = fit_of(timings(200, 2.5, unit).replace("time", column), scale=given)
    expected = {"setup": 200, "per_element": 2.5, "scale_VEC": 1, "time_scale": unit}
    assert found(fit) == pytest.approx(expected, rel=1e-4)
    assert not fit.coefficients["scale_VEC"].is_informed
    assert fit.held_back_after.worst < 1e-3 < 0.2 < fit.held_back_before.mean


def test_times_in_an_unknown_unit_are_refused():
    with pytest.raises(InputError, match=r"about 0\.001 times the model's costs"):
        fit_of(timings(unit=0.001))


def test_a_second_calibration_keeps_the_unit_and_adds_no_coefficient():
    first = read_yaml(fit_of(timings(unit=0.001), scale=0.001).definition, "")
    again = found(fit_of(timings(setup=300, unit=0.001), first))
    assert again == pytest.approx(first.coefficients | {"setup": 300}, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_noise_does_not_move_an_idle_pipe(seed):
    true = rows_of(timings(setup=200))
    noisy = scaled(true, np.random.default_rng(seed).normal(1, 0.05, len(true)))
    assert found(calibrate(COPY_MODEL, noisy, seed=seed))["scale_VEC"] == 1


def test_two_pipes_that_each_bound_some_rows_are_both_fitted():
    rows = rows_of(timings())
    true = read_yaml(COPY.replace("blocks * tile_r", "25 * blocks * tile_r"), "")
    names = [*true.shape_names, *true.searched_names]
    costs = [measure(true, dict(zip(names, row.sizes, strict=True)), {}).cost for row in rows]
    fit = calibrate(
        read_yaml(COPY.replace("blocks * tile_r", "5 * blocks * tile_r"), ""),
        scaled(rows, [c / r.time for c, r in zip(costs, rows, strict=True)]),
    )
    assert [found(fit)[name] for name in ("setup", "scale_VEC")] == pytest.approx([100, 5], 1e-3)


def test_coefficients_that_the_rows_cannot_tell_apart_are_marked():
    one_tiling = "".join(f"\n{4 * n},8,4,8,{264 * n}" for n in range(1, 13))
    fit = fit_of(f"rows,columns,tile_r,tile_c,time{one_tiling}")
    marked = [name for name, each in fit.coefficients.items() if each.is_confounded]
    assert marked == ["setup", "per_element"]
    assert not any(each.is_confounded for each in fit_of(timings(200)).coefficients.values())


def test_a_perfect_fit_may_be_saved_and_a_useless_one_may_not():
    rows = rows_of(timings())
    assert calibrate(COPY_MODEL, rows).objection is None
    useless = calibrate(COPY_MODEL, scaled(rows, [0.2, 5] * 18))
    assert "does not describe these times" in str(useless.objection)


def test_an_axis_and_a_tile_may_differ_only_in_letter_case():
    def renamed(text):
        return text.replace("rows", "M").replace("tile_r", "m")

    model = read_yaml(renamed(COPY), "")
    assert found(fit_of(renamed(timings(200)), model))["setup"] == pytest.approx(200)
    with pytest.raises(InputError, match="no column for M"):
        fit_of(renamed(timings().replace("rows", "other")), model)


def test_a_comma_groups_digits_where_the_column_shows_it():
    rows = rows_of(timings() + '\n8,8,8,8,"1,250"\n8,8,8,8,"1,234,567"')
    assert [row.time for row in rows[-2:]] == [1250, 1234567]


def test_noise_and_an_outlier_do_not_spoil_it():
    true = rows_of(timings(setup=700))
    factors = np.random.default_rng(1).normal(1, 0.02, len(true))
    factors[[3, 20]] = 8
    fit = calibrate(COPY_MODEL, scaled(true, factors))
    assert fit.predicted == pytest.approx([row.time for row in true], rel=0.04)


def test_held_back_rows_and_their_repeats_have_no_say():
    rows = rows_of(timings(setup=300)) * 2
    fit = calibrate(COPY_MODEL, rows, seed=5)
    assert sum(fit.is_held_back) == 18
    assert fit.is_held_back[:36] == fit.is_held_back[36:]
    spoiled = scaled(rows, [9 if held else 1 for held in fit.is_held_back])
    assert calibrate(COPY_MODEL, spoiled, seed=5).definition == fit.definition


def test_a_model_without_coefficients_has_its_numbers_fitted():
    text = COPY.replace("coefficients: {setup: 100, per_element: 1}\n", "")
    model = read_yaml(text.replace("setup", "99.5").replace("per_element", "1.5"), "")
    fit = calibrate(model, rows_of(timings(setup=900)))
    assert list(fit.coefficients) == ["time_scale", "c1", "c2", "scale_VEC"]
    assert not fit.coefficients["scale_VEC"].is_informed
    fitted = read_yaml(fit.definition, "")
    cost = measure(fitted, {"rows": 8, "columns": 8}, {"tile_r": 8, "tile_c": 8}).cost
    assert cost == pytest.approx(964, rel=1e-3)
    again = calibrate(fitted, rows_of(timings(setup=50)))
    assert list(again.coefficients) == list(fit.coefficients)


def test_a_coefficient_that_decides_what_fits_is_kept():
    model = read_yaml(COPY.replace("UB: 2", "UB: per_element"), "")
    fit = calibrate(model, rows_of(timings(per_element=3)))
    assert read_yaml(fit.definition, "").coefficients["per_element"] == 1


def test_a_row_with_no_cost_is_named():
    model = read_yaml(COPY.replace("blocks * tile_r", "1 / (tile_r - 16)"), "")
    with pytest.raises(InputError, match="line 5"):
        calibrate(model, rows_of(timings()))


def test_a_sheet_from_a_spreadsheet_with_decimal_commas():
    clean = timings(unit=0.001)
    saved = clean.replace(",", ";").replace(".", ",").replace("time", "Task Duration(us)")
    assert rows_of(saved) == rows_of(clean)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "has no header row with rows, columns, tile_r, tile_c and time"),
        (timings().replace("tile_c", "other"), "no column for tile_c"),
        (timings().replace("time", "speed"), "no column named time"),
        (timings().replace("time", "time,cycles"), "several columns of times"),
        (timings() + "\n8,8,8,8,0", "times.csv:38: time must be a number above 0"),
        (timings().replace(".000000", "") + '\n8,8,8,8,"1,250"', "may be 1250 or 1.25"),
    ],
    ids=range(6),
)
def test_a_sheet_that_cannot_be_used_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(text)
