import gzip
import json
import shutil
from io import BytesIO
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

import rules_app
from dashboard.importing.importers import Batch
from dashboard.importing.pipeline import import_paths
from dashboard.jobs.models import Job
from dashboard.storage import store_content, stored_names
from tests.traces_app.recordings import write_recording
from tests.traces_app.tracing import (
    KERNELS,
    launch,
    names_of,
    operators,
    shaped,
    write,
    write_db,
    write_rank,
)
from traces_app.engine.digest import dump_trace
from traces_app.engine.reader import read_trace
from traces_app.models import StoredTrace

GELU = json.dumps(operators("gelu")).encode()


def test_the_same_content_again_changes_nothing(imported, tmp_path):
    assert imported(write(tmp_path / "a.json", GELU))["changed"]
    again = imported(write(tmp_path / "b.json.gz", gzip.compress(GELU)))
    assert (again["traces"], again["changed"]) == (1, False)
    assert names_of(StoredTrace.objects.get().load()) == ["gelu"]
    assert len(list(stored_names("traces"))) == 1


def test_traces_of_one_name_are_numbered(imported, tmp_path):
    for operator in "abc":
        imported(write(tmp_path / "t.json", operators(operator)))
    assert [t.name for t in StoredTrace.objects.all()] == ["t.json (3)", "t.json (2)", "t.json"]


def test_an_archived_profiler_folder_is_one_trace(imported, tmp_path):
    for rank in range(3):
        view = write_rank(tmp_path / "run", rank, operators("gelu"))
        write(view.parent.parent / "PROF_1" / "msprof.json", launch(0, 1, 1))
    imported(Path(shutil.make_archive(tmp_path / "night", "zip", tmp_path, "run")))
    trace = StoredTrace.objects.get()
    assert (trace.name, trace.rank_count, trace.cann, trace.torch) == ("night", 3, "8.0.0", "2.1.0")


def test_loose_files_in_a_folder_are_traces_of_their_own(imported, tmp_path):
    write(tmp_path / "before.json", GELU)
    write_db(tmp_path / "after.db", [("aten::mul", 0, 5, [], 0)])
    assert imported(tmp_path)["traces"] == 2
    assert StoredTrace.objects.get(name="after.db").chip == "ascend910b"


def test_an_upload_takes_the_info_file_beside_it(engineer, run_jobs):
    info = SimpleUploadedFile("profiler_info_0.json", b'{"cann_version": "8.0.RC3"}')
    engineer.post("/import/", {"uploads": [SimpleUploadedFile("trace_view.json", GELU[:-1]), info]})
    run_jobs()
    result = Job.objects.get().result
    assert (StoredTrace.objects.get().cann, result["problems"]) == ("8.0.RC3", [])
    assert "trace_view.json is cut off" in result["warnings"][0]["message"]


def test_files_without_operators_store_nothing(db, tmp_path):
    for name, content, cause in (
        ("npu.json", launch(0, 1, 1), "ProfilerActivity.CPU"),
        ("profiler_info.json", b"{}", "without a trace"),
    ):
        (problem,) = import_paths([write(tmp_path / name, content)], Batch())["problems"]
        assert cause in problem["message"]
    assert not StoredTrace.objects.exists()


def test_the_starter_traces_match_the_starter_rules(imported, viewer):
    folder = Path(rules_app.__file__).parent
    imported(folder / "starter", folder / "advisor" / "starter")
    assert all(trace.name.startswith("synthetic") for trace in StoredTrace.objects.all())
    report = viewer.get(StoredTrace.objects.first().get_absolute_url()).context["report"]
    assert len(report.findings) >= 5
    assert report.uncovered


def stored():
    return sorted(StoredTrace.objects.values_list("name", "rank_count"))


def test_runs_in_folders_of_their_own_are_not_added_up(imported, tmp_path):
    for run, ranks in (("before", 2), ("after", 3)):
        for rank in range(ranks):
            write_rank(tmp_path / run, rank, operators(run))
    imported(tmp_path)
    assert stored() == [("after", 3), ("before", 2)]


