import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from dashboard.files.problems import InputError
from tests.traces_app.tracing import (
    EPOCH,
    launch,
    names_of,
    operators,
    stamp,
    write,
    write_db,
    write_rank,
)
from traces_app.engine.origins import CallSite, Frame, Setup
from traces_app.engine.reader import read_trace

ROWS = [
    ("aten::empty", 101, 102, [], 40),
    ("aten::silu", 100, 103, ["torch/nn/f.py(1): silu", "model.py(7): act", "run.py(2): go"], 0),
    ("aten::mul", 103, 110, [], 500),
    ("model.py(5): act", 90, 200, [], 0),
    ("ProfilerStep#2", 0, 1000, [], 0),
]


def test_the_database_gives_operators_sites_kernels_and_chip(tmp_path):
    trace = read_trace(write_db(tmp_path / "ascend_pytorch_profiler_5.db", ROWS))
    ((rank, track),) = trace.tracks
    assert names_of(trace) == ["silu mul"]
    assert (track.thread, track.host.tolist(), track.device.tolist()) == ("7/8", [3, 7], [40, 500])
    assert [trace.sites[number] for number in track.sites] == [
        CallSite(Frame("model.py", 7, "act")),
        CallSite(Frame("model.py", 5, "act", exact=False)),
    ]
    assert (rank.label, rank.steps[0].number, trace.setup.chip) == ("5", 2, "Ascend910B3")


@pytest.mark.parametrize(
    "damage", [lambda db: db[:6000], lambda db: db.replace(b"TABLE", b"\xffABLE")]
)
def test_a_damaged_database_is_refused(tmp_path, damage):
    path = write_db(tmp_path / "damaged.db", ROWS)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="cannot be read as the profiler's database"):
        read_trace(path)


def test_a_view_is_never_run(tmp_path):
    with closing(sqlite3.connect(tmp_path / "view.db")) as db:
        db.executescript("""
            CREATE TABLE STRING_IDS (id, value);
            CREATE VIEW PYTORCH_API AS
                WITH RECURSIVE r(name) AS (SELECT 1 UNION ALL SELECT name FROM r) SELECT * FROM r;
        """)
    with pytest.raises(InputError, match="no operator events"):
        read_trace(tmp_path / "view.db")


def test_each_rank_counts_once_with_the_profilers_versions(tmp_path):
    for rank in (10, 2):
        view = write_rank(tmp_path, rank, operators(f"op{rank}"))
    write_db(view.with_name("ascend_pytorch_profiler_2.db"), ROWS)
    write(view.with_name("trace_view.json.gz"), gzip.compress(view.read_bytes()))
    write(view.parent / ".ipynb_checkpoints" / "trace_view-checkpoint.json", view.read_bytes())
    write(view.parent.parent / "PROF_01" / "msprof.json", launch(0, 1, 1))
    trace = read_trace(tmp_path)
    assert [rank.label for rank in trace.ranks] == ["2", "10"]
    assert (names_of(trace), trace.notices) == (["op2", "op10"], ())
    assert trace.setup == read_trace(view).setup == Setup("8.0.0", "2.1.0")


def test_a_bad_rank_is_named_and_the_others_are_read(tmp_path):
    write_rank(tmp_path, 0, operators("a"), cann="not known")
    write_rank(tmp_path, 1, launch(0, 1, 1))
    trace = read_trace(tmp_path)
    assert (len(trace.ranks), trace.setup.cann) == (1, "")
    assert "worker_1_ascend_pt" in str(*trace.notices)


def test_ranks_that_differ_are_pointed_out(tmp_path):
    write_rank(tmp_path, 0, operators("a"))
    write_rank(tmp_path, 1, operators("a"), cann="8.1.RC1")
    assert "8.0.0, 8.1.RC1" in str(*read_trace(tmp_path).notices)


def test_a_folder_without_traces_says_what_to_do(tmp_path):
    with pytest.raises(InputError, match=r"profiler\.analyse"):
        read_trace(tmp_path)


@pytest.fixture
def view_without_kernels(tmp_path):
    view = write_rank(tmp_path, 0, [*operators("a b"), *launch(10, 100.001, 0)[:2]])
    sheet = f"Step Id,Name,Start Time(us),Duration(us)\r\n1,Mul,{stamp(100.001)}\t,4.25\r\n"
    write(view.with_name("kernel_details.csv"), sheet.encode())
    return view


def test_kernel_details_stand_in_for_kernel_events(view_without_kernels):
    assert read_trace(view_without_kernels).tracks[0][1].device.tolist() == [0, 4250]


@pytest.mark.parametrize(("other", "cell"), [("1,234,567", "1,250"), ("0,5", "1250,0")])
def test_a_duration_is_read_as_its_column_spells_numbers(view_without_kernels, other, cell):
    sheet = f"Name;Start Time(us);Duration(us)\nA;1;{other}\nMul;{stamp(100.001)};{cell}\n"
    write(view_without_kernels.with_name("kernel_details.csv"), sheet.encode())
    assert read_trace(view_without_kernels).tracks[0][1].device.tolist() == [0, 1_250_000]


def test_a_row_that_is_not_a_number_is_pointed_out(view_without_kernels):
    sheet = f"Name,Start Time(us),Duration(us)\nA,1,2\nMul,{stamp(100.001)},long\n"
    write(view_without_kernels.with_name("kernel_details.csv"), sheet.encode())
    notice = str(read_trace(view_without_kernels).notices[0])
    assert "kernel_details.csv:3: 'long' is not a time" in notice


