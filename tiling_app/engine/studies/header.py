"""A sweep as a C++11 header with one function, which includes nothing and allocates nothing."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import Template

from dashboard.files.problems import InputError
from tiling_app.engine.model import Model
from tiling_app.engine.studies.identifiers import Identifiers
from tiling_app.engine.studies.sweep import Swept

_OWN_NAMES = ("Tiling", "Run", "Find", "kTilings", "kRuns", "low", "high", "middle", "run")

_HEADER = Template("""\
// Written by OpAtlas. The tilings are chosen by a model's estimates, not by measurement.
$provenance
#pragma once

namespace opatlas {
namespace $namespace {

struct Tiling {
$fields
};

// The tiling for a shape, or nullptr if the shape was not swept or no tiling fits it.
inline const Tiling* Find($parameters) {
  static const Tiling kTilings[] = {
$tilings
  };
  // A run gives one tiling to $main = first, first + step, ..., last.
  struct Run {
    long long ${key_field}first, last, step;
    int tiling;
  };
  static const Run kRuns[] = {
$runs
  };
$fixed_check  int low = 0, high = $count;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    const Run& run = kRuns[middle];
    if (${keys_before}run.last < $main) {
      low = middle + 1;
    } else if (${keys_after}run.first > $main) {
      high = middle;
    } else {
      return ($main - run.first) % run.step == 0 ? &kTilings[run.tiling] : nullptr;
    }
  }
  return nullptr;
}

}  // namespace $namespace
}  // namespace opatlas
""")


def namespace_of(model: Model) -> str:
    return Identifiers()(model.name.lower())


def usage(swept: Swept) -> str:
    """How a caller would use the header."""
    shape = swept.fixed
    parameters = _parameters(swept.model)
    arguments = ", ".join(str(shape.get(name, each)) for name, each in parameters.items())
    namespace, field = namespace_of(swept.model), _fields(swept.model)[0]
    return (
        f'#include "{namespace}_tiling.h"\n\n'
        f"const auto* tiling = opatlas::{namespace}::Find(\n    {arguments});\n"
        f"if (tiling) Launch(tiling->{field}, ...);"
    )


def write_header(swept: Swept, provenance: Mapping[str, object]) -> str:
    if not swept.tilings:
        raise InputError("no shape of the sweep has a tiling, so there is nothing to look up")
    parameters = _parameters(swept.model)
    keys = [parameters[name] for name in swept.other_names]
    numbers = {tiling: number for number, tiling in enumerate(swept.tilings)}
    runs = [
        _braces([*[_braces(stretch.others)] * bool(keys), *run, numbers[stretch.tiling]])
        for stretch in swept.stretches
        if stretch.tiling
        for run in _progressions([point.shape[swept.main] for point in stretch.points])
    ]
    unlike = " || ".join(f"{parameters[name]} != {size}" for name, size in swept.fixed.items())
    return _HEADER.substitute(
        # As JSON, a user's text is one line of ASCII that cannot end in a backslash.
        provenance="\n".join(f"// {key}: {json.dumps(each)}" for key, each in provenance.items()),
        namespace=namespace_of(swept.model),
        fields="\n".join(f"  long long {field};" for field in _fields(swept.model)),
        parameters=", ".join(f"long long {name}" for name in parameters.values()),
        tilings=_rows(map(_braces, swept.tilings)),
        key_field=f"key[{len(keys)}], " if keys else "",
        runs=_rows(runs),
        fixed_check=f"  if ({unlike}) {{\n    return nullptr;\n  }}\n" if unlike else "",
        count=len(runs),
        main=parameters[swept.main_name],
        keys_before=_compared(keys, "<"),
        keys_after=_compared(keys, ">"),
    )


def _parameters(model: Model) -> dict[str, str]:
    identifier = Identifiers(_OWN_NAMES)
    return {name: identifier(name) for name in model.shape_names}


def _fields(model: Model) -> list[str]:
    return list(map(Identifiers(["Tiling"]), model.searched_names))


def _progressions(sizes: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Ascending sizes as (first, last, step), so that a size which was not swept is in none."""
    first = 0
    while first < len(sizes):
        last = min(first + 1, len(sizes) - 1)
        step = sizes[last] - sizes[first] or 1
        while last + 1 < len(sizes) and sizes[last + 1] - sizes[last] == step:
            last += 1
        yield sizes[first], sizes[last], step
        first = last + 1


def _compared(keys: Sequence[str], sign: str) -> str:
    """The start of a comparison in dictionary order, which the main axis ends."""
    return "".join(
        f"run.key[{at}] != {key} ? run.key[{at}] {sign} {key} :\n        "
        for at, key in enumerate(keys)
    )


def _braces(values: Iterable[object]) -> str:
    return f"{{{', '.join(map(str, values))}}}"


def _rows(rows: Iterable[str]) -> str:
    return "\n".join(f"      {row}," for row in rows)