def test_profiling_into_the_same_folder_again_adds_a_trace(imported, tmp_path):
    for time, operator in ((20270102100000, "old"), (20270102110000, "new")):
        for rank, pid in enumerate((900, 80)):
            view = write_rank(tmp_path / "run", rank, operators(operator))
            view.parents[1].rename(tmp_path / "run" / f"host_{pid}_{time + rank}_ascend_pt")
        imported(tmp_path / "run")
    assert stored() == [("run", 2), ("run (2)", 2)]
    assert names_of(StoredTrace.objects.get(name="run (2)").load()) == ["new", "new"]


def test_pytorch_traces_are_one_run_only_if_they_are_different_ranks(imported, tmp_path):
    for rank in (0, 1):
        events = {"traceEvents": operators(f"op{rank}")}
        write(tmp_path / "alone" / f"w{rank}.pt.trace.json", events)
        write(
            tmp_path / "together" / f"w{rank}.pt.trace.json",
            {"distributedInfo": {"rank": rank}} | events,
        )
    imported(tmp_path / "alone", tmp_path / "together")
    assert stored() == [("together", 2), ("w0.pt.trace.json", 1), ("w1.pt.trace.json", 1)]


def test_a_database_is_imported_wherever_it_names_its_tables(imported, tmp_path):
    path = write_db(tmp_path / "t.db", [("aten::mul", 0, 5, [], 0)], other_tables=60)
    assert (imported(path)["traces"], imported(tmp_path)["traces"]) == (1, 1)


def test_the_real_databases_are_three_runs_of_two_ranks(imported, corpus):
    imported(corpus / "msinsight/test/data/pytorch/db")
    assert stored() == [("level0", 2), ("level1", 2), ("level2", 2)]
    assert set(StoredTrace.objects.values_list("chip", "operator_count")) == {("ascend910b", 350)}


def test_importing_again_upgrades_a_trace_without_details(
    imported, tmp_path, django_capture_on_commit_callbacks
):
    path = write(tmp_path / "t.json", [shaped("cos", 0, "double")])
    digest = store_content("traces", BytesIO(dump_trace(read_trace(path))))
    counts = {"operator_count": 1, "step_count": 0, "rank_count": 1}
    old = StoredTrace.objects.create(name="mine", chip="ascend310p", digest=digest, **counts)
    imported(write(tmp_path / "other.json", [shaped("cos", 5, "double")]))
    with django_capture_on_commit_callbacks(execute=True):
        assert imported(path)["items"][0]["updated"] == ["mine"]
    old.refresh_from_db()
    assert (old.chip, old.evidence) == ("ascend310p", "shapes")
    assert old.load().details.calls[0].inputs[0].dtype == "DT_DOUBLE"
    assert not imported(path)["changed"]
    assert len(list(stored_names("traces"))) == StoredTrace.objects.count() == 2


def test_kernels_join_their_trace_and_are_never_dropped(imported, tmp_path):
    view = write(tmp_path / "run" / "trace_view.json", GELU)
    imported(view)
    table = write(view.with_name("kernel_details.csv"), KERNELS)
    assert imported(view, table)["items"][0]["updated"] == ["trace_view.json"]
    assert not imported(write(tmp_path / "copy.json", GELU))["changed"]
    assert StoredTrace.objects.get().kernel_count == 3


def test_a_table_of_kernels_is_a_trace_by_itself(imported, tmp_path, viewer):
    imported(write(tmp_path / "renamed.csv", KERNELS))
    trace = StoredTrace.objects.get()
    assert trace.evidence == "kernels"
    assert "bfloat16[8,16]" in viewer.get(f"/traces/{trace.pk}/kernels/").text
    first = viewer.get(f"/api/v1/traces/{trace.pk}/kernels").json()["items"][0]
    assert (first["type"], first["count"], first["time_us"]) == ("MatMulV2", 2, 30)


def test_a_recording_is_stored_and_advised_like_a_trace(imported, tmp_path, viewer):
    imported(write_recording(tmp_path / "run"), Path(rules_app.__file__).parent / "starter")
    trace = StoredTrace.objects.get(name="run")
    assert (trace.evidence, trace.torch, trace.operator_count) == ("dataflow", "2.6.0", 5)
    assert viewer.get(trace.get_absolute_url()).status_code == 200
