"""Picks each case's reference and runs it, for workers and commands alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dashboard.files.problems import InputError, Problem
from dashboard.phrases import Message, say
from dashboard.progress import Progress
from ops_app.validation.engine.candidates import Candidate, Dumps, Simulation, StoredGoldens
from ops_app.validation.engine.case_files import write_cases
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.folders import find_files
from ops_app.validation.engine.kernels import find_kernel
from ops_app.validation.engine.references import Reference
from ops_app.validation.engine.results import CaseResult
from ops_app.validation.engine.runner import cannot_simulate, make_inputs, run_case, write_case_data


@dataclass(frozen=True)
class Bench:
    # Returns an operator's golden script. It opens the database, so it is called last.
    find_script: Callable[[str], Reference | None]
    chip: str = ""
    # Returns the function that the user named, which comes before any other reference.
    find_function: Callable[[str], Reference] | None = None
    with_former: bool = False  # as for `run_case`

    def check(
        self, case: Case, candidate: Candidate | Simulation, keep_failed: Path | None = None
    ) -> CaseResult:
        if reason := case.reason_to_skip(self.chip):
            return CaseResult(case.name, case.op, "skipped", reason)
        try:
            reference = self.reference(case, candidate)
            brief = self.find_function is not None
            return run_case(
                case,
                reference,
                candidate,
                keep_failed=keep_failed,
                brief=brief,
                with_former=self.with_former,
            )
        except InputError as error:
            return CaseResult(case.name, case.op, "error", error.phrase)

    def refusal(self, case: Case) -> Message | None:
        """Why the reference cannot do a case, or None if it can."""
        try:
            reference = self.reference(case)
            reference.expect(case, make_inputs(case, reference))
        except InputError as error:
            return say("the reference refuses it: {cause}", cause=error.phrase)
        return None

    def reference(self, case: Case, candidate: Candidate | Simulation | None = None) -> Reference:
        """The golden files beside the dumps, or else a kernel, or else a golden script."""
        if self.find_function:
            return self.find_function(case.op)
        kernel = find_kernel(case.op)
        if isinstance(candidate, Dumps) and find_files(candidate.folder(case), "golden"):
            return StoredGoldens(candidate, kernel)
        if kernel:
            return kernel
        if isinstance(candidate, Simulation):
            raise InputError(cannot_simulate(case.op))
        if script := self.find_script(case.op):
            return script
        raise InputError(
            say(
                "{op} has no reference: no kernel, no golden_* files, and no golden script "
                "from `opatlas goldens add`",
                op=case.op,
            )
        )

    def prepare(
        self, cases: Sequence[Case], root: Path, progress: Progress
    ) -> tuple[list[Case], list[Problem]]:
        """Writes inputs and goldens. Returns the cases written, and why others were not."""
        cases = [case for case in cases if not case.reason_to_skip(self.chip)]
        written, left_out = [], []
        for done, case in enumerate(cases):
            progress(done, len(cases), case.name)
            try:
                write_case_data(case, self.reference(case), root)
                written.append(case)
            except InputError as error:
                left_out.append(Problem(error.phrase, case.name))
        if not written:
            raise InputError.of(left_out or [Problem(say("every case is skipped"))])
        (root / "cases.csv").write_text(write_cases(written), "utf-8")
        return written, left_out
