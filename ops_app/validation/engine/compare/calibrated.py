"""The default where the reference can be called: each element against its own natural error."""

import math

import numpy as np

from dashboard.phrases import Phrase, say
from ops_app.validation.engine.cases import Tolerance
from ops_app.validation.engine.compare.pairs import Pair
from ops_app.validation.engine.compare.standards import Standard, Verdict, beyond_allowed
from ops_app.validation.engine.formats import NumberFormat
from ops_app.validation.engine.references import Noise, Steps
from ops_app.validation.engine.tensors import Tensor, narrow, spacing, value_range, widen

MAX_RATIO = 6  # of an element's error to its natural error
RMS_RATIO = 0.85
BIAS = 0.1  # in steps of the dtype, away from zero
# At steps, the candidate may move this share of the distance that the probes' larger noise does.
TRAVEL_SHARE = 0.4
TIE_TRAVEL = 3  # a probe leaves a tie half the time, and a candidate may leave every one
MISSED_SHARE = 0.05  # of the crossings of steps: few probes do not find every step
LEAST_ONE_SIDED = 12  # ties, all left in one direction


class Calibrated(Standard):
    name = "calibrated"

    def __init__(
        self, number: NumberFormat, precise: Tensor, noise: Noise, steps: Steps | None = None
    ) -> None:
        super().__init__(number, Tolerance(), precise)
        self.noise, self.steps = noise, steps
        self.ties = np.zeros(0, bool) if noise.ties is None else noise.ties
        self.count = self.beyond = 0
        self.greatest = self.squares = self.lean = self.lean_squares = 0.0
        self.worst = (0.0, 0.0)  # the error and the allowed error where the ratio is greatest
        self.crossings = self.missed = 0
        self.travel = self.allowed_travel = 0.0
        self.left_ties = np.zeros(3, int)  # by one step: in all, upwards, and away from zero
        self.greatest_jump = (
            0.0
            if steps is None
            else float(np.maximum(steps.high, -steps.low).max(where=steps.jumps, initial=0))
        )
        self._marks_from = float(MAX_RATIO)  # these two follow from the verdict
        self._marks_steps = False

    def add(self, pair: Pair) -> None:
        if not pair.finite.all():
            self.non_finite += int(np.count_nonzero(~np.isfinite(pair.g)))
            self.misplaced += int(np.count_nonzero(self._misplaced(pair)))
            pair = pair.select(pair.finite)
        if not pair.actual.size:
            return
        error, natural, step = self._measure(pair)
        counted: Tensor | bool = True
        if self.steps:
            error = self._add_steps(pair, error, natural, step, self.steps)
            counted = ~self.ties[pair.places]
        ratios = np.abs(error) / natural
        place = int(ratios.argmax())
        if ratios[place] > self.greatest:
            self.greatest = float(ratios[place])
            self.worst = float(abs(error[place])), MAX_RATIO * float(natural[place])
        if ratios[place] > MAX_RATIO:
            self.beyond += int(np.count_nonzero(ratios > MAX_RATIO))
        self.count += ratios.size
        self.squares += float(ratios @ ratios)
        if pair.kind != "complex":
            lean = (pair.a - pair.g) * np.sign(pair.g) / (step + self.noise.floor[pair.places])
            if pair.kind == "integer":  # a far index is another element, not another rounding
                counted &= np.abs(lean) <= 1
            lean = np.minimum(np.maximum(lean, -1), 1) * counted
            self.lean += float(lean.sum())
            self.lean_squares += float(lean @ lean)

    def verdict(self, compared: int) -> Verdict:
        count = max(self.count, 1)
        bias = self.lean / count
        scatter = math.sqrt(max(self.lean_squares / count - bias**2, 0))
        metrics = {
            "max_ratio": self.greatest,
            "rms_ratio": math.sqrt(self.squares / count),
            "bias": abs(bias),
        }
        limits = {
            "max_ratio": MAX_RATIO,
            "rms_ratio": RMS_RATIO * (1 + 1.5 / math.sqrt(count)),
            # A few elements may all lean one way by chance, with no scatter to show for it.
            "bias": BIAS + max(3 * scatter / math.sqrt(count), 4 / count),
        }
        if self.steps:
            metrics |= {"travel": self.travel, "missed_steps": self.missed}
            limits |= {
                "travel": self.allowed_travel + self.greatest_jump,
                "missed_steps": math.floor(MISSED_SHARE * self.crossings),
            }
        failed = next((key for key in limits if not metrics[key] <= limits[key]), "")
        left, upwards, outwards = self.left_ties.tolist()
        if not failed and left >= LEAST_ONE_SIDED and {upwards, outwards} & {0, left}:
            failed = "ties"
        self._marks_from = 1 if failed == "rms_ratio" else MAX_RATIO
        self._marks_steps = failed in ("travel", "missed_steps", "ties")
        summary = self._summary(failed, metrics | {"bias": bias}, limits, compared)
        return Verdict(not failed, summary, metrics, limits)

    def wrong(self, pair: Pair) -> Tensor:
        return np.where(pair.finite, self.outliers(pair), self._misplaced(pair))

    def outliers(self, pair: Pair) -> Tensor:
        error, natural, _ = self._measure(pair)
        beyond: Tensor = np.abs(error) > self._marks_from * natural
        if self.steps and not self._marks_steps:
            within, missed = self._at_steps(pair, error, natural, self.steps)
            beyond &= ~(within | missed)
        return beyond

    def errors(self, pair: Pair) -> tuple[Tensor, Tensor] | None:
        if self.noise.measure:
            return None
        error, natural, _ = self._measure(pair)
        allowed = MAX_RATIO * natural
        if self.steps:
            reach = np.where(error < 0, -self.steps.low[pair.places], self.steps.high[pair.places])
            allowed += reach * self.steps.jumps[pair.places]
        return np.abs(error), np.floor(allowed) if pair.kind == "integer" else allowed

    def _measure(self, pair: Pair) -> tuple[Tensor, Tensor, Tensor]:
        """Each element's signed error, its natural error, and the step of the dtype there."""
        precise = self.precise_part(pair)
        target = precise if precise.itemsize >= 8 and pair.kind != "integer" else widen(precise)
        error = pair.a - target
        if pair.kind == "integer":
            error[~pair.differs] = 0
            error[pair.differs & (error == 0) & (pair.actual != precise)] = 1  # past 2^53
            return error, np.full(error.size, 0.1), np.ones(error.size)
        step = spacing(np.abs(pair.g), pair.golden.dtype)
        # A golden that is not the rounded target is the operator's definition, and right too.
        departs = ~(np.abs(pair.g - target) <= step / 2)
        if departs.any():
            own = pair.a - pair.g
            error = np.where(departs & ~(np.abs(error) < np.abs(own)), own, error)
        natural = self.noise.slope[pair.places] * (self.noise.epsilon / 2)
        natural += self.noise.floor[pair.places]
        natural += step / 2
        # In a coarse format, or with no arithmetic, a neighbouring value is no rounding noise.
        if self.number.bits < 16 or not self.noise.epsilon:
            gap = np.maximum(np.abs(error) - step / 2, 0)
            return gap * np.sign(error), natural - step / 2 + step * 2.0**-10, step
        return error, natural, step

    def _misplaced(self, pair: Pair) -> Tensor:
        """Leaves out overflows that a natural error decides, and what the precise value has too."""
        precise = self.precise_part(pair)
        misplaced = pair.misplaced & Pair(pair.actual, narrow(precise, pair.actual.dtype)).differs
        if pair.kind != "float" or not misplaced.any():
            return misplaced
        greatest, target = value_range(pair.golden.dtype)[1], widen(precise).astype(np.float64)
        slope, epsilon = self.noise.slope[pair.places], self.noise.epsilon
        reach = MAX_RATIO * (slope + greatest) * epsilon / 2
        clipped = pair.a.clip(-greatest, greatest)
        is_marginal = (np.abs(np.abs(target) - greatest) <= reach) & (
            abs(clipped - target) <= reach
        )
        return np.asarray(misplaced & ~is_marginal)

    def _at_steps(
        self, pair: Pair, error: Tensor, natural: Tensor, steps: Steps
    ) -> tuple[Tensor, Tensor]:
        """Elements that crossed a step which a probe found, and those that may have crossed one."""
        slack = MAX_RATIO * natural
        low, high = steps.low[pair.places], steps.high[pair.places]
        is_off = np.abs(error) > natural
        within = is_off & steps.jumps[pair.places]
        if pair.kind == "integer":
            is_index = self.number.bits >= 32  # the probes show only some of many tied indices
            within &= (np.abs(error) <= np.maximum(high, -low)) | is_index
        else:
            within &= (low - slack <= error) & (error <= high + slack)
        is_far = np.abs(error) > slack
        return within, is_far & ~within & (np.abs(error) <= self.greatest_jump + slack)

    def _add_steps(
        self, pair: Pair, error: Tensor, natural: Tensor, step: Tensor, steps: Steps
    ) -> Tensor:
        """Judges the elements that crossed a step, and returns the errors of the others."""
        within, missed = self._at_steps(pair, error, natural, steps)
        ties, travel = self.ties[pair.places], steps.travel[pair.places]
        self.crossings += int(np.count_nonzero(within))
        self.missed += int(np.count_nonzero(missed))
        self.travel += float(np.abs(error).sum(where=within | missed))
        shares = np.where(ties, TIE_TRAVEL, TRAVEL_SHARE * steps.jumps[pair.places])
        self.allowed_travel += float(shares @ travel)
        left = within & ties & ((np.abs(error) <= step) | (pair.kind != "integer"))
        upwards, outwards = error[left] > 0, np.abs(pair.a[left]) > np.abs(pair.g[left])
        self.left_ties += [upwards.size, np.count_nonzero(upwards), np.count_nonzero(outwards)]
        return np.where(within | missed, 0, error)

    def _summary(
        self, failed: str, metrics: dict[str, float], limits: dict[str, float], compared: int
    ) -> Phrase:
        if failed == "max_ratio":
            error, allowed = self.worst
            allowed = math.floor(allowed) if self.number.kind == "integer" else allowed
            return beyond_allowed(self.beyond + self.missed, compared, error, allowed)
        if failed == "rms_ratio":
            return say(
                "No element is far off, but the typical error is {ratio} times what rounding "
                "explains; {limit} is allowed. Is a sum or a constant kept in too few bits?",
                ratio=f"{metrics[failed]:.3g}",
                limit=f"{limits[failed]:.2g}",
            )
        if failed == "bias":
            return say(
                "The errors lean one way: on average the values are {bias} steps of the dtype "
                "{direction}; {limit} is allowed.",
                bias=f"{abs(metrics[failed]):.2g}",
                direction=say("too near zero") if metrics[failed] < 0 else say("too far from zero"),
                limit=f"{limits[failed]:.2g}",
            )
        if failed == "ties":
            return say("Values that lie exactly on a step are rounded by another rule.")
        if failed == "missed_steps":
            return say(
                "{count} of {compared} elements differ although no step of the operator is near.",
                count=f"{self.missed:,}",
                compared=f"{compared:,}",
            )
        if failed:
            return say(
                "{count} elements are on the other side of a step: {ratio} times as far as "
                "rounding explains.",
                count=f"{self.crossings + self.missed:,}",
                ratio=f"{metrics[failed] / limits[failed]:.2g}",
            )
        if self.noise.measure:
            return say("Every element is the exact value, rounded, or as good as that.")
        if self.crossings:
            return say(
                "Within the natural error. {count} elements lie on a step or a tie, where either "
                "side is right.",
                count=f"{self.crossings + self.missed:,}",
            )
        return say(
            "Within the natural error: no element uses more than {share} of what it is allowed.",
            share=f"{self.greatest / MAX_RATIO:.0%}",
        )
