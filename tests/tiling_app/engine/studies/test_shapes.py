import pytest

from dashboard.files.problems import InputError
from tests.tiling_app.stored import COPY, COPY_MODEL
from tiling_app.engine.studies.shapes import parse_sizes, sweep_shapes
from tiling_app.engine.studies.sheets import Sheet
from tiling_app.engine.yaml_reader import read_yaml


def from_sheet(text, **typed):
    return sweep_shapes(COPY_MODEL, typed, {}, Sheet(text, "shapes.csv"))


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        (" 7 ", [7]),
        ("4, 2;2 1，9", [1, 2, 4, 9]),
        ("64,128,256", [64, 128, 256]),
        ("1..3", [1, 2, 3]),
        ("1 to 3, 8-9", [1, 2, 3, 8, 9]),
        ("16..70 step 16", [16, 32, 48, 64]),
        ("16..48:16", [16, 32, 48]),
        ("1..20 x2", [1, 2, 4, 8, 16]),
        ("3..27*3", [3, 9, 27]),
    ],
)
def test_lists_and_ranges(text, sizes):
    assert parse_sizes(text) == sizes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "cannot read"),
        ("many", "cannot read 'many'"),
        ("-4", "cannot read"),
        ("1.5", "cannot read"),
        ("9" * 5000, "cannot read"),
        ("0..4", "from 1 to"),
        ("8..4", "runs backwards"),
        ("1..4 step 0", "at least 1"),
        ("1..4 x1", "at least 2"),
        ("1 to 8,192", "write 8192 or 8, 192"),
        ("1,024,2,048", "one size or two"),
    ],
)
def test_what_cannot_be_read_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_sizes(text)


def test_axes_combine_in_the_model_s_order():
    shapes = sweep_shapes(COPY_MODEL, {"COLUMNS": "8, 9", "rows": "1..2"}, {})
    assert shapes == [(1, 8), (1, 9), (2, 8), (2, 9)]


def test_an_axis_left_out_takes_its_default():
    text = COPY.replace("[rows, columns]", "{rows: {}, columns: {default: CORENUM}}")
    assert sweep_shapes(read_yaml(text, ""), {"rows": "5"}, {"CORENUM": 24}) == [(5, 24)]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"rows": "1..4"}, "no value for the shape axis columns"),
        ({"rows": "1", "columns": "1", "depth": "1"}, "depth is not a shape axis"),
    ],
)
def test_shapes_that_cannot_be_swept(typed, cause):
    with pytest.raises(InputError, match=cause):
        sweep_shapes(COPY_MODEL, typed, {})


@pytest.mark.parametrize(
    "text",
    [
        "rows,columns\n1,4096\n2,8\n",
        "Our shapes\r\n\r\nnote;Columns;ROWS\r\na;8;2\r\n;;\r\nb;4 096;1\r\nc;8;2\r\n",
        'rows,columns\n1.0,"4,096"\n2,8e0\n',
        "name,rows,columns\nSum,1,4096\nb,2,8\nTotal,3,4104\n",
        'name,rows,columns\na,1,4096\nb,2,8\nSum,3,"4,104"\n',
        "name,rows,columns\na,1,4096\nb,2,8\nSum,3,4104\nAverage,1.5,2052\n",
        "name,rows,columns\na,1,4096\nSum,2,8\n",
        "rows,columns,note\n1,4096,\n2,8,\n3,4104,TOTAL (2 shapes)\n",
        "rows,columns\n1,4096\n2,8\nsum:,4104\n",
        "rows,columns\n1,4096\n2,8\n合计,4104\n",
    ],
)
def test_a_sheet_as_people_save_it(text):
    assert from_sheet(text) == [(1, 4096), (2, 8)]


def test_typed_sizes_fill_the_axes_that_a_sheet_lacks():
    assert from_sheet("rows\n3\n", columns="8, 16") == [(3, 8), (3, 16)]
    with pytest.raises(InputError, match="rows is a column of the CSV"):
        from_sheet("rows\n3\n", rows="4", columns="8")


@pytest.mark.parametrize("cell", ["0", "-1", "2.5", "", "nan", "1e999999999", "4.000"])
def test_a_bad_cell_is_named_by_line(cell):
    with pytest.raises(InputError, match=r"shapes\.csv:3: columns "):
        from_sheet(f"rows,columns\n1,8\n2,{cell}\n")
