"""Matching pieces of a candidate's output and its golden, and the distances between them."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

import numpy as np

from ops_app.validation.engine.tensor_files import StoredTensor
from ops_app.validation.engine.tensors import (
    DType,
    Tensor,
    bits_of,
    code_values,
    format_of,
    parts_of,
    widen,
)

Source = Tensor | StoredTensor

ERROR_FLOOR = 1e-7


class Pair:
    """A flat piece of an output and of its golden. Each measure is computed on first use."""

    def __init__(
        self, actual: Tensor, golden: Tensor, third: Tensor | None = None, start: int = 0
    ) -> None:
        self.actual = actual
        self.golden = golden
        self.third = third  # another implementation's output, for a cross-check
        self.kind = format_of(actual.dtype).kind
        self.start = start  # of the piece that it is, or was selected from
        self._selection: tuple[Pair, Tensor] | None = None

    def select(self, places: Tensor) -> "Pair":
        third = None if self.third is None else self.third[places]
        selected = Pair(self.actual[places], self.golden[places], third, self.start)
        selected._selection = self, places
        return selected

    @cached_property
    def positions(self) -> Tensor:
        """Of its elements, in the flat output."""
        if self._selection:
            whole, places = self._selection
            return np.asarray(whole.positions[places])
        return np.arange(self.start, self.start + self.actual.size)

    @property
    def places(self) -> slice | Tensor:
        """`positions`, as a slice where that will do."""
        return (
            self.positions if self._selection else slice(self.start, self.start + self.actual.size)
        )

    @cached_property
    def a(self) -> Tensor:
        return widen(self.actual)

    @cached_property
    def g(self) -> Tensor:
        return widen(self.golden)

    @cached_property
    def distance(self) -> Tensor:
        distance: Tensor = np.abs(self.a - self.g)
        return distance

    @cached_property
    def error(self) -> Tensor:
        """The relative error. It is not finite wherever either value is not."""
        # Most comparisons need nothing but this, so it works in two buffers that stay in cache.
        a, g = widen(self.actual), widen(self.golden)
        if self.kind == "complex":
            error: Tensor = np.abs(a - g)
            scale = np.abs(g)
        else:
            error = np.subtract(a, g, out=None if a is self.actual else a)
            np.abs(error, out=error)
            scale = np.abs(g, out=None if g is self.golden else g)
        scale += ERROR_FLOOR
        error /= scale
        return error

    @cached_property
    def finite(self) -> Tensor:
        finite: Tensor = np.isfinite(self.a) & np.isfinite(self.g)
        return finite

    @cached_property
    def differs(self) -> Tensor:
        """Where any bit differs. All NaNs are equal, as sign and payload vary between machines."""
        if self.kind == "complex":
            return _greater_part(self._parts.differs)
        differs: Tensor = bits_of(self.actual) != bits_of(self.golden)
        if (bits := format_of(self.actual.dtype).bits) < 8:
            differs = (bits_of(self.actual) ^ bits_of(self.golden)) & (2**bits - 1) != 0
        if self.kind == "float" and differs.any():
            differs &= ~(np.isnan(self.a) & np.isnan(self.g))
        return differs

    @cached_property
    def misplaced(self) -> Tensor:
        """Where one has a NaN or an infinity that the other lacks."""
        if self.kind == "complex":
            return _greater_part(self._parts.misplaced)
        misplaced: Tensor = ~self.finite
        return misplaced & self.differs if misplaced.any() else misplaced

    @cached_property
    def steps(self) -> Tensor:
        """How many values of the format lie between the two (ULP), as uint64."""
        if self.kind == "complex":
            return _greater_part(self._parts.steps)
        first, second = _ranks(self.actual), _ranks(self.golden)
        steps: Tensor = (np.maximum(first, second) - np.minimum(first, second)).view(np.uint64)
        return steps * self.differs if self.kind == "float" else steps

    @cached_property
    def _parts(self) -> "Pair":
        return Pair(parts_of(self.actual).reshape(-1), parts_of(self.golden).reshape(-1))


def read_pairs(
    actual: Source, golden: Source, third: Source | None, parts: Iterable[slice]
) -> Iterator[tuple[int, Pair]]:
    """Each pair, with the position of its first element."""
    for part in parts:
        other = None if third is None else _read(third, part)
        yield part.start, Pair(_read(actual, part), _read(golden, part), other, part.start)


def _read(source: Source, part: slice) -> Tensor:
    if isinstance(source, StoredTensor):
        return source.read(part)
    return source.reshape(-1)[part] if source.flags.c_contiguous else source.flat[part]


def _greater_part(measures: Tensor) -> Tensor:
    return np.maximum(measures[0::2], measures[1::2])


def _ranks(tensor: Tensor) -> Tensor:
    """Numbers the format's values in their order, with both zeros alike."""
    if format_of(tensor.dtype).kind != "float":
        return tensor if tensor.dtype == np.uint64 else tensor.astype(np.int64)
    if tensor.itemsize == 1:
        return _byte_ranks(tensor.dtype).take(bits_of(tensor), mode="wrap")
    signed = tensor.view(f"i{tensor.itemsize}")
    sign = signed >> (8 * tensor.itemsize - 1)
    ranks: Tensor = ((signed & np.iinfo(signed.dtype).max) ^ sign) - sign
    return ranks.astype(np.int64)


@cache
def _byte_ranks(dtype: DType) -> Tensor:
    """The ranks as a table, as HiFloat8's codes are not in the order of their values."""
    return np.unique(code_values(dtype), return_inverse=True)[1].astype(np.int64)
