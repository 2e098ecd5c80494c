import pytest

from traces_app.engine.kernels import read_kernels


@pytest.mark.parametrize(
    ("last", "kept"),
    [
        ('Sum,"1,202.75"', []),
        ("求和,1202.8", []),
        ("Sum,7", ["Sum"]),
        ("ReduceSum,1202.75", ["ReduceSum"]),
    ],
)
def test_only_a_labelled_row_that_adds_up_is_dropped(last, kept):
    kernels = read_kernels(f"OP Type,Total Time(us)\nAdd,1200.5\nMul,2.25\n{last}\n", "ops.csv")
    assert [kernel.type for kernel in kernels] == ["Add", "Mul", *kept]
