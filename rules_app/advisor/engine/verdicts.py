"""What follows from a match: advice with its code, or the reason why there is none."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from dashboard.phrases import Message, Phrase, say
from rules_app.advisor.engine.report import Objection, Operand, Replacement
from rules_app.engine.dataflow.expressions import (
    MISFITS,
    Bindings,
    Tensor,
    UnboundError,
    UnknownError,
    evaluate,
)
from rules_app.engine.dataflow.forms import ParsedForm
from rules_app.engine.dataflow.replacements import UNDECIDED, dtype_code, fill_in

VARIABLE = re.compile(r"(?<![\w.])\w+(?![\w=])")  # not an attribute or a keyword
QUOTED_NAME = re.compile(r"`(\w+)`")


@dataclass(frozen=True)
class Filling:
    """All that a replacement is written from. Most are never shown, so it is written on demand."""

    form: ParsedForm
    bindings: Bindings
    tensors: dict[str, Operand]
    result_dtype: str | None
    result_spelling: str  # how the program's result follows from the API's

    @cached_property
    def code(self) -> str:
        form, result = self.form, self.form.pattern.name
        code = fill_in(form.replacement, self.bindings, form.names)
        finish = self.result_spelling.format(result)
        dtype = api_dtype(form, self.bindings)
        if self.result_dtype and dtype and dtype != self.result_dtype:
            finish += f".to({dtype_code(self.result_dtype)})"
        is_needed = code and finish != result and result in form.outputs
        return f"{code}\n{result} = {finish}" if is_needed else code

    @property
    def operands(self) -> tuple[Operand, ...]:
        names = dict.fromkeys(VARIABLE.findall(self.code))
        return tuple(self.tensors[n] for n in names if n in self.tensors.keys() - self.form.outputs)

    @property
    def notes(self) -> list[Message]:
        absent = self.form.names - self.bindings.keys()
        notes: list[Message] = [
            note for note in self.form.notes if absent.isdisjoint(QUOTED_NAME.findall(note))
        ]
        words = VARIABLE.findall(self.code)
        if unknown := [n for n, value in self.bindings.items() if value is None and n in words]:
            note = say("The trace does not give {names}: use your own.", names=", ".join(unknown))
            notes.insert(0, note)
        return notes


@dataclass(frozen=True)
class Verdict:
    api: str
    refusal: Phrase | None = None
    is_confirmed: bool = False
    passed_over: tuple[Objection, ...] = ()
    notes: tuple[Message, ...] = ()
    code: str = ""  # where there is nothing to fill in
    variant: tuple[object, ...] = ()  # equal for matches that take the same code
    filling: Filling | None = field(default=None, compare=False)

    @property
    def replacement(self) -> Replacement | None:
        if self.filling is None:
            return Replacement(self.code, (), self.notes) if self.code else None
        notes = (*self.filling.notes, *self.notes)
        return Replacement(self.filling.code, self.filling.operands, notes, self.passed_over)


def api_dtype(form: ParsedForm, bindings: Bindings) -> str | None:
    with suppress(*UNDECIDED):
        dtype = form.dtype and evaluate(form.dtype, bindings)
        return dtype if isinstance(dtype, str) else None
    return None


def check_conditions(
    conditions: Mapping[str, ast.expr], bindings: Bindings
) -> tuple[str | None, bool]:
    """The first condition that fails, and whether the trace decides all of them."""
    are_decided = True
    for text, condition in conditions.items():
        try:
            if not evaluate(condition, bindings):
                return text, True
        except UnboundError:
            continue
        except UnknownError:
            are_decided = False
        except MISFITS:
            return text, True
    return None, are_decided


def variant_of(form: ParsedForm, bindings: Bindings) -> tuple[object, ...]:
    """What the replacement's text depends on. Sizes that it does not print are not among it."""
    values: list[object] = [id(form)]
    for name, value in bindings.items():
        values += [name, (value.dtype, value.spelling) if isinstance(value, Tensor) else value]
    for expression in form.placeholders:
        with suppress(*UNDECIDED):
            values.append(repr(evaluate(expression, bindings)))
    return tuple(values)
