"""Makes a failing case small: the least shapes that a search finds on which it still fails."""

import math
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import NamedTuple

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.names import unused_name
from dashboard.phrases import join, say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.case_files import MAX_NAME_LENGTH
from ops_app.validation.engine.cases import Case, Output
from ops_app.validation.engine.formats import Shape
from ops_app.validation.engine.results import CaseResult

MAX_TRIALS = 300
SEEDS_TRIED = 4
MAX_PAIRS = 15

Axis = tuple[int, int]  # the index of an input, and of one of its axes


class Shrunk(NamedTuple):
    case: Case
    result: CaseResult
    trials: int


class OutOfTrials(Exception):  # noqa: N818 - it ends the search, and is no error
    pass


def shrunk_name(case: Case, taken: Container[str]) -> str:
    room_for_the_ending = 16
    return unused_name(f"{case.name[: MAX_NAME_LENGTH - room_for_the_ending]}_shrunk", taken)


def shrink(
    case: Case, name: str, check: Callable[[Case], CaseResult], progress: Progress = no_progress
) -> Shrunk:
    """A trial counts only if it fails: one whose shapes the operator refuses is an error.

    Inputs are drawn from a case's name and seed, so every trial already has the new `name`.
    """
    search = Search(check, progress)
    # The reference says what shapes the outputs have.
    outputs = tuple(replace(each, shape_varies=True, ori_shape=None) for each in case.outputs)
    start = replace(case, name=name, outputs=outputs, remark=f"Shrunk from {case.name}")
    seeds = range(case.seed, case.seed + SEEDS_TRIED)
    if not any(search.fails(replace(start, seed=seed)) for seed in seeds):
        cause = say("{case} does not fail on new inputs, so it cannot be shrunk", case=case.name)
        raise InputError(join("\n", (cause, *search.last.explain())))
    with suppress(OutOfTrials):
        while any([search.reduce(axes) for axes in _linked_axes(search.best)]):  # noqa: C419 - try all
            pass
    if search.best.inputs == case.inputs:
        raise InputError(say("{case} fails on no smaller shapes", case=case.name))
    shapes = {each.index: each.shape for each in search.failure.outputs if each.dtype}
    found = (_with_shape(each, shapes.get(index)) for index, each in enumerate(case.outputs))
    return Shrunk(replace(search.best, outputs=tuple(found)), search.failure, len(search.tried))


class Search:
    best: Case  # the smallest that has failed
    failure: CaseResult  # its result
    last: CaseResult

    def __init__(self, check: Callable[[Case], CaseResult], progress: Progress) -> None:
        self.check, self.progress = check, progress
        self.tried: set[object] = set()

    def fails(self, case: Case) -> bool:
        key = case.seed, *(each.shape for each in case.inputs)
        if key in self.tried:
            return False
        if len(self.tried) == MAX_TRIALS:
            raise OutOfTrials
        self.tried.add(key)
        self.progress(0, 0, case.name)
        self.last = self.check(case)
        if self.last.status == "failed":
            self.best, self.failure = case, self.last
        return self.last.status == "failed"

    def reduce(self, axes: list[Axis]) -> bool:
        """Scales the axes together. Small sizes come first, as they are also the quickest."""
        start = self.best
        size = math.gcd(*(_shape(start, index)[axis] for index, axis in axes))
        passes = 0
        for fails in _sizes_below(size):
            if self.fails(_scaled(start, axes, size, fails)):
                break
            passes = fails
        else:
            fails = size
        while fails - passes > 1:
            middle = (passes + fails) // 2
            if self.fails(_scaled(start, axes, size, middle)):
                fails = middle
            else:
                passes = middle
        return fails < size


def _sizes_below(size: int) -> list[int]:
    """Powers of two, which suit blocks, and each plus one, which leaves a tail."""
    powers = [2**exponent for exponent in range(size.bit_length())]
    return sorted({each for power in powers for each in (power, power + 1) if each < size})


def _linked_axes(case: Case) -> Iterator[list[Axis]]:
    """Sets of axes that the operator may require to agree, the likeliest first."""
    shapes = [each.shape or () for each in case.inputs]
    sizes = {(n, axis): size for n, shape in enumerate(shapes) for axis, size in enumerate(shape)}
    for size in sorted({size for size in sizes.values() if size > 1}, reverse=True):
        equal = [axis for axis in sizes if sizes[axis] == size]
        yield equal
        for place in sorted({axis - len(shapes[n]) for n, axis in equal}):  # as in broadcasting
            yield [(n, axis) for n, axis in equal if axis - len(shapes[n]) == place]
        yield from ([axis] for axis in equal)
        yield from map(list, islice(combinations(equal, 2), MAX_PAIRS))  # as K in a matmul
        yield [axis for axis in sizes if sizes[axis] in (size, 2 * size)]  # as in a GLU


def _shape(case: Case, index: int) -> Shape:
    return case.inputs[index].shape or ()


def _scaled(case: Case, axes: list[Axis], old: int, new: int) -> Case:
    """An attribute that repeats the end of a shape, as `normalized_shape` does, follows it."""
    inputs, attributes = list(case.inputs), dict(case.attributes)
    for index in {index for index, _axis in axes}:
        before = _shape(case, index)
        after = tuple(
            size // old * new if (index, axis) in axes else size for axis, size in enumerate(before)
        )
        inputs[index] = replace(inputs[index], shape=after, ori_shape=None)
        for name, value in case.attributes.items():
            sizes = tuple(value) if isinstance(value, list | tuple) else ()
            if sizes and "shape" in name.lower() and sizes == before[-len(sizes) :]:
                attributes[name] = list(after[-len(sizes) :])
    return replace(case, inputs=tuple(inputs), attributes=attributes)


def _with_shape(stated: Output, found: Shape | None) -> Output:
    if stated.shape is None or stated.shape_varies:
        return stated
    if found is None:
        return replace(stated, shape_varies=True, ori_shape=None)
    return replace(stated, shape=found, ori_shape=None)
