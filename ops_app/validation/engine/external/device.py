"""A registered command as a candidate: it reads a case's folder, and writes its outputs there."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, printable, read_text
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.candidates import Wanted, open_outputs
from ops_app.validation.engine.case_files import write_cases
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.compare.pairs import Source
from ops_app.validation.engine.dump_names import folder_name
from ops_app.validation.engine.external.processes import Child, Limits
from ops_app.validation.engine.folders import write_tensors
from ops_app.validation.engine.references import Inputs
from ops_app.validation.engine.tensors import Tensor, format_of

NOTE_FILE = "note.txt"
MAX_NOTE_LENGTH = 200


@dataclass(frozen=True)
class DeviceCommand:
    name: str
    arguments: Sequence[str]  # the case's folder is added as the last
    cwd: Path
    limits: Limits
    scratch: Path  # must last until the outputs have been compared
    progress: Progress = no_progress
    _seconds: dict[str, float] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"command {self.name}"

    def seconds(self, case: Case) -> float | None:
        return self._seconds.get(case.name)

    def folder(self, case: Case) -> Path:
        return self.scratch / folder_name(case.name)

    def inputs(self, case: Case) -> Mapping[int, Tensor | None]:
        return {}

    def outputs(self, case: Case, inputs: Inputs, wanted: Wanted) -> Mapping[int, Source]:
        folder = self.folder(case)
        paths = write_tensors(folder, "input", dict(enumerate(inputs)), shaped=False)
        description = {
            "name": case.name,
            "op": case.op,
            "attributes": case.attributes,
            "inputs": [
                None if tensor is None else _file(path.name, tensor)
                for path, tensor in zip(paths, inputs, strict=True)
            ],
            "outputs": [
                {"file": f"output_{n}_{spec.dtype}.bin", "dtype": spec.dtype, "shape": spec.shape}
                if (spec := wanted.get(n))
                else None
                for n in range(max(wanted, default=-1) + 1)
            ],
        }
        (folder / "case.json").write_text(json.dumps(description, indent=2, default=str))
        (folder / "case.csv").write_text(write_cases([case]), "utf-8")
        command = [*self.arguments, str(folder)]
        started = time.perf_counter()
        Child(say("command {name}", name=self.name), command, self.cwd, self.limits).finish(
            self.progress
        )
        self._seconds[case.name] = time.perf_counter() - started
        return open_outputs(folder, wanted)

    def note(self, case: Case) -> str:
        """The first line of note.txt, such as the commit that the command was built from."""
        try:
            text = read_text(self.folder(case) / NOTE_FILE, MIB)
        except InputError:
            return ""
        return printable(text.partition("\n")[0][:MAX_NOTE_LENGTH]).strip()


def _file(name: str, tensor: Tensor) -> dict[str, object]:
    return {"file": name, "dtype": format_of(tensor.dtype).name, "shape": tensor.shape}
