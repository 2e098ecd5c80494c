"""A sweep as a Python module: a lookup function, and configs for Triton-Ascend's autotuner."""

import json
import keyword
from collections.abc import Iterable, Mapping, Sequence
from string import Template

from tiling_app.engine.studies.identifiers import Identifiers
from tiling_app.engine.studies.lookup import MAX_BLOCKS, Lookup, block_count
from tiling_app.engine.studies.shapes import Sizes
from tiling_app.engine.studies.statements import PYTHON, statements

_MODULE = Template('''\
# Written by OpAtlas. The tilings are chosen by a model's estimates, not by measurement.
$provenance

import bisect
import functools
import math
from collections import namedtuple

Tiling = namedtuple("Tiling", $fields)

# A tiling's key is its place here, as in the C++ header.
TILINGS = (
$tilings
)
WORST_LOSS = $worst_loss  # see find

# A run gives one tiling to $main = first, first + step, ... last.
_RUNS = (  # the other swept axes, first, last, step, key
$runs
)


@functools.lru_cache(maxsize=4096)
def find($parameters):
    """$remarks
    A shape outside the ranges, or one that no tiling fits, gets None.
    """
    if not ($is_inside):
        return None
    return _swept(($keys), $main) or _cheapest(($arguments,))
$blocks

def _swept(others, size):
    at = bisect.bisect(_RUNS, (others, size, math.inf)) - 1
    run_others, first, last, step, key = _RUNS[max(at, 0)]
    return TILINGS[key] if run_others == others and size in range(first, last + 1, step) else None


def _cheapest(shape):
    costs = ((_cost(tiling, shape), key) for key, tiling in enumerate(TILINGS))
    fitting = [(cost, key) for cost, key in costs if cost < math.inf]
    return TILINGS[min(fitting)[1]] if fitting else None


def _cost(tiling, shape):
    """The model's estimate, or infinity if the tiling does not fit the shape."""
$cost


def _unless_nan(result, given):
    return given if math.isnan(given) else result


def _or_nan(function, *arguments):
    try:
        return function(*arguments)
    except (ArithmeticError, ValueError):
        return math.nan
''')

_BLOCKS = Template('''

def blocks(tiling, $parameters):
    """How many blocks to launch: the size of a one-dimensional grid."""
    shape = ($arguments,)
$lines
''')

_CONFIGS = Template('''

# At every swept shape, each of these fits the model's buffers and needs at most $limit blocks.
AUTOTUNE_TILINGS = (
$tilings
)


def triton_configs(names=None, **options):
    """For `triton.autotune(configs=...)` on Triton-Ascend.

    `names` maps the sizes that your kernel takes to its parameters: {"$first": "BLOCK"}.
    `options` go into every config: multibuffer=True.
    """
    import triton

    names = names or dict(zip(Tiling._fields, Tiling._fields))
    rows = (tuple(getattr(tiling, size) for size in names) for tiling in AUTOTUNE_TILINGS)
    return [triton.Config(dict(zip(names.values(), row), **options)) for row in dict.fromkeys(rows)]
''')

_NO_CONFIGS = Template("""

def triton_configs(names=None, **options):
    raise ValueError("$cause")
""")

_OWN_NAMES = (*keyword.kwlist, "math", "float", "min", "max", "abs", "tiling", "shape")


def write_module(
    lookup: Lookup, autotuned: Sequence[Sizes], provenance: Mapping[str, object]
) -> str:
    swept, defaults = lookup.swept, lookup.defaults
    names = Identifiers(_OWN_NAMES).each(swept.parameters)
    fields = Identifiers(keyword.kwlist).each(swept.model.searched_names)
    signature = {
        "arguments": ", ".join(names.values()),
        "parameters": ", ".join(
            spelled + (f"={defaults[name]}" if name in defaults else "")
            for name, spelled in names.items()
        ),
    }
    sizes = {name: f"float(shape[{at}])" for at, name in enumerate(names)}
    sizes |= {name: f"float(tiling.{field})" for name, field in fields.items()}
    inside = ("{1} <= {0} <= {2}".format(names[name], *swept.ranges[name]) for name in names)
    return _MODULE.substitute(
        signature,
        # As JSON, a user's text is one line of ASCII. Past line 2, it cannot name an encoding.
        provenance="\n".join(["#", *(f"# {k}: {json.dumps(v)}" for k, v in provenance.items())]),
        fields=json.dumps(list(fields.values())),
        tilings=_tilings(swept.tilings),
        worst_loss=lookup.coverage.stated_loss,
        main=names[swept.main_name],
        runs=_indented(f"{tuple(run)}," for run in lookup.runs),
        remarks="\n    ".join(lookup.remarks(names)),
        is_inside=" and ".join(inside),
        keys="".join(f"{names[name]}, " for name in swept.other_names).rstrip(),
        blocks=_blocks(lookup, sizes, signature) + _configs(lookup, autotuned, fields),
        cost=_cost(lookup, sizes),
    )


def _cost(lookup: Lookup, sizes: Mapping[str, str]) -> str:
    sides = [side for rule in lookup.rules for side in rule.operands]
    lines, values = statements(lookup, [*sides, lookup.cost], sizes, PYTHON)
    for rule in lookup.rules:
        lines += [f"if not {values[rule.left]} <= {values[rule.right]}:", "    return math.inf"]
    return _indented([*lines, f"return {values[lookup.cost]}"])


def _blocks(lookup: Lookup, sizes: Mapping[str, str], signature: Mapping[str, str]) -> str:
    if (blocks := block_count(lookup.swept.model)) is None:
        return ""
    lines, values = statements(lookup, [blocks], sizes, PYTHON)
    result = f"return math.ceil({values[blocks]})"
    return _BLOCKS.substitute(signature, lines=_indented([*lines, result]))


def _configs(lookup: Lookup, tilings: Sequence[Sizes], fields: Mapping[str, str]) -> str:
    if tilings:
        first = next(iter(fields.values()))
        return _CONFIGS.substitute(limit=f"{MAX_BLOCKS:,}", tilings=_tilings(tilings), first=first)
    cause = f"no tiling fits every swept shape in {MAX_BLOCKS:,} blocks: sweep a narrower range"
    if block_count(lookup.swept.model) is None:
        cause = "the block count cannot be checked: give the model a term named blocks"
    return _NO_CONFIGS.substitute(cause=cause)


def _tilings(tilings: Iterable[Sizes]) -> str:
    return _indented(f"Tiling({', '.join(map(str, tiling))})," for tiling in tilings)


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)
