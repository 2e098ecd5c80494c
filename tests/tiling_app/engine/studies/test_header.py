import shutil
import subprocess
from itertools import product
from math import ceil

import msgspec
import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.stored import COPY, COPY_MODEL, SMALL_UB, as_module, swept
from tiling_app.engine.chips import DEFAULT_CHIP
from tiling_app.engine.evaluation import evaluate
from tiling_app.engine.inputs import limits_for
from tiling_app.engine.library import LIBRARY
from tiling_app.engine.studies.exports import Exporter
from tiling_app.engine.studies.identifiers import Identifiers, namespace_of
from tiling_app.engine.studies.shapes import sweep_shapes
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.engine.studies.sweep import Swept
from tiling_app.engine.studies.sweeping import solve_shapes
from tiling_app.engine.yaml_reader import read_yaml

needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not on PATH")

HOSTILE = 'x"; */\n#error injected\r#error injected ??/\\'

MAIN = """
#include <cstdio>
#include "tiling.h"
#include "tiling.h"
int main() {
  for (long long a = 0; a <= 40; ++a) for (long long b = 0; b <= 40; ++b)
    if (const auto* t = opatlas::%s::Find(a, b))
      std::printf("%%lld %%lld %%lld %%lld\\n", a, b, t->%s, t->%s);
}
"""


def write_header(sweep, provenance):
    return Exporter(sweep, provenance).header()


@pytest.fixture
def looked_up(tmp_path):
    """Compiles a sweep's header, and gives what it finds for every shape up to 40 × 40.

    The Python module must find the same.
    """
    if not shutil.which("g++"):
        pytest.skip("g++ is not on PATH")

    def run(sweep, fields=("tile_r", "tile_c"), **provenance):
        (tmp_path / "tiling.h").write_text(write_header(sweep, provenance))
        (tmp_path / "main.cpp").write_text(MAIN % (namespace_of(sweep.model), *fields))
        strict = ["-std=c++11", "-Wall", "-Wextra", "-Wshadow", "-Wno-trigraphs", "-Werror"]
        subprocess.run(["g++", *strict, "main.cpp", "-o", "main"], cwd=tmp_path, check=True)
        lines = subprocess.check_output([tmp_path / "main"], text=True).splitlines()
        numbers = (tuple(map(int, line.split())) for line in lines)
        found = {each[:2]: each[2:] for each in numbers}
        find = as_module(Exporter(sweep, provenance).module()).find
        assert found == {at: find(*at) for at in product(range(41), repeat=2) if find(*at)}
        return found

    return run


def expected(sweep):
    """Each swept shape's own tiling, and for any other in range the cheapest that fits."""
    found = {point.shape: point.tiling for point in sweep.solved}
    for shape in product(*(range(low, high + 1) for low, high in sweep.ranges.values())):
        offers = [] if shape in found else [tried(sweep, shape, each) for each in sweep.tilings]
        if fitting := [each for each in offers if not each.broken]:
            found[shape] = tuple(min(fitting, key=lambda each: each.cost).tiling.values())
    return found


def tried(sweep, shape, tiling):
    model = sweep.model
    sizes = dict(zip(model.shape_names, shape, strict=True))
    return evaluate(
        model, sizes, sweep.limits, dict(zip(model.searched_names, tiling, strict=True))
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "columns"),
    [("1..33", "24"), ("3, 9, 20", "1..6, 8..16 x2, 17..23 step 2"), ("5", "5")],
)
def test_it_finds_each_size_of_the_swept_range_and_no_other(looked_up, rows, columns):
    sweep = swept(rows=rows, columns=columns)
    assert looked_up(sweep) == expected(sweep)


def test_a_size_between_never_gets_a_tiling_that_breaks_a_constraint(looked_up):
    model = read_yaml(COPY + "constraints: [tile_r divides rows]", "")
    sweep = swept(model, rows="4, 16, 17, 32", columns="8")
    found = {rows: tiling[0] for (rows, _), tiling in looked_up(sweep).items()}
    assert found == {4: 4, 8: 4, 12: 4, 16: 16, 20: 4, 24: 4, 28: 4, 32: 32}
    assert "No tiling here fits" not in write_header(sweep, {})


def test_every_operation_is_computed_as_the_model_does(looked_up):
    extra = (
        "  ODD: 90 * if(rows % 3 == 1, abs(tile_r - 9) ^ 1.5, log(tile_c, 2) + (0 - tile_r) % 7)"
        " + min(floor(rows / 5), 3) * max(tile_r < 8, tile_c != 16)"
        " + if(rows <= 0, 1 / (rows - 7), 0)"
    )
    sweep = swept(read_yaml(f"{COPY}{extra}\n", ""), rows="1, 2, 8, 13, 24", columns="8, 24")
    assert looked_up(sweep) == expected(sweep)


