"""An operator as its page shows it: on one chip, by one definition, narrowed to some dtypes."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dashboard.chips import PRODUCT_CHIPS
from dashboard.dtypes import dtype_label, dtype_labels
from ops_app.catalogue.engine.catalogue import AICPU, HOST_CPU, Definition, Entry
from ops_app.catalogue.engine.grids import USUAL_DTYPES, Grid, grid_of
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Subject
from ops_app.catalogue.engine.matrix import (
    Column,
    Matrix,
    Slot,
    compact,
    narrow,
    shared_columns,
    slots_of,
)
from ops_app.catalogue.engine.porting import USUAL_MOVE
from ops_app.catalogue.engine.request import Request
from ops_app.catalogue.engine.support import Answer

COMPACT_FROM = 7  # columns
MAX_COLUMNS_SHOWN = 1000


class Picker(NamedTuple):
    slot: Slot
    chosen: str
    fitting: list[str]  # the dtypes that fit what is chosen for the other parameters
    others: list[str]


class Comparison(NamedTuple):
    """Other chips that differ from the shown one in the same way."""

    chips: list[str]
    has_column: list[bool]  # for each column shown
    lacks: int
    adds: int
    lost_dtypes: frozenset[str]
    new_dtypes: frozenset[str]


class Setting(NamedTuple):
    name: str
    values: list[str]  # by chip
    differs: bool


@dataclass(frozen=True)
class Explorer:
    judge: Judge
    entry: Entry
    chip: str
    definition: Definition
    dtypes: Mapping[str, str]  # all that were asked about, even for parameters that it lacks

    @classmethod
    def of(
        cls, judge: Judge, entry: Entry, chip: str, number: str, dtypes: Mapping[str, str]
    ) -> "Explorer":
        """`number` counts the definitions from 1. Without one, it takes the best for the chip."""
        numbered = {str(i): definition for i, definition in enumerate(entry.definitions, 1)}
        declaring = (definition for definition, _ in entry.declarations.get(chip, ()))
        definition = numbered.get(number) or next(declaring, entry.main)
        return cls(
            judge, entry, chip or _default_chip(definition.chips or entry.chips), definition, dtypes
        )

    @cached_property
    def shown_chip(self) -> str:
        """The chosen chip, or another one if the definition does not declare it."""
        declared = self.definition.chips
        return self.chip if self.chip in declared else _default_chip(declared)

    @cached_property
    def matrix(self) -> Matrix | None:
        return Matrix(self.definition.chips[self.shown_chip]) if self.shown_chip else None

    @cached_property
    def slots(self) -> list[Slot]:
        operator = self.definition.operator
        return self.matrix.slots if self.matrix else slots_of(operator.inputs, operator.outputs)

    @cached_property
    def wanted(self) -> dict[int, str]:
        """The dtypes by the shown definition's slots. A link may use another one's names."""
        asked = self.dtypes
        own = {i: asked[slot.label] for i, slot in enumerate(self.slots) if slot.label in asked}
        if len(own) == len(asked):
            return own
        return Request.of(self.entry, self.chip, asked).placed(self.slots) or own

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """For every chip that a definition or a README names, or that an API may tell of."""
        readmes = (each.readme.products for each in self.entry.definitions if each.readme)
        chips = {self.chip, *self.entry.chips}.union(*readmes) - {""}
        chips.update(PRODUCT_CHIPS if self.judge.layers.apis_beside(self.entry) else ())
        return {chip: self.judge.answer(self.subject, chip, self.dtypes) for chip in sorted(chips)}

    @property
    def subject(self) -> Subject:
        return Subject("operator", self.entry.name)

    @property
    def labels(self) -> list[str]:
        return [slot.label for slot in self.slots]

    def grid(self, parameter: str) -> Grid | None:
        if not (labels := self.labels) or not self.answers:
            return None
        parameter = parameter if parameter in labels else labels[0]
        return grid_of(self.judge, self.subject, parameter, self.answers)

    @property
    def answer(self) -> Answer | None:
        return self.answers.get(self.chip)

    @cached_property
    def all_columns(self) -> list[Column]:
        return self.matrix.columns if self.matrix else []

    @cached_property
    def fitting_columns(self) -> list[Column]:
        """The columns with the wanted dtypes, or all columns if none has them."""
        return narrow(self.all_columns, self.wanted) or self.all_columns

    @cached_property
    def columns(self) -> list[Column]:
        return self.fitting_columns[:MAX_COLUMNS_SHOWN]

    @property
    def pickers(self) -> list[Picker]:
        pickers = []
        for i, slot in enumerate(self.slots):
            listed, chosen = set(slot.parameter.dtypes), self.wanted.get(i, "")
            rest = {j: dtype for j, dtype in self.wanted.items() if j != i}
            fitting = listed
            if self.matrix and rest:
                fitting = listed & {c.cells[i].dtype for c in narrow(self.all_columns, rest)}
            others = {*listed, *USUAL_DTYPES, chosen} - fitting - {""}
            pickers.append(
                Picker(slot, dtype_label(chosen), dtype_labels(fitting), dtype_labels(others))
            )
        return pickers

    @cached_property
    def is_all_nd(self) -> bool:
        return all(set(slot.parameter.formats) == {"ND"} for slot in self.slots)

    @property
    def rows(self) -> list[tuple[Slot, list[tuple[str, str]]]]:
        """Each cell's dtype, and its format unless all are ND."""
        cells = zip(*(column.cells for column in self.columns), strict=True)
        return [
            (slot, [(dtype_label(d) or "?", "" if self.is_all_nd else f) for d, f in row])
            for slot, row in zip(self.slots, cells, strict=False)
        ]

    @property
    def compact_form(self) -> dict[str, object] | None:
        """None unless it has at most half as many rows as the matrix has columns."""
        if len(self.fitting_columns) < COMPACT_FROM:
            return None
        groups, products = compact(self.fitting_columns)
        if 2 * len(products) > len(self.columns):
            return None
        names = [", ".join(self.slots[i].label for i in group) for group in groups]
        return {"groups": names, "products": products}

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """How the other chips differ, by the same definition where that declares them."""
        if not (ours := self.matrix):
            return []
        alike: dict[tuple[frozenset[int], int, frozenset[str]], list[str]] = defaultdict(list)
        for chip, declared in self.entry.declarations.items():
            theirs = next((m for d, m in declared if d is self.definition), declared[0][1])
            if chip != self.shown_chip and theirs.width:
                adds = theirs.width - len(shared_columns(theirs, ours))
                alike[frozenset(shared_columns(ours, theirs)), adds, theirs.dtypes].append(chip)
        return [
            Comparison(
                chips,
                has_column=[column.number in shared for column in self.columns],
                lacks=ours.width - len(shared),
                adds=adds,
                lost_dtypes=ours.dtypes - dtypes,
                new_dtypes=dtypes - ours.dtypes,
            )
            for (shared, adds, dtypes), chips in alike.items()
        ]

    @cached_property
    def configs(self) -> dict[tuple[str, ...], dict[str, str]]:
        """Each distinct set of flags, keyed by the chips or CPUs that have it."""
        operator = self.definition.operator
        places = {chip: support.config for chip, support in sorted(self.definition.chips.items())}
        cpus = {AICPU: operator.aicpu, HOST_CPU: operator.host_cpu}
        places |= {cpu: config for cpu, config in cpus.items() if config}
        return {
            tuple(place for place in places if places[place] == config): config
            for config in places.values()
        }

    @property
    def settings(self) -> list[Setting]:
        names = sorted(set[str]().union(*self.configs.values()))
        rows = {name: [config.get(name, "") for config in self.configs.values()] for name in names}
        return [Setting(name, values, len(set(values)) > 1) for name, values in rows.items()]


def _default_chip(chips: Collection[str]) -> str:
    """The chip to show to a reader who has chosen none."""
    return next((chip for chip in (*USUAL_MOVE, *chips) if chip in chips), "")
