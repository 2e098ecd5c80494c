"""Compares one output with its golden: a verdict, then a diagnosis, in constant memory."""

import math
import sys
from collections.abc import Iterable

import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.validation.engine.cases import Tolerance
from ops_app.validation.engine.compare import standards
from ops_app.validation.engine.compare.cross_check import SMALL_VALUES, CrossCheck
from ops_app.validation.engine.compare.evidence import Evidence
from ops_app.validation.engine.compare.pairs import Pair, Source, read_pairs
from ops_app.validation.engine.compare.patterns import find_patterns
from ops_app.validation.engine.compare.standards import Standard, Verdict
from ops_app.validation.engine.compare.survey import COARSE_GRID, FINE_GRID, Survey
from ops_app.validation.engine.formats import NumberFormat, shape_text
from ops_app.validation.engine.results import Diagnosis, OutputResult
from ops_app.validation.engine.tensor_files import same_shape
from ops_app.validation.engine.tensors import chunks, format_of

PIECES_SAMPLED_IF_PASSED = 2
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


def default_standard(number: NumberFormat, tolerance: Tolerance, exact: bool = False) -> str:
    if number.kind in ("integer", "bool") or number.bits < 8 or number.name == "float8_e8m0":
        return "binary"
    has_own = tolerance.rtol is not None or tolerance.ptol is not None
    if exact and not has_own:
        return "binary"
    if number.bits == 8:
        return "requant"
    return "close" if has_own or number.kind == "complex" else "stat_rel_err"


def applies(standard: str, number: NumberFormat) -> bool:
    """Whether a standard that is asked of a whole case makes sense for one of its outputs."""
    if standard.startswith(CrossCheck.name):
        return number.name in SMALL_VALUES
    if standard == "quant":
        return number.kind == "integer"
    if standard == "requant":
        return number.kind == "float" and number.name != "float8_e8m0"
    return standard == "binary" or default_standard(number, Tolerance()) in (
        "stat_rel_err",
        "close",
    )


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
) -> OutputResult:
    """With no `standard`, the dtype's default applies, and truncation and a dropped tail fail."""
    for source in (actual, third):
        if source is not None:
            _check_alike(source, golden)
    number = format_of(golden.dtype)
    name = standard or default_standard(number, tolerance, exact)
    spans = tuple(filter(None, (range(golden.size),) if defined is None else defined))
    compared = sum(map(len, spans))
    described = number.name, golden.shape, name, compared
    if not golden.size:
        return OutputResult(index, "passed", say("Both tensors are empty."), *described)
    if not compared:
        return OutputResult(index, "skipped", say("The operator defines no element."), *described)

    judge = _judge(name, number, tolerance)
    parts = [part for span in spans for part in chunks(span)]
    for _, pair in read_pairs(actual, golden, third, parts):
        judge.add(pair)
    verdict = _verdict(judge, compared)

    is_clean = verdict.passed and not verdict.metrics.get("wrong")
    if is_clean:
        parts = parts[:: -(-len(parts) // PIECES_SAMPLED_IF_PASSED)]
    survey = Survey(golden.shape, spans, len(parts), COARSE_GRID if is_clean else FINE_GRID)
    _examine(survey, judge, read_pairs(actual, golden, None, parts))
    diagnosis = survey.diagnosis(find_patterns(survey.evidence))
    if (
        verdict.passed
        and not standard
        and (fault := _fault_within_tolerance(diagnosis, survey.evidence, judge))
    ):
        verdict = verdict._replace(passed=False, summary=fault)
    return OutputResult(
        index,
        "passed" if verdict.passed else "failed",
        verdict.summary,
        *described,
        metrics=_storable(verdict.metrics),
        limits=_storable(verdict.limits),
        diagnosis=diagnosis,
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


def _judge(standard: str, number: NumberFormat, tolerance: Tolerance) -> Standard:
    name, _, level = standard.partition(":")
    if name != CrossCheck.name:
        return STANDARD_CLASSES[name](number, tolerance)
    if not applies(name, number):
        raise InputError(
            say(
                "cross_check is for {dtypes}, not {dtype}",
                dtypes=", ".join(SMALL_VALUES),
                dtype=number.name,
            )
        )
    return CrossCheck(number, tolerance, level or "L1")


def _verdict(judge: Standard, compared: int) -> Verdict:
    verdict = judge.verdict(compared)
    if not judge.misplaced:
        return verdict
    summary = say(
        "NaN or infinity is in different places, at {count} of {compared} elements.",
        count=f"{judge.misplaced:,}",
        compared=f"{compared:,}",
    )
    return Verdict(False, summary, verdict.metrics | {"misplaced": judge.misplaced}, verdict.limits)


def _fault_within_tolerance(diagnosis: Diagnosis, seen: Evidence, judge: Standard) -> Phrase | None:
    """Finds truncation or a dropped tail, which a default standard takes for rounding noise."""
    codes = {pattern.code for pattern in diagnosis.patterns}
    is_truncated = "truncation" in codes and seen.one_step_inward >= LEAST_TRUNCATED * seen.nonzero
    if is_truncated and judge.name != "close" and judge.number.bits <= 16:
        return say("Within the tolerance, but biased towards zero.")
    is_unwritten = codes & {"tail", "row_tail"} and codes & {"zeros", "constant"}
    if is_unwritten and diagnosis.wrong >= LEAST_DROPPED and judge.tolerance.ptol is None:
        return say("Few enough elements are wrong to be let off, but they are a dropped tail.")
    return None


def _examine(survey: Survey, judge: Standard, pairs: Iterable[tuple[int, Pair]]) -> None:
    for start, piece in pairs:
        places = np.flatnonzero(piece.differs)
        pair = piece.select(places)
        survey.add(piece, places + start, pair, judge.outliers(pair) | pair.misplaced)


def _storable(numbers: dict[str, float]) -> dict[str, float]:
    return {
        name: value if math.isfinite(value) else sys.float_info.max
        for name, value in numbers.items()
    }
