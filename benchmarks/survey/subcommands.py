"""Subcommands as processes, beside a bare Python."""

import re
import shlex
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping
from compileall import compile_dir
from functools import partial
from importlib.resources import files
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.survey.timing import Clock, NotTimed, Timing, median_and_first
from dashboard import FEATURE_APPS
from dashboard.cli.dispatch import build_command
from tests.support.servers import Installation

TIMES_BARE_PYTHON = 10
REPEATS = 3
# What a command may need for its own work. Its goal allows for those that it imports.
LIBRARIES = {"ml_dtypes", "msgspec", "numba", "numpy", "scipy", "tree_sitter", "yaml"}
LIBRARIES.add("scipy.optimize")  # `import scipy` alone leaves it out

VERSIONS = "--cann 8.0.0 --torch 2.1.0"
SHAPE = "--shape N=512 --shape K=256"
GOLDEN = "dump/plain/output_0_float32__shape_4x64.bin"
# In the order in which they run, in the showroom's folder. Each {number} is a new one.
ARGUMENTS = {
    "rules show": f"--rules marked.yaml {VERSIONS}",
    "rules lint": "marked.yaml",
    "rules diff": "marked.yaml newer.yaml",
    "rules export": "--rules marked.yaml",
    "advise": f"before.json --rules marked.yaml {VERSIONS}",
    "ops check": "Marked --chip 910b --path new",
    "ops diff": "old new",
    "ops dump": "new",
    "ops explain": "device.log --path new",
    "ops lint": "new",
    "ops port": "--from 910b --to 950 --path new",
    "tile": f"model.yaml --shape M=1000 {SHAPE}",
    "sweep": f"model.yaml --shape M=16,64,256 {SHAPE}",
    "calibrate": "model.yaml times.csv",
    "headroom": "profile",
    "cases": "profile",
    "reference": "rms_norm inputs --out goldens",
    "prepare": "cases.csv --out prepared-{number}",
    "validate": "cases.csv --outputs dump",
    "compare": f"{GOLDEN} {GOLDEN}",
    "import": "new.zip --release timed",
    "backup": "backup.zip",
    "restore": "backup.zip",
    "doctor": "",
    "user add": "timed-{number}",
    "user link": "",
    "user token": "",
    "goldens add": f"scripts --python {shlex.quote(sys.executable)}",
    "goldens list": "",
    "goldens remove": "scripts",
    "references add": "Timed scripts/golden.py:golden",
    "references list": "",
    "references remove": "Timed",
    "candidates add": "timed -- true",
    "candidates list": "",
    "candidates remove": "timed",
    # These run until they are stopped, so only their start is timed.
    "serve": "--help",
    "web": "--help",
    "worker": "--help",
    "beat": "--help",
    "record": "--help",  # benchmarks.record times it on a program
}
SCRIPT = '__golden__ = {"kernel": {"timed": "golden"}}\ndef golden(x): return x\n'
DEVICE_LOG = "Tensor self not implemented for DT_INT8, should be in dtype support list [DT_FLOAT,]."


class Terminal:
    def __init__(self, installation: Installation, folder: Path, clock: Clock) -> None:
        self.installation, self.folder, self.clock = installation, folder, clock
        self.numbers = count()
        for package in {app.partition(".")[0] for app in ("dashboard", *FEATURE_APPS)}:
            compile_dir(Path(str(files(package))), quiet=1)  # as `make install` does
        for archive, target in {"old": "old", "new": "new", "dumps": "."}.items():
            with zipfile.ZipFile(folder / f"{archive}.zip") as opened:
                opened.extractall(folder / target)
        (folder / "inputs").mkdir()
        for position, shape in enumerate([(4, 64), (64,)]):
            np.save(folder / "inputs" / f"input_{position}_float32.npy", np.ones(shape, np.float32))
        (folder / "scripts").mkdir()
        (folder / "scripts" / "golden.py").write_text(SCRIPT)
        (folder / "device.log").write_text(DEVICE_LOG)

    def time_all(self, size: str, larger: Mapping[str, str]) -> Iterator[Timing | NotTimed]:
        """Start-up has a goal. With a `larger` input, a command's work is timed, once."""
        rows = build_command().subcommands
        yield from (NotTimed(name, "no arguments listed") for name in rows.keys() - ARGUMENTS)
        bare = self.python("pass")
        yield Timing("Commands on files", "python -c pass", bare, bare)
        for name, arguments in ({"--help": ""} | ARGUMENTS | dict(larger)).items():
            command = [str(self.installation.command), *shlex.split(f"{name} {arguments}")]
            label = f"{name} --help" if arguments == "--help" else name
            home = {"OPATLAS_HOME": str(self.folder / size)} if name == "restore" else {}
            run = partial(self.run, *command, **home)
            try:
                if name in rows and rows[name].needs_home:
                    yield Timing("Commands on a home", label, *median_and_first(run, 0, self.clock))
                elif name in larger:
                    yield Timing("Commands on files", label, *median_and_first(run, 0, self.clock))
                elif not larger:
                    times = median_and_first(run, REPEATS, self.clock)
                    yield Timing("Commands on files", label, *times, self.goal(command, bare))
            except RuntimeError as error:
                yield NotTimed(name, str(error))

    def goal(self, command: list[str], bare: float) -> float:
        log = self.run(*command, PYTHONPROFILEIMPORTTIME="1")
        needed = LIBRARIES.intersection(re.findall(r"\| +([\w.]+)$", log, re.MULTILINE))
        imports = self.python(f"import {', '.join(sorted(needed))}") - bare if needed else 0
        return TIMES_BARE_PYTHON * bare + imports

    def python(self, code: str) -> float:
        run = partial(self.run, sys.executable, "-c", code)
        return median_and_first(run, REPEATS, self.clock)[0]

    def run(self, *command: str, **variables: str) -> str:
        """Gives its standard error. Findings are no failure."""
        done = subprocess.run(
            [word.replace("{number}", str(next(self.numbers))) for word in command],
            cwd=self.folder,
            env=self.installation.env | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        if done.returncode > 1 or "Traceback" in done.stderr:
            raise RuntimeError(done.stderr.splitlines()[-1])
        return done.stderr
