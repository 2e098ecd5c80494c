import os
import shutil

import pytest

from dashboard.files.problems import InputError
from ops_app.catalogue.engine.reading import (
    defines_operator,
    find_files,
    read_definitions,
    read_path,
    unchanged,
)
from tests.ops_app.catalogue.engine.sources import definition


@pytest.fixture
def checkout(tmp_path):
    files = {
        "CMakeLists.txt": "",
        "LICENSE": "",
        "common/inc/types.h": "#define TYPES {DT_BOOL}",
        "math/a/a_def.cpp": '#include "types.h"\n' + definition('Input("x").DataType(TYPES);'),
        "math/b/pasted.txt": definition("", name="B"),
        "math/b/tiling.cpp": "// OP_ADD(B) is elsewhere",
        ".cache/c_def.cpp": definition(""),
    }
    for name, content in files.items():
        path = tmp_path / "ops" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return tmp_path / "ops"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"class A:public ops::OpDef {", True),
        (b"}; OP_ADD (A);", True),
        (b"MY_OPDEF(A, 1)", True),
        (b"// class A : public OpDef\n * OP_ADD(A)\n#define OP_ADD(x)", False),
        (b"class A : public OpDefFactory { int x = REDUCE_OP_ADD(1); OpDef* def; };", False),
    ],
)
def test_the_kind_is_told_from_the_content(content, expected):
    assert defines_operator(content) is expected


def test_a_tree_is_read_with_progress(checkout):
    os.mkfifo(checkout / "pipe.cpp")
    reported = []
    files = read_definitions(
        checkout,
        [*find_files(checkout).sources.values()],
        lambda done, total, note="": reported.append(done),
    )
    assert [(file.file, file.operators[0].name) for file in files] == [
        ("math/a/a_def.cpp", "Op"),
        ("math/b/pasted.txt", "B"),
    ]
    assert reported == [0, 1, 2]


@pytest.mark.parametrize(
    ("path", "name"), [("math/a/a_def.cpp", "a_def.cpp"), ("math", "a/a_def.cpp")]
)
def test_a_part_of_a_checkout_finds_its_headers(checkout, path, name):
    operator = read_path(checkout / path)[0].operators[0]
    assert (operator.file, operator.inputs[0].dtypes) == (name, ("DT_BOOL",))


def test_outside_a_checkout_the_missing_header_is_named(checkout):
    (checkout / "LICENSE").unlink()
    problem = read_path(checkout / "math")[0].problem
    assert str(problem) == "a/a_def.cpp:4: TYPES is not defined; not found: types.h"


def test_a_link_is_passed_over_as_an_import_does(checkout, tmp_path):
    (tmp_path / "secret.cpp").write_text(definition(""))
    (checkout / "link_def.cpp").symlink_to(tmp_path / "secret.cpp")
    assert [each.file for each in read_path(checkout)] == ["math/a/a_def.cpp", "math/b/pasted.txt"]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_reads_as_its_folder(checkout, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "ops-1.0", kind, tmp_path, "ops")
    assert read_path(tmp_path / archive) == read_path(checkout)


def test_a_path_without_definitions_is_bad_input(checkout):
    with pytest.raises(InputError, match="holds no operator definition"):
        read_path(checkout / "common")


@pytest.mark.parametrize(
    ("changed", "left"),
    [
        ("math/b/tiling.cpp", ["math/a/a_def.cpp", "math/b/pasted.txt"]),
        ("math/b/pasted.txt", ["math/a/a_def.cpp"]),
        ("common/inc/types.h", ["math/b/pasted.txt"]),
        ("math/a/types.h", ["math/b/pasted.txt"]),  # new, and found before the other
    ],
)
def test_only_what_a_change_touches_is_read_again(checkout, changed, left):
    earlier = read_path(checkout)
    (checkout / changed).write_text("// changed")
    assert list(unchanged(checkout, earlier)) == left
