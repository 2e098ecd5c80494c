"""A model laid out for reading: its axes as a tree, and its formulas as text."""

import msgspec

from tiling_app.engine.expressions import Expr
from tiling_app.engine.formula_printer import Formulas, number_text
from tiling_app.engine.model import Model


class Branch(msgspec.Struct, frozen=True):
    name: str
    children: list["Branch"]
    align: int | None = None  # only a searched size has these two
    upper: str = ""
    default: int | str | None = None
    values: list[int] = []  # if it takes only these
    is_power_of_two: bool = False


class Outline(msgspec.Struct, frozen=True):
    axes: list[Branch]
    pipes: dict[str, str]
    buffers: dict[str, str]
    constraints: list[str]
    terms: dict[str, str]
    constants: dict[str, str]
    coefficients: dict[str, str]
    chip: list[str]  # the chip's facts that the formulas use
    unit: str


def outline(model: Model) -> Outline:
    formulas = Formulas(model)
    axes = {*model.shape_names, *model.searched_names}

    def below(parent: str) -> list[Branch]:
        return [
            Branch(
                axis.name,
                below(axis.name),
                axis.align,
                formulas.text(axis.upper),
                values=[] if axis.is_power_of_two else list(axis.values),
                is_power_of_two=axis.is_power_of_two,
            )
            for axis in model.searched
            if parent == (axis.parent if axis.parent in axes else "")
        ]

    def spelled(formula: Expr) -> str:
        """If the whole formula is one term, its definition, as the name alone says nothing."""
        text = formulas.text(formula)
        return formulas.terms.get(text, text)

    roots = [Branch(axis.name, below(axis.name), default=axis.default) for axis in model.given_axes]
    return Outline(
        axes=[*roots, *below("")],
        pipes={name: spelled(cost) for name, cost in model.pipes.items()},
        buffers={name: spelled(use) for name, use in model.buffers.items()},
        constraints=[formulas.constraint(each) for each in model.constraints],
        terms=formulas.terms,
        constants={name: number_text(float(n)) for name, n in model.constants.items()},
        coefficients={name: number_text(float(n)) for name, n in model.coefficients.items()},
        chip=[axis.name for axis in model.shape if axis.is_chip_fact],
        unit=model.unit,
    )