def test_a_null_in_the_profilers_info_loses_nothing_else(tmp_path):
    view = write_rank(tmp_path, 0, operators("a"), cann=None)
    trace = read_trace(view)
    assert (trace.setup, trace.ranks[0].label, trace.notices) == (Setup("", "2.1.0"), "0", ())


def test_launches_without_a_kernel_are_pointed_out(view_without_kernels):
    rounded = b"Name,Start Time(us),Duration(us)\nMul,1.70416E+15,4.25\n"
    write(view_without_kernels.with_name("kernel_details.csv"), rounded)
    trace = read_trace(view_without_kernels)
    assert not trace.has_device_time
    assert "lacks 1 of 1 launches" in str(*trace.notices)


def test_a_database_is_found_wherever_it_names_its_tables(tmp_path):
    path = write_db(tmp_path / "a.db", ROWS, other_tables=60)
    assert min(map(path.read_bytes().index, (b"STRING_IDS", b"PYTORCH_API"))) > 64 * 1024
    with closing(sqlite3.connect(tmp_path / "analysis.db")) as db:
        db.execute("CREATE TABLE StepTraceTime (step)")
    trace = read_trace(tmp_path)
    assert (names_of(trace), trace.notices) == (["silu mul"], ())


def test_device_time_in_a_database_has_copies_and_counts_nothing_twice(tmp_path):
    rows = [
        ("aten::to", 0, 10, [], 0),
        ("aten::sum", 20, 30, [], 300),
        ("aten::cat", 40, 50, [], 0),
    ]
    queue = [("Enqueue@copy", 2, 3, [], 1), ("Dequeue@copy", 42, 45, [], 1)]
    path = write_db(tmp_path / "t.db", [*rows, *queue, ("MEMCPY_ASYNC", 0, 0, [], 0)])
    caller, worker, start = (7 << 32) + 8, (7 << 32) + 9, EPOCH * 1000
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"""
            UPDATE PYTORCH_API SET globalTid = {worker} WHERE connectionId = 4;
            UPDATE CONNECTION_IDS SET connectionId = 5000 WHERE id IN (3, 4);
            DROP TABLE TASK;
            CREATE TABLE TASK (startNs, endNs, connectionId, globalTaskId, taskType);
            CREATE TABLE COMPUTE_TASK_INFO AS SELECT 1 AS globalTaskId;
            CREATE TABLE COMMUNICATION_OP AS SELECT 0 AS startNs, 4 AS endNs, 901 AS connectionId;
            CREATE TABLE CANN_API (startNs, globalTid, connectionId);
            -- A kernel, and its wrapper.
            INSERT INTO TASK VALUES (10, 310, 901, 1, 0), (0, 320, 901, 2, 0);
            -- A copy by way of the task queue, and one that its operator calls for directly.
            INSERT INTO CANN_API VALUES ({start + 43}, {worker}, 70), ({start + 44}, {caller}, 71);
            INSERT INTO TASK SELECT 0, connectionId * 100, connectionId, 3, id
                FROM CANN_API, STRING_IDS WHERE value = 'MEMCPY_ASYNC';
        """)
    assert read_trace(path).tracks[0][1].device.tolist() == [7000, 304, 7100]


@pytest.mark.parametrize("start", [b"[,", b"[\n , ", b","])
def test_a_trace_may_start_with_a_comma(tmp_path, start):
    write(tmp_path / "t.json", start + json.dumps(operators("a b")).encode()[1:])
    trace = read_trace(tmp_path)
    assert (names_of(trace), trace.notices) == (["a b"], ())


def test_a_trace_in_utf_16_is_not_passed_over(tmp_path):
    write(tmp_path / "t.json", json.dumps(operators("a b")).encode("utf-16"))
    with pytest.raises(InputError, match=r"t\.json: .*expected UTF-8"):
        read_trace(tmp_path)


def test_a_rank_that_is_there_twice_is_pointed_out(tmp_path):
    for run in ("before", "after"):
        write_rank(tmp_path / run, 0, operators("a"))
    assert "A rank is there more than once" in str(*read_trace(tmp_path).notices)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_real_databases_give_the_device_time_of_their_kernels_and_copies(corpus, level):
    folder = corpus / f"msinsight/test/data/pytorch/db/level{level}"
    trace = read_trace(folder)
    assert ([rank.label for rank in trace.ranks], trace.notices) == (["0", "1"], ())
    for rank, path in zip(trace.ranks, sorted(folder.rglob("ascend_pytorch*.db")), strict=True):
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            (expected,) = db.execute("""
                SELECT sum(endNs - startNs) FROM TASK JOIN STRING_IDS ON id = TASK.taskType
                LEFT JOIN COMPUTE_TASK_INFO kernel USING (globalTaskId)
                WHERE kernel.name NOT NULL OR value = 'MEMCPY_ASYNC'
            """).fetchone()
        # The rest is npu::npu_dropout_backward, which runs inside no aten operator.
        in_aten = sum(track.device.sum() for track in rank.tracks if track.section == "aten")
        assert 20_000 < expected - in_aten < 26_000


def test_a_link_to_a_trace_is_read(tmp_path):
    write(tmp_path / "run" / "a.json", operators("a"))
    (tmp_path / "run" / "b.json").symlink_to(write(tmp_path / "elsewhere.json", operators("b")))
    assert names_of(read_trace(tmp_path / "run")) == ["a", "b"]
