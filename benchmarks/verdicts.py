"""Counts wrong verdicts on kernels whose verdicts are known, and times many small cases.

    python benchmarks/verdicts.py accuracy FOLDER PYTHON [SEEDS]
    python benchmarks/verdicts.py speed PYTHON

FOLDER holds kernels.py, and cases.json that pairs its functions. PYTHON has PyTorch.
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from ops_app.validation.engine.case_files import write_cases
from ops_app.validation.engine.cases import Case, Input

OPATLAS = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
SMALL_CASES = 1000
FUNCTIONS = """
import torch
def reference(x, gamma):
    return x / (x.square().mean(-1, keepdim=True) + 1e-6).sqrt() * gamma
def candidate(x, gamma):
    return (x.float() * (x.float().square().mean(-1, True) + 1e-6).rsqrt() * gamma).to(x.dtype)
"""
# The calls that the default standard makes of a kernel as exact as this one.
BARE_LOOP = f"""
import torch
from functions import candidate, reference
for n in range({SMALL_CASES}):
    inputs = [(torch.rand(shape) * 4 - 2).half() for shape in ((1 + n % 16, 64), (64,))]
    reference(*inputs)
    golden = reference(*(x.double() for x in inputs))
    torch.testing.assert_close(candidate(*inputs), golden.half())
"""


def validate(folder: Path, cases: list[Case], reference: str, candidate: str, python: str) -> str:
    (folder / "cases.csv").write_text(write_cases(cases))
    options = ["--reference", reference, "--candidate", candidate, "--python", python, "--json"]
    command = [*OPATLAS, "validate", "cases.csv", *options]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False
    ).stdout


def accuracy(source: Path, python: str, seeds: int) -> None:
    pairs = json.loads((source / "cases.json").read_text())
    cases = [
        Case(
            f"{pair['candidate']}_{number}_{seed}",
            f"pair_{number}",
            tuple(
                Input(each["dtype"], tuple(each["shape"]), data_range=tuple(each["range"]))
                for each in pair["inputs"]
            ),
            seed=seed,
        )
        for number, pair in enumerate(pairs)
        for seed in range(seeds)
    ]
    with TemporaryDirectory() as scratch:
        for role in ("reference", "candidate"):
            lines = [f"import sys; sys.path.insert(0, {str(source.resolve())!r}); import kernels"]
            lines += [f"pair_{n} = kernels.{pair[role]}" for n, pair in enumerate(pairs)]
            Path(scratch, f"{role}.py").write_text("\n".join(lines))
        answer = validate(Path(scratch), cases, "reference.py", "candidate.py", python)
    counts: Counter[tuple[str, str]] = Counter()
    shares: dict[str, list[tuple[float, str]]] = {"right": [], "wrong": []}
    for number, result in enumerate(json.loads(answer)["cases"]):
        truth = "right" if pairs[number // seeds]["right"] else "wrong"
        counts[truth, result["status"]] += 1
        if result["status"] != {"right": "passed", "wrong": "failed"}[truth]:
            summaries = [(each["summary"], each["metrics"]) for each in result["outputs"]]
            print("Mistake:", result["name"], result["message"], summaries)
        elif not any("misplaced" in each["metrics"] for each in result["outputs"]):
            used = [
                (each["metrics"][key] / (limit or 0.5), f"{result['name']} {key}")
                for each in result["outputs"]
                for key, limit in each["limits"].items()
                if key in each["metrics"]
            ]
            shares[truth].append(max(used, default=(0, "")))
    print(dict(counts))
    print("Nearest their limits:", sorted(shares["right"])[-3:], sorted(shares["wrong"])[:3])


def speed(python: str) -> None:
    cases = [
        Case(f"c{n}", "norm", (Input("float16", (1 + n % 16, 64)), Input("float16", (64,))))
        for n in range(SMALL_CASES)
    ]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "functions.py").write_text(FUNCTIONS)
        for _ in range(3):
            for name in ("bare loop", "opatlas"):
                started, used = time.perf_counter(), _cpu_seconds()
                if name == "opatlas":
                    functions = "functions.py:reference", "functions.py:candidate"
                    assert (
                        json.loads(validate(folder, cases, *functions, python))["status"]
                        == "passed"
                    )
                else:
                    subprocess.run([python, "-c", BARE_LOOP], cwd=folder, check=True)
                clock, cpu = time.perf_counter() - started, _cpu_seconds() - used
                print(f"{name}: {clock:.2f} s, of CPU {cpu:.2f} s")


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["accuracy", folder, python, *seeds]:
            accuracy(Path(folder), python, int(seeds[0]) if seeds else 5)
        case ["speed", python]:
            speed(python)
        case _:
            sys.exit(__doc__)
