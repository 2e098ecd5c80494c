import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from dashboard.accounts.models import User
from dashboard.storage import stored_names
from tests.traces_app.tracing import operators, write
from traces_app.models import StoredTrace
from traces_app.tabs import TraceTab, trace_tabs

JSON = "application/json"


@pytest.fixture
def trace(imported, tmp_path):
    imported(write(tmp_path / "step.json", operators("a b c")))
    return StoredTrace.objects.get()


@pytest.mark.parametrize("url", ["/", "/traces/", "/search/?q=step"])
def test_a_trace_can_be_found(viewer, trace, url):
    assert f'href="{trace.get_absolute_url()}"' in viewer.get(url).text


def test_an_edit_from_an_old_page_keeps_a_colleagues_change(engineer, trace):
    shown = {"name": "step.json", "initial-name": "step.json"}
    engineer.post(f"/traces/{trace.pk}/edit/", shown | {"name": "night", "chip": "ascend950"})
    engineer.post(f"/traces/{trace.pk}/edit/", shown | {"cann": "8.0.0"})
    trace.refresh_from_db()
    assert (trace.name, trace.chip, trace.cann) == ("night", "ascend950", "8.0.0")


def test_deleting_removes_the_stored_file(engineer, trace, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        engineer.post(f"/traces/{trace.pk}/delete/")
    assert (StoredTrace.objects.count(), list(stored_names("traces"))) == (0, [])


def test_the_api_lists_changes_and_deletes(engineer, trace):
    url = f"/api/v1/traces/{trace.pk}"
    StoredTrace.objects.update(cann="8.0.0", created_by=User.objects.get(username="engineer"))
    assert engineer.patch(url, {"cann": "soon"}, JSON).status_code == 422
    assert engineer.patch(url, {"name": "night"}, JSON).json()["cann"] == "8.0.0"
    assert engineer.patch(url, {"cann": ""}, JSON).json()["cann"] == ""
    (listed,) = engineer.get("/api/v1/traces?q=night").json()["items"]
    assert (listed["operator_count"], listed["created_by"]) == (3, "engineer")
    assert engineer.delete(url).status_code == 204
    assert engineer.get(url).status_code == 404


def test_an_app_adds_a_tab_to_the_traces_that_it_applies_to(viewer, trace, monkeypatch):
    added = [
        TraceTab("Mine", "traces:edit", 99),
        TraceTab("Steps only", "traces:delete", 99, lambda trace: trace.step_count > 0),
    ]
    monkeypatch.setattr(trace_tabs, "_items", [*trace_tabs, *added])
    page = viewer.get(f"/traces/{trace.pk}/").text
    assert f'<a href="/traces/{trace.pk}/edit/">Mine</a>' in page
    assert 'aria-current="page">Fused APIs<' in page
    assert "Steps only" not in page


def test_the_model_has_the_table_and_columns_that_the_advisor_made(db):
    def columns(model):
        return model._meta.db_table, {field.column for field in model._meta.fields}

    released = MigrationLoader(None).project_state(("advisor", "0001_initial")).apps
    table, names = columns(released.get_model("advisor", "StoredTrace"))
    assert (table, names <= columns(StoredTrace)[1]) == (StoredTrace._meta.db_table, True)
    assert "advisor_analysis" not in connection.introspection.table_names()
