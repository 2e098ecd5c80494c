"""Runs one case: inputs, goldens, the candidate's outputs, and a result for each output."""

import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.validation.engine.calibration import calibrate, rounded
from ops_app.validation.engine.candidates import (
    Candidate,
    Dumps,
    Simulation,
    StoredGoldens,
    open_outputs,
)
from ops_app.validation.engine.cases import Case, Operand, Tolerance
from ops_app.validation.engine.compare import applies, compare, former_default
from ops_app.validation.engine.compare.pairs import Source
from ops_app.validation.engine.dump_names import folder_name
from ops_app.validation.engine.folders import find_files, write_tensors
from ops_app.validation.engine.formats import check_size, format_named
from ops_app.validation.engine.inputs import generate_inputs
from ops_app.validation.engine.kernels.base import Kernel
from ops_app.validation.engine.references import Formula, Golden, Inputs, Reference
from ops_app.validation.engine.results import CaseResult, OutputResult, Status, overall
from ops_app.validation.engine.tensor_files import StoredTensor
from ops_app.validation.engine.tensors import Tensor, format_of

OF_WIDER_GOLDENS = ("cross_check", "mix_tolerance")  # as in TTK


class Trial(NamedTuple):
    inputs: Inputs
    given: list[int]
    goldens: Sequence[Golden | None]
    outputs: Mapping[int, Source]
    folder: Path | None = None  # only dumps and commands have one
    seconds: float | None = None


def run_case(
    case: Case,
    reference: Reference,
    candidate: Candidate | Simulation,
    *,
    keep_failed: Path | None = None,
    brief: bool = False,
    with_former: bool = False,
) -> CaseResult:
    """Bad input in the case, its files or its candidate gives an error result, not an exception.

    A failed case's inputs, goldens and outputs are written to its own folder in `keep_failed`.
    `brief` is as for `compare`. `with_former` adds the verdict of the default standards of 0.2.0.
    """
    started = time.perf_counter()
    result = CaseResult(
        case.name,
        case.op,
        "skipped",
        reference=reference.label,
        candidate=candidate.label,
        simulated=isinstance(candidate, Simulation),
        seed=case.seed,
    )
    try:
        trial = _run_trial(case, reference, candidate)
        outputs = _compare_outputs(case, trial, brief)
        status = overall(output.status for output in outputs)
        message = say("there was nothing to compare") if status == "skipped" else ""
        result = replace(
            result,
            status=status,
            message=message,
            outputs=outputs,
            given_inputs=trial.given,
            candidate_seconds=trial.seconds,
        )
        if with_former:
            result = replace(result, former_status=_former_status(case, trial, outputs))
        is_seeded = not (trial.given or isinstance(reference, StoredGoldens))
        if isinstance(candidate, Dumps) and is_seeded and _is_far_off(outputs):
            hint = say("It has no input_* files. Was the device run on the seed's inputs?")
            result = replace(result, hint=hint)
        if keep_failed and status == "failed":
            _save_tensors(keep_failed / folder_name(case.name), trial)
    except InputError as error:
        result = replace(result, status="error", message=error.phrase)
    except MemoryError:
        result = replace(
            result, status="error", message=say("there is not enough memory for the case")
        )
    return replace(result, seconds=round(time.perf_counter() - started, 4))


def make_inputs(
    case: Case, reference: Reference, given: Mapping[int, Tensor | None] = {}
) -> Inputs:
    prepared = reference.prepare(case, generate_inputs(case, given))
    return [given.get(index, tensor) for index, tensor in enumerate(prepared)]


def write_case_data(case: Case, reference: Reference, root: Path) -> Path:
    """Writes the case's inputs and goldens under `root`, in TTK's form, and returns the folder."""
    inputs = make_inputs(case, reference)
    folder = root / folder_name(case.name)
    goldens = reference.expect(case, inputs)
    if isinstance(reference, Formula) and not reference.is_definition:
        goldens = _calibrated(case, reference, inputs, goldens, None)
    _write_data(folder, inputs, goldens)
    return folder


def cannot_simulate(op: str) -> Phrase:
    return say("{op} has no kernel to simulate: it needs dumps or a command", op=op)


def _run_trial(case: Case, reference: Reference, candidate: Candidate | Simulation) -> Trial:
    check_size(case.memory_bytes, say("the case"))
    if isinstance(candidate, Simulation):
        if not isinstance(reference, Kernel):
            raise InputError(cannot_simulate(case.op))
        if reference.twin is None:
            check_size(_bytes_in_float64(case), say("the inputs in float64"))
        inputs = make_inputs(case, reference)
        precise, own = reference.simulate(case, inputs)
        precise = _calibrated(case, reference, inputs, precise, None)
        return Trial(inputs, [], precise, {n: each.tensor for n, each in enumerate(own) if each})
    given = candidate.inputs(case)
    inputs = make_inputs(case, reference, given)
    goldens = reference.expect(case, inputs)
    outputs = candidate.outputs(case, inputs, _wanted(goldens))
    folder = candidate.folder(case)
    goldens = _calibrated(case, reference, inputs, goldens, folder)
    return Trial(inputs, sorted(given), goldens, outputs, folder, candidate.seconds(case))


