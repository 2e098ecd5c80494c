"""Each fault goes in as an upload, and the case's page must point at it."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ops_app.validation.engine.edges import Column, Edge
from ops_app.validation.engine.kernels import find_kernel
from ops_app.validation.engine.runner import make_inputs
from ops_app.validation.engine.tensors import bits_of, format_of, to_bytes
from ops_app.validation.models import Suite
from ops_app.validation.suites import save_suite

SLICE = "strided_slice", Column(("float32", "int32"), ("float32",))
NORM = "rms_norm", Column(("bfloat16", "bfloat16"), ("bfloat16", "float32"))
SWIGLU = "swiglu_group_quant", Column(("float16",), ("float8_e4m3fn", "float32", "float16"))


def flip_a_bit(inputs, outputs):
    bits_of(outputs[0])[1, 2, 0, 3] ^= 1


def drop_the_tail(inputs, outputs):
    outputs[0][-1, -32:] = 0


def truncate(inputs, outputs):
    x, gamma = (each.astype(np.float32) for each in inputs)
    bits_of(outputs[0])[:] = bits_of(x * outputs[1] * gamma) >> 16


def swap_scales(inputs, outputs):
    assert outputs[1][4, 0] != outputs[1][5, 0]  # the clamp makes the scales of one row equal
    outputs[1][[4, 5], 0] = outputs[1][[5, 4], 0]


@pytest.mark.parametrize(
    ("operator", "fault", "words"),
    [
        (SLICE, flip_a_bit, ["Only element [1, 2, 0, 3] is wrong", "bit", "<mark>"]),
        (NORM, drop_the_tail, ["the last 32 elements, from [15, 224] on", "all zeros"]),
        (NORM, truncate, ["truncat"]),
        (SWIGLU, swap_scales, ["[4, 0]", "[5, 0]", "swapped"]),
    ],
)
def test_the_page_points_at_the_fault(run, viewer, operator, fault, words):
    kernel = find_kernel(operator[0])
    case = kernel.propose(operator[1], Edge.TYPICAL)
    inputs = make_inputs(case, kernel)
    outputs = [each and each.tensor.copy() for each in kernel.expect(case, inputs)]
    fault(inputs, outputs)
    uploads = [
        SimpleUploadedFile(f"output_{n}_{format_of(each.dtype).name}.bin", to_bytes(each).tobytes())
        for n, each in enumerate(outputs)
        if each is not None
    ]
    [result] = run("dumps", save_suite(Suite(), "s", [case], None), uploads=uploads).results.all()
    page = viewer.get(result.get_absolute_url()).text
    assert result.status == "failed"
    assert [each for each in words if each not in page] == []
