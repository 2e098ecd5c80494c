"""Fits a model's coefficients to measured times, and judges the fit on rows it never saw."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from tiling_app.engine.chips import CLOCK, Chip
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import Model
from tiling_app.engine.program import Flags, Floats, Program
from tiling_app.engine.studies.answers import Coefficient, Errors, Fit
from tiling_app.engine.studies.coefficients import fittable, free_coefficients, scaled, unscaled
from tiling_app.engine.studies.measurements import MICROSECONDS, Measurement, Measurements
from tiling_app.engine.yaml_writer import write_yaml

MAX_MISMATCH = 20.0  # a model that is off by a larger factor is taken to be in another unit
HELD_BACK = 0.25
STARTS = 6
MAX_STEPS = 60
OUTLIER = 0.05  # a row that is further off than this share counts for less
FIRST_PULL = 0.01  # the weight that holds coefficients near the model's own values
LEAST_PULL = 1e-4
DEVIATIONS_PER_MEDIAN = 1.48  # turns the median absolute error into a standard deviation
MAX_LOG_FACTOR = 12.0
FAR_OFF = 50.0  # the residual of a prediction that is not above 0


def find_time_scale(model: Model, measured: Measurements, chip: Chip, given: float | None) -> float:
    """The time that one unit of cost stands for.

    It is never fitted: times show only the slowest pipe, so they cannot tell a slower pipe from a
    longer unit, and a wrong unit would distort all the other pipes.
    """
    model, earlier = unscaled(model)
    costs = _Predictor(model, measured.rows).checked_costs()
    if given is not None:
        if not 0 < given < math.inf:
            raise InputError(say("the time scale must be a number above 0"))
        return given
    scales = [earlier]
    if model.unit == "us" and measured.unit:
        per_unit = MICROSECONDS.get(measured.unit) or 1 / chip.rates.get(CLOCK, math.nan)
        scales.insert(0, 1 / per_unit)
    elif measured.unit == "cycles":
        scales.insert(0, 1.0)
    elif measured.unit and CLOCK in chip.rates:
        scales.insert(0, 1 / (chip.rates[CLOCK] * MICROSECONDS[measured.unit]))
    ratio = float(np.median([row.time for row in measured.rows] / costs))
    for scale in scales:
        if scale / MAX_MISMATCH <= ratio <= scale * MAX_MISMATCH:
            return scale
    cause = say(
        "the times are about {ratio:.3g} times the model's costs, so their units differ. If the "
        "costs are cycles, put the unit in the column's name, as in time_us; or give a time scale",
        ratio=ratio,
    )
    raise InputError(cause)


def calibrate(
    model: Model,
    rows: Sequence[Measurement],
    scale: float = 1.0,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Fit:
    random = np.random.default_rng(seed)
    is_held = _hold_back(rows, random)
    model, earlier_scale = unscaled(model)
    model = fittable(model)
    free = free_coefficients(model)
    model, scale_name = scaled(model, scale)
    every = _Predictor(model, rows)
    before = every.checked_costs()

    fitted_rows = [row for row, held in zip(rows, is_held, strict=True) if not held]
    fitter = _Fitter(model, free, fitted_rows, progress)
    moves = fitter.fit(random)
    values = {
        name: float(f"{value:.6g}") if move else value
        for (name, value), move in zip(fitter.values(moves).items(), moves, strict=True)
    }
    after = every(values)
    if not np.isfinite(after).all():
        raise InputError(
            say("the fitted model has no cost for some held-back rows: add measurements")
        )
    coefficients = {scale_name: Coefficient(earlier_scale, scale, True)} | {
        name: Coefficient(model.coefficients[name], values[name], *evidence)
        for name, evidence in zip(free, fitter.evidence(moves), strict=True)
    }
    errors = (
        _errors(predicted[part], every.times[part])
        for part in (~is_held, is_held)
        for predicted in (before, after)
    )
    unit = model.unit if scale == 1 else ""  # the costs are now in the unit of the times
    fitted = msgspec.structs.replace(model, coefficients=model.coefficients | values, unit=unit)
    return Fit(write_yaml(fitted), coefficients, after.tolist(), is_held.tolist(), *errors)


def _hold_back(rows: Sequence[Measurement], random: np.random.Generator) -> Flags:
    """Repeats of one shape and tiling stay together, or the held-back rows would not be new."""
    distinct = sorted({row.sizes for row in rows})
    chosen = random.permutation(len(distinct))[: round(len(distinct) * HELD_BACK)]
    held = {distinct[at] for at in chosen}
    return np.array([row.sizes in held for row in rows])


def _errors(predicted: Floats, measured: Floats) -> Errors:
    shares = np.abs(predicted / measured - 1)
    return Errors(float(shares.mean()), float(shares.max()))


class _Predictor:
    def __init__(self, model: Model, rows: Sequence[Measurement]) -> None:
        self.rows = rows
        self.pipes = Program(list(model.pipes.values()))
        self.times = np.array([row.time for row in rows])
        columns = np.array([row.sizes for row in rows], dtype=np.float64).T
        sizes = dict(zip((*model.shape_names, *model.searched_names), columns, strict=True))
        self.known = fixed_values(model) | sizes

    def __call__(self, coefficients: dict[str, float]) -> Floats:
        costs: Floats = self.pipes.table(self.known | coefficients, len(self.times)).max(axis=0)
        return costs

    def checked_costs(self) -> Floats:
        """With the model's own coefficients."""
        costs = self({})
        if len(bad := np.flatnonzero(~(costs > 0))):
            line = self.rows[bad[0]].line
            raise InputError(
                say("the model gives the row on line {line} no cost above 0", line=line)
            )
        return costs


