import msgspec
import numpy as np
import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.stored import COPY, COPY_MODEL, timings
from tiling_app.engine.evaluation import measure
from tiling_app.engine.studies.calibration import calibrate
from tiling_app.engine.studies.measurements import read_measurements
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.engine.yaml_reader import read_yaml


def rows_of(text):
    return read_measurements(COPY_MODEL, Sheet(text, "times.csv"))


def scaled(rows, factors):
    pairs = zip(rows, factors, strict=True)
    return [msgspec.structs.replace(row, time=row.time * float(by)) for row, by in pairs]


def test_it_recovers_the_rates_in_the_unit_of_the_times():
    fit = calibrate(COPY_MODEL, rows_of(timings(setup=700, per_element=0.5, unit=0.001)))
    found = read_yaml(fit.definition, "").coefficients
    assert found["time_scale"] * found["setup"] == pytest.approx(0.7, rel=1e-3)
    assert found["time_scale"] * found["per_element"] == pytest.approx(0.0005, rel=1e-3)
    assert fit.held_back_after.worst < 1e-3 < 0.2 < fit.held_back_before.mean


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
    assert list(fit.coefficients) == ["time_scale", "scale_MOVE", "scale_VEC", "c1", "c2"]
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
        (timings() + '\n8,8,8,8,"1,250"', "may be 1250 or 1.25"),
    ],
    ids=range(6),
)
def test_a_sheet_that_cannot_be_used_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(text)
