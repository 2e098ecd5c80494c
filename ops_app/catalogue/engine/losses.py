"""What one chip's matrices have and another's lack."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from dashboard.dtypes import dtype_label, dtype_order
from ops_app.catalogue.engine.matrix import Matrix, Slot, pair_slots, signature_text
from ops_app.catalogue.engine.values import Parameter

# These only name the axes of an ordinary tensor, which ND takes as it is.
PLAIN_LAYOUTS = ("NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC", "NCL")


class Loss(msgspec.Struct, frozen=True):
    """Dtypes, or else formats, that parameters take on the source chip and not on the target."""

    parameters: list[str]  # empty for a dtype in use that no parameter takes
    dtypes: tuple[str, ...]
    formats: tuple[str, ...] = ()

    @property
    def what(self) -> str:
        return ", ".join((*map(dtype_label, self.dtypes), *self.formats))

    def __str__(self) -> str:
        return f"{', '.join(self.parameters)}: {self.what}" if self.parameters else self.what


class Signature(NamedTuple):
    slots: Sequence[Slot]
    dtypes: tuple[str, ...]

    @property
    def needs(self) -> set[str]:
        """The dtypes of its required parameters."""
        paired = zip(self.slots, self.dtypes, strict=True)
        return {dtype for slot, dtype in paired if slot.parameter.kind == "required"}

    def __str__(self) -> str:
        return signature_text((slot.label for slot in self.slots), map(dtype_label, self.dtypes))


def find_losses(old: Sequence[Matrix], new: Sequence[Matrix]) -> list[Loss]:
    """The lost dtypes, then the lost formats."""
    dtypes: dict[str, set[str]] = defaultdict(set)
    formats: dict[str, set[str]] = defaultdict(set)
    for (label, ours, *_), theirs in _counterparts(old, new):
        if theirs:
            dtypes[label] |= _absent(ours.dtypes, [parameter.dtypes for parameter in theirs])
            formats[label] |= _absent(ours.formats, [_formats_taken(each) for each in theirs])
    return [
        *(
            Loss(labels, (*sorted(lost, key=dtype_order),))
            for lost, labels in _group_by_loss(dtypes)
        ),
        *(Loss(labels, (), (*sorted(lost),)) for lost, labels in _group_by_loss(formats)),
    ]


def lost_parameters(old: Sequence[Matrix], new: Sequence[Matrix]) -> list[str]:
    return list(dict.fromkeys(slot.label for slot, theirs in _counterparts(old, new) if not theirs))


def lost_signatures(old: Matrix, new: Sequence[Matrix]) -> list[Signature]:
    """Compares dtypes only, over the parameters that both chips have."""
    listed = [i for i, parameter in enumerate(old.parameters) if parameter.dtypes]
    lost = list(dict.fromkeys(zip(*(old.parameters[i].dtypes for i in listed), strict=False)))
    for matrix in new:
        pairs = pair_slots(old.slots, matrix.slots)
        rows = {
            at: dtypes
            for at, i in enumerate(listed)
            if i in pairs and (dtypes := matrix.parameters[pairs[i]].dtypes)
        }
        taken = set(zip(*rows.values(), strict=False)) or {()}
        lost = [each for each in lost if tuple(each[at] for at in rows) not in taken]
    slots = [old.slots[i] for i in listed]
    return [Signature(slots, dtypes) for dtypes in lost]


def refused_dtypes(matrices: Sequence[Matrix], used: frozenset[str]) -> frozenset[str]:
    """The dtypes in use that no parameter takes, or all of them if no input takes any."""
    if not matrices or not all(each.dtypes for matrix in matrices for each in matrix.parameters):
        return frozenset()  # a parameter with no list may take anything
    inputs = {d for matrix in matrices for each in matrix.support.inputs for d in each.dtypes}
    untaken = used.difference(*(matrix.dtypes for matrix in matrices))
    return untaken or (used if inputs and used.isdisjoint(inputs) else untaken)


def is_spared(used: frozenset[str], losses: Iterable[Loss], lost: Iterable[Signature]) -> bool:
    """True if a model that uses these dtypes cannot be calling any of the lost signatures.

    `used` may be incomplete, so sharing one dtype with a signature counts as calling it, unless
    the signature requires a lost dtype that is not in use.
    """
    gone = {dtype for loss in losses for dtype in loss.dtypes}
    if not used or used & gone:
        return False
    return all(each.needs & gone or used.isdisjoint(each.dtypes) for each in lost)


def _counterparts(
    old: Sequence[Matrix], new: Sequence[Matrix]
) -> Iterator[tuple[Slot, list[Parameter]]]:
    """Each of the source's parameters, with what stands for it in the target's matrices."""
    for ours in old:
        paired = [(theirs, pair_slots(ours.slots, theirs.slots)) for theirs in new]
        for i, slot in enumerate(ours.slots):
            yield slot, [theirs.parameters[pairs[i]] for theirs, pairs in paired if i in pairs]


def _group_by_loss(lost: dict[str, set[str]]) -> Iterable[tuple[frozenset[str], list[str]]]:
    labels = defaultdict(list)
    for label, values in lost.items():
        if values:
            labels[frozenset(values)].append(label)
    return labels.items()


def _formats_taken(parameter: Parameter) -> tuple[str, ...]:
    return parameter.formats + PLAIN_LAYOUTS if "ND" in parameter.formats else parameter.formats


def _absent(ours: Iterable[str], theirs: Sequence[Sequence[str]]) -> set[str]:
    """An empty list leaves the choice open, and so rules nothing out."""
    return set(ours).difference(*theirs) if all(theirs) else set()
