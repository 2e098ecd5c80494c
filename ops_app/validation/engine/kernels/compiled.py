"""Compiles an elementwise formula into one loop, with no temporaries and no slow conversions.

The formula is the very function that NumPy runs, and it gives the same values. It may use
+, -, *, / and np.sqrt.
"""

import operator
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_jitable, register_model

JIT: Any = {"error_model": "numpy", "forceinline": True, "_nrt": False}


class HalfType(numba.types.Type):
    """float16, which Numba lacks on a CPU. Each operation rounds to it, as in NumPy."""


HALF = HalfType("half")
register_model(HalfType)(lambda manager, half: models.PrimitiveModel(manager, half, ir.HalfType()))


def _instruction(name: str, source: numba.types.Type, target: numba.types.Type) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, name)(arguments[0], context.get_value_type(target))

    return intrinsic(lambda _, value: (target(source), emit))


_from_bits = _instruction("bitcast", numba.uint16, HALF)
_to_bits = _instruction("bitcast", HALF, numba.uint16)
_widen = _instruction("fpext", HALF, numba.float32)
_round = _instruction("fptrunc", numba.float32, HALF)


def _define_for_half(operation: Callable[..., Any]) -> None:
    @overload(operation, jit_options=JIT, strict=False)
    def _(a: Any, b: Any) -> Any:
        return (lambda a, b: _round(operation(_widen(a), _widen(b)))) if a == b == HALF else None


for _operation in (operator.add, operator.sub, operator.mul, operator.truediv):
    _define_for_half(_operation)


@overload(np.sqrt, jit_options=JIT, strict=False)
def _sqrt(a: Any) -> Any:
    return (lambda a: _round(np.sqrt(_widen(a)))) if a == HALF else None


@register_jitable(**JIT)
def _load_float32(code: Any) -> Any:
    return np.uint32(code).view(np.float32)


@register_jitable(**JIT)
def _store_float32(value: Any) -> Any:
    return np.float32(value).view(np.uint32)


@register_jitable(**JIT)
def _load_float16(code: Any) -> Any:
    return _from_bits(code)


@register_jitable(**JIT)
def _store_float16(value: Any) -> Any:
    return _to_bits(value)


@register_jitable(**JIT)
def _load_bfloat16(code: Any) -> Any:
    return _load_float32(code << 16)


@register_jitable(**JIT)
def _store_bfloat16(value: Any) -> Any:
    bits = _store_float32(value)
    rounded = bits | 0x400000 if np.isnan(value) else bits + 0x7FFF + (bits >> 16 & 1)
    return np.uint32(rounded) >> 16


def _load_each(load: Any, tensors: Any, at: int) -> Any:
    """`tuple(load(tensor[at]) for tensor in tensors)`, which Numba needs written as recursion."""


@overload(_load_each, jit_options=JIT, strict=False)
def _unroll_loads(load: Any, tensors: Any, at: Any) -> Any:
    if len(tensors) == 0:
        return lambda load, tensors, at: ()
    return lambda load, tensors, at: (load(tensors[0][at]),) + _load_each(load, tensors[1:], at)  # noqa: RUF005


@cache
def compile_loop(formula: Callable[..., Any], dtype: str) -> Callable[..., object] | None:
    """`loop(inputs, outputs)`, over the bits of flat tensors. None if this CPU lacks the dtype."""
    triple, _, features = cpu_target.target_context.codegen().magic_tuple()
    if dtype == "float16" and not (triple.startswith(("aarch64", "arm64")) or "+f16c" in features):
        return None
    register_jitable(**JIT)(formula)
    codecs = {
        "float32": (_load_float32, _store_float32),
        "float16": (_load_float16, _store_float16),
        "bfloat16": (_load_bfloat16, _store_bfloat16),
    }
    load, store = codecs[dtype]
    # Numba's cache key has the values that a loop closes over, but not another file's source.
    edited = Path(formula.__code__.co_filename).stat().st_mtime

    @numba.njit(cache=True, nogil=True, **JIT)
    def loop(inputs: Any, outputs: Any) -> float:
        for at in range(outputs[0].size):
            results = formula(*_load_each(load, inputs, at))
            for index in range(len(outputs)):
                outputs[index][at] = store(results[index])
        return edited

    compiled: Callable[..., object] = loop
    return compiled
