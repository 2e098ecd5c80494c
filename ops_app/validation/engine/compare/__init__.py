"""Compares one output with its golden: a verdict, then a diagnosis, in constant memory."""

import math
import sys
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.validation.engine.cases import Tolerance
from ops_app.validation.engine.compare import standards
from ops_app.validation.engine.compare.calibrated import Calibrated
from ops_app.validation.engine.compare.cross_check import SMALL_VALUES, CrossCheck
from ops_app.validation.engine.compare.evidence import Evidence
from ops_app.validation.engine.compare.pairs import Pair, Source, read_pairs
from ops_app.validation.engine.compare.patterns import find_patterns
from ops_app.validation.engine.compare.scaled import Scaled
from ops_app.validation.engine.compare.standards import MixTolerance, Standard, Verdict
from ops_app.validation.engine.compare.survey import COARSE_GRID, FINE_GRID, Survey
from ops_app.validation.engine.formats import NumberFormat, Shape, shape_text
from ops_app.validation.engine.references import Noise
from ops_app.validation.engine.results import Diagnosis, OutputResult
from ops_app.validation.engine.tensor_files import StoredTensor, same_shape
from ops_app.validation.engine.tensors import Tensor, chunks, format_of, narrow

LEAST_DROPPED = 8
LEAST_TRUNCATED = 0.36  # of the values. Truncation hits half; fewer may be one-sided noise.
STANDARD_CLASSES: dict[str, type[Standard]] = {
    each.name: each
    for each in (
        standards.StatRelErr,
        standards.Binary,
        standards.Requant,
        standards.Close,
        standards.Cosine,
        standards.Quant,
    )
}


def former_default(number: NumberFormat, tolerance: Tolerance, exact: bool = False) -> str:
    """The default of 0.2.0. It still judges exact outputs, and a case's own tolerances."""
    if number.kind in ("integer", "bool") or number.bits < 8 or number.name == "float8_e8m0":
        return "binary"
    has_own = tolerance.rtol is not None or tolerance.ptol is not None
    if exact and not has_own:
        return "binary"
    if number.bits == 8:
        return "requant"
    return "close" if has_own or number.kind == "complex" else "stat_rel_err"


def default_standard(
    number: NumberFormat, tolerance: Tolerance, exact: bool = False, *, has_noise: bool = False
) -> str:
    former = former_default(number, tolerance, exact)
    if exact or tolerance != Tolerance():
        return former
    if has_noise:
        return Calibrated.name
    return former if former == "binary" else Scaled.name


def applies(standard: str, number: NumberFormat) -> bool:
    """Whether a standard that is asked of a whole case makes sense for one of its outputs."""
    if standard.startswith(CrossCheck.name):
        return number.name in SMALL_VALUES
    if standard == MixTolerance.name:
        return number.name in MixTolerance.LIMITS
    if standard == "quant":
        return number.kind == "integer"
    if standard == "requant":
        return number.kind == "float" and number.name != "float8_e8m0"
    is_wide_float = former_default(number, Tolerance()) in ("stat_rel_err", "close")
    return standard == "binary" or is_wide_float


def is_wider(golden: NumberFormat, output: NumberFormat) -> bool:
    """Whether a golden of this format can stand for an output of that one."""
    is_alike = golden.kind == output.kind and golden.kind in ("float", "complex")
    return is_alike and golden.bits > output.bits and golden.bits >= 32


@np.errstate(all="ignore")
def compare(
    actual: Source,
    golden: Source,
    *,
    standard: str = "",
    tolerance: Tolerance = Tolerance(),  # noqa: B008
    defined: tuple[range, ...] | None = None,
    exact: bool = False,
    third: Source | None = None,
    index: int = 0,
    precise: Tensor | None = None,
    noise: Noise | None = None,
    brief: bool = False,
) -> OutputResult:
    """With no `standard`, the default applies, and a fault that the diagnosis recognises fails.

    The golden may have a wider float dtype than the output. `precise` and `noise` are as in a
    `Golden`. With `brief`, a calibrated output that passes gets no diagnosis.
    """
    if is_wider(format_of(golden.dtype), format_of(actual.dtype)):
        wide = golden.load() if isinstance(golden, StoredTensor) else golden
        golden, precise = narrow(wide, actual.dtype), wide.reshape(-1)
    for source in (actual,) if third is None else (actual, third):
        _check_alike(source, golden)
    number = format_of(golden.dtype)
    name = standard or default_standard(number, tolerance, exact, has_noise=noise is not None)
    spans = tuple(filter(None, (range(golden.size),) if defined is None else defined))
    compared = sum(map(len, spans))
    described = number.name, golden.shape, name, compared
    if not golden.size:
        return OutputResult(index, "passed", say("Both tensors are empty."), *described)
    if not compared:
        return OutputResult(index, "skipped", say("The operator defines no element."), *described)

    judge = _judge(name, number, golden.shape, tolerance, precise, noise)
    parts = [part for span in spans for part in chunks(span, judge.piece_size)]
    verdict = _verdict(judge, read_pairs(actual, golden, third, parts), compared)
    laxer = _laxer_judges(judge, golden.shape)
    while not verdict.passed and (next_judge := next(laxer, None)):
        judge = next_judge
        verdict = _verdict(judge, read_pairs(actual, golden, None, parts), compared)
    described = number.name, golden.shape, name if standard else judge.name, compared
    is_calibrated = isinstance(judge, Calibrated)

    diagnosis = None
    if not (brief and is_calibrated and verdict.passed):
        is_clean = verdict.passed and not verdict.metrics.get("wrong")
        diagnosis, seen = _diagnose(judge, actual, golden, spans, parts, is_clean)
        if verdict.passed and not standard:
            if not is_calibrated and (fault := _hidden_fault(diagnosis, seen, judge)):
                verdict = verdict._replace(passed=False, summary=fault)
            elif is_clean:  # one-sided noise, too rare to be truncation
                diagnosis = replace(diagnosis, patterns=[])
    return OutputResult(
        index,
        "passed" if verdict.passed else "failed",
        verdict.summary,
        *described,
        metrics=_storable(verdict.metrics),
        limits=_storable(verdict.limits),
        diagnosis=diagnosis,
        non_finite=judge.non_finite,
    )


