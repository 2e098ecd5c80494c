from importlib.resources import files

import pytest
from django.urls import reverse

from ops_app.validation.models import Run, Suite
from ops_app.validation.suites import generate_suite

API = "/api/v1/validation"


@pytest.fixture
def operators(imported):
    imported(files("ops_app") / "starter")


def test_one_click_makes_a_suite_and_a_run_that_show_on_the_matrix(operators, engineer, run_jobs):
    page = reverse("operators:detail", args=["RmsNorm"])
    assert "Generate a suite and run it" in engineer.get(page).text
    assert 'value="RmsNorm"' in engineer.get(reverse("validation:suites")).text
    response = engineer.post(reverse("validation:generate"), {"operator": "rms_norm"})
    run_jobs()
    run = Run.objects.get()
    assert (response.url, run.status) == (run.get_absolute_url(), "passed")
    assert "In simulation" in engineer.get(page).text
    columns = engineer.get(f"{API}/coverage/RmsNorm").json()
    assert {(each["simulation"], each["device"]) for each in columns} == {("passed", None)}
    assert generate_suite("RmsNorm") == Suite.objects.get()


def test_a_failure_shows_on_its_own_column(operators, device, run, viewer):
    device.set_fault("second", "tail")
    failed = run().results.last()
    columns = viewer.get(f"{API}/coverage/RmsNorm").json()
    assert [(each["cases"], each["device"]) for each in columns if each["cases"]] == [(2, "failed")]
    assert len(columns) > 1
    assert (
        failed.get_absolute_url() in viewer.get(reverse("operators:detail", args=["RmsNorm"])).text
    )


def test_an_unknown_operator_is_named(engineer):
    response = engineer.post(reverse("validation:generate"), {"operator": "Nope"}, follow=True)
    assert "there is no operator Nope" in response.text


@pytest.mark.slow
@pytest.mark.parametrize("operator", ["AdamApplyOne", "StridedSlice", "SwigluGroupQuant"])
def test_the_samples_get_suites_that_cover_every_column(shared, imported, viewer, run, operator):
    imported(shared / "samples")
    suite = generate_suite(operator)
    assert all(each["cases"] for each in viewer.get(f"{API}/coverage/{operator}").json())
    assert run("simulation", suite).counts == {"passed": suite.case_count}


def test_an_operators_card_shows_a_failure_behind_a_passing_simulation(
    operators, device, run, viewer
):
    device.set_fault("first", "tail")
    run(case="first")
    run("simulation")
    assert "Failing now: 1" in viewer.get(reverse("operators:detail", args=["RmsNorm"])).text
