"""What runs on one chip and not on another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple, get_args

import msgspec

from ops_app.definitions.catalogue import Catalogue, Entry
from ops_app.definitions.dtypes import dtype_label, dtype_order
from ops_app.definitions.matrix import Matrix, pair_slots, written
from ops_app.definitions.names import key_inside
from ops_app.definitions.support import Answer, will_it_run
from ops_app.definitions.usage import Usage
from ops_app.definitions.values import Parameter

Outcome = Literal[
    "loses",  # the target lacks a dtype, a combination of dtypes, or a parameter
    "crossed",  # the target is not declared, and the README crosses it out
    "formats",  # the target takes every dtype, but lacks a format
    "unknown",  # nothing says whether the target has the operator
    "unlisted",  # the release has no operator of this name
    "uncompared",  # the target has it, but one of the two chips has no matrix
    "kept",
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)  # in the order of a report

USUAL_MOVE = ("ascend910b", "ascend950")

# These only name the axes of an ordinary tensor, which ND takes as it is.
PLAIN_LAYOUTS = ("NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC", "NCL")


class Loss(msgspec.Struct, frozen=True):
    """Dtypes, or else formats, that parameters take on the source chip and not on the target."""

    parameters: list[str]
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]

    @property
    def what(self) -> str:
        return ", ".join((*map(dtype_label, self.dtypes), *self.formats))


class Ported(msgspec.Struct, frozen=True, gc=False):
    operator: str
    outcome: Outcome
    share: float | None = None  # of the device time in a profile, from 0 to 1
    source: Answer | None = None
    target: Answer | None = None
    losses: list[Loss] = []
    lost_signatures: list[str] = []  # of dtypes alone, each written out
    lost_parameters: list[str] = []
    target_dtypes: list[str] = []  # where there is nothing to compare them with
    listed_as: str | None = None  # the API or kernel that was taken to stand for it

    @property
    def loses_only_combinations(self) -> bool:
        return bool(self.lost_signatures) and not any(loss.dtypes for loss in self.losses)

    @property
    def lost_text(self) -> str:
        parts = [f"{', '.join(loss.parameters)}: {loss.what}" for loss in self.losses]
        parts += [f"no parameter {name}" for name in self.lost_parameters]
        return "; ".join(parts + (self.lost_signatures if self.loses_only_combinations else []))


def port_all(entries: Iterable[Entry], source: str, target: str) -> list[Ported]:
    """For those that are known to run on `source`."""
    answers = ((entry, will_it_run(entry, source)) for entry in entries)
    return _worst_first(
        _port(entry, before, target) for entry, before in answers if before.verdict == "yes"
    )


def port_listed(catalogue: Catalogue, source: str, target: str, usage: Usage) -> list[Ported]:
    total = sum(usage.values())
    rows = []
    for name, time in usage.items():
        named = catalogue.get(name)
        entry = named or catalogue.get(key_inside(name))
        row = (
            _port(entry, will_it_run(entry, source), target) if entry else Ported(name, "unlisted")
        )
        share = time / total if total else None
        listed_as = name if entry and not named else None
        rows.append(msgspec.structs.replace(row, share=share, listed_as=listed_as))
    return _worst_first(rows)


def with_outcome(rows: Iterable[Ported], outcome: str | None) -> list[Ported]:
    return [row for row in rows if not outcome or row.outcome == outcome]


def _worst_first(rows: Iterable[Ported]) -> list[Ported]:
    return sorted(rows, key=lambda row: (OUTCOMES.index(row.outcome), -(row.share or 0)))


def _port(entry: Entry, before: Answer, target: str) -> Ported:
    after = will_it_run(entry, target)
    row = partial(Ported, entry.name, source=before, target=after)
    old, new = _matrices(entry, before), _matrices(entry, after)
    if after.verdict != "yes":
        return row("crossed" if after.is_crossed_out else "unknown")
    if not (old and new and all(matrix.width for matrix in old + new)):
        taken = {dtype for matrix in new for dtype in matrix.dtypes}
        return row("uncompared", target_dtypes=sorted(taken, key=dtype_order))
    if [matrix.parameters for matrix in old] == [matrix.parameters for matrix in new]:
        return row("kept")
    losses, parameters = _losses(old, new)
    lost = list(dict.fromkeys(each for matrix in old for each in _lost_signatures(matrix, new)))
    loses = lost or parameters or any(loss.dtypes for loss in losses)
    outcome: Outcome = "loses" if loses else "formats" if losses else "kept"
    return row(outcome, losses=losses, lost_signatures=lost, lost_parameters=parameters)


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


def _losses(old: Sequence[Matrix], new: Sequence[Matrix]) -> tuple[list[Loss], list[str]]:
    """Dtypes before formats. With them, the parameters that the target does not have at all."""
    dtypes: dict[str, set[str]] = defaultdict(set)
    formats: dict[str, set[str]] = defaultdict(set)
    missing = []
    for matrix in old:
        targets = _paired(matrix, new)
        for i, (label, ours, *_) in enumerate(matrix.slots):
            theirs = [each.matrix.parameters[each.slots[i]] for each in targets if i in each.slots]
            if theirs:
                dtypes[label] |= _absent(ours.dtypes, [parameter.dtypes for parameter in theirs])
                formats[label] |= _absent(ours.formats, [_formats_taken(each) for each in theirs])
            elif label not in missing:
                missing.append(label)
    losses = [
        *(Loss(labels, (*sorted(lost, key=dtype_order),), ()) for lost, labels in _alike(dtypes)),
        *(Loss(labels, (), (*sorted(lost),)) for lost, labels in _alike(formats)),
    ]
    return losses, missing


def _alike(lost: dict[str, set[str]]) -> Iterable[tuple[frozenset[str], list[str]]]:
    """Gathers the parameters that lose the same."""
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
