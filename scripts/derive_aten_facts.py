"""Writes ops_app/catalogue/engine/pytorch/aten.tsv. Run it with a Python that has torch.

Each overload's kind comes from the dispatch keys that have a kernel for it. What a composite
leads to comes from profiling it on small tensors, once in float32 and once in float64: an input
of an inner call that changes with them is written as T.
"""

import inspect
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

TARGET = Path(__file__).parents[1] / "ops_app/catalogue/engine/pytorch/aten.tsv"
BACKEND_NAME = re.compile(
    r"cudnn|miopen|mkldnn|mkl_|nnpack|onednn|fbgemm|_mps|mps_|_for_cpu|cslt|cufft|triton"
    r"|(flash|efficient)_attention"
)
ALLOCATION = re.compile(r"(new_)?empty(_like|_strided|_permuted)?|resize_|resize_as_|set_")
# Private operators check little, and may crash on samples. Those that common calls reach are kept.
UNSAMPLED = re.compile(
    r"aten::(_(?!_|fused_rms|batch_norm_impl|convolution_mode|safe_softmax|\w+_attention_math$)"
    r"|.*(backward|sparse|quantiz|_cell|nested))"
)
# The shapes of an operator's first, second and further tensors. The first set that runs is used.
SHAPES = [
    [(4, 4), (4, 4), (4, 4)],
    [(4, 4), (4,), (4,)],
    [(4,), (4,), (4,)],
    [(4, 4, 4), (4, 4, 4), (4,)],
    [(4, 4, 4, 4), (4, 4, 4, 4), (4,)],
    [(4, 4, 4, 4, 4), (4, 4, 4, 4, 4), (4,)],
]


def kind_of(name: str, schema: Any) -> str:
    def has(key: str) -> bool:
        return torch._C._dispatch_has_kernel_for_dispatch_key(name, key)

    base = schema.name.removeprefix("aten::")
    aliases = [each.alias_info for each in schema.returns if each.alias_info]
    tags = getattr(getattr(torch.ops.aten, base), schema.overload_name or "default").tags
    has_own = has("CPU") or has("CUDA")
    kinds = {
        "allocation": ALLOCATION.fullmatch(base),
        "backend": BACKEND_NAME.search(base),
        "implicit": has("CompositeImplicitAutograd") and not has_own,
        "view": any(not each.is_write for each in aliases)
        or torch.Tag.inplace_view in tags
        or base == "_unsafe_view",  # a view whose schema hides that from autograd
        "structured": has("CompositeExplicitAutogradNonFunctional") and has_own,
        "replaced": has_own
        and (has("CompositeExplicitAutograd") or has("CompositeImplicitAutograd")),
        "explicit": has("CompositeExplicitAutograd")
        or has("CompositeExplicitAutogradNonFunctional"),
    }
    return next((kind for kind, holds in kinds.items() if holds), "kernel")


def sample(schema: Any, shapes: list[tuple[int, ...]], dtype: Any, item: int) -> dict[str, Any]:
    tensors = iter([*shapes, *[shapes[-1]] * 20])
    given: dict[str, Any] = {}
    for argument in schema.arguments:
        kind, name = str(argument.real_type), argument.name
        if kind == "Tensor" and re.search("ind(ex|ices)|mask|condition", name):
            given[name] = torch.zeros(
                next(tensors), dtype=torch.long if "ind" in name else torch.bool
            )
        elif (
            kind == "Tensor" and name == "target" and re.search("nll|cross_entropy_l", schema.name)
        ):
            given[name] = torch.zeros(4, dtype=torch.long)
        elif kind == "Tensor":
            given[name] = torch.rand(next(tensors), dtype=dtype)
        elif name == "dtype" and "Tensor" not in str(schema).partition("->")[0]:
            given[name] = dtype
        elif kind == "List[Tensor]":
            given[name] = [torch.rand(shapes[0], dtype=dtype)] * 2
        elif not argument.has_default_value():
            numbers = [item] * (argument.N or 1)
            plain = {"bool": True, "float": 0.5, "number": 2, "int": 1, "SymInt": 1}
            given[name] = (plain | {"List[int]": numbers, "List[SymInt]": numbers}).get(kind)
    return given


def samples(schema: Any) -> Iterator[tuple[Any, list[dict[str, Any]]]]:
    base = schema.name.removeprefix("aten::")
    call = getattr(getattr(torch.ops.aten, base), schema.overload_name or "default")
    for item in (1, 4):
        for shapes in SHAPES:
            with suppress(Exception):
                pair = [sample(schema, shapes, each, item) for each in (torch.float, torch.double)]
                for arguments in pair:
                    call(**arguments)
                yield call, pair


