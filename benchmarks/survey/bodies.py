"""What each route that writes is sent. One that is not listed needs no body."""

from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.survey.subcommands import DEVICE_LOG


def arguments_for(operation: str, folder: Path) -> dict[str, Any]:
    """For Django's test client. Made afresh each time, as sending uses up a file."""
    name = operation.replace("/api/v1", "")
    if name == operation or name in _forms(folder):
        fields = _forms(folder).get(name, {})
        return {"data": {key: _as_upload(value) for key, value in fields.items()}}
    return {"data": _documents(folder).get(name, {}), "content_type": "application/json"}


def _as_upload(value: object) -> object:
    return SimpleUploadedFile(value.name, value.read_bytes()) if isinstance(value, Path) else value


def _forms(folder: Path) -> dict[str, dict[str, object]]:
    return {
        "POST /operators/releases/<int:pk>/rename/": {"name": "timed"},
        "POST /operators/releases/<int:pk>/remove-tree/": {"name": "old"},
        "POST /tiling/models/check/": {"text": (folder / "model.yaml").read_text()},
        "POST /tiling/sweeps/<int:pk>/select/": {"most": 4},
        "POST /validation/suites/generate/": {"operator": "RmsNorm", "chip": "ascend910b"},
        "POST /traces/<int:pk>/headroom/sweep/": {"model": "matmul", "chip": "Ascend910B2"},
        "POST /imports": {"uploads": folder / "newer.yaml"},
        "POST /rule-sets/{slug}/merge": {"file": folder / "marked.yaml"},
        "POST /operator-porting": {"profile": folder / "op_statistic.csv"},
        "POST /tiling/models/{pk}/calibrations": {"sheet": folder / "times.csv"},
        "POST /validation/suites/{pk}/runs": {"candidate": "simulation"},
    }


def _documents(folder: Path) -> dict[str, dict[str, object]]:
    text = (folder / "model.yaml").read_text()
    edited = {"text": text.replace("load_setup: 180", "load_setup: 200")}
    shape = {"M": 777, "N": 512, "K": 256}
    change = {"api": "npu.add_relu", "patterns": ["add-relu"]}
    entry = {"unique_id": 9, "cann": ["8.5.0"], "torch": ["2.1.0"], "parent_id": 1}
    entry |= {"changes": [change], "revision": 2}
    suite = {"name": "Timed", "cases": (folder / "cases.csv").read_text()}
    schedule = {"candidate": "simulation", "cron": "0 3 * * *"}
    case = {"testcase_name": "timed", "op_name": "rms_norm", "input_shapes": "((2, 8), (8,))"}
    return {
        "PUT /account": {"chip": "ascend950"},
        "PUT /account/password": {"new_password": "timed with care"},
        "POST /users": {"username": "timed"},
        "POST /account/tokens": {"name": "timed"},
        "POST /rule-sets": {"name": "Timed", "copy_of": "marked"},
        "PATCH /rule-sets/{slug}": {"name": "Timed"},
        "POST /rule-sets/{slug}/entries": entry,
        "PUT /rule-sets/{slug}/entries/{pk}": entry,
        "POST /rule-sets/{slug}/playground": {"operators": "pow, mean, rsqrt"},
        "PUT /rule-sets/{slug}/dataflow": {"text": "", "revision": 2},
        "POST /operator-errors": {"log": DEVICE_LOG},
        "POST /traces/{pk}/headroom/sweeps": {"model": "matmul"},
        "PATCH /traces/{pk}": {"name": "timed"},
        "PATCH /releases/{pk}": {"is_pinned": True},
        "POST /tiling/models": {"text": text.replace("name: =", "name: Timed ")},
        "POST /tiling/models/check": edited,
        "POST /tiling/models/{pk}/versions": edited,
        "POST /tiling/models/{pk}/solves": {"shape": shape},
        "POST /tiling/models/{pk}/sweeps": {"shape": shape | {"M": "1..8192"}},
        "POST /tiling/solves/{pk}/compare": {
            "tiling": {"base_m": 64, "base_n": 64, "step_k": 64, "base_k": 32}
        },
        "POST /validation/suites": suite,
        "PUT /validation/suites/{pk}": suite,
        "POST /validation/suites/generate": {"operator": "RmsNorm"},
        "POST /validation/suites/{pk}/cases": case | {"input_dtypes": "float32"},
        "PATCH /validation/suites/{pk}/cases/{case_key}": {"remark": "timed"},
        "POST /validation/suites/{pk}/schedules": schedule,
        "PUT /validation/schedules/{pk}": schedule,
        "POST /validation/channels": {"target": "http://127.0.0.1/never-called"},
    }