def _calibrated(
    case: Case,
    reference: Reference,
    inputs: Inputs,
    goldens: Sequence[Golden | None],
    folder: Path | None,
) -> list[Golden | None]:
    """Calls the reference again, as far as the outputs' standards need it."""
    if not hasattr(reference, "evaluate"):  # as `isinstance` with a protocol is slow
        return list(goldens)
    formula = cast("Formula", reference)
    chosen = [_standard(case, n, each, folder) if each else None for n, each in enumerate(goldens)]
    by_default = [each == ("", Tolerance()) for each in chosen]
    names = [each[0].partition(":")[0] if each else "" for each in chosen]
    if formula.is_definition and not (any(by_default) or set(names) & set(OF_WIDER_GOLDENS)):
        return list(goldens)
    calibrated = calibrate(formula, case, inputs, goldens, by_default)
    return [
        rounded(each) if each and not formula.is_definition and name != "binary" else each
        for each, name in zip(calibrated, names, strict=True)
    ]


def _standard(case: Case, index: int, golden: Golden, folder: Path | None) -> tuple[str, Tolerance]:
    """What the case asks of an output, or else what its golden script does. "" is the default."""
    number, tolerance = format_of(golden.tensor.dtype), case.tolerance(index)
    if case.standard and applies(case.standard, number):
        return case.standard, tolerance
    if golden.standard and tolerance == Tolerance() and applies(golden.standard[0], number):
        needs_third = golden.standard[0].startswith("cross_check")
        if not needs_third or (folder and index in find_files(folder, "third")):
            return golden.standard
    return "", tolerance


def _former_status(case: Case, trial: Trial, outputs: Sequence[OutputResult]) -> Status:
    statuses: list[Status] = []
    for output, golden in zip(outputs, trial.goldens, strict=True):
        if golden is None or output.status == "skipped":
            continue
        number, tolerance = format_of(golden.tensor.dtype), case.tolerance(output.index)
        former = former_default(number, tolerance, golden.exact)
        if output.standard in (former, case.standard):
            statuses.append(output.status)
            continue
        actual = trial.outputs[output.index]
        statuses.append(
            compare(actual, golden.tensor, standard=former, defined=golden.defined).status
        )
    return overall(statuses)


def _bytes_in_float64(case: Case) -> int:
    shapes = (
        each.shape
        for each in case.inputs
        if each.shape and format_named(each.dtype).kind == "float"
    )
    return 8 * sum(map(math.prod, shapes))


def _wanted(goldens: Sequence[Golden | None]) -> dict[int, Operand]:
    return {
        index: Operand(format_of(golden.tensor.dtype).name, golden.tensor.shape)
        for index, golden in enumerate(goldens)
        if golden and golden.defined != ()
    }


def _compare_outputs(case: Case, trial: Trial, brief: bool) -> list[OutputResult]:
    wanted = _wanted(trial.goldens)
    results = []
    for index, golden in enumerate(trial.goldens):
        if golden is None or index not in wanted:
            summary = say("The operator does not produce this output here.")
            results.append(OutputResult(index, "skipped", summary))
            continue
        if index not in trial.outputs:
            raise InputError(say("the candidate gave no output {index}", index=index))
        standard, tolerance = _standard(case, index, golden, trial.folder)
        other = None
        if trial.folder and standard.startswith("cross_check"):
            other = open_outputs(trial.folder, {index: wanted[index]}, "third")[index]
        results.append(
            compare(
                trial.outputs[index],
                golden.tensor,
                standard=standard,
                tolerance=tolerance,
                defined=golden.defined,
                exact=golden.exact,
                third=other,
                index=index,
                precise=golden.precise,
                noise=golden.noise,
                brief=brief,
            )
        )
    return results


def _is_far_off(outputs: Sequence[OutputResult]) -> bool:
    diagnoses = (output.diagnosis for output in outputs if output.diagnosis)
    return any(each.wrong > each.examined / 2 for each in diagnoses)


def _write_data(folder: Path, inputs: Inputs, goldens: Sequence[Golden | None]) -> None:
    write_tensors(folder, "input", dict(enumerate(inputs)), shaped=False)
    tensors = {
        n: each.tensor if each and each.defined != () else None for n, each in enumerate(goldens)
    }
    write_tensors(folder, "golden", tensors)


def _save_tensors(folder: Path, trial: Trial) -> None:
    _write_data(folder, trial.inputs, trial.goldens)
    outputs = {
        index: source.load() if isinstance(source, StoredTensor) else source
        for index, source in trial.outputs.items()
    }
    write_tensors(folder, "output", outputs)
