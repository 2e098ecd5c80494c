"""Calls a Python function in another interpreter. One child process serves many calls."""

import hashlib
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dashboard.files.problems import InputError
from dashboard.files.text import read_bytes
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.external import host
from ops_app.validation.engine.external.discovery import MAX_SCRIPT_BYTES
from ops_app.validation.engine.external.processes import Child, Limits
from ops_app.validation.engine.tensors import Tensor, dtype_named

MAX_MESSAGE_LENGTH = 1000
MAX_HOSTS = 2  # a reference's and a candidate's


class Interpreter(NamedTuple):
    root: Path  # its working folder
    python: str
    limits: Limits
    # A child serves one scope, and keeps the files that it has loaded. A new one reloads.
    scope: str = ""


class Answer(NamedTuple):
    outputs: list[Tensor | None]  # flat, whatever tuples, lists or dicts were returned
    seconds: float  # of the call alone


class CallError(InputError):
    """The function raised an exception. A crash or a hang is a plain `InputError`."""


class Hosts:
    """Keeps the latest children for the next case, as importing a framework takes seconds."""

    def __init__(self) -> None:
        self._children: dict[object, tuple[Child, float]] = {}  # with when each was last used

    def child_for(self, interpreter: Interpreter, preload: Sequence[str]) -> Child:
        key = interpreter, preload
        child, used_at = self._children.pop(key, (None, 0))
        if child and not (child.is_alive and time.monotonic() - used_at < host.IDLE_SECONDS / 2):
            child.stop()
            child = None
        if child is None:
            self.stop(keep=MAX_HOSTS - 1)
            command = [interpreter.python, host.__file__, *preload]
            child = Child("Python", command, interpreter.root, interpreter.limits, talks=True)
        self._children[key] = child, time.monotonic()
        return child

    def stop(self, keep: int = 0) -> None:
        while len(self._children) > keep:
            self._children.pop(next(iter(self._children)))[0].stop()


hosts = Hosts()


@dataclass(frozen=True)
class Callee:
    interpreter: Interpreter
    file: str  # absolute, or relative to the interpreter's folder. Empty: `name` is imported.
    name: str  # "attention", "Spec.golden", or with no file "torch.nn.functional.gelu"
    framework: Literal["", "numpy", "torch"] = ""  # of the tensors that it takes; "": found out
    device: str = ""  # a PyTorch device, to which its inputs are moved
    isolated: bool = False  # each request runs in a fork, so that none can affect the next
    as_ttk: bool = False  # keywords that it does not take are dropped, and missing inputs are None
    preload: tuple[str, ...] = ()  # packages to import once, before any fork
    progress: Progress = no_progress

    @property
    def path(self) -> Path:
        return self.interpreter.root / self.file

    @property
    def missing(self) -> InputError:
        return InputError(say("has no function {name}", name=self.name), self.file)

    def parameters(self) -> list[str] | None:
        """The names of its positional parameters, or None if there is no such function."""
        names: list[str] | None = self._ask()
        return names

    def constant(self) -> Any:
        """The value that the name has, if it is plain data."""
        return self._ask(constant=True)

    def call(
        self, arguments: Sequence[Any], keywords: Mapping[str, Any], seed: int, layers: int = 0
    ) -> Answer:
        """Tensors may be anywhere in the arguments.

        With `layers`, it is called that many times, with a layer of each `Stack`, and each output
        is stacked likewise.
        """
        value = self._ask(
            arguments=list(arguments),
            keywords=dict(keywords),
            seed=seed,
            layers=layers,
            framework=self.framework,
            device=self.device,
            as_ttk=self.as_ttk,
        )
        if value is None:
            raise self.missing
        return Answer(*value)

    def _ask(self, **request: object) -> Any:
        file = self.file and str(self.path)
        request |= {"file": file, "name": self.name, "isolated": self.isolated}
        child = hosts.child_for(self.interpreter, self.preload)
        child.name = self._title
        with child.talking(host.pack(request), self.progress) as fill:
            answer = host.unpack(fill, _as_tensor)
        if "error" in answer:
            raise CallError(answer["error"][:MAX_MESSAGE_LENGTH], self.file, answer["line"])
        return answer["value"]

    @property
    def _title(self) -> Phrase:
        if self.as_ttk:
            return say("the golden script")
        return say("function {name}", name=self.name)


def seed_of(case: Case) -> int:
    return zlib.crc32(f"{case.seed} {case.name}".encode())


def digest_of(*paths: Path) -> str:
    """Tells one version of some scripts from another, in a result."""
    digest = hashlib.sha256()
    for path in paths:
        digest.update(read_bytes(path, MAX_SCRIPT_BYTES))
    return digest.hexdigest()[:12]


def _as_tensor(bits: host.Bits) -> Tensor:
    tensor: Tensor = bits.array.view(dtype_named(bits.dtype))
    return tensor
