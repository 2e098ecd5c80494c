"""Prints the search as an object file for this processor. It needs nothing of Numba to run."""

import sys

import llvmlite.binding as llvm
import numba

from tiling_app.engine.solver.kernel.jit import OPTIONS, TYPES
from tiling_app.engine.solver.kernel.loading import SYMBOL
from tiling_app.engine.solver.kernel.rounds import advance
from tiling_app.engine.solver.kernel.state import State

compiled = numba.cfunc(TYPES[int](TYPES[State]), **OPTIONS)(advance)
module = llvm.parse_assembly(compiled.inspect_llvm())
# Numba calls its runtime to report an exception, and takes the GIL first. The search raises none.
module.get_function("numba_gil_ensure").name = "abort"
for each in (*module.functions, *module.global_variables):
    if each.name == compiled.native_name:
        each.name = SYMBOL
    elif not each.is_declaration:
        each.linkage = "internal"  # so that it can be inlined and dropped
machine = llvm.Target.from_default_triple().create_target_machine(
    llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=2, reloc="pic"
)
builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
builder.getModulePassManager().run(module, builder)
sys.stdout.buffer.write(machine.emit_object(module))
