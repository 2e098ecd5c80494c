"""The vendor's precision standards. Each sees a tensor piece by piece, then gives its verdict."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from dashboard.phrases import Phrase, say
from ops_app.validation.engine.cases import DEFAULT_ATOL, Tolerance
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.formats import NumberFormat
from ops_app.validation.engine.tensors import CHUNK, Tensor, widen


class Verdict(NamedTuple):
    passed: bool
    summary: Phrase
    metrics: dict[str, float]
    limits: dict[str, float]


class Standard(ABC):
    name: ClassVar[str]
    piece_size = CHUNK

    def __init__(
        self, number: NumberFormat, tolerance: Tolerance, precise: Tensor | None = None
    ) -> None:
        self.precise = precise  # the flat golden, before it was rounded to the output's dtype
        self.non_finite = 0  # of the golden
        self.number = number
        self.tolerance = tolerance
        self.misplaced = 0  # NaN or infinity in different places, which always fails

    @abstractmethod
    def add(self, pair: Pair) -> None: ...

    @abstractmethod
    def verdict(self, compared: int) -> Verdict: ...

    @abstractmethod
    def outliers(self, pair: Pair) -> Tensor:
        """A mask of the wrong elements. It may depend on all the pieces added so far."""

    def wrong(self, pair: Pair) -> Tensor:
        return self.outliers(pair) | pair.misplaced

    def errors(self, pair: Pair) -> tuple[Tensor, Tensor] | None:
        """Each element's absolute error and the one that it is allowed, if there is such."""
        return None

    def precise_part(self, pair: Pair) -> Tensor:
        return pair.golden if self.precise is None else self.precise[pair.places]

    def finite_part(self, pair: Pair) -> Pair:
        if pair.finite.all():
            return pair
        self.non_finite += int(np.count_nonzero(~np.isfinite(pair.g)))
        self.misplaced += int(np.count_nonzero(pair.misplaced))
        return pair.select(pair.finite)


class StatRelErr(Standard):
    name = "stat_rel_err"
    EXPONENTS = {"float16": -10, "bfloat16": -7, "float8_e4m3fn": -3, "float8_e5m2": -2}

    def __init__(self, number: NumberFormat, tolerance: Tolerance) -> None:
        super().__init__(number, tolerance)
        default = 2.0 ** self.EXPONENTS.get(number.name, -13)
        self.threshold = tolerance.rtol or default
        self.count = 0
        self.total = 0.0
        self.greatest = 0.0

    def add(self, pair: Pair) -> None:
        errors = self._errors(pair)
        greatest = errors.max()
        if not np.isfinite(greatest):  # rare, so only now is it worth looking for NaN
            errors = self._errors(self.finite_part(pair))
            greatest = errors.max(initial=0)
        self.count += errors.size
        self.total += float(np.einsum("i->", errors))  # twice as fast as sum()
        self.greatest = max(self.greatest, float(greatest))

    def verdict(self, compared: int) -> Verdict:
        metrics = {"mean_error": self.total / max(self.count, 1), "max_error": self.greatest}
        limits = {"mean_error": self.threshold, "max_error": 10 * self.threshold}
        summary = say(
            "Relative error: mean {mean} (limit {mean_limit}), greatest {max} (limit {max_limit}).",
            mean=f"{metrics['mean_error']:.3g}",
            mean_limit=f"{limits['mean_error']:.3g}",
            max=f"{metrics['max_error']:.3g}",
            max_limit=f"{limits['max_error']:.3g}",
        )
        return Verdict(all(metrics[key] < limits[key] for key in limits), summary, metrics, limits)

    def outliers(self, pair: Pair) -> Tensor:
        only_the_mean_fails = (
            self.greatest < 10 * self.threshold <= 10 * self.total / (self.count or 1)
        )
        return self._errors(pair) >= self.threshold * (1 if only_the_mean_fails else 10)

    def _errors(self, pair: Pair) -> Tensor:
        if self.tolerance.atol == DEFAULT_ATOL:
            return pair.error
        errors: Tensor = pair.error * (pair.distance > self.tolerance.atol)
        return errors


class Counting(Standard):
    """Passes when no more than a share of the elements are outliers."""

    def __init__(self, number: NumberFormat, tolerance: Tolerance) -> None:
        super().__init__(number, tolerance)
        self.outside = 0

    @property
    def limits(self) -> dict[str, float]:
        return {"ptol": self.tolerance.ptol or 0}

    def add(self, pair: Pair) -> None:
        if pair.differs.any():
            self.outside += int(np.count_nonzero(self.outliers(self.finite_part(pair))))
        elif pair.kind in ("float", "complex"):
            self.non_finite += pair.golden.size - int(np.count_nonzero(np.isfinite(pair.g)))

    def verdict(self, compared: int) -> Verdict:
        allowed = math.floor(round(min(self.limits["ptol"], 1) * compared, 6))
        summary = say(
            "{wrong} of {compared} elements are outside the tolerance; {allowed} may be.",
            wrong=f"{self.outside:,}",
            compared=f"{compared:,}",
            allowed=f"{allowed:,}",
        )
        metrics = {"wrong": self.outside, "wrong_share": self.outside / compared}
        return Verdict(self.outside <= allowed, summary, metrics, self.limits)


class Binary(Counting):
    name = "binary"

    @property
    def limits(self) -> dict[str, float]:
        return {"ptol": 0}

    def outliers(self, pair: Pair) -> Tensor:
        return pair.differs


