"""Which call made each tensor that a call used. Only a recording has this."""

import msgspec
import numpy as np

NOWHERE = -1


class Dataflow(msgspec.Struct, frozen=True):
    """A graph of rows of a `CallLog` and of values. A value is a tensor between two writes.

    A call that returns its input unchanged, such as a cast to the same dtype, outputs that same
    value. It is neither the value's producer nor one of its users.
    """

    input_starts: np.ndarray  # row n has inputs[input_starts[n] : input_starts[n + 1]]
    inputs: np.ndarray
    output_starts: np.ndarray
    outputs: np.ndarray
    producers: np.ndarray  # for each value, the row that made or last wrote it, or NOWHERE
    bases: np.ndarray  # for each value, an earlier one whose memory it shares, or NOWHERE
