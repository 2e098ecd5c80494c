"""Small repositories and catalogues for tests. Signatures are written as "FLOAT16 FLOAT"."""

import json

from ops_app.catalogue.engine.catalogue import Catalogue, Definition, Entry, Mark, Readme
from ops_app.catalogue.engine.values import ChipSupport, Operator, Parameter
from tests.ops_app.catalogue.engine.sources import definition


def support(*signatures, names="x y", kinds=()):
    """The last name is the output. A cell may have a format: FLOAT/FRACTAL_NZ."""
    names = names.split()
    rows = list(zip(*map(str.split, signatures), strict=True)) or [()] * len(names)
    parameters = [
        Parameter(
            name,
            "optional" if name in kinds else "required",
            tuple(f"DT_{cell.partition('/')[0]}" for cell in row),
            tuple(cell.partition("/")[2] or "ND" for cell in row),
        )
        for name, row in zip(names, rows, strict=True)
    ]
    return ChipSupport(tuple(parameters[:-1]), tuple(parameters[-1:]), {})


def defined(name="Op", file="math/op/op_host/op_def.cpp", attrs=(), products=None, **socs):
    first = next(iter(socs.values()))
    marks = {chip: Mark(ticked, 5) for chip, ticked in (products or {}).items()}
    readme = Readme(f"{file}.md", "", marks) if products else None
    return Definition(Operator(file, name, attrs, first.inputs, first.outputs, socs), readme=readme)


def experimental(**options):
    return defined(file="experimental/math/op/op_host/op_def.cpp", **options)


def installed(**socs):
    return Definition(defined(file=f"aic-{next(iter(socs))}.json", **socs).operator, installed=True)


def on_aicpu(*signatures):
    listed = support(*signatures)
    return Definition(
        Operator("op_aicpu_def.cpp", "Op", (), listed.inputs, listed.outputs, aicpu={})
    )


def entry(*definitions):
    return Entry.of(definitions)


def catalogue(*definitions):
    return Catalogue(definitions)


def source(name="Op", dtypes="FLOAT16 FLOAT", chips="ascend910b ascend950", more="", before=""):
    listed = ", ".join(f"DT_{dtype}" for dtype in dtypes.split())
    lines = [
        f'Input("x").DataType({{{listed}}});',
        f'Output("y").DataType({{{listed}}});',
        *(f'AICore().AddConfig("{chip}");' for chip in chips.split()),
        more,
    ]
    return definition("\n".join(lines), before, name)


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def repository(root, **sources):
    """Each operator in a folder of its own, in the category math."""
    return write(root, {f"math/{n}/op_host/{n}_def.cpp": text for n, text in sources.items()})


def aicpu_json(name="Op", dtypes="DT_FLOAT,DT_DOUBLE"):
    info = {"engine": "DNN_VM_AICPU", "opKernelLib": "TFKernel"}
    parameters = {"input0": {"name": "x", "type": dtypes}, "output0": {"name": "y"}}
    return json.dumps({name: {"opInfo": info} | (parameters if dtypes else {})})


def ops_info_json(name="Op", dtypes="float16,float", **fields):
    parameter = {"dtype": dtypes, "paramType": "required"}
    parameters = {"input0": parameter | {"name": "x"}, "output0": parameter | {"name": "y"}}
    return json.dumps({name: parameters | fields}, indent=2)
