"""Which call made each tensor that a call used. Only a recording has this."""

from functools import cached_property

import msgspec
import numpy as np

NOWHERE = -1


class Dataflow(msgspec.Struct, frozen=True, dict=True):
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

    def inputs_of(self, row: int) -> list[int]:
        """In the order of `Call.tensors`."""
        return _part(self.inputs, self.input_starts, row)

    def outputs_of(self, row: int) -> list[int]:
        return _part(self.outputs, self.output_starts, row)

    def users_of(self, value: int) -> list[int]:
        """The rows that read it, in order, once for each use."""
        return _part(*self._users, value)

    @cached_property
    def use_counts(self) -> np.ndarray:
        return np.diff(self._users[1])

    @cached_property
    def _users(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.repeat(np.arange(len(self.input_starts) - 1), np.diff(self.input_starts))
        is_use = ~self._returns_its_input()[rows]
        rows, values = rows[is_use], self.inputs[is_use]
        counts = np.bincount(values, minlength=len(self.producers))
        return rows[np.argsort(values, kind="stable")], np.append(0, np.cumsum(counts))

    def _returns_its_input(self) -> np.ndarray:
        found = (np.diff(self.output_starts) == 1) & (np.diff(self.input_starts) > 0)
        firsts = self.inputs[self.input_starts[:-1][found]]
        found[found] = firsts == self.outputs[self.output_starts[:-1][found]]
        return found  # type: ignore[no-any-return]


def _part(items: np.ndarray, starts: np.ndarray, index: int) -> list[int]:
    part: list[int] = items[starts[index] : starts[index + 1]].tolist()
    return part
