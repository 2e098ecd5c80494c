import json
import os
import subprocess
import sys

import pytest

from tests.tiling_app.small_models import COPY, ROOT, STARTER

SHAPE = ["--shape", "rows=100", "--shape", "columns=32"]
LIMITS = ["--limit", "L1=4K", "--limit", "UB=2048"]


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "copy.yaml"
    path.write_text(COPY, encoding="utf-8-sig")
    return path


def repeated(option, values):
    return [word for name, value in values.items() for word in (option, f"{name}={value}")]


def test_json(opatlas, model):
    status, out, _ = opatlas("tile", model, *SHAPE, *LIMITS, "--json")
    answer = json.loads(out)
    assert (status, answer["status"]) == (0, "optimal")
    assert answer["cost"] == answer["lower_bound"] == 2 * (100 + 56)
    assert answer["tiling"] == {"block": 56, "slice": 8}
    assert answer["pipes"] == {"MTE2": 312, "VEC": 196}
    assert answer["usage"] == {"L1": 3584, "UB": 1024}
    assert answer["solve_seconds"] > 0


def test_tables(opatlas, model):
    current = repeated("--current", {"block": 32, "slice": 12})
    status, out, _ = opatlas("tile", model, *SHAPE, *LIMITS, *current, "--alternatives", 2)
    assert status == 0
    assert "optimal: cost 312 (a model estimate), proven" in out
    assert "bottleneck" in out
    assert "Alternatives" in out
    assert "Your tiling costs 528, +69.23% against the best" in out
    assert "slice divides block does not hold" in out


def test_the_default_chip_is_named(opatlas, model):
    assert "Copy on Ascend910B2" in opatlas("tile", model, *SHAPE).out


def test_a_family_s_name_is_answered_with_its_part_and_numbers_may_have_commas(opatlas, model):
    shape = repeated("--shape", {"rows": "1,024", "columns": 32})
    out = opatlas("tile", model, *shape, "--chip", "950", "--limit", "UB=131,072", "--json").out
    answer = json.loads(out)
    assert (answer["chip"], answer["limits"]["UB"]) == ("Ascend950PR_957b", 131072)
    assert answer["shape"]["rows"] == 1024


@pytest.mark.slow
def test_an_imported_part_is_used_as_on_the_server_without_starting_django(model, tmp_path):
    def run(*args):
        command = [sys.executable, "-X", "importtime", "-m", "dashboard", *map(str, args)]
        env = os.environ | {"OPATLAS_HOME": str(tmp_path / "home"), "DATABASE_URL": ""}
        env.pop("DJANGO_SETTINGS_MODULE")
        return subprocess.run(
            command, capture_output=True, text=True, cwd=ROOT, env=env, check=True
        )

    part = tmp_path / "part.ini"
    part.write_text("[version]\nSoC_version=Ascend910B2\n[AICoreSpec]\nl1_size=4096\nub_size=999\n")
    run("import", part)
    done = run("tile", model, *SHAPE, "--chip", "910B", "--json")
    assert json.loads(done.stdout)["limits"] == {"L1": 4096, "UB": 999}
    assert " django" not in done.stderr


def test_a_chip_from_a_platform_file(opatlas, model, tmp_path):
    platform = tmp_path / "part.ini"
    platform.write_text("[version]\nSoC_version=Part\n[AICoreSpec]\nl1_size=4096\nub_size=9\n")
    out = opatlas("tile", model, *SHAPE, "--chip", platform, "--limit", "UB=2K", "--json").out
    assert json.loads(out)["limits"] == {"L1": 4096, "UB": 2048}


def test_infeasible_exits_1(opatlas, model):
    status, out, _ = opatlas("tile", model, *SHAPE, "--chip", "950", "--limit", "UB=100")
    assert status == 1
    assert "UB needs at least 512, but its limit is 100" in out


def test_reasons_are_sentences_in_json(opatlas, model):
    limits = repeated("--limit", {"L1": 4096, "UB": 100})
    current = repeated("--current", {"block": 8, "slice": 4})
    answer = json.loads(opatlas("tile", model, *SHAPE, *limits, *current, "--json").out)
    assert answer["obstacles"][0]["message"] == "UB needs at least 512, but its limit is 100"
    assert answer["current"]["broken"][0]["message"] == "UB needs 512, over its limit of 100"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--shape", "rows=-1", "--shape", "columns=1"], "rows must be a whole number"),
        (["--shape", "rows=1.5"], "rows must be a whole number"),
        ([], "no value for the shape axis rows, columns"),
        ([*SHAPE, "--limit", "UB=2048"], "no limit for L1"),
        ([*SHAPE, "--limit", "UB=lots"], "must be a number of bytes"),
        ([*SHAPE, "--chip", "Ascend1"], "is not known"),
        ([*SHAPE, "--chip", "absent.ini"], "cannot be read"),
        ([*SHAPE, "--current", "block=8"], "no value for the searched size slice"),
    ],
)
def test_bad_input_exits_2(opatlas, model, args, cause):
    status, out, err = opatlas("tile", model, *args, "--json")
    assert (status, out) == (2, "")
    assert cause in err


def test_the_starter_model_is_solved_without_heavy_imports():
    args = ["tile", str(STARTER), *repeated("--shape", {"M": 1000, "N": 4096, "K": 4096}), "--json"]
    command = [sys.executable, "-X", "importtime", "-m", "dashboard", *args]
    env = os.environ | {"DATABASE_URL": ""}
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=env, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["status"] == "optimal"
    assert imported.isdisjoint({"django", "numba", "numpy", "scipy", "rich", "tree_sitter"})


def test_the_vendor_sample_reaches_every_known_optimum(opatlas, shared):
    (sample,) = (shared / "samples").glob("ffn_modelinfo*")
    for case in json.loads((shared / "tiling" / "ffn_optima.json").read_text()):
        args = [*repeated("--shape", case["shape"]), *repeated("--limit", case["limits"])]
        out = opatlas("tile", sample, *args, *repeated("--current", case["tiling"]), "--json").out
        answer = json.loads(out)
        assert answer["status"] == "optimal"
        assert answer["cost"] == pytest.approx(case["cost"], rel=1e-9)
        assert answer["current"]["pipes"] == pytest.approx(case["pipes"], rel=1e-9)
        assert not answer["current"]["broken"]
