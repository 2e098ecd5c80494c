"""Runs one case: inputs, goldens, the candidate's outputs, and a result for each output."""

import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from ops_app.validation.engine.candidates import (
    Candidate,
    Dumps,
    Simulation,
    StoredGoldens,
    open_outputs,
)
from ops_app.validation.engine.cases import Case, Operand
from ops_app.validation.engine.compare import applies, compare
from ops_app.validation.engine.compare.pairs import Source
from ops_app.validation.engine.dump_names import folder_name
from ops_app.validation.engine.folders import write_tensors
from ops_app.validation.engine.formats import check_size, format_named
from ops_app.validation.engine.inputs import generate_inputs
from ops_app.validation.engine.kernels.base import Kernel
from ops_app.validation.engine.references import Golden, Inputs, Reference
from ops_app.validation.engine.results import CaseResult, OutputResult, overall
from ops_app.validation.engine.tensor_files import StoredTensor
from ops_app.validation.engine.tensors import Tensor, format_of


class Trial(NamedTuple):
    inputs: Inputs
    given: list[int]
    goldens: Sequence[Golden | None]
    outputs: Mapping[int, Source]
    folder: Path | None = None  # a simulation has none


def run_case(
    case: Case,
    reference: Reference,
    candidate: Candidate | Simulation,
    *,
    keep_failed: Path | None = None,
) -> CaseResult:
    """Bad input in the case, its files or its candidate gives an error result, not an exception.

    A failed case's inputs, goldens and outputs are written to its own folder in `keep_failed`.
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
        outputs = _compare_outputs(case, trial)
        status = overall(output.status for output in outputs)
        message = say("there was nothing to compare") if status == "skipped" else ""
        result = replace(
            result, status=status, message=message, outputs=outputs, given_inputs=trial.given
        )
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
    _write_data(folder, inputs, reference.expect(case, inputs))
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
        return Trial(inputs, [], precise, {n: each.tensor for n, each in enumerate(own) if each})
    given = candidate.inputs(case)
    inputs = make_inputs(case, reference, given)
    goldens = reference.expect(case, inputs)
    outputs = candidate.outputs(case, inputs, _wanted(goldens))
    return Trial(inputs, sorted(given), goldens, outputs, candidate.folder(case))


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


def _compare_outputs(case: Case, trial: Trial) -> list[OutputResult]:
    wanted = _wanted(trial.goldens)
    results = []
    for index, golden in enumerate(trial.goldens):
        if golden is None or index not in wanted:
            summary = say("The operator does not produce this output here.")
            results.append(OutputResult(index, "skipped", summary))
            continue
        if index not in trial.outputs:
            raise InputError(say("the candidate gave no output {index}", index=index))
        standard = case.standard if applies(case.standard, format_of(golden.tensor.dtype)) else ""
        other = None
        if trial.folder and standard.startswith("cross_check"):
            other = open_outputs(trial.folder, {index: wanted[index]}, "third")[index]
        results.append(
            compare(
                trial.outputs[index],
                golden.tensor,
                standard=standard,
                tolerance=case.tolerance(index),
                defined=golden.defined,
                exact=golden.exact,
                third=other,
                index=index,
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