def inner_calls(schemas: dict[str, Any]) -> dict[str, str]:
    runs = {name: run for name, schema in schemas.items() if (run := next(samples(schema), None))}
    # The profiler would merge an overload that only calls another with that one.
    torch.autograd.profiler_util.EventList._remove_dup_nodes = lambda _: None
    with torch.profiler.profile(record_shapes=True) as profiler:
        for name, (call, pair) in runs.items():
            for arguments in pair:
                with torch.profiler.record_function(f"sample {name}"), suppress(Exception):
                    call(**arguments)
    seen: dict[str, list[Any]] = {}
    for event in profiler.events():
        if event.name.startswith("sample ") and event.cpu_children:
            outer = event.cpu_children[-1]
            same = outer.name == event.name.removeprefix("sample ").partition(".")[0]
            seen.setdefault(event.name.removeprefix("sample "), []).append(
                outer.cpu_children if same else [outer]
            )
    found = {}
    for name, (single, double) in ((name, pair) for name, pair in seen.items() if len(pair) == 2):
        single, double = ([c for c in calls if is_work(c)] for calls in (single, double))
        if [each.name for each in single] == [each.name for each in double]:
            found[name] = " ".join(dict.fromkeys(map(spell, single, double))) or "-"
    return found


def is_work(event: Any) -> bool:
    """A `to` that copies nothing is left out, so that both runs have the same calls."""
    return event.name.startswith("aten::") and (event.name != "aten::to" or event.cpu_children)


def spell(single: Any, double: Any) -> str:
    inputs = []
    for index, (kind, other) in enumerate(
        zip(single.input_dtypes, double.input_dtypes, strict=False)
    ):
        value, other_value = single.concrete_inputs[index], double.concrete_inputs[index]
        if kind == "Scalar":
            inputs.append(f"={value}" if value == other_value else "=T" if value == 6 else "=")
        elif kind in ("", "ScalarList", "GenericList", "TensorList"):
            inputs.append({"": "", "TensorList": "T[]"}.get(kind, "[]"))
        else:
            dtype = kind if kind == other else "T" if (kind, other) == ("float", "double") else "?"
            inputs.append(f"{dtype.replace(' ', '~')}@{len(single.input_shapes[index])}")
    return f"{single.name.removeprefix('aten::')}({','.join(inputs)})"


def functional_aliases(bases: set[str]) -> Iterator[tuple[str, str]]:
    """Functions of torch.nn.functional that return one operator of another name."""
    for name, function in sorted(vars(functional).items()):
        if name in bases or name.startswith("_") or not inspect.isroutine(function):
            continue
        called = {function.__name__}
        with suppress(TypeError, OSError):
            source = inspect.getsource(function)
            called = set(re.findall(rf"return torch\.(?:_C\._nn\.|(?={name[:4]}))(\w+)\(", source))
        if len(called) == 1 and called <= bases:
            yield name, called.pop()


def public_names(bases: set[str]) -> Iterator[tuple[str, list[str]]]:
    """Each operator under the first of these homes that has it."""
    homes = {
        "torch.linalg": (torch.linalg, "linalg_"),
        "torch.special": (torch.special, "special_"),
        "torch.fft": (torch.fft, "fft_"),
        "Tensor": (torch.Tensor, ""),
        "torch.nn.functional": (functional, ""),
        "torch": (torch, ""),
    }
    left = {name for name in bases if not name.startswith("_")}
    in_torch = {name for name in left if callable(getattr(torch, name, None))}
    for home, (owner, prefix) in homes.items():
        names = {
            name
            for name in left
            if name.startswith(prefix) and hasattr(owner, name.removeprefix(prefix))
        }
        if home == "Tensor":
            names = {name for name in names if name.endswith("_") or name not in in_torch}
        left -= names
        yield home, sorted(names)


def main() -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    registered = set(torch._C._dispatch_get_all_op_names())
    schemas = {
        name: schema
        for schema in torch._C._jit_get_all_schemas()
        if (name := f"{schema.name}.{schema.overload_name}".rstrip(".")) in registered
        and name.startswith("aten::")
    }
    kinds = {name: kind_of(name, schema) for name, schema in schemas.items()}
    leads = inner_calls(
        {
            name: schema
            for name, schema in schemas.items()
            if kinds[name] in ("implicit", "explicit")
            and not UNSAMPLED.match(name)
            and not any(argument.is_out for argument in schema.arguments)
        }
    )
    # On a CPU it writes the memory itself. Everywhere else it is `full` of no dimensions.
    leads["aten::scalar_tensor"] = leads["aten::full"]
    # PyTorch's Dropout.cpp takes the fused kernel on every accelerator, which a CPU cannot show.
    kinds["aten::dropout"], leads["aten::dropout"] = "chosen", "native_dropout(T@2,=0.5,=True)"
    rows = [
        f"# torch {torch.__version__.partition('+')[0]}; written by scripts/{Path(__file__).name}"
    ]
    for name, schema in sorted(schemas.items()):
        base = schema.name.removeprefix("aten::")
        numbers = "+numbers" if torch._C._should_allow_numbers_as_tensors(base) else ""
        signature = str(schema).removeprefix("aten::").rpartition(" -> ")[0]
        rows.append(f"{kinds[name]}{numbers}\t{signature}\t{leads.get(name, '')}".rstrip())
    bases = {schema.name.removeprefix("aten::") for schema in schemas.values()}
    rows += [f"alias\t{name}\t{base}" for name, base in functional_aliases(bases)]
    rows += [f"public\t{home}\t{' '.join(names)}" for home, names in public_names(bases)]
    TARGET.write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
