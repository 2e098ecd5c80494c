"""float16 arithmetic done in float32, which NumPy vectorizes, with the same results."""

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ops_app.validation.engine.tensors import Tensor, bits_of

SIGN_BIT, EXPONENT_BITS = 0x80000000, 0x7F800000
LEAST_NORMAL, GREATEST_POWER = 2.0**-14, 2.0**15
TO_OVERFLOW = 2.0**112  # takes float16's range to the end of float32's


class Half(NDArrayOperatorsMixin):
    """Stands in for a flat float16 tensor in a formula. Each operation rounds to float16."""

    def __init__(self, values: Tensor) -> None:
        self.values = values  # float32

    def __array_ufunc__(self, operation: np.ufunc, method: str, *operands: "Half") -> "Half":
        return Half(_rounded(operation(*(each.values for each in operands))))


def _rounded(values: Tensor) -> Tensor:
    # Adding and subtracting a number 2**13 times larger rounds off the bits that float16 lacks.
    larger = (bits_of(values) & EXPONENT_BITS).view(np.float32)
    larger.clip(LEAST_NORMAL, GREATEST_POWER, out=larger)
    larger *= 1.5 * 2**13
    rounded: Tensor = values + larger
    rounded -= larger
    rounded *= TO_OVERFLOW
    rounded *= 1 / TO_OVERFLOW
    bits = bits_of(rounded)
    bits |= bits_of(values) & SIGN_BIT  # a zero has lost its sign, and np.copysign is slower
    return rounded
