import pytest

from ops_app.catalogue.engine.device_log import Failure, Fallback, read_log

CALL = (
    "RuntimeError: tanh:Tanh.cpp:31 NPU function error: call aclnnTanh failed, error code is 161002"
)
MIDDLE = (
    "[ERROR] 2026-03-01-10:00:00 (PID:77, Device:0, RankID:-1) ERR00100 PTA call acl api failed."
)
DETAIL = (
    "[PID: 77] 2026-03-01-10:00:00.111.222 AclNN_Parameter_Error(EZ1001): Tensor self not"
    " implemented for DT_BFLOAT16, should be in dtype support list [DT_FLOAT,DT_FLOAT16,]."
)
LOG = f"{CALL}\n{MIDDLE}\n{DETAIL}\n"
REFUSED = ("aclnnTanh", "self", "DT_BF16", ("DT_FLOAT", "DT_FLOAT16"))
FALLBACK = (
    "[W Fallback.cpp:51] Warning: CAUTION: The operator 'aten::frexp.Tensor_out' is not currently"
    " supported on the NPU backend and will fall back to run on the CPU."
)


def refusals(text):
    return [(r.api, r.parameter, r.dtype, r.supported) for r in read_log(text).refusals]


def wrapped(text, width):
    return [
        line[at : at + width] for line in text.splitlines() for at in range(0, len(line), width)
    ]


def test_a_refusal_has_its_api_parameter_dtype_list_and_line():
    log = read_log(LOG)
    assert refusals(LOG) == [REFUSED]
    assert (log.refusals[0].line, log.failures) == (3, ())


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "[rank3]: ",
        "[default0]:",
        "\x1b[1;36m(Worker_TP1 pid=465)\x1b[0;0m ERROR 02-09 17:11:36 [executor.py:751] ",
        "(EngineCore pid=9) (RayWorker pid=12, ip=10.0.0.2) ",
        "10.0.0.2: [rank1]: ",
        "trainer-1  | ",
        "3: ",
        "> ",
        "E       ",
    ],
)
def test_prefixes_and_wrapping_at_any_column_change_nothing(prefix):
    for width in range(30, 130):
        text = "\r\n".join(prefix + line for line in wrapped(LOG + FALLBACK, width))
        assert refusals(text) == [REFUSED], width
        assert [each.name for each in read_log(text).fallbacks] == ["aten::frexp.Tensor_out"]


@pytest.mark.parametrize(
    ("detail", "parameter"),
    [
        ("2024-06-10-00:01:59.325.061 self not implemented for DT_INT8,", "self"),
        ("The param dtype not implemented for DT_INT8,", "dtype"),
        ("Tensor input not implemented for DT_INT8,", "input"),
        ("Tensor params.query not implemented for DT_INT8,", "params.query"),
        ("tensor 2 not implemented for DT_INT8,", "tensor"),
        ("Self dtype DT_INT8", "self"),
        ("promote dtype DT_INT8", None),
        ("Input dtype DT_INT8 is not implemented, it", None),
        ("input dtype DT_BOOL and DT_INT8 after promote is DT_INT8, which", None),
        ("aclnnTanh not implemented for out dtype DT_INT8,", "out"),
    ],
)
def test_other_wordings(detail, parameter):
    text = f"call aclnnTanh failed, detail:EZ1001: {detail}"
    text += " should be in dtype support list [[DT_FLOAT,]]."
    assert refusals(text) == [("aclnnTanh", parameter, "DT_INT8", ("DT_FLOAT",))]


def test_interleaved_workers_keep_their_own_calls_and_repeats_are_counted():
    other = LOG.replace("Tanh", "Sinh").replace("BFLOAT16", "DOUBLE")
    rows = zip(LOG.splitlines(), other.splitlines(), LOG.splitlines(), strict=True)
    text = "\n".join(f"[rank{rank}]: {line}" for row in rows for rank, line in enumerate(row))
    found = [(each.api, each.dtype, each.count) for each in read_log(text).refusals]
    assert found == [("aclnnTanh", "DT_BF16", 2), ("aclnnSinh", "DT_DOUBLE", 1)]


def test_what_a_cut_log_lacks_is_unknown():
    assert refusals(DETAIL[:-10]) == [(None, "self", "DT_BF16", None)]
    assert refusals(f"{CALL}\n{'step done ' * 400}\n{DETAIL}")[0][0] is None


def test_a_failure_of_another_kind_and_fallbacks():
    older = "Warning: kernel [polar] is not supported by NPU currently."
    log = read_log(f"{CALL}\n{FALLBACK}\n{FALLBACK}\n{older}")
    assert log.failures == (Failure("aclnnTanh", 1),)
    assert log.fallbacks == (Fallback("aten::frexp.Tensor_out", 2, 2), Fallback("aten::polar", 4))


def test_a_search_is_no_log():
    assert not read_log("aclnnTanh bfloat16 310P")


def test_a_selection_that_begins_after_the_first_prefix():
    assert refusals(f"{CALL}\n[rank1]: {MIDDLE}\n[rank1]: {DETAIL}") == [REFUSED]
