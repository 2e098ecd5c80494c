"""Finds a pattern in a run of operators: leftmost first, greedy, with backtracking.

It gives a backtracking matcher's result without backtracking. From the last step to the first, it
computes for every position where the greedy match of the remaining steps would end. That takes a
few array passes for each step, whatever the pattern and the operators are.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rules_app.engine.patterns import Step
from traces_app.engine.spans import Integers, Mask, leftmost_disjoint, positions, union

BLOCK = 1 << 18
NO_MATCH = -1


class Spans(NamedTuple):
    """Positions in a run of operators: sorted, disjoint and half-open."""

    starts: Integers
    ends: Integers


NO_SPANS = Spans(np.zeros(0, np.int64), np.zeros(0, np.int64))


def find_matches(steps: Sequence[Step], names: Sequence[str]) -> list[tuple[int, int]]:
    """Each match as the slice `names[start:end]`."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    codes = np.array([numbers[name] for name in names], np.int32)
    starts, ends = Matcher(codes, numbers).find(steps)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


class Matcher:
    def __init__(self, codes: Integers, numbers: Mapping[str, int]) -> None:
        """`codes` holds each operator's name as its number in `numbers`."""
        self.codes = codes
        self.numbers = numbers
        counts = np.zeros(codes.max(initial=0) + 1, np.int64)
        np.add.at(counts, codes, 1)  # bincount would first copy all codes to 64 bits
        self.counts = {code: int(counts[code]) for code in np.flatnonzero(counts).tolist()}

    def find(self, steps: Sequence[Step]) -> Spans:
        required = [at for at, step in enumerate(steps) if step.least and step.names]
        anchor = min(required, key=lambda at: self._frequency(steps[at]), default=None)
        if not len(self.codes) or (anchor is not None and not self._frequency(steps[anchor])):
            return NO_SPANS
        longest = sum(step.most for step in steps)
        found = []
        resume_at = 0
        for first in range(0, len(self.codes), BLOCK):
            first, last = max(first, resume_at), first + BLOCK
            starts, ends = self._candidates(steps, anchor, self.codes[first : last + longest])
            kept = leftmost_disjoint(starts, ends - starts) & (starts < last - first)
            found.append((starts[kept] + first, ends[kept] + first))
            resume_at = found[-1][1].max(initial=resume_at)
        return Spans(*map(np.concatenate, zip(*found, strict=True)))

    def _candidates(
        self, steps: Sequence[Step], anchor: int | None, codes: Integers
    ) -> tuple[Integers, Integers]:
        """The match that starts at each position, if any. They may overlap."""
        if anchor is None:
            places: Integers = np.arange(len(codes))
        else:
            # A match lies within reach of an operator of its rarest step, so look only there.
            # It never spans two such stretches, so they can be laid end to end.
            hits = np.flatnonzero(self._accepts(steps[anchor], codes))
            before = sum(step.most for step in steps[:anchor])
            after = sum(step.most for step in steps[anchor:])
            places = positions(*union((hits - before).clip(0), (hits + after).clip(0, len(codes))))
        ends = self._greedy_ends(steps, codes[places])
        starts = np.flatnonzero(ends > np.arange(len(ends)))
        return places[starts], places[ends[starts] - 1] + 1

    def _greedy_ends(self, steps: Sequence[Step], codes: Integers) -> Integers:
        here = np.arange(len(codes) + 1, dtype=np.int32)
        ends: Integers = here
        for step in reversed(steps):
            accepted = np.append(self._accepts(step, codes), False)
            if step.least == step.most == 1:
                ends = np.where(accepted, np.roll(ends, -1), NO_MATCH)
                continue
            run_end = np.minimum.accumulate(np.where(accepted, len(codes), here)[::-1])[::-1]
            last_viable = np.maximum.accumulate(np.where(ends == NO_MATCH, NO_MATCH, here))
            taken_to = last_viable[np.minimum(run_end, here + step.most)]
            ends = np.where(taken_to >= here + step.least, ends[taken_to], NO_MATCH)
        return ends

    def _accepts(self, step: Step, codes: Integers) -> Mask:
        if not step.names:
            return np.ones(len(codes), np.bool_)
        accepted = np.zeros(len(codes), np.bool_)
        for number in self._present(step):
            accepted |= codes == number
        return accepted

    def _frequency(self, step: Step) -> int:
        return sum(self.counts[number] for number in self._present(step))

    def _present(self, step: Step) -> list[int]:
        numbers = (self.numbers.get(name, -1) for name in step.names)
        return [number for number in numbers if number in self.counts]
