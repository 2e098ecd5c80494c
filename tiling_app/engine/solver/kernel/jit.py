"""How the kernel's functions are compiled."""

from collections.abc import Callable
from ctypes import sizeof
from typing import Any, TypeVar, cast

import numpy as np
from numba import types
from numba.core.registry import CPUDispatcher
from numba.extending import models, register_model

from tiling_app.engine.solver.kernel.state import Doubles, Integers, State

F = TypeVar("F", bound=Callable[..., Any])

# Code that neither allocates nor raises calls nothing in Numba's runtime.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


class StateType(types.Record):
    """Numba sizes a record by its NumPy dtype, and NumPy has none for a pointer."""

    dtype = np.dtype((np.void, sizeof(State)))


register_model(StateType)(models.RecordModel)

TYPES = {
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    Doubles: types.CPointer(types.float64),
    Integers: types.CPointer(types.int64),
}
FIELDS: list[Any] = [
    (name, {"type": TYPES[kind], "offset": getattr(State, name).offset})
    for name, kind in State.__annotations__.items()
]
TYPES[State] = StateType(FIELDS, sizeof(State), aligned=True)


class _Annotated(CPUDispatcher):
    """Compiles for the annotated types, not anew for each constant argument."""

    def get_call_template(self, args: object, keywords: object) -> Any:
        *kinds, _ = self.py_func.__annotations__.values()
        return super().get_call_template(tuple(TYPES[kind] for kind in kinds), {})


def jit(function: F) -> F:
    options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, **OPTIONS}
    return cast(F, _Annotated(function, targetoptions=options))
