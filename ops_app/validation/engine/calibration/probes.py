"""Calls a reference on widened and slightly changed inputs, and measures how its outputs move."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple, Self, TypeGuard

import numpy as np

from dashboard.files.problems import InputError
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.external.host import Stack
from ops_app.validation.engine.references import Formula, Inputs, Steps
from ops_app.validation.engine.tensors import Tensor, chunks, format_of, widen

LARGE_CASE = 2**19  # elements of inputs and outputs, past which calls are few and one at a time
CACHED_NOISE = 2**13  # elements
SMALL_NUDGE = {8: 2.0**-20, 4: 2.0**-16}  # by the bytes of a float in the widest call that works
WIDE_NUDGE = 2.0**-5  # far enough for float32 to round quite differently
LEAST_JUMP = 2.0**-12  # of an output's mean magnitude
JUMP_OVER_SLOPE = 16


class Budget(NamedTuple):
    slopes: int  # calls that measure the slope
    errors: int  # more pairs of calls that measure the error of float32
    step_pairs: int  # pairs of calls that look for steps, made only if an output would fail


MANY, FEW = Budget(8, 4, 6), Budget(3, 0, 2)


class Nudge(NamedTuple):
    draw: int  # which random noise
    size: float  # relative


class Response(NamedTuple):
    """Flat arrays, for one output."""

    target: Tensor  # its value from the widest inputs
    slope: Tensor  # its RMS change for each unit of relative noise on the inputs
    error: Tensor  # the RMS error of the reference in float32
    ties: Tensor  # where it stands exactly on a step


Outputs = dict[int, Tensor]


def is_widened(tensor: Tensor | None) -> TypeGuard[Tensor]:
    """Formats under 16 bits are left alone, as references take them as codes."""
    if tensor is None:
        return False
    number = format_of(tensor.dtype)
    return number.bits >= {"float": 16, "complex": 64}.get(number.kind, 2**8)


class Probes:
    def __init__(self, formula: Formula, case: Case, inputs: Inputs, item_size: int) -> None:
        self.formula, self.case, self.inputs, self.item_size = formula, case, inputs, item_size
        widened = [_as_floats(each, item_size) if is_widened(each) else each for each in inputs]
        self._precise = _present(formula.evaluate(case, widened))
        tensors = [*(each for each in inputs if each is not None), *self._precise.values()]
        self.budget = FEW if sum(each.size for each in tensors) > LARGE_CASE else MANY
        self._steps: dict[float, dict[int, tuple[Tensor, Tensor, Tensor]]] = {}

    @classmethod
    def of(cls, formula: Formula, case: Case, inputs: Inputs) -> Self | None:
        """In float64, or else float32. None if the reference takes neither, or has no floats."""
        for item_size in SMALL_NUDGE if any(map(is_widened, inputs)) else ():
            with suppress(InputError):
                return cls(formula, case, inputs, item_size)
        return None

    def precise(self, index: int) -> Tensor | None:
        return self._precise.get(index)

    def response(self, index: int) -> Response | None:
        return self._responses.get(index)

    @np.errstate(all="ignore")
    def steps(self, index: int, size: float, slope: Tensor) -> Steps | None:
        """Where noise of that size moves an output much farther than its slope explains."""
        if size not in self._steps:
            self._steps[size] = {}
            with suppress(InputError):
                self._steps[size] = self._ranges(size)
        if index not in self._steps[size]:
            return None
        low, high, travel = self._steps[size][index]
        jumps = np.maximum(high, -low) > JUMP_OVER_SLOPE * size * slope
        return Steps(jumps, low, high, travel) if jumps.any() else None

    @cached_property
    def targets(self) -> Outputs:
        return {index: _as_floats(each, 8).reshape(-1) for index, each in self._precise.items()}

    @cached_property
    def _responses(self) -> dict[int, Response]:
        size, count = SMALL_NUDGE[self.item_size], self.budget.slopes
        small = [Nudge(0, -size), *(Nudge(draw, size) for draw in range(count))]
        wide = [Nudge(draw, WIDE_NUDGE) for draw in range(self.budget.errors)]
        if self.item_size < 8:
            wide = []
        for attempt in (wide, []) if wide else ([],):  # a wide nudge may leave the domain
            with suppress(InputError):
                return self._measure(small, attempt)
        return {}

    def _measure(self, small: list[Nudge], wide: list[Nudge]) -> dict[int, Response]:
        """The first two nudges of `small` are opposites: on a slope, their changes cancel."""
        targets = self.targets
        squares = {index: np.zeros(each.size) for index, each in targets.items()}
        ties: Outputs = {}
        first: Outputs = {}
        centres = {index: each[None] for index, each in targets.items()}
        for start, outputs in self._call([*small, *wide], self.item_size):
            for index, layers in outputs.items():
                if wide:
                    centres[index] = np.concatenate([centres[index], layers[len(small) :]])
                changes = layers[: len(small)]
                changes -= targets[index]
                _finite(changes)
                if start == 0:
                    first[index] = changes[0]
                if start <= 1 < start + len(changes):
                    ties[index] = _ties(first.pop(index), changes[1 - start], targets[index])
                squares[index] += _sum_of_squares(changes[0 if start else 1 :])
        errors = self._float32_errors([Nudge(0, 0), *wide], centres)
        responses = {}
        for index, target in targets.items():
            slope = np.sqrt(squares[index], out=squares[index])
            slope /= small[1].size * (len(small) - 1) ** 0.5
            error = errors[index] if index in errors else np.zeros(target.size)
            number = format_of(self._precise[index].dtype)
            if number.kind == "integer" or number.bits < 32:  # it only ever moves in steps
                ties[index] = slope > 0
                error[:] = 0
            if ties[index].any():
                slope[ties[index]] = error[ties[index]] = 0
            responses[index] = Response(target, slope, error, ties[index])
        return responses

    def _float32_errors(self, nudges: list[Nudge], centres: Outputs) -> Outputs:
        errors = {}
        with suppress(InputError):
            for _, outputs in self._call(nudges, 4) if self.item_size == 8 else ():
                for index, layers in outputs.items():
                    layers -= centres[index]
                    errors[index] = np.sqrt(_sum_of_squares(_finite(layers)) / len(nudges))
        return errors

    def _ranges(self, size: float) -> dict[int, tuple[Tensor, Tensor, Tensor]]:
        """For each real output: its least and greatest change, and its mean absolute change."""
        draws = range(self.budget.step_pairs)
        nudges = [Nudge(draw, sign * size) for draw in draws for sign in (1, -1)]
        ranges = {
            index: (np.zeros(each.size), np.zeros(each.size), np.zeros(each.size, np.float32))
            for index, each in self.targets.items()
            if each.dtype.kind == "f"
        }
        for _, outputs in self._call(nudges, self.item_size):
            for index, (low, high, travel) in ranges.items():
                for change in outputs[index]:
                    change -= self.targets[index]
                    np.minimum(low, _finite(change), out=low)
                    np.maximum(high, change, out=high)
                    travel += np.abs(change, out=change) / len(nudges)
        return ranges

    def _call(self, nudges: list[Nudge], item_size: int) -> Iterator[tuple[int, Outputs]]:
        """Outputs with a row for each nudge, in batches, each with the number of its first."""
        batch = len(nudges) if self.budget is MANY else 1
        for start in range(0, len(nudges), batch):
            some = tuple(nudges[start : start + batch])
            try:
                yield start, self._evaluate(some, item_size, within_range=False)
            except InputError:  # an input may be at the edge of the reference's domain
                yield start, self._evaluate(some, item_size, within_range=True)

    def _evaluate(self, nudges: tuple[Nudge, ...], item_size: int, within_range: bool) -> Outputs:
        layered = [
            Stack(_nudged(each, place, nudges, item_size, within_range))
            if is_widened(each)
            else each
            for place, each in enumerate(self.inputs)
        ]
        outputs = _present(self.formula.evaluate(self.case, layered, len(nudges)))
        sizes = {index: each.size * len(nudges) for index, each in self.targets.items()}
        if sizes != {index: each.size for index, each in outputs.items()}:
            raise InputError("its outputs change shape with its inputs' values")
        return {
            index: _as_floats(each, 8).reshape(len(nudges), self.targets[index].size)
            for index, each in outputs.items()
        }


def _nudged(
    tensor: Tensor, place: int, nudges: tuple[Nudge, ...], item_size: int, within_range: bool
) -> Tensor:
    flat = tensor.reshape(-1)
    layers = np.empty((len(nudges), flat.size), _as_floats(flat[:0], item_size).dtype)
    is_mask = _is_mask(flat)
    for part in chunks(range(flat.size)):
        values = widen(flat[part])
        if is_mask:
            scales = np.ones(1)
        elif flat.size <= CACHED_NOISE:
            scales = _cached_factors(nudges, place, 0, CACHED_NOISE)[:, : flat.size]
        else:
            scales = _factors(nudges, place, part.start, values.size)
        np.multiply(values, scales, out=layers[:, part], casting="same_kind")
    if within_range and flat.size and layers.dtype.kind == "f":
        layers.clip(np.fmin.reduce(widen(flat)), np.fmax.reduce(widen(flat)), out=layers)
    return layers.reshape(len(nudges), *tensor.shape)


def _factors(nudges: tuple[Nudge, ...], place: int, start: int, count: int) -> Tensor:
    """One plus noise whose RMS is about the nudge's size. No element's noise is near zero."""
    factors = np.ones((len(nudges), count))
    for row, (draw, size) in zip(factors, nudges, strict=True):
        if size:
            noise = np.random.default_rng([draw, place, start]).random(count, np.float32) * 2 - 1
            noise += np.copysign(np.float32(0.5), noise)
            row += noise * size
    return factors


_cached_factors = lru_cache(maxsize=32)(_factors)  # drawing costs more than a small case's calls


def _is_mask(flat: Tensor) -> bool:
    """Whether it holds only 0 and 1, which a reference may test for."""
    if flat.size and flat[0] != 0 and flat[0] != 1:
        return False
    return bool(((flat == 0) | (flat == 1)).all())


def _ties(down: Tensor, up: Tensor, target: Tensor) -> Tensor:
    least = LEAST_JUMP * float(_finite(np.abs(target)).sum()) / max(target.size, 1)
    ties = np.empty(target.size, bool)
    for part in chunks(range(target.size)):
        bend = np.abs(down[part] + up[part])
        ties[part] = (bend > least) & (bend > np.abs(down[part] - up[part]) / 2)
    return ties


def _as_floats(tensor: Tensor, item_size: int) -> Tensor:
    is_complex = format_of(tensor.dtype).kind == "complex"
    return tensor.astype(f"c{2 * item_size}" if is_complex else f"f{item_size}", copy=False)


def _present(outputs: Sequence[Tensor | None]) -> Outputs:
    return {index: each for index, each in enumerate(outputs) if each is not None}


def _finite(values: Tensor) -> Tensor:
    """Sets NaN and infinities to zero, in place."""
    if not np.isfinite(values.sum()):
        values[~np.isfinite(values)] = 0
    return values


def _sum_of_squares(rows: Tensor) -> Tensor:
    magnitudes = np.abs(rows) if rows.dtype.kind == "c" else rows
    squares: Tensor = np.einsum("ij,ij->j", magnitudes, magnitudes)
    return _finite(squares)