def _check_alike(source: Source, golden: Source) -> None:
    if source.dtype != golden.dtype:
        found, wanted = format_of(source.dtype).name, format_of(golden.dtype).name
        raise InputError(
            say("the output is {found}, but the golden is {wanted}", found=found, wanted=wanted)
        )
    if not same_shape(source.shape, golden.shape):
        found, wanted = shape_text(source.shape), shape_text(golden.shape)
        raise InputError(
            say(
                "the output has shape {found}, but the golden has {wanted}",
                found=found,
                wanted=wanted,
            )
        )


def _judge(
    standard: str,
    number: NumberFormat,
    shape: Shape,
    tolerance: Tolerance,
    precise: Tensor | None,
    noise: Noise | None,
) -> Standard:
    name, _, level = standard.partition(":")
    if name in STANDARD_CLASSES:
        return STANDARD_CLASSES[name](number, tolerance)
    if name == Scaled.name:
        return Scaled(number, shape[-1] if shape else 1)
    if noise and precise is not None and name == Calibrated.name:
        return Calibrated(number, precise, noise)
    if not applies(name, number):
        dtypes = ", ".join(SMALL_VALUES if name == CrossCheck.name else MixTolerance.LIMITS)
        message = say(
            "{name} is for {dtypes}, not {dtype}", name=name, dtypes=dtypes, dtype=number.name
        )
        raise InputError(message)
    if name == MixTolerance.name:
        return MixTolerance(number, tolerance, precise)
    return CrossCheck(number, tolerance, level or "L1", precise)


def _laxer_judges(first: Standard, shape: Shape) -> Iterator[Standard]:
    """With the natural error measured, and then with the operator's steps found."""
    if not isinstance(first, Calibrated):
        return
    number, precise = first.number, first.precise
    noise = first.noise.measure() if first.noise.measure else first.noise
    if noise is None or precise is None:  # the reference takes no changed inputs
        yield _judge(default_standard(number, Tolerance()), number, shape, Tolerance(), None, None)
        return
    yield Calibrated(number, precise, noise)
    if steps := noise.find_steps and noise.find_steps():
        yield Calibrated(number, precise, noise, steps)


def _verdict(judge: Standard, pairs: Iterable[tuple[int, Pair]], compared: int) -> Verdict:
    for _, pair in pairs:
        judge.add(pair)
    verdict = judge.verdict(compared)
    if not judge.misplaced:
        return verdict
    summary = say(
        "NaN or infinity is in different places, at {count} of {compared} elements.",
        count=f"{judge.misplaced:,}",
        compared=f"{compared:,}",
    )
    return Verdict(False, summary, verdict.metrics | {"misplaced": judge.misplaced}, verdict.limits)


def _hidden_fault(diagnosis: Diagnosis, seen: Evidence, judge: Standard) -> Phrase | None:
    """Finds truncation or a dropped tail, which a default standard takes for rounding noise."""
    codes = {pattern.code for pattern in diagnosis.patterns}
    is_truncated = "truncation" in codes and seen.one_step_inward >= LEAST_TRUNCATED * seen.nonzero
    if is_truncated and judge.name != "close" and judge.number.bits <= 16:
        return say("Within the tolerance, but biased towards zero.")
    is_unwritten = codes & {"tail", "row_tail"} and codes & {"zeros", "constant"}
    if is_unwritten and diagnosis.wrong >= LEAST_DROPPED and judge.tolerance.ptol is None:
        return say("Few enough elements are wrong to be let off, but they are a dropped tail.")
    return None


def _diagnose(
    judge: Standard,
    actual: Source,
    golden: Source,
    spans: tuple[range, ...],
    parts: list[slice],
    is_clean: bool,
) -> tuple[Diagnosis, Evidence]:
    if is_clean:
        parts = [parts[(len(parts) - 1) // 2]]  # a sample
    survey = Survey(judge, golden.shape, spans, len(parts), COARSE_GRID if is_clean else FINE_GRID)
    for start, piece in read_pairs(actual, golden, None, parts):
        places = np.flatnonzero(piece.differs)
        pair = piece.select(places)
        survey.add(piece, places + start, pair, judge.wrong(pair))
    return survey.diagnosis(find_patterns(survey.evidence)), survey.evidence


def _storable(numbers: dict[str, float]) -> dict[str, float]:
    return {
        name: value if math.isfinite(value) else sys.float_info.max
        for name, value in numbers.items()
    }
