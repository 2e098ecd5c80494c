"""Runs a program with the recorder in it, and packs what its processes wrote into one file."""

import os
import signal
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from isal import igzip

from dashboard.files.problems import InputError
from dashboard.phrases import say
from traces_app.engine.discovery import is_recording
from traces_app.injected.opatlas_recorder import SETTINGS

INJECTED = Path(__file__).resolve().parent.parent / "injected"
PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1)


class Outcome(NamedTuple):
    status: int  # as a shell gives it: 128 and the signal's number if one ended the program
    calls: int  # with none, nothing was written


def record_program(command: Sequence[str], out: Path, skip: int, steps: int | None) -> Outcome:
    """`out` may be an earlier recording, which is replaced only once there is a new one."""
    if out.exists() and not (out.is_file() and (is_recording(out) or not out.stat().st_size)):
        raise InputError(say("exists and is no recording, so it is not replaced"), str(out))
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    # Beside the result, as the system's temporary folder is often small.
    with TemporaryDirectory(".parts", out.name, out.parent, ignore_cleanup_errors=True) as folder:
        environment = os.environ | {
            SETTINGS: f"{skip} {steps or 0} {folder}",
            "PYTHONPATH": os.pathsep.join(filter(None, (str(INJECTED), os.getenv("PYTHONPATH")))),
            "TORCHDYNAMO_DISABLE": "1",  # a compiled region makes no calls that could be recorded
        }
        try:
            program = subprocess.Popen(command, env=environment, close_fds=False)
        except OSError as error:
            raise InputError(
                say("cannot be run: {cause}", cause=error.strerror), command[0]
            ) from error
        with _passing_signals_to(program):
            status = program.wait()
            parts, packed = sorted(Path(folder).iterdir()), Path(folder, "packed")
            if calls := _pack(parts, packed):
                packed.replace(out)
    return Outcome(128 - status if status < 0 else status, calls)


@contextmanager
def _passing_signals_to(program: subprocess.Popen[bytes]) -> Iterator[None]:
    """They end the program, and not this process, which has yet to write the recording."""

    def pass_on(number: int, _: object) -> None:
        if not (number in (signal.SIGINT, signal.SIGQUIT) and _is_in_foreground()):
            program.send_signal(number)

    wanted = (each for each in PASSED_ON if signal.getsignal(each) != signal.SIG_IGN)
    earlier = {number: signal.signal(number, pass_on) for number in wanted}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _is_in_foreground() -> bool:
    """If so, the terminal sends Ctrl-C to the program too, and it must not get it twice."""
    with suppress(OSError), Path(os.ctermid()).open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _pack(parts: Iterable[Path], target: Path) -> int:
    """Returns the number of calls. A process that was killed may have left half a line."""
    calls = 0
    with target.open("wb") as file, igzip.IGzipFile("", "wb", fileobj=file) as packed:
        for part in parts:
            with part.open("rb") as lines:
                while block := lines.readlines(1 << 20):
                    text = b"".join(block if block[-1].endswith(b"\n") else block[:-1])
                    calls += text.count(b'["call",')
                    packed.write(text)
    return calls
