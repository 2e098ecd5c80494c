"""Fits a model's coefficients to measured times, and judges the fit on rows it never saw."""

from collections.abc import Sequence
from operator import itemgetter

import msgspec
import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import Model
from tiling_app.engine.program import Flags, Floats, Program
from tiling_app.engine.studies.answers import Coefficient, Errors, Fit
from tiling_app.engine.studies.coefficients import free_coefficients, with_coefficients
from tiling_app.engine.studies.measurements import Measurement
from tiling_app.engine.yaml_writer import write_yaml

HELD_BACK = 0.25
STARTS = 6
MAX_STEPS = 60
OUTLIER = 0.05  # a row that is further off than this share counts for less
FIRST_PULL = 0.01  # toward the model's own values, which settles what the rows leave open
LEAST_PULL = 1e-4
DEVIATIONS_PER_MEDIAN = 1.48  # of the absolute value of normal noise
MAX_LOG_FACTOR = 12.0
FAR_OFF = 50.0  # the residual of a prediction that is not above 0


def calibrate(
    model: Model, rows: Sequence[Measurement], seed: int = 0, progress: Progress = no_progress
) -> Fit:
    random = np.random.default_rng(seed)
    is_held = _hold_back(rows, random)
    model, scale = with_coefficients(model)
    every = _Predictor(model, rows)
    before = every(model.coefficients)
    if len(bad := np.flatnonzero(~(before > 0))):
        line = rows[bad[0]].line
        raise InputError(say("the model gives the row on line {line} no cost above 0", line=line))
    factor = float(np.median((every.times / before)[~is_held]))
    start = {name: model.coefficients[name] for name in free_coefficients(model)}
    start[scale] = model.coefficients[scale] * factor

    fitting = _Predictor(model, [row for row, held in zip(rows, is_held, strict=True) if not held])
    values = _fit(fitting, start, scale, random, progress)
    fitted = msgspec.structs.replace(model, coefficients=model.coefficients | values)
    after = every(values)
    if not np.isfinite(after).all():
        raise InputError(
            say("the fitted model has no cost for some held-back rows: add measurements")
        )
    coefficients = {
        name: Coefficient(model.coefficients[name], value, fitting.depends_on(values, name))
        for name, value in values.items()
    }
    errors = (
        _errors(predicted[part], every.times[part])
        for part in (~is_held, is_held)
        for predicted in (before * factor, after)
    )
    return Fit(write_yaml(fitted), coefficients, after.tolist(), is_held.tolist(), *errors)


def _hold_back(rows: Sequence[Measurement], random: np.random.Generator) -> Flags:
    """Repeats of one shape and tiling stay together, or the held-back rows would not be new."""
    distinct = sorted({row.sizes for row in rows})
    chosen = random.permutation(len(distinct))[: round(len(distinct) * HELD_BACK)]
    held = {distinct[at] for at in chosen}
    return np.array([row.sizes in held for row in rows])


class _Predictor:
    def __init__(self, model: Model, rows: Sequence[Measurement]) -> None:
        self.pipes = Program(list(model.pipes.values()))
        self.times = np.array([row.time for row in rows])
        columns = np.array([row.sizes for row in rows], dtype=np.float64).T
        sizes = dict(zip((*model.shape_names, *model.searched_names), columns, strict=True))
        self.known = fixed_values(model) | sizes

    def __call__(self, coefficients: dict[str, float]) -> Floats:
        costs: Floats = self.pipes.table(self.known | coefficients, len(self.times)).max(axis=0)
        return costs

    def depends_on(self, values: dict[str, float], name: str) -> bool:
        nudged = values | {name: values[name] * 1.01 or 0.01}
        return not np.allclose(self(nudged), self(values), rtol=1e-6, atol=0)


def _fit(
    predict: _Predictor,
    start: dict[str, float],
    scale: str,
    random: np.random.Generator,
    progress: Progress,
) -> dict[str, float]:
    """Least squares on the log of predicted over measured. A coefficient keeps its sign."""
    from scipy.optimize import least_squares  # slow to import

    origin = np.array(list(start.values()))
    # The unit of time is the user's to choose, so nothing holds that factor back.
    is_pulled = np.array([name != scale for name in start])

    def values(moves: Floats) -> dict[str, float]:
        moved = np.where(origin == 0, np.sinh(moves), origin * np.exp(moves))
        return dict(zip(start, moved.tolist(), strict=True))

    def misses(moves: Floats) -> Floats:
        with np.errstate(all="ignore"):
            logs = np.log(predict(values(moves)) / predict.times)
        return np.where(np.isfinite(logs), logs, FAR_OFF)

    def descend(first: Floats, pull: float, done: int) -> tuple[float, Floats]:
        def residuals(moves: Floats) -> Floats:
            progress(done, STARTS + 1)
            return np.concatenate([misses(moves), pull * is_pulled * moves])

        bounds = (-MAX_LOG_FACTOR, MAX_LOG_FACTOR)
        found = least_squares(
            residuals, first, bounds=bounds, loss="soft_l1", f_scale=OUTLIER, max_nfev=MAX_STEPS
        )
        return found.cost, found.x

    # The cost is a maximum, so a pipe that is never the largest has no slope: start in many places.
    firsts = [np.zeros(len(origin)), *random.normal(size=(STARTS - 1, len(origin)))]
    descents = (descend(first, FIRST_PULL, done) for done, first in enumerate(firsts))
    moves = min(descents, key=itemgetter(0))[1]
    # The noisier the times, the less they may move a coefficient from the model's own value.
    noise = DEVIATIONS_PER_MEDIAN * float(np.median(np.abs(misses(moves))))
    moves = descend(moves, max(noise, LEAST_PULL), STARTS)[1]
    return {name: float(f"{value:.6g}") for name, value in values(moves).items()}


def _errors(predicted: Floats, measured: Floats) -> Errors:
    shares = np.abs(predicted / measured - 1)
    return Errors(float(shares.mean()), float(shares.max()))