class _Minimum(NamedTuple):
    loss: float
    moves: Floats


class _Fitter:
    """Least squares on the log of predicted over measured.

    It works on moves: the log of the factor by which each coefficient changes. So a move of 0
    leaves a coefficient as it is, and none changes its sign.
    """

    def __init__(
        self, model: Model, names: list[str], rows: Sequence[Measurement], progress: Progress
    ) -> None:
        self.names = names
        self.origin = np.array([model.coefficients[name] for name in names])
        self.uses = np.array([[n in cost.symbols for n in names] for cost in model.pipes.values()])
        self.predict = _Predictor(model, rows)
        self.progress = progress
        self.descents = 0

    def values(self, moves: Floats) -> dict[str, float]:
        moved = np.where(self.origin == 0, np.sinh(moves), self.origin * np.exp(moves))
        return dict(zip(self.names, moved.tolist(), strict=True))

    def misses(self, moves: Floats) -> Floats:
        with np.errstate(all="ignore"):
            logs = np.log(self.predict(self.values(moves)) / self.predict.times)
        return np.where(np.isfinite(logs), logs, FAR_OFF)

    def fit(self, random: np.random.Generator) -> Floats:
        # A pipe that is never the slowest has no gradient, so start from several places.
        is_free = np.ones(len(self.names), dtype=bool)
        starts = [np.zeros(len(is_free)), *random.normal(size=(STARTS - 1, len(is_free)))]
        minima = (self.descend(start, is_free, FIRST_PULL) for start in starts)
        moves = min(minima, key=attrgetter("loss")).moves
        # The noisier the times, the less they may move a coefficient.
        noise = max(DEVIATIONS_PER_MEDIAN * np.median(np.abs(self.misses(moves))), LEAST_PULL)
        best = self.descend(moves, is_free, noise)
        # Put each pipe's own coefficients back, unless the rows then fit worse than chance
        # explains (the Bayesian information criterion). Otherwise an idle pipe soaks up noise.
        chance = noise**2 * math.log(len(self.predict.times)) / 2
        for is_own in self.uses & (self.uses.sum(axis=0) == 1):
            if is_own.any():
                without = self.descend(best.moves, is_free & ~is_own, noise)
                if without.loss <= best.loss + chance * is_own.sum():
                    best, is_free = without, is_free & ~is_own
        return best.moves

    def descend(self, start: Floats, is_free: Flags, pull: float) -> _Minimum:
        from scipy.optimize import least_squares  # slow to import

        moves = np.zeros(len(start))
        self.descents += 1

        def residuals(free_moves: Floats) -> Floats:
            self.progress(self.descents - 1, STARTS + 1 + len(self.uses))
            moves[is_free] = free_moves
            return np.concatenate([self.misses(moves), pull * free_moves])

        found = start[is_free]
        if is_free.any():
            bounds = (-MAX_LOG_FACTOR, MAX_LOG_FACTOR)
            found = least_squares(
                residuals, found, bounds=bounds, loss="soft_l1", f_scale=OUTLIER, max_nfev=MAX_STEPS
            ).x
        soft_l1 = OUTLIER**2 * (np.hypot(1, residuals(found) / OUTLIER) - 1)
        return _Minimum(float(soft_l1.sum()), moves)

    def evidence(self, moves: Floats) -> list[tuple[bool, bool]]:
        """For each coefficient: whether any row depends on it, and whether others could stand in.

        They could if its column of the Jacobian is a combination of theirs.
        """
        steps = 1e-5 * np.eye(len(moves))
        slopes = np.array([self.misses(moves + s) - self.misses(moves - s) for s in steps]).T / 2e-5
        is_informed = np.abs(slopes).max(axis=0) > 1e-4
        determined_share = np.diag(np.linalg.pinv(slopes, 1e-7) @ slopes)
        is_confounded = is_informed & (determined_share < 1 - 1e-4)
        return list(zip(is_informed.tolist(), is_confounded.tolist(), strict=True))
