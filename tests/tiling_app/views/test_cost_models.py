import pytest
from django.template import RequestContext, Template
from django.urls import reverse

from dashboard.jobs.models import Job
from tests.tiling_app.stored import COPY, COPY_MODEL, asking, store
from tiling_app.engine.yaml_reader import read_yaml
from tiling_app.models import CostModel, ModelVersion


def edit(client, version, text, latest=None):
    url = reverse("tiling:edit-model", args=[version.cost_model_id])
    return client.post(url, {"text": text, "note": "why", "latest": latest or version.number})


def test_the_model_page_shows_axes_and_formulas(viewer):
    page = viewer.get(store().get_absolute_url())
    assert "steps of 4, up to rows" in page.text
    assert "blocks * (setup + per_element * tile_r * tile_c)" in page.text
    assert "Find the best tiling" not in page.text


@pytest.mark.parametrize(
    ("values", "shown"),
    [("[4, 12]", "one of 4, 12"), ("powers of two", "powers of two, from 4 to rows")],
)
def test_the_model_page_shows_the_values_that_a_size_takes(viewer, values, shown):
    text = COPY.replace("align: 4", f"align: 4, values: {values}", 1)
    page = viewer.get(store(text).get_absolute_url())
    assert shown in page.text
    assert "steps of 4, up to rows" not in page.text


def test_the_form_starts_from_the_reader_s_chip_and_then_their_last_solve(engineer):
    url = store().cost_model.get_absolute_url()
    assert '"Ascend950PR_957b" selected' in engineer.get(url, {"chip": "ascend950"}).text
    engineer.post(url, asking(rows=77))
    assert engineer.get(url).context["form"]["shape.rows"].value() == 77


def test_an_unknown_version_is_not_found(viewer):
    url = store().cost_model.get_absolute_url()
    assert {viewer.get(url, {"version": v}).status_code for v in ("2", "x", "9" * 30)} == {404}


def test_the_editor_checks_as_you_type(viewer):
    url = reverse("tiling:check-model")
    assert "The model is valid" in viewer.post(url, {"text": COPY}).text
    verdict = viewer.post(url, {"text": COPY.replace("blocks * tile_r", "blocks * tile_x")}).text
    assert 'data-line="14"' in verdict
    assert "tile_x is neither an axis nor a constant" in verdict


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("UB:", "UBB:", "no chip has a limit named UBB"),
        ("[rows,", "[rows: {default: CORES},", "no chip has a limit named CORES"),
        ("blocks * tile_r", "blocks / 0", "divides by zero"),
    ],
)
def test_a_model_that_no_chip_can_solve_is_not_called_valid(viewer, old, new, said):
    verdict = viewer.post(reverse("tiling:check-model"), {"text": COPY.replace(old, new)}).text
    assert said in verdict
    assert "The model is valid" not in verdict


def test_the_editor_s_first_text_is_a_model(engineer):
    url = reverse("tiling:new-model")
    engineer.post(url, {"text": engineer.get(url).context["form"]["text"].value()})
    assert CostModel.objects.get().name == "My kernel"


def test_saving_adds_a_version_and_shows_the_change(engineer):
    second = edit(engineer, store(), COPY.replace("setup: 100", "setup: 50"))
    assert second.url.endswith("?version=2")
    page = engineer.get(reverse("tiling:model-source", args=[CostModel.objects.get().pk]))
    assert "-  setup: 100\n+  setup: 50" in page.context["version"].changes


def test_saving_the_same_text_adds_nothing(engineer):
    edit(engineer, store(), COPY.replace("\n", "\r\n"))
    assert ModelVersion.objects.count() == 1


def test_another_name_makes_another_model_unless_it_is_taken(engineer):
    first = store()
    edit(engineer, first, COPY.replace("Copy", "Move"))
    assert "already a model named Move" in edit(engineer, first, COPY.replace("Copy", "Move")).text
    assert [str(version) for version in ModelVersion.objects.order_by("pk")] == [
        "Copy v1",
        "Move v1",
    ]


def test_an_edit_never_buries_one_that_its_author_missed(engineer):
    first = store()
    store(COPY.replace("setup: 100", "setup: 50"))
    page = edit(engineer, first, COPY.replace("setup: 100", "setup: 70"))
    assert "would drop the changes up to version 2" in page.text
    assert "setup: 70" in page.text
    assert "data-unsaved" in page.text


def test_an_edit_of_an_old_version_shows_the_later_changes_and_needs_consent(engineer):
    first = store()
    store(COPY.replace("setup: 100", "setup: 50"))
    url = reverse("tiling:edit-model", args=[first.cost_model_id]) + "?version=1"
    page = engineer.get(url)
    assert "+  setup: 50" in page.text
    posted = {
        "text": COPY.replace("align: 4", "align: 2"),
        "latest": [page.context["form"]["latest"].value()],
    }
    assert 'type="checkbox" name="latest" value="2"' in engineer.post(url, posted).text
    assert ModelVersion.objects.count() == 2
    assert engineer.post(url, posted | {"latest": [1, 2]}).url.endswith("?version=3")


def test_an_edit_outlives_the_deletion_of_its_model(engineer):
    first = store()
    CostModel.objects.all().delete()
    edit(engineer, first, COPY.replace("setup: 100", "setup: 70"))
    assert ModelVersion.objects.get().model.coefficients["setup"] == 70


def test_text_that_no_database_takes_is_refused(engineer):
    assert "cannot be stored" in edit(engineer, store(), COPY + r'description: "\0"').text


def test_the_download_reads_back(viewer):
    url = reverse("tiling:model-source", args=[store().cost_model_id])
    assert read_yaml(viewer.get(url, {"export": "yaml"}).text, "") == COPY_MODEL


def test_deleting_a_model_takes_its_jobs_along(engineer):
    version = store()
    engineer.post(version.get_absolute_url(), asking())
    engineer.post(reverse("tiling:delete-model", args=[version.cost_model_id]))
    assert not CostModel.objects.exists()
    assert not Job.objects.exists()


def test_a_model_is_found_from_the_list_home_search_and_its_operator(viewer, rf):
    url = store().cost_model.get_absolute_url()
    for page in ("/tiling/?q=tensor", "/", "/search/?q=TensorMove"):
        assert f'href="{url}"' in viewer.get(page).text
    request = rf.get("/")
    request.user = viewer.user
    slot = Template('{% panels "operator" name="TensorMove" chip="ascend950" %}')
    assert f'href="{url}?chip=ascend950"' in slot.render(RequestContext(request))
