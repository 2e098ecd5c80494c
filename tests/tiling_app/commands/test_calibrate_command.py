import json

import pytest

from tests.tiling_app.stored import COPY, erratic_timings, timings


@pytest.fixture
def calibrate(opatlas, tmp_path):
    def run(times, *options):
        (tmp_path / "copy.yaml").write_text(COPY)
        (tmp_path / "times.csv").write_text(times)
        return opatlas("calibrate", tmp_path / "copy.yaml", tmp_path / "times.csv", *options)

    return run


def test_the_fitted_model_costs_in_the_unit_of_the_times(calibrate, opatlas, tmp_path):
    fitted = tmp_path / "fitted.yaml"
    status, out, _ = calibrate(
        timings(setup=700, unit=0.001), "--time-scale", 0.001, "--out", fitted
    )
    assert status == 0
    assert "Held back   9" in out
    best = opatlas("tile", fitted, "--shape", "rows=4", "--shape", "columns=8", "--json")
    assert json.loads(best.out)["cost"] == pytest.approx(0.732, rel=1e-3)


def test_the_chip_s_clock_turns_cycles_into_the_column_s_unit(calibrate):
    times = timings(setup=200, unit=1 / 1500).replace("time", "time_us")
    fit = json.loads(calibrate(times, "--chip", "910B4", "--json").out)
    assert fit["coefficients"]["setup"]["after"] == pytest.approx(200, rel=1e-4)


def test_a_useless_fit_is_a_finding_and_is_not_written(calibrate, tmp_path):
    status, _, err = calibrate(erratic_timings(), "--out", tmp_path / "fitted.yaml")
    assert (status, (tmp_path / "fitted.yaml").exists()) == (1, False)
    assert "does not describe these times" in err


def test_json_has_predicted_beside_measured(calibrate):
    fit = json.loads(calibrate(timings(setup=700), "--json", "--seed", 3).out)
    assert fit["predicted"] == pytest.approx(fit["measured"], rel=1e-3)


def test_a_bad_row_is_named_and_nothing_is_written(calibrate, tmp_path):
    status, _, err = calibrate(timings() + "\n8,8,8,8,fast", "--out", tmp_path / "fitted.yaml")
    assert status == 2
    assert "times.csv:38: time must be a number above 0" in err
    assert not (tmp_path / "fitted.yaml").exists()


def test_an_output_with_no_folder_is_refused(calibrate):
    status, _, err = calibrate(timings(), "--out", "nowhere/fitted.yaml")
    assert status == 2
    assert "nowhere" in err
