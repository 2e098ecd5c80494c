"""The standard that compares a candidate's error with a third implementation's."""

import math
from dataclasses import dataclass

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.cases import Tolerance
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.compare.standards import Standard, Verdict
from ops_app.validation.engine.formats import NumberFormat
from ops_app.validation.engine.tensors import Tensor

LEVELS = {"L0": (10, 2, 2), "L1": (5, 1.5, 1.5), "L2": (2, 1.2, 1.2)}
RATIOS = ("max_ratio", "mean_ratio", "rms_ratio", "small_value_ratio")
SMALL_VALUE_RATIO = 2
# (small, atol): where a golden is below `small`, only differences over `atol` are counted.
SMALL_VALUES = {
    "float16": (2**-11, 2**-16),
    "bfloat16": (2**-8, 2**-16),
    "float32": (2**-14, 2**-30),
}


@dataclass
class Errors:
    """One implementation's errors against the golden."""

    small: float
    small_atol: float
    count: int = 0
    greatest: float = 0
    total: float = 0
    squares: float = 0
    small_wrong: int = 0

    def add(self, pair: Pair) -> None:
        large = np.abs(pair.g) >= self.small
        errors = pair.error[large].astype(np.float64)
        self.count += errors.size
        self.greatest = max(self.greatest, float(errors.max(initial=0)))
        self.total += float(errors.sum())
        self.squares += float(np.square(pair.distance[large], dtype=np.float64).sum())
        self.small_wrong += int(np.count_nonzero(pair.distance[~large] > self.small_atol))

    def measures(self) -> tuple[float, float, float, int]:
        count = self.count or 1
        return self.greatest, self.total / count, math.sqrt(self.squares / count), self.small_wrong


class CrossCheck(Standard):
    name = "cross_check"

    def __init__(
        self, number: NumberFormat, tolerance: Tolerance, level: str, precise: Tensor | None
    ) -> None:
        super().__init__(number, tolerance, precise)
        self.limits = dict(zip(RATIOS, (*LEVELS[level], SMALL_VALUE_RATIO), strict=True))
        self.own = Errors(*SMALL_VALUES[number.name])
        self.other = Errors(*SMALL_VALUES[number.name])

    def add(self, pair: Pair) -> None:
        if pair.third is None:
            raise InputError(say("cross_check needs the output of a third implementation"))
        pair = self.finite_part(pair)
        golden = self.precise_part(pair)
        other = Pair(np.asarray(pair.third), golden)
        self.own.add(Pair(pair.actual, golden))
        self.other.add(other.select(other.finite))

    def verdict(self, compared: int) -> Verdict:
        # Without floors, an almost exact third implementation would fail every candidate.
        floors = (self.own.small,) * 3 + (1,)
        rows = zip(RATIOS, self.own.measures(), self.other.measures(), floors, strict=True)
        ratios = {name: own / max(other, floor) for name, own, other, floor in rows}
        summary = say(
            "The greatest, mean, RMS and small-value errors are {ratios} times the third "
            "implementation's; the limits are {limits}.",
            ratios=", ".join(f"{ratio:.3g}" for ratio in ratios.values()),
            limits=", ".join(f"{limit:g}" for limit in self.limits.values()),
        )
        passed = all(ratios[name] <= limit for name, limit in self.limits.items())
        return Verdict(passed, summary, ratios, self.limits)

    def outliers(self, pair: Pair) -> Tensor:
        beyond = pair.error > max(self.other.greatest, self.own.small)
        outliers: Tensor = beyond & (pair.distance > self.own.small_atol)
        return outliers
