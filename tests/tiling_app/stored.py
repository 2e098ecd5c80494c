"""A model small enough to work out by hand, and ways to store and ask about it."""

import json
import re
from html import unescape
from itertools import product
from math import ceil
from types import ModuleType

from tiling_app.engine.studies.shapes import sweep_shapes
from tiling_app.engine.studies.sweep import Swept
from tiling_app.engine.studies.sweeping import solve_shapes
from tiling_app.engine.yaml_reader import read_yaml
from tiling_app.library import add_version, typed_draft

# With UB = 1024, the best for 64 × 64 is 8 blocks of 512 elements: 8 × (100 + 512) = 4896.
COPY = """\
name: Copy
operator: tensor_move
shape: [rows, columns]
coefficients: {setup: 100, per_element: 1}
tiles:
  tile_r: {within: rows, align: 4}
  tile_c: {within: columns, align: 8}
terms:
  blocks: ceil(rows / tile_r) * ceil(columns / tile_c)
buffers:
  UB: 2 * tile_r * tile_c
pipes:
  MOVE: blocks * (setup + per_element * tile_r * tile_c)
  VEC: blocks * tile_r
"""
COPY_MODEL = read_yaml(COPY, "copy.yaml")
SMALL_UB = {"UB": 1024}


def store(text=COPY):
    return add_version(typed_draft(text), "", None)


def asking(rows=64, columns=64, ub=1024, **fields):
    """The fields of the solve form or the sweep form."""
    shape = {"shape.rows": rows, "shape.columns": columns}
    return {"chip": "Ascend910B2", "limit.UB": ub, **shape, **fields}


def figures(response):
    found = re.findall(r'data-figure="([^"]*)"', response.text)
    return [json.loads(unescape(figure)) for figure in found]


def swept(model=COPY_MODEL, limits=SMALL_UB, **sizes):
    return Swept(model, limits, solve_shapes(model, sweep_shapes(model, sizes, limits), limits))


def as_module(text):
    module = ModuleType("exported")
    exec(text, module.__dict__)
    return module


def timings(setup=100, per_element=1, unit=1.0):
    """A sheet of the times that Copy would take with these coefficients."""
    lines = ["rows,columns,tile_r,tile_c,time"]
    for rows, columns, r, c in product((64, 200), (64, 512), (4, 16, 32), (8, 24, 64)):
        blocks = ceil(rows / r) * ceil(columns / c)
        lines.append(f"{rows},{columns},{r},{c},{unit * blocks * (setup + per_element * r * c):f}")
    return "\n".join(lines)


def erratic_timings():
    """Every other run is far slower, which no coefficient explains."""
    fast, slow = timings().splitlines(), timings(unit=15).splitlines()
    return "\n".join(fast[::2] + slow[1::2])
