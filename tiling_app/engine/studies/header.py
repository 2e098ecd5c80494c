"""A sweep as a C++11 header, which includes only <cmath> and allocates nothing."""

import json
from collections.abc import Iterable, Mapping, Sequence
from string import Template

from dashboard.files.text import digest_of
from tiling_app.engine.studies.identifiers import (
    Identifiers,
    cpp_fields,
    cpp_parameters,
    namespace_of,
)
from tiling_app.engine.studies.lookup import Lookup, block_count
from tiling_app.engine.studies.statements import CPP, statements

_HEADER = Template("""\
// Written by OpAtlas. The tilings are chosen by a model's estimates, not by measurement.
$provenance
#pragma once

#include <cmath>

namespace opatlas {
namespace $namespace {
// These keep this table apart from any other in a program. To use two in one source file, name
// the chip: opatlas::$namespace::$chip::Find.
inline namespace $chip {
inline namespace table_$digest {
$body
}  // namespace table_$digest
}  // namespace $chip
}  // namespace $namespace
}  // namespace opatlas
""")

_BODY = Template("""
struct Tiling {
$fields
};

constexpr int kTilingCount = $tiling_count;
constexpr double kWorstLoss = $worst_loss;  // see Find

// All the tilings, in the order of their keys.
inline const Tiling* Tilings() {
  static const Tiling kTilings[] = {
$tilings
  };
  return kTilings;
}

// From 0 to kTilingCount - 1, for SetTilingKey. It is -1 for a tiling that is not in this table.
inline int TilingKey(const Tiling& tiling) {
  for (int key = 0; key < kTilingCount; ++key) {
    const Tiling& other = Tilings()[key];
    if ($is_same) return key;
  }
  return -1;
}

namespace detail {

// A step with no value gives NaN, and so does all that uses it.
inline double UnlessNan(double result, double input) { return std::isnan(input) ? input : result; }
inline double Divide(double a, double b) { return b != 0 ? a / b : std::nan(""); }
inline double Mod(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest * b < 0 ? rest + b : rest;
}

// The model's estimate, or HUGE_VAL if the tiling does not fit the shape.
inline double Cost(const Tiling& tiling, const long long* shape) {
  static_cast<void>(shape);
$cost
}

}  // namespace detail
$blocks
$remarks
// A shape outside the ranges, or one that no tiling fits, gets nullptr.
inline const Tiling* Find($parameters) {
  if ($is_outside) return nullptr;
  // A run gives one tiling to $main = first, first + step, ... last.
  struct Run {
    long long ${key_field}first, last, step;
    int tiling;
  };
  static const Run kRuns[] = {
$runs
  };
  int low = 0, high = $run_count;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    const Run& run = kRuns[middle];
    if (${keys_before}run.last < $main) {
      low = middle + 1;
    } else if (${keys_after}run.first > $main) {
      high = middle;
    } else if (($main - run.first) % run.step == 0) {
      return Tilings() + run.tiling;
    } else {
      break;
    }
  }
  const long long shape[] = {$arguments};
  const Tiling* cheapest = nullptr;
  double least = HUGE_VAL;
  for (const Tiling* tiling = Tilings(); tiling != Tilings() + kTilingCount; ++tiling) {
    const double cost = detail::Cost(*tiling, shape);
    if (cost < least) {
      least = cost;
      cheapest = tiling;
    }
  }
  return cheapest;
}
""")

_BLOCKS = Template("""
// How many blocks to launch, for SetBlockDim.
inline long long Blocks(const Tiling& tiling, $parameters) {
  const long long shape[] = {$arguments};
  static_cast<void>(tiling), static_cast<void>(shape);
$lines
}
""")


def write_header(lookup: Lookup, provenance: Mapping[str, object]) -> str:
    namespace, body = namespace_of(lookup.swept.model), _body(lookup)
    return _HEADER.substitute(
        # As JSON, a user's text is one line of ASCII that cannot end in a backslash.
        provenance="\n".join(f"// {key}: {json.dumps(each)}" for key, each in provenance.items()),
        namespace=namespace,
        chip=Identifiers([namespace])(str(provenance.get("chip") or "any").lower()),
        digest=digest_of(body.encode())[:12],
        body=body,
    )


def _body(lookup: Lookup) -> str:
    swept, defaults = lookup.swept, lookup.defaults
    names, fields = cpp_parameters(swept.parameters), cpp_fields(swept.model)
    keys = [names[name] for name in swept.other_names]
    signature = {
        "arguments": ", ".join(names.values()),
        "parameters": ", ".join(
            f"long long {spelled}" + (f" = {defaults[name]}" if name in defaults else "")
            for name, spelled in names.items()
        ),
    }
    reads = {name: f"shape[{at}]" for at, name in enumerate(names)}
    reads |= {name: f"tiling.{field}" for name, field in fields.items()}
    sizes = {name: f"static_cast<double>({read})" for name, read in reads.items()}
    runs = ([_braces(run.others), *run[1:]] if keys else run[1:] for run in lookup.runs)
    return _BODY.substitute(
        signature,
        fields=_indented((f"long long {field};" for field in fields.values()), 2),
        tiling_count=len(swept.tilings),
        worst_loss=lookup.coverage.stated_loss,
        tilings=_indented((f"{_braces(tiling)}," for tiling in swept.tilings), 6),
        is_same=" &&\n        ".join(f"tiling.{each} == other.{each}" for each in fields.values()),
        cost=_cost(lookup, sizes),
        blocks=_blocks(lookup, sizes, signature),
        remarks="\n".join(f"// {line}" for line in lookup.remarks(names)),
        is_outside=" ||\n      ".join(_outside(names[n], *swept.ranges[n]) for n in names),
        main=names[swept.main_name],
        key_field=f"key[{len(keys)}], " if keys else "",
        runs=_indented((f"{_braces(run)}," for run in runs), 6),
        run_count=len(lookup.runs),
        keys_before=_compared(keys, "<"),
        keys_after=_compared(keys, ">"),
    )


def _cost(lookup: Lookup, sizes: Mapping[str, str]) -> str:
    sides = [side for rule in lookup.rules for side in rule.operands]
    lines, values = statements(lookup, [*sides, lookup.cost], sizes, CPP)
    checks = (
        f"if (!({values[rule.left]} <= {values[rule.right]})) return HUGE_VAL;"
        for rule in lookup.rules
    )
    return _indented([*lines, *checks, f"return {values[lookup.cost]};"], 2)


def _blocks(lookup: Lookup, sizes: Mapping[str, str], signature: Mapping[str, str]) -> str:
    if (blocks := block_count(lookup.swept.model)) is None:
        return "\n// For a function Blocks here, give the model a term named blocks.\n"
    lines, values = statements(lookup, [blocks], sizes, CPP)
    result = f"return static_cast<long long>(std::ceil({values[blocks]}));"
    return _BLOCKS.substitute(signature, lines=_indented([*lines, result], 2))


def _outside(name: str, low: int, high: int) -> str:
    return f"{name} != {low}" if low == high else f"{name} < {low} || {name} > {high}"


def _compared(keys: Sequence[str], sign: str) -> str:
    """C++ that compares the other axes in lexicographic order. The main axis follows it."""
    return "".join(
        f"run.key[{at}] != {key} ? run.key[{at}] {sign} {key} :\n        "
        for at, key in enumerate(keys)
    )


def _braces(values: Iterable[object]) -> str:
    return f"{{{', '.join(map(str, values))}}}"


def _indented(lines: Iterable[str], width: int) -> str:
    return "\n".join(" " * width + line for line in lines)
