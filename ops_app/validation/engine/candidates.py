"""What is compared with the reference: a device's dumps, a command's output, a simulation."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.cases import Case, Operand
from ops_app.validation.engine.compare import is_wider
from ops_app.validation.engine.compare.pairs import Source
from ops_app.validation.engine.dump_names import folder_name
from ops_app.validation.engine.folders import Role, find_files, marks_absence
from ops_app.validation.engine.formats import FORMATS, Shape, format_named
from ops_app.validation.engine.references import Golden, Inputs, Reference
from ops_app.validation.engine.tensor_files import StoredTensor, is_npy, open_tensor, read_label
from ops_app.validation.engine.tensors import Tensor, dtype_named, narrow

Wanted = Mapping[int, Operand]  # the dtype and shape of each output to be compared, by index


class Candidate(Protocol):
    """Its methods raise `InputError` to make the case an error."""

    @property
    def label(self) -> str: ...

    def seconds(self, case: Case) -> float | None:
        """How long it took to give the outputs, if that is known."""

    def folder(self, case: Case) -> Path | None:
        """The folder with its outputs, and with any `third_*` files for a cross-check."""

    def inputs(self, case: Case) -> Mapping[int, Tensor | None]:
        """The inputs that its outputs came from, by index. Any others are generated."""

    def outputs(self, case: Case, inputs: Inputs, wanted: Wanted) -> Mapping[int, Source]: ...


class Simulation:
    """No device: a kernel in its working precision, compared with the same formula in float64.

    An operator that does no arithmetic is compared with an independent implementation instead.
    """

    label = "simulation"


@dataclass(frozen=True)
class Dumps:
    """A folder with one data folder for each case."""

    root: Path
    label: str = "dumped files"

    def seconds(self, case: Case) -> None:
        return None

    def folder(self, case: Case) -> Path:
        # A folder with the case's exact name comes before TTK's sanitised name.
        literal = self.root / case.name
        with suppress(OSError):  # too long for a file's name
            if literal.parent == self.root and literal.name != ".." and literal.is_dir():
                return literal
        return self.root / folder_name(case.name)

    def inputs(self, case: Case) -> dict[int, Tensor | None]:
        files = find_files(self.folder(case), "input")
        return {index: _read_input(case, index, path) for index, path in files.items()}

    def outputs(self, case: Case, inputs: Inputs, wanted: Wanted) -> dict[int, Source]:
        if not self.folder(case).is_dir():
            raise InputError(
                say("there is no folder {name} with its outputs", name=self.folder(case).name)
            )
        return open_outputs(self.folder(case), wanted)


@dataclass(frozen=True)
class StoredGoldens:
    """The `golden_*` files that lie beside the dumps.

    A file cannot say which elements a device leaves undefined, or that every bit must match. So
    the operator's kernel, if it has one, says that, and supplies any golden that has no file.
    """

    dumps: Dumps
    kernel: Reference | None = None
    label = say("golden files")

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        return self.kernel.prepare(case, inputs) if self.kernel else inputs

    def expect(self, case: Case, inputs: Inputs) -> Sequence[Golden | None]:
        goldens: dict[int, Golden | None] = {}
        with suppress(InputError):  # the files may be of a case that the kernel refuses
            goldens.update(enumerate(self.kernel.expect(case, inputs) if self.kernel else ()))
        for index, path in find_files(self.dumps.folder(case), "golden").items():
            stored, computed = self._golden(case, index, path), goldens.get(index)
            if stored and computed and stored.tensor.size == computed.tensor.size:
                stored = replace(computed, tensor=stored.tensor, precise=stored.precise)
            goldens[index] = stored
        if missing := set(range(len(case.outputs))) - set(goldens):
            raise InputError(say("there is no file golden_{index}_*", index=min(missing)))
        return [goldens.get(index) for index in range(max(goldens, default=-1) + 1)]

    def _golden(self, case: Case, index: int, path: Path) -> Golden | None:
        if marks_absence(path):
            return None
        stated = case.outputs[index] if index < len(case.outputs) else None
        shape = stated.shape if stated and not stated.shape_varies else None
        dtype = stated.dtype if stated else ""
        if not dtype and (output := find_files(path.parent, "output").get(index)):
            dtype = read_label(output).dtype or ""
        if dtype and (wide := open_wider(path, dtype, shape)):
            precise = wide.load()
            return Golden(narrow(precise, dtype_named(dtype)), precise=precise.reshape(-1))
        return Golden(open_tensor(path, stated.dtype if stated else None, shape).load())


def open_wider(path: Path, dtype: str, shape: Shape | None) -> StoredTensor | None:
    """Opens a golden file if it holds wider floats than the output's, as TTK's often do.

    A raw file with no dtype in its name is told by its length.
    """
    number = format_named(dtype)
    for wider in FORMATS:
        if is_wider(wider, number) and (shape or is_npy(path) or read_label(path).dtype):
            with suppress(InputError):
                return open_tensor(path, wider.name, shape)
    return None


def open_outputs(folder: Path, wanted: Wanted, role: Role = "output") -> dict[int, Source]:
    """A file that is missing, short or of another type is an error. The data stays on disk."""
    files = find_files(folder, role)
    outputs: dict[int, Source] = {}
    for index, spec in wanted.items():
        if index not in files or marks_absence(files[index]):
            raise InputError(
                say(
                    "{role}_{index}_{dtype}.bin (or .npy) is missing",
                    role=role,
                    index=index,
                    dtype=spec.dtype,
                )
            )
        outputs[index] = open_tensor(files[index], spec.dtype, spec.shape)
    return outputs


def _read_input(case: Case, index: int, path: Path) -> Tensor | None:
    spec = case.inputs[index] if index < len(case.inputs) else Operand("", None)
    if marks_absence(path) != (spec.shape is None):
        absent = say("does not fit the case, in which input {index} is absent", index=index)
        present = say("does not fit the case, in which input {index} is present", index=index)
        raise InputError(absent if spec.shape is None else present, path.name)
    if spec.shape is None:
        return None
    return open_tensor(path, spec.dtype, spec.shape).load().reshape(spec.shape)
