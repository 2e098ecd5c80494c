"""A question as a page asks it: of one call, API or operator, on every chip."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dashboard.chips import PRODUCT_CHIPS
from dashboard.dtypes import dtype_label, dtype_labels
from ops_app.catalogue.engine.grids import USUAL_DTYPES, Grid, grid_of, named_dtypes
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Subject
from ops_app.catalogue.engine.support import Answer


class Picker(NamedTuple):
    parameter: str
    chosen: str
    dtypes: list[str]


@dataclass(frozen=True)
class Asked:
    judge: Judge
    subject: Subject
    chip: str
    dtypes: Mapping[str, str]
    parameter: str = ""  # whose dtypes are the rows of the grid; the first, if none is named

    @cached_property
    def chips(self) -> list[str]:
        return sorted({*PRODUCT_CHIPS, self.chip} - {""})

    @cached_property
    def parameters(self) -> list[str]:
        """A link may also ask about a parameter of another overload."""
        return list(dict.fromkeys((*self.judge.parameters(self.subject, self.chip), *self.dtypes)))

    @property
    def pickers(self) -> list[Picker]:
        named = named_dtypes(self.judge.layers, self.subject)
        offered = dtype_labels({*USUAL_DTYPES, *named, *self.dtypes.values()})
        chosen = {name: dtype_label(dtype) for name, dtype in self.dtypes.items()}
        return [Picker(name, chosen.get(name, ""), offered) for name in self.parameters]

    @cached_property
    def answers(self) -> dict[str, Answer]:
        return {
            chip: self.judge.answer(self.subject, chip, self.dtypes, nearest=chip == self.chip)
            for chip in self.chips
        }

    @property
    def answer(self) -> Answer | None:
        return self.answers.get(self.chip)

    @cached_property
    def grid(self) -> Grid | None:
        if not self.parameters:
            return None
        parameter = self.parameter if self.parameter in self.parameters else self.parameters[0]
        return grid_of(self.judge, self.subject, parameter, self.chips)
