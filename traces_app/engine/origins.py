"""Where a trace and its operators came from. Models import this, so it needs no NumPy."""

import msgspec


class Frame(msgspec.Struct, frozen=True):
    file: str
    line: int
    function: str = ""
    exact: bool = True  # otherwise `line` is only where the function is defined

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def short(self) -> str:
        """With only the last folder of the path, which tells one modeling.py from another."""
        return "/".join(str(self).split("/")[-2:])


class CallSite(msgspec.Struct, frozen=True):
    frame: Frame  # the innermost one outside PyTorch itself: the code to change
    via: Frame | None = None  # if that is in a library, the user's own line that led there
    backward: bool = False  # it computes the gradient of what that line does


class Setup(msgspec.Struct, frozen=True):
    """What the profiler recorded of the machine. Each is empty where it recorded nothing."""

    cann: str = ""
    torch: str = ""
    chip: str = ""