class Requant(Counting):
    name = "requant"

    @property
    def limits(self) -> dict[str, float]:
        return {"ulp": 1, "ptol": _or(self.tolerance.ptol, 1e-3)}

    def outliers(self, pair: Pair) -> Tensor:
        if self.tolerance.rtol is None:
            return pair.steps > 1
        return (pair.steps > 1) & _not_close(pair, self.tolerance.rtol, self.tolerance.atol)


class Quant(Counting):
    name = "quant"

    def outliers(self, pair: Pair) -> Tensor:
        return (pair.steps if pair.kind == "integer" else pair.distance) > 1


class Close(Counting):
    name = "close"

    @property
    def limits(self) -> dict[str, float]:
        default = 1e-3 if self.number.name in ("float16", "bfloat16", "complex32") else 1e-4
        rtol, ptol = _or(self.tolerance.rtol, default), _or(self.tolerance.ptol, default)
        return {"rtol": rtol, "ptol": ptol, "atol": self.tolerance.atol}

    def outliers(self, pair: Pair) -> Tensor:
        return _not_close(pair, self.limits["rtol"], self.limits["atol"])

    def errors(self, pair: Pair) -> tuple[Tensor, Tensor]:
        return pair.distance, self.limits["atol"] + self.limits["rtol"] * abs(pair.g)


class MixTolerance(Standard):
    name = "mix_tolerance"
    PTOL = 0.01
    LIMITS = {  # rtol, atol, and the cap on any element's absolute error
        "float16": (2**-9, 2**-9, 0.1),
        "bfloat16": (2**-6, 2**-6, 1),
        "float32": (2**-10, 2**-16, 0.01),
        "float8_e4m3fn": (2**-2, 2**-4, 4),
        "float8_e5m2": (2**-1, 2**-3, 8),
    }

    def __init__(self, number: NumberFormat, tolerance: Tolerance, precise: Tensor | None) -> None:
        super().__init__(number, tolerance, precise)
        self.rtol, self.atol, self.cap = self.LIMITS[number.name]
        self.outside = 0
        self.greatest = 0.0

    def add(self, pair: Pair) -> None:
        distance, allowed = self.errors(self.finite_part(pair))
        self.outside += int(np.count_nonzero(distance > allowed))
        self.greatest = max(self.greatest, float(distance.max(initial=0)))

    def verdict(self, compared: int) -> Verdict:
        allowed = math.floor(round(self.PTOL * compared, 6))
        summary = say(
            "{wrong} of {compared} elements are outside the tolerance; {allowed} may be. "
            "The greatest error is {error}; the cap is {cap}.",
            wrong=f"{self.outside:,}",
            compared=f"{compared:,}",
            allowed=f"{allowed:,}",
            error=f"{self.greatest:.3g}",
            cap=f"{self.cap:g}",
        )
        metrics = {"wrong": self.outside, "max_error": self.greatest}
        limits = {"rtol": self.rtol, "atol": self.atol, "ptol": self.PTOL, "max_error": self.cap}
        passed = self.outside <= allowed and self.greatest <= self.cap
        return Verdict(passed, summary, metrics, limits)

    def outliers(self, pair: Pair) -> Tensor:
        distance, allowed = self.errors(pair)
        beyond: Tensor = distance > np.minimum(allowed, self.cap)
        return beyond

    def errors(self, pair: Pair) -> tuple[Tensor, Tensor]:
        golden = widen(self.precise_part(pair))
        return np.abs(pair.a - golden), self.atol + self.rtol * np.abs(golden)


class Cosine(Standard):
    name = "cosine"

    def __init__(self, number: NumberFormat, tolerance: Tolerance) -> None:
        super().__init__(number, tolerance)
        self.slack = _or(tolerance.rtol, 0.01)
        self.products = np.zeros(3)  # a·g, a·a and g·g

    def add(self, pair: Pair) -> None:
        pair = self.finite_part(pair)
        a, g = (values.astype(np.result_type(values, np.float64)) for values in (pair.a, pair.g))
        self.products += [(x.conj() * y).sum().real for x, y in ((a, g), (a, a), (g, g))]

    def verdict(self, compared: int) -> Verdict:
        both, actual, golden = self.products.tolist()
        norms = math.sqrt(actual) * math.sqrt(golden)
        similarity = 1.0 if both == actual == golden else both / norms if norms else 0.0
        least = 1 - self.slack
        summary = say(
            "Cosine similarity is {similarity}; it must be at least {least}.",
            similarity=f"{similarity:.6g}",
            least=f"{least:.6g}",
        )
        return Verdict(similarity >= least, summary, {"cosine": similarity}, {"cosine": least})

    def outliers(self, pair: Pair) -> Tensor:
        # With this error in every element, the similarity would be exactly at its limit.
        return pair.error > math.sqrt(2 * self.slack)


def beyond_allowed(count: int, compared: int, error: float, allowed: float) -> Phrase:
    return say(
        "{count} of {compared} elements are farther off than rounding explains. The worst is off "
        "by {error}, where {allowed} is allowed.",
        count=f"{count:,}",
        compared=f"{compared:,}",
        error=f"{error:.3g}",
        allowed=f"{allowed:.3g}",
    )


def _not_close(pair: Pair, rtol: float, atol: float) -> Tensor:
    beyond: Tensor = pair.distance > atol + rtol * abs(pair.g)
    return beyond


def _or(value: float | None, default: float) -> float:
    return default if value is None else value
