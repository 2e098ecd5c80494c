"""Golden files give the values. The kernel still says which elements count, and how strictly."""

import numpy as np

from ops_app.validation.engine.bench import Bench
from ops_app.validation.engine.candidates import Dumps
from ops_app.validation.engine.edges import Column, Edge
from ops_app.validation.engine.kernels import find_kernel
from ops_app.validation.engine.runner import write_case_data


def check(case, root, spoil):
    folder = write_case_data(case, find_kernel(case.op), root)
    for golden in sorted(folder.glob("golden_*")):
        content = np.fromfile(golden, np.uint8)
        if golden.name.startswith("golden_0"):
            spoil(content)
        content.tofile(folder / golden.name.replace("golden", "output"))
    result = Bench(lambda op: None).check(case, Dumps(root))
    assert str(result.reference) == "golden files"
    return result.status


def test_rows_that_the_operator_leaves_undefined_are_not_compared(tmp_path):
    column = Column(("float16",), ("float8_e4m3fn", "float32", "float16"))
    case = find_kernel("SwigluGroupQuant").propose(column, Edge.UNALIGNED_TAIL)
    assert check(case, tmp_path, lambda content: content[-384:].fill(0x55)) == "passed"
    assert check(case, tmp_path, lambda content: content[:384].fill(0x55)) == "failed"


def test_an_operator_that_only_moves_data_must_match_in_every_bit(tmp_path):
    case = find_kernel("StridedSlice").propose(Column(("float32", "int32"), ()), Edge.TYPICAL)
    assert check(case, tmp_path, lambda content: content.put(0, content[0] ^ 1)) == "failed"
