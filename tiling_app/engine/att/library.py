"""What ATT's headers declare: the structs of a `ModelInfo`, and symbolic expressions."""

import operator
from collections.abc import Callable, Sequence
from functools import partial

from cpp_eval.errors import CppError
from cpp_eval.host import HostObject, Library, method
from cpp_eval.machine import Machine
from cpp_eval.scalars import DOUBLE
from cpp_eval.scope import load
from cpp_eval.stdlib.strings import STRING
from cpp_eval.values import AUTO, Unset
from dashboard.phrases import say
from tiling_app.engine import expressions
from tiling_app.engine.expressions import Expr, floor

_HEADERS = ("base/", "graph/")
# Only members that bear on the search, or that models are known to set.
_STRUCTS = """
namespace ge {
enum class ExprType {
    kExprConstantInteger, kExprConstantRealDouble, kExprConstantRation, kExprConstantBoolean,
    kExprVariable = 100
};
}
namespace af = ge;
namespace att {
enum class HardwareDef { GM, L1, L2, L0A, L0B, L0C, UB, BTBUF, CORENUM };
enum class PipeType {
    AIC_MTE1, AIC_MTE2, AIC_FIXPIPE, AIC_MAC, AIV_MTE2, AIV_MTE3, AIV_VEC,
    AICORE_MTE1, AICORE_MTE2, AICORE_MTE3, AICORE_CUBE, AICORE_VEC
};
enum class AxisPosition { ORIGIN, INNER, OUTER, MERGED };
const std::string kFatherToChildNoTail = "NO_TAIL", kFatherToChildLarger = "NORMAL";
struct SymInfo {
    SymInfo(const Expr& symbol) : symbol_expr(symbol) {}
    Expr symbol_expr;
    uint32_t prompt_align, data_type_size;
    std::pair<int64_t, int64_t> value_range{-1, -1};
};
struct SymVarInfo : SymInfo {
    using SymInfo::SymInfo;
    Expr align{1}, max_value;
    std::vector<HardwareDef> related_scope;
};
struct SymConstInfo : SymInfo { using SymInfo::SymInfo; uint32_t const_value{}; };
using SymInfoPtr = std::shared_ptr<SymInfo>;
using SymVarInfoPtr = std::shared_ptr<SymVarInfo>;
using SymConstInfoPtr = std::shared_ptr<SymConstInfo>;
struct AttAxis {
    std::string name;
    AxisPosition axis_pos;
    SymInfoPtr size;
    std::vector<AttAxis*> orig_axis, from_axis;
    size_t order;
    bool bind_multicore, is_last, is_node_innerest_dim, is_concat_outer_dim, is_concat_inner_dim;
    bool is_reduce_split_axis, is_broadcast_split_axis;
};
using AttAxisPtr = std::shared_ptr<AttAxis>;
struct Optional { std::string optional_name, data_type, min_value, max_value; };
struct InputTensor { int32_t data_type; };
struct ModelInfo {
    std::vector<AttAxisPtr> arg_list;
    std::map<PipeType, Expr> objects;
    std::map<HardwareDef, Expr> hardware_cons;
    std::map<std::string, std::vector<std::pair<Expr, Expr>>> eq_exprs;
    std::map<std::string, std::vector<Expr>> leq_exprs;
    std::map<std::string, Expr> container_exprs, tensor_exprs;
    std::map<int64_t, Expr> workspace_size_map;
    std::string graph_name, sub_case_tag;
    uint32_t tiling_case_id, output_size;
};
using TilingModelInfo = std::vector<ModelInfo>;
}
"""

ATT = Library(_HEADERS, _STRUCTS)
_OPERATORS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


class Symbolic(HostObject):
    """An `att::Expr`. One that is declared and not set has no formula."""

    def __init__(self, formula: Expr | None = None) -> None:
        self.formula = formula

    @method("IsValid")
    def is_valid(self, run: Machine) -> bool:
        return self.formula is not None

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        if operator == "-" and len(operands) == 1:
            return _combined(Expr.__neg__, run, self)
        if operator not in _OPERATORS or len(operands) != 2:
            return NotImplemented
        return _combined(_OPERATORS[operator], run, *map(load, operands))


def formula_of(value: object) -> Expr:
    if isinstance(value, int | float):
        return expressions.number(float(value))
    if not isinstance(value, Symbolic):
        raise EXPRESSION.mismatch(value)
    if value.formula is None:
        raise CppError(say("an expression is used that has no value"))
    return value.formula


def _combined(function: Callable[..., Expr], run: Machine, *operands: object) -> Symbolic:
    run.spend(4)
    return Symbolic(function(*map(formula_of, operands)))


def _created(run: Machine, value: object = None, name: str = "") -> Symbolic:
    """`ge::Symbol(value, name)`. For a number, the name is only a label, and is ignored."""
    if value is None or isinstance(value, Unset):
        return Symbolic()
    return Symbolic(expressions.symbol(str(value)) if isinstance(value, str) else formula_of(value))


EXPRESSION = ATT.host_class("att::Expr", Symbolic)
EXPRESSION.constructor(_created)
EXPRESSION.constructor(_created, AUTO)
EXPRESSION.constructor(_created, DOUBLE, STRING)
ATT.add("ge::Expression ge::Symbol att::CreateExpr", EXPRESSION)
ATT.add("ge::sym::kSymbolZero", Symbolic(expressions.number(0)))
ATT.add("ge::sym::kSymbolOne", Symbolic(expressions.number(1)))

_FUNCTIONS: list[tuple[str, int, Callable[..., Expr]]] = [
    ("Add", 2, operator.add),
    ("Sub", 2, operator.sub),
    ("Mul", 2, operator.mul),
    ("Div", 2, operator.truediv),
    ("Rational", 2, operator.truediv),
    ("Mod", 2, operator.mod),
    ("Pow", 2, operator.pow),
    ("Neg", 1, operator.neg),
    ("Abs", 1, abs),
    ("Max", 2, expressions.maximum),
    ("Min", 2, expressions.minimum),
    ("Ceiling", 1, expressions.ceil),
    ("Floor", 1, floor),
    ("Log", 1, expressions.log),
    ("Log", 2, expressions.log),
    ("Align", 2, expressions.align_up),
    ("AlignWithPositiveInteger", 2, lambda size, unit: floor((size + (unit - 1)) / unit) * unit),
]
for _name, _count, _function in _FUNCTIONS:
    ATT.function(f"ge::sym::{_name}", *[AUTO] * _count)(partial(_combined, _function))