def test_a_shape_that_nothing_fits_is_not_found(looked_up):
    model = read_yaml(COPY + "constraints: [1 <= abs(rows - 3)]", "")
    assert set(looked_up(swept(model, rows="1..4", columns="8"))) == {(1, 8), (2, 8), (4, 8)}


def test_shapes_from_a_sheet_cover_the_ranges_of_their_axes(looked_up):
    sheet = Sheet("rows,columns\n1,8\n5,8\n30,16\n40,16", "shapes.csv")
    points = solve_shapes(COPY_MODEL, sweep_shapes(COPY_MODEL, {}, SMALL_UB, sheet), SMALL_UB)
    assert len(looked_up(Swept(COPY_MODEL, SMALL_UB, points))) == 40 * 9


@needs_compiler
@pytest.mark.slow
def test_a_built_in_model_s_header_has_blocks_keys_and_defaults(tmp_path):
    model = LIBRARY["matmul"].model
    sweep = swept(model, limits_for(model, DEFAULT_CHIP), M="1..4096 x8", N="64, 4096", K="512")
    exporter = Exporter(sweep, {})
    shapes = [(m, n, 512) for m in (1, 8, 100, 512, 3001) for n in (64, 1000, 4096)]
    lines = (
        f't = Find{shape}; std::printf("%d %lld\\n", TilingKey(*t), Blocks(*t, {str(shape)[1:]});'
        for shape in shapes
    )
    (tmp_path / "tiling.h").write_text(exporter.header())
    (tmp_path / "main.cpp").write_text(
        '#include <cstdio>\n#include "tiling.h"\nusing namespace opatlas::matmul;\n'
        f"int main() {{ const Tiling* t; {' '.join(lines)}\n"
        "const auto [m, n, step, k] = *t; return Find(8, 64, 512, 1) || !(m + n + step + k); }"
    )
    subprocess.run(["g++", "-std=c++17", "-Wall", "-Werror", "main.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], text=True).splitlines()
    module = as_module(exporter.module())
    for (m, n, k), line in zip(shapes, printed, strict=True):
        tiling = module.find(m, n, k)
        blocks = min(24, ceil(m / tiling.base_m) * ceil(n / tiling.base_n))
        assert line == f"{sweep.tilings.index(tiling)} {blocks}"
        assert module.blocks(tiling, m, n, k) == blocks


@needs_compiler
def test_one_program_can_link_the_headers_of_two_chips_and_two_sweeps(tmp_path):
    headers = {"a": ("Ascend910B2", 64), "b": ("Ascend310P3", 256), "c": ("Ascend310P3", 128)}
    for name, (chip, ub) in headers.items():
        sweep = swept(limits={"UB": ub}, rows="16", columns="8")
        (tmp_path / f"{name}.h").write_text(write_header(sweep, {"chip": chip}))
        call = "opatlas::copy::Find(16, 8)->tile_r"
        (tmp_path / f"{name}.cpp").write_text(
            f'#include "{name}.h"\nint {name}() {{ return {call}; }}'
        )
    (tmp_path / "main.cpp").write_text(
        '#include "a.h"\n#include "b.h"\nint a(), b(), c(); int main() { return !(a() == 4 && '
        "b() == 16 && c() == 8 && opatlas::copy::ascend310p3::Find(16, 8)->tile_r == 16); }"
    )
    subprocess.run(["g++", "-std=c++11", *tmp_path.glob("*.cpp")], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 0


def test_hostile_names_stay_text(looked_up):
    text = COPY
    for old, new in (("rows", "low"), ("columns", "列"), ("tile_r", "int"), ("tile_c", "__int")):
        text = text.replace(old, new)
    model = msgspec.structs.replace(read_yaml(text, ""), name=HOSTILE)
    sweep = swept(model, low="1..9", 列="8, 16")
    found = looked_up(sweep, ("int_2", "int_3"), model=HOSTILE, limits={HOSTILE: 1})
    assert set(found) == set(product(range(1, 10), range(8, 17)))
    assert found == expected(sweep)


def test_identifiers_are_valid_and_distinct():
    names = ["a b", "a_b", "9", "", "NULL", "class"]
    assert list(map(Identifiers(), names)) == ["a_b", "a_b_2", "n9", "n", "NULL_2", "class_2"]


def test_a_sweep_with_no_tiling_has_no_header():
    with pytest.raises(InputError, match="nothing to look up"):
        write_header(swept(COPY_MODEL, {"UB": 1}, rows="1", columns="8"), {})
