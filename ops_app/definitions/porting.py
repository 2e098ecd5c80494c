"""What runs on one chip and not on another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

import msgspec

from ops_app.definitions.catalogue import Catalogue, Entry
from ops_app.definitions.dtypes import dtype_label, dtype_order
from ops_app.definitions.matrix import Matrix, pair_slots, written
from ops_app.definitions.support import Answer, will_it_run
from ops_app.definitions.usage import Usage
from ops_app.definitions.values import Parameter

Outcome = Literal[
    "loses",  # the target lacks a dtype, or a combination of dtypes
    "crossed",  # the target is not declared, and the README crosses it out
    "formats",  # the target takes every dtype, but lacks a format
    "unknown",  # nothing says whether the target has the operator
    "unlisted",  # the release has no operator of this name
    "uncompared",  # the target has it, but one of the two chips has no matrix
    "kept",
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)  # in the order of a report

# These only name the axes of an ordinary tensor, which ND takes as it is.
PLAIN_LAYOUTS = ("NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC", "NCL")


class Loss(msgspec.Struct, frozen=True):
    """What parameters take on the source chip and in no signature of the target."""

    parameters: list[str]
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]

    @property
    def what(self) -> str:
        return ", ".join((*map(dtype_label, self.dtypes), *self.formats))


class Ported(msgspec.Struct, frozen=True):
    operator: str
    outcome: Outcome
    share: float | None = None  # of the device time in a profile, from 0 to 1
    source: Answer | None = None
    target: Answer | None = None
    losses: list[Loss] = []
    lost_signatures: list[str] = []  # of dtypes alone, each written out
    target_dtypes: list[str] = []  # where there is nothing to compare them with

    @property
    def lost_text(self) -> str:
        by_parameter = [f"{', '.join(loss.parameters)}: {loss.what}" for loss in self.losses]
        is_by_dtype = any(loss.dtypes for loss in self.losses)
        return "; ".join(by_parameter + ([] if is_by_dtype else self.lost_signatures))


def porting_report(
    catalogue: Catalogue, source: str, target: str, usage: Usage | None = None
) -> list[Ported]:
    """For the operators of `usage`, or else for all that are known to run on `source`."""
    if usage is None:
        answers = ((entry, will_it_run(entry, source)) for entry in catalogue.entries.values())
        rows = [
            _port(entry, before, target) for entry, before in answers if before.verdict == "yes"
        ]
    else:
        total = sum(usage.values())
        shares = {name: time / total if total else None for name, time in usage.items()}
        rows = [
            _port(entry, will_it_run(entry, source), target, share)
            if (entry := catalogue.get(name))
            else Ported(name, "unlisted", share)
            for name, share in shares.items()
        ]
    return sorted(rows, key=lambda row: (OUTCOMES.index(row.outcome), -(row.share or 0)))


def _port(entry: Entry, before: Answer, target: str, share: float | None = None) -> Ported:
    after = will_it_run(entry, target)
    old, new = _matrices(entry, before), _matrices(entry, after)
    if after.verdict != "yes":
        outcome: Outcome = "crossed" if after.is_crossed_out else "unknown"
        return Ported(entry.name, outcome, share, before, after)
    if not (old and new and all(matrix.width for matrix in old + new)):
        taken = {dtype for matrix in new for each in matrix.parameters for dtype in each.dtypes}
        dtypes = sorted(taken, key=dtype_order)
        return Ported(entry.name, "uncompared", share, before, after, target_dtypes=dtypes)
    if [matrix.parameters for matrix in old] == [matrix.parameters for matrix in new]:
        return Ported(entry.name, "kept", share, before, after)
    losses = _losses(old, new)
    lost = dict.fromkeys(each for matrix in old for each in _lost_signatures(matrix, new))
    loses_dtypes = lost or any(loss.dtypes for loss in losses)
    outcome = "loses" if loses_dtypes else "formats" if losses else "kept"
    return Ported(entry.name, outcome, share, before, after, losses, list(lost))


def _matrices(entry: Entry, answer: Answer) -> list[Matrix]:
    """An experimental matrix counts only where the answer rests on it."""
    return [
        matrix
        for definition, matrix in entry.declarations.get(answer.chip, ())
        if (definition.role == "experimental") == (answer.basis == "experimental")
    ]


class _Paired(NamedTuple):
    matrix: Matrix
    slots: dict[int, int]  # its slot for each of the source's


def _paired(old: Matrix, new: Sequence[Matrix]) -> list[_Paired]:
    return [_Paired(matrix, pair_slots(old.slots, matrix.slots)) for matrix in new]


def _losses(old: Sequence[Matrix], new: Sequence[Matrix]) -> list[Loss]:
    dtypes: dict[str, set[str]] = defaultdict(set)
    formats: dict[str, set[str]] = defaultdict(set)
    for matrix in old:
        targets = _paired(matrix, new)
        for i, (label, ours, *_) in enumerate(matrix.slots):
            theirs = [each.matrix.parameters[each.slots[i]] for each in targets if i in each.slots]
            dtypes[label] |= _absent(ours.dtypes, [parameter.dtypes for parameter in theirs])
            if theirs:
                formats[label] |= _absent(ours.formats, [_formats_taken(each) for each in theirs])
    alike: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = defaultdict(list)
    for label in dtypes:
        alike[(*sorted(dtypes[label], key=dtype_order),), (*sorted(formats[label]),)].append(label)
    return [Loss(labels, *lost) for lost, labels in alike.items() if any(lost)]


def _formats_taken(parameter: Parameter) -> tuple[str, ...]:
    return parameter.formats + PLAIN_LAYOUTS if "ND" in parameter.formats else parameter.formats


def _absent(ours: Iterable[str], theirs: Sequence[Sequence[str]]) -> set[str]:
    """An empty list leaves the choice open, and so rules nothing out."""
    return set(ours).difference(*theirs) if all(theirs) else set()


def _lost_signatures(old: Matrix, new: Sequence[Matrix]) -> list[str]:
    listed = [i for i, parameter in enumerate(old.parameters) if parameter.dtypes]
    lost = list(dict.fromkeys(zip(*(old.parameters[i].dtypes for i in listed), strict=False)))
    for matrix, slots in _paired(old, new):
        rows = {
            at: dtypes
            for at, i in enumerate(listed)
            if i in slots and (dtypes := matrix.parameters[slots[i]].dtypes)
        }
        taken = set(zip(*rows.values(), strict=False)) or {()}
        lost = [each for each in lost if tuple(each[at] for at in rows) not in taken]
    labels = [old.slots[i].label for i in listed]
    return [written(labels, map(dtype_label, each)) for each in lost]
