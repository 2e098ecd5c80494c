"""A model's formulas as straight-line code, with one statement for each operation."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tiling_app.engine.expressions import Expr, Op, walk
from tiling_app.engine.studies.lookup import Lookup

_ARITHMETIC = {op: f"{{}} {op} {{}}" for op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY)}
_COMPARISONS = {Op.LESS: "<", Op.AT_MOST: "<=", Op.EQUAL: "==", Op.UNEQUAL: "!="}


class Language(NamedTuple):
    assignment: str
    comment: str
    operations: dict[Op, str]


CPP = Language(
    "const double {} = {};",
    "//",
    _ARITHMETIC
    | {
        op: f"detail::UnlessNan({{0}} {sign} {{1}}, {{0}} + {{1}})"
        for op, sign in _COMPARISONS.items()
    }
    | {
        Op.DIVIDE: "detail::Divide({}, {})",
        Op.IF: "detail::UnlessNan({0} != 0 ? {1} : {2}, {0})",
        Op.POWER: "std::pow({}, {})",
        Op.MOD: "detail::Mod({}, {})",
        Op.MIN: "detail::UnlessNan(std::fmin({0}, {1}), {0} + {1})",
        Op.MAX: "detail::UnlessNan(std::fmax({0}, {1}), {0} + {1})",
        Op.CEIL: "std::ceil({})",
        Op.FLOOR: "std::floor({})",
        Op.ABS: "std::fabs({})",
        Op.LOG: "std::log({})",
    },
)
PYTHON = Language(
    "{} = {}",
    "#",
    _ARITHMETIC
    | {
        op: f"_unless_nan(float({{0}} {sign} {{1}}), {{0}} + {{1}})"
        for op, sign in _COMPARISONS.items()
    }
    | {
        Op.DIVIDE: "{0} / {1} if {1} else math.nan",
        Op.IF: "_unless_nan({1} if {0} else {2}, {0})",
        Op.POWER: "_or_nan(math.pow, {}, {})",
        Op.MOD: "{0} % {1} if {1} else math.nan",
        Op.MIN: "_unless_nan(min({0}, {1}), {1})",
        Op.MAX: "_unless_nan(max({0}, {1}), {1})",
        Op.CEIL: "-(-{} // 1)",
        Op.FLOOR: "{} // 1",
        Op.ABS: "abs({})",
        Op.LOG: "_or_nan(math.log, {})",
    },
)


def statements(
    lookup: Lookup, formulas: Iterable[Expr], sizes: Mapping[str, str], language: Language
) -> tuple[list[str], dict[Expr, str]]:
    """The lines, and how to refer to each value. `sizes` has the code that reads each size."""
    constants = lookup.constants
    terms = {node: name for name, node in lookup.swept.model.terms.items() if name.isascii()}
    lines: list[str] = []
    values: dict[Expr, str] = {}
    for node in walk(formulas):
        if node.op is Op.NUMBER or node.name in constants:
            value = float(constants.get(node.name, node.value))
            values[node] = f"({value!r})" if value < 0 else repr(value)
            continue
        if node.op is Op.SYMBOL:
            code = sizes[node.name]
        else:
            code = language.operations[node.op].format(*(values[arg] for arg in node.args))
        values[node] = f"_{len(lines)}"  # no user's name starts with an underscore
        remark = f"  {language.comment} {terms[node]}" if node in terms else ""
        lines.append(language.assignment.format(values[node], code) + remark)
    return lines, values
