"""What exported code does, in any language.

A swept shape gets its tiling from a table. For a shape between swept ones, the code computes the
model's own formulas, and takes the cheapest of the table's tilings that fits.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from tiling_app.engine.evaluation import feasibility_rules
from tiling_app.engine.expressions import Expr, maximum, number
from tiling_app.engine.inputs import fixed_values
from tiling_app.engine.model import AtMost, Model
from tiling_app.engine.studies.answers import Coverage
from tiling_app.engine.studies.runs import Run, runs_of
from tiling_app.engine.studies.sweep import Swept

MAX_BLOCKS = 65_535  # of one launch


def block_count(model: Model) -> Expr | None:
    """What the kernel is launched with: the term `blocks`, or else the cores that it uses."""
    buffers = {name.upper(): use for name, use in model.buffers.items()}
    return model.terms.get("blocks") or buffers.get("CORENUM") or buffers.get("AIVNUM")


def capacity_rules(model: Model, limits: Mapping[str, int]) -> list[AtMost]:
    return [AtMost(use, number(limits[name])) for name, use in model.buffers.items()]


@dataclass(frozen=True)
class Lookup:
    swept: Swept
    coverage: Coverage

    @cached_property
    def runs(self) -> list[Run]:
        return runs_of(self.swept)

    @property
    def cost(self) -> Expr:
        return maximum(*self.swept.model.pipes.values())

    @property
    def rules(self) -> list[AtMost]:
        """All that a tiling must meet to fit a shape."""
        model = self.swept.model
        return [*capacity_rules(model, self.swept.limits), *feasibility_rules(model)]

    @property
    def constants(self) -> dict[str, float]:
        """Every name in the formulas that is neither a parameter nor a searched size."""
        fixed = self.swept.fixed.items()
        facts = {name: size for name, size in fixed if name not in self.swept.parameters}
        return fixed_values(self.swept.model) | facts

    @property
    def defaults(self) -> dict[str, int]:
        """The last parameters may be left out if they have a default and were swept at one size."""
        swept = self.swept
        optional = {axis.name for axis in swept.model.shape if axis.default} & swept.fixed.keys()
        last = takewhile(optional.__contains__, reversed(swept.parameters))
        return {name: swept.fixed[name] for name in last}

    def remarks(self, spelled: Mapping[str, str]) -> Iterable[str]:
        """The lines of comment above the lookup function. `spelled` names its parameters."""
        yield "The tiling for a shape in these ranges:"
        for name in self.swept.parameters:
            low, high = self.swept.ranges[name]
            yield f"  {spelled[name]}: {low}" + (f" to {high}" if high > low else "")
        yield "A swept shape gets its own. Any other gets the cheapest of the tilings that fits it."
        yield self.coverage.statement
