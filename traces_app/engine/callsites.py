"""Which frame of a Python stack is the line that the user should look at."""

import re
import sys
from collections.abc import Iterable
from functools import lru_cache

from traces_app.engine.origins import CallSite, Frame

FRAMEWORK = {"torch", "torch_npu"}
# PyTorch strips site-packages from paths, so there a library is known by its name alone.
LIBRARIES = {
    "accelerate", "apex", "deepspeed", "diffusers", "kernels", "lightning", "megatron", "mindspeed",
    "peft", "pytorch_lightning", "timm", "torchaudio", "torchvision", "transformers", "trl", "vllm",
    "vllm_ascend",
}  # fmt: skip
MAX_FRAME_LENGTH = 4096

FUNCTION = re.compile(r"(.+?)\((\d{1,9})\): (.*)", re.DOTALL)
CALLER = re.compile(r"(.+):(\d{1,9})")
INSTALLED = re.compile(r"(?:site|dist)-packages/")
STANDARD_LIBRARY = re.compile(r"/lib(?:64)?/python3[.\d]*/|^<(?:frozen|built-in|string)")


@lru_cache(maxsize=1 << 14)  # a database repeats the whole stack for every event
def parse_function(text: str, exact: bool) -> Frame | None:
    """Reads "model.py(12): forward". None for anything else, and for PyTorch's own code."""
    parts = FUNCTION.fullmatch(text[:MAX_FRAME_LENGTH].strip())
    return _frame(parts[1], parts[2], parts[3], exact) if parts else None


def parse_caller(text: str) -> Frame | None:
    """Reads "model.py:12"."""
    parts = CALLER.fullmatch(text[:MAX_FRAME_LENGTH])
    return _frame(parts[1], parts[2], "", exact=True) if parts else None


def is_own(frame: Frame) -> bool:
    """Whether it is in the user's code, and not in an installed library."""
    return not INSTALLED.search(frame.file) and frame.file.partition("/")[0] not in LIBRARIES


def site_of_stack(stack: Iterable[str]) -> CallSite | None:
    """`stack` has the innermost frame first, each at the line that it was running."""
    frames = filter(None, (parse_function(text, exact=True) for text in stack))
    frame = next(frames, None)
    if frame is None:
        return None
    return CallSite(frame, None if is_own(frame) else next(filter(is_own, frames), None))


def _frame(file: str, line: str, function: str, exact: bool) -> Frame | None:
    file = file.replace("\\", "/")
    *prefix, inside = INSTALLED.split(file)
    package = inside.partition("/")[0].removesuffix(".py")
    is_standard = package in sys.stdlib_module_names or STANDARD_LIBRARY.search(file)
    if package in FRAMEWORK or (is_standard and not prefix):
        return None
    return Frame(file, int(line), function, exact)
