"""The costliest repeated runs of aten operators that no rule covers.

Candidates come from an evenly spread sample, so their search costs the same for any trace.
Their counts and times are then measured on all of it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rules_app.advisor.engine.report import Uncovered
from rules_app.advisor.engine.scanner import Scanner
from rules_app.advisor.engine.weighing import Weighing
from rules_app.engine.matching import Matcher, Spans
from rules_app.engine.patterns import NAME, Step
from traces_app.engine.details import BACKWARD
from traces_app.engine.operators import SYNCHRONISING_NAMES, VIEW_NAMES
from traces_app.engine.sections import OPERATOR_SECTION
from traces_app.engine.spans import Integers, Mask, leftmost_disjoint, positions

MAX_LENGTH = 8
MAX_LISTED = 10
MIN_REPEATS = 3
STRETCH = 2048  # operators
SAMPLED_STRETCHES = 32


class _Windows(NamedTuple):
    """Every sequence of `length` operators in the sample, indexed by where it starts."""

    length: int
    kinds: Integers  # a number that is equal for sequences of the same names
    shares: np.ndarray  # the fraction that does not overlap the previous one of its kind


def find_uncovered(scanner: Scanner, weighing: Weighing) -> tuple[Uncovered, ...]:
    """Skips autograd's operators, and all that is advised or that `scanner` has matched so far.

    A sequence starts and ends with an operator that is not a view.
    No operator counts for two sequences.
    """
    names = scanner.trace.names
    taken = len(names)  # replaces the name of each operator that no sequence may include
    is_usable = [NAME.fullmatch(name) and name not in SYNCHRONISING_NAMES for name in names]
    usable = np.array([number if ok else taken for number, ok in enumerate(is_usable)], "i")
    codes = {
        at: usable[track.names]
        for at, (_, track) in enumerate(scanner.tracks)
        if track.section == OPERATOR_SECTION
    }
    if not codes:
        return ()
    for at, spans in _covered(scanner):
        codes[at][positions(*spans)] = taken
    for at, members in weighing.covered():
        codes[at][members] = taken
    for at, thread in weighing.threads.items():
        codes[at][thread.phases == BACKWARD] = taken
    is_view = np.array([*(name in VIEW_NAMES for name in names), False])

    matchers = {at: Matcher(its_codes, scanner.numbers) for at, its_codes in codes.items()}
    found = []
    for numbers in _costliest(*_sample(scanner, codes, taken), taken, is_view):
        sequence = tuple(names[number] for number in numbers)
        steps = [Step((name,)) for name in sequence]
        matches = {at: s for at, m in matchers.items() if len((s := m.find(steps)).starts)}
        if (cost := scanner.cost(matches)).count >= MIN_REPEATS:
            sites = scanner.by_site(matches)
            found.append(Uncovered(sequence, cost, sites[0].site if sites else None))
            for at, spans in matches.items():
                codes[at][positions(*spans)] = taken
    return tuple(sorted(found, key=lambda uncovered: -uncovered.cost.host))


def _covered(scanner: Scanner) -> Iterator[tuple[int, Spans]]:
    """Operators that matched, and those that ran inside a match such as an optimizer's step."""
    for matches in scanner.scanned.values():
        for at, spans in matches.items():
            if inside := scanner.operators_during(at, spans):
                yield inside


def _sample(scanner: Scanner, codes: dict[int, Integers], taken: int) -> tuple[Integers, Integers]:
    """Names and host times, with `taken` after each stretch."""
    stretches = [(at, first) for at in codes for first in range(0, len(codes[at]), STRETCH)]
    stride = -(-sum(map(len, codes.values())) // (STRETCH * SAMPLED_STRETCHES))
    names, times = [], []
    for at, first in stretches[:: max(stride, 1)]:
        names += [codes[at][first : first + STRETCH], np.array([taken])]
        times += [scanner.tracks[at][1].host[first : first + STRETCH], np.array([0])]
    return np.concatenate(names), np.concatenate(times)


def _costliest(codes: Integers, times: Integers, taken: int, is_view: Mask) -> Iterator[list[int]]:
    """Picks the costliest sequence, takes its operators out, and picks again."""
    lengths = list(_windows(codes, taken))
    is_taken = codes == taken
    spent = np.append(0, np.cumsum(times))
    for _ in range(MAX_LISTED):
        taken_before = np.append(0, np.cumsum(is_taken))
        best_cost, best_length, best_starts = 0.0, 0, np.zeros(0, np.int64)
        for length, kinds, shares in lengths:
            free = np.flatnonzero(taken_before[length:] == taken_before[:-length])
            free = free[~is_view[codes[free]] & ~is_view[codes[free + length - 1]]]
            costs = np.bincount(kinds[free], shares[free] * (spent[free + length] - spent[free]))
            costs[np.bincount(kinds[free], shares[free]) < MIN_REPEATS] = 0
            if costs.max(initial=0) > best_cost:
                best_cost, best_length = costs.max(), length
                best_starts = free[kinds[free] == costs.argmax()]
        if not best_length:
            return
        starts = best_starts[leftmost_disjoint(best_starts, np.full_like(best_starts, best_length))]
        is_taken[positions(starts, starts + best_length)] = True
        yield codes[starts[0] : starts[0] + best_length].tolist()


def _windows(codes: Integers, taken: int) -> Iterator[_Windows]:
    kinds = codes
    for length in range(2, min(MAX_LENGTH, len(codes)) + 1):
        keys = kinds[:-1].astype(np.int64) * (taken + 1) + codes[length - 1 :]
        keys = keys.astype(np.min_scalar_type(keys.max()))  # NumPy sorts 16 bits in linear time
        order = np.argsort(keys, kind="stable")
        is_new = np.append(True, keys[order[1:]] != keys[order[:-1]])
        kinds, shares = np.empty_like(order), np.empty(len(order))
        kinds[order] = np.cumsum(is_new) - 1
        shares[order] = np.where(is_new, 1, np.diff(order, prepend=0).clip(max=length) / length)
        yield _Windows(length, kinds, shares)
