"""What an operator does, by the kinds of its operands."""

from cpp_eval import arithmetic
from cpp_eval.machine import Machine
from cpp_eval.scope import load
from cpp_eval.stdlib.strings import Character, operate_on_strings
from cpp_eval.values import Object, inapplicable, mismatch


def apply(run: Machine, operator: str, *operands: object) -> object:
    values = [load(operand) for operand in operands]
    match values:
        case [int(left) | float(left), int(right) | float(right)] if operator != "[]":
            return arithmetic.binary(operator, left, right)
        case [int(only) | float(only)] if operator != "!":
            return arithmetic.unary(operator, only)
        case [str(), int(index)] if operator == "[]":
            return Character(run, values[0], index)
    if (result := overloaded(run, operator, *operands)) is not NotImplemented:
        return result
    if operator == "!":
        return not is_true(values[0])
    if len(values) == 2 and any(isinstance(value, str) for value in values):
        return operate_on_strings(run, operator, *values)
    raise inapplicable(operator, *values)


def overloaded(run: Machine, operator: str, *operands: object) -> object:
    """NotImplemented where no operand has its own meaning for the operator."""
    for value in map(load, operands):
        if isinstance(value, Object):
            result = value.operate(run, operator, operands)
            if result is not NotImplemented:
                return result
    return NotImplemented


def is_true(result: object) -> bool:
    value = load(result)
    if isinstance(value, int | float):
        return bool(value)
    if isinstance(value, Object):
        return value.truth()
    if type(value) is str:  # a `const char*` that is not null
        return True
    raise mismatch("bool", value)
