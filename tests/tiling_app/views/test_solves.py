import pytest

from dashboard.jobs.models import LONG, Job
from tests.tiling_app.stored import COPY, asking, figures, store
from tiling_app.models import ImportedChip, Solve


@pytest.fixture
def solved(engineer, run_jobs):
    def solve(text=COPY, **fields):
        url = engineer.post(store(text).get_absolute_url(), asking(**fields)).url
        run_jobs()
        return url

    return solve


def test_a_solve_shows_progress_and_then_the_best_tiling(engineer, run_jobs):
    url = engineer.post(store().get_absolute_url(), asking()).url
    assert "<progress" in engineer.get(url).text
    run_jobs()
    page = engineer.get(url)
    assert "Proven optimal" in page.text
    assert "tile_r=8, tile_c=64" in page.text
    pipes, buffers, _ = figures(page)
    assert pipes["data"][0]["text"] == ["4,896 · bottleneck", "64"]
    assert pipes["layout"]["xaxis"]["title"]["text"] == "Cost (model estimate)"
    assert buffers["data"][0]["text"] == ["1,024 / 1,024"]


def test_a_link_s_chip_is_chosen_over_the_last_solve_s(engineer, solved):
    solved()
    page = engineer.get(Solve.objects.get().version.cost_model.get_absolute_url(), {"chip": "950"})
    form = page.context["form"]
    assert (form["chip"].value(), form["shape.rows"].value()) == ("Ascend950PR_957b", 64)


def test_the_form_takes_a_family_and_a_limit_as_the_chips_page_prints_it(solved):
    solved(chip="Ascend950", ub="131,072")
    solve = Solve.objects.get()
    assert (solve.chip, solve.limits) == ("Ascend950PR_957b", {"UB": 131072})


def test_an_overridden_limit_is_named_beside_the_chip(engineer, solved):
    for url in (solved(), "/tiling/results/?sort=chip"):
        assert "Ascend910B2 (UB=1024)" in engineer.get(url).text


def test_the_landscape_marks_the_best_and_what_does_not_fit(engineer, solved):
    chart = figures(engineer.get(solved(), {"x": "tile_c", "y": "tile_r"}))[2]
    _, infeasible, best = chart["data"]
    assert (best["x"], best["y"]) == (["64"], ["8"])
    cells = {(int(x), int(y)) for x, y in zip(infeasible["x"], infeasible["y"], strict=True)}
    assert cells == {(c, r) for c in range(8, 65, 8) for r in range(4, 65, 4) if c * r > 512}
    assert set(infeasible["text"]) == {"UB overflows"}


@pytest.mark.parametrize(
    ("rows", "columns", "said"),
    [
        (4, 64, "+16.34% against the best"),
        (64, 64, "UB needs 8192, over its limit of 1024"),
        (6, 8, "tile_r is 6, not a multiple of 4"),
        (0, 8, "tile_r: Ensure this value is greater than or equal to 1"),
    ],
)
def test_a_typed_tiling_is_compared_with_the_best(viewer, solved, rows, columns, said):
    assert said in viewer.get(solved(), {"tile.tile_r": rows, "tile.tile_c": columns}).text


def test_larger_buffers_and_other_chips_are_solved_too(engineer, solved):
    ImportedChip.objects.create(name="NoVector", limits={"L1": 1})
    page = engineer.get(solved())
    explanation = page.context["explanation"]
    assert [each.solution.cost for each in explanation.larger_buffers["UB"]] == [4896, 4496, 4296]
    assert explanation.chips["Ascend950PR_957b"].solution.cost == 4196
    assert "-8.17%" in page.text
    assert "no limit for UB" in page.text


def test_an_infeasible_shape_names_the_capacity_that_would_do(engineer, solved):
    page = engineer.get(solved(ub=32))
    assert "Nothing fits" in page.text
    assert page.context["solution"].obstacles[0].least_capacity == 64


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"rows": 0}, "greater than or equal to 1"),
        ({"rows": ""}, "This field is required"),
        ({"ub": "lots"}, "such as 196608 or 192K"),
        ({"ub": "-1"}, "the limit of UB must be from 0"),
        ({"chip": "Z80"}, "Select a valid choice"),
        ({"time_limit": 3601}, "less than or equal to 3600"),
    ],
)
def test_bad_input_starts_no_job(engineer, fields, said):
    assert said in engineer.post(store().get_absolute_url(), asking(**fields)).text
    assert not Job.objects.exists()


def test_a_cost_that_is_not_a_number_fails_the_job_with_the_cause(engineer, solved):
    url = solved(COPY.replace("blocks * tile_r", "blocks / (rows - 64)"))
    assert "division by zero" in engineer.get(url).text


def test_a_result_outlives_edits_to_its_model_and_chip(engineer, solved):
    url = solved()
    store(COPY.replace("setup: 100", "setup: 900"))
    ImportedChip.objects.create(name="Ascend910B2", limits={"UB": 64})
    page = engineer.get(url, {"tile.tile_r": 8, "tile.tile_c": 64})
    assert page.context["yours"].cost == page.context["solution"].cost == 4896
    assert "There is a newer version" in page.text


def test_a_long_time_limit_goes_to_the_long_queue(solved):
    solved(time_limit=600)
    assert Solve.objects.get().job.queue == LONG


def test_names_stay_text_and_cannot_shadow_a_template_s_own(engineer, solved):
    text = COPY.replace("Copy", "<i>Copy").replace("MOVE", '"<b>MOVE"').replace("tile_r", "items")
    page = engineer.get(solved(text))
    assert "<i>Copy" not in page.text
    assert "<b>MOVE" not in page.text
    assert "items=8, tile_c=64" in page.text
    assert figures(page)[0]["data"][0]["y"][0] == "&lt;b&gt;MOVE"


def test_the_list_takes_the_same_queries_for_any_number(
    engineer, solved, django_assert_max_num_queries
):
    for rows in range(1, 13):
        solved(rows=rows)
    with django_assert_max_num_queries(8):
        assert "rows=12, columns=64" in engineer.get("/tiling/results/").text
    exported = engineer.get("/tiling/results/", {"export": "csv", "q": "rows=8,"}).text
    assert "Copy v8,Ascend910B2 (UB=1024),612.0,optimal" in exported


def test_one_result_is_deleted_with_its_job(engineer, solved):
    kept, url = solved(), solved(rows=8)
    assert f'action="{url}delete/"' in engineer.get(url).text
    assert engineer.post(f"{url}delete/").url == "/tiling/results/"
    assert Job.objects.get().url == Solve.objects.get().get_absolute_url() == kept


def test_a_result_can_be_deleted_before_its_job_runs(engineer, run_jobs):
    url = engineer.post(store().get_absolute_url(), asking()).url
    engineer.post(f"{url}delete/")
    run_jobs()
    assert engineer.get(url).status_code == 404
