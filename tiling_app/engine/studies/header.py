"""A sweep as a C++11 header with one function, which includes nothing and allocates nothing."""

import json
from collections.abc import Iterable, Mapping, Sequence
from string import Template

from dashboard.files.problems import InputError
from dashboard.files.text import digest_of
from dashboard.phrases import say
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
// These keep this table apart from any other in a program. To use two in one source file, name
// the chip: opatlas::$namespace::$chip::Find.
inline namespace $chip {
inline namespace table_$digest {

struct Tiling {
$fields
};

// The tiling for a shape, with $main from $smallest to $largest$for_each.
// A size between two swept ones gets the cheaper of their tilings that fits it.
// Sizes in that range that get nullptr all the same: $unanswered.
// Any other shape gets nullptr.
inline const Tiling* Find($parameters) {
  static const Tiling kTilings[] = {
$tilings
  };
  // A run gives one tiling to every $main from first to last.
  struct Run {
    long long ${key_field}first, last;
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
      return &kTilings[run.tiling];
    }
  }
  return nullptr;
}

}  // namespace table_$digest
}  // namespace $chip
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
    from tiling_app.engine.studies.runs import runs_of  # loads NumPy

    if not swept.tilings:
        raise InputError(say("no shape of the sweep has a tiling, so there is nothing to look up"))
    parameters = _parameters(swept.model)
    keys = [parameters[name] for name in swept.other_names]
    runs, unanswered = runs_of(swept)
    smallest, largest = swept.main_range
    unlike = " || ".join(f"{parameters[name]} != {size}" for name, size in swept.fixed.items())
    others = ", ".join(keys)
    table = (swept.model.searched_names, parameters, swept.fixed, keys, swept.tilings, runs)
    return _HEADER.substitute(
        chip=Identifiers([namespace_of(swept.model)])(str(provenance.get("chip") or "any").lower()),
        digest=digest_of(repr(table).encode())[:12],
        for_each=f", for each swept {others}" if keys else "",
        # As JSON, a user's text is one line of ASCII that cannot end in a backslash.
        provenance="\n".join(f"// {key}: {json.dumps(each)}" for key, each in provenance.items()),
        namespace=namespace_of(swept.model),
        fields="\n".join(f"  long long {field};" for field in _fields(swept.model)),
        parameters=", ".join(f"long long {name}" for name in parameters.values()),
        tilings=_rows(map(_braces, swept.tilings)),
        key_field=f"key[{len(keys)}], " if keys else "",
        runs=_rows(_braces([_braces(run.others), *run[1:]] if keys else run[1:]) for run in runs),
        fixed_check=f"  if ({unlike}) {{\n    return nullptr;\n  }}\n" if unlike else "",
        count=len(runs),
        smallest=smallest,
        largest=largest,
        unanswered=unanswered or "none",
        main=parameters[swept.main_name],
        keys_before=_compared(keys, "<"),
        keys_after=_compared(keys, ">"),
    )


def _parameters(model: Model) -> dict[str, str]:
    identifier = Identifiers(_OWN_NAMES)
    return {name: identifier(name) for name in model.shape_names}


def _fields(model: Model) -> list[str]:
    return list(map(Identifiers(["Tiling"]), model.searched_names))


def _compared(keys: Sequence[str], sign: str) -> str:
    """C++ that compares the other axes in lexicographic order. The main axis follows it."""
    return "".join(
        f"run.key[{at}] != {key} ? run.key[{at}] {sign} {key} :\n        "
        for at, key in enumerate(keys)
    )


def _braces(values: Iterable[object]) -> str:
    return f"{{{', '.join(map(str, values))}}}"


def _rows(rows: Iterable[str]) -> str:
    return "\n".join(f"      {row}," for row in rows)
