"""What runs on one chip and not on another."""

from collections.abc import Iterable

from msgspec.structs import replace

from dashboard.chips import USUAL_CHIP
from dashboard.dtypes import dtype_order
from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.catalogue.engine.asked_porting import port_by_asking
from ops_app.catalogue.engine.catalogue import Catalogue, Entry
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Layers, Subject, is_api_name, is_call_name
from ops_app.catalogue.engine.losses import (
    Loss,
    find_losses,
    is_spared,
    lost_parameters,
    lost_signatures,
    refused_dtypes,
)
from ops_app.catalogue.engine.matrix import Matrix
from ops_app.catalogue.engine.names import key_inside
from ops_app.catalogue.engine.ported import COMPARED, OUTCOMES, Outcome, Ported
from ops_app.catalogue.engine.support import Answer, will_it_run
from ops_app.catalogue.engine.usage import Usage

USUAL_MOVE = (USUAL_CHIP, "ascend950")
MAX_CALLS = 1000  # in one list; each is asked some forty questions


def port_all(entries: Iterable[Entry], source: str, target: str) -> list[Ported]:
    """A row for each operator that is known to run on `source`."""
    answers = ((entry, will_it_run(entry, source)) for entry in entries)
    return _worst_first(
        _port(entry, before, target) for entry, before in answers if before.verdict == "yes"
    )


def port_listed(
    catalogue: Catalogue, layers: Layers, source: str, target: str, usage: Usage
) -> list[Ported]:
    """For operators, aclnn APIs and PyTorch calls."""
    if sum(is_api_name(name) or is_call_name(name) for name in usage) > MAX_CALLS:
        raise InputError(
            say("names more than the limit of {limit:,} calls and APIs", limit=MAX_CALLS)
        )
    total = sum(use.time for use in usage.values())
    judge, rows = Judge(layers), []
    for name, (time, used) in usage.items():
        row = _port_name(catalogue, judge, name, source, target, used)
        share = time / total if total else None
        rows.append(replace(row, share=share, used_dtypes=sorted(used, key=dtype_order)))
    return _worst_first(rows)


def _port_name(
    catalogue: Catalogue, judge: Judge, name: str, source: str, target: str, used: frozenset[str]
) -> Ported:
    subject = judge.layers.find(name) if is_api_name(name) or is_call_name(name) else None
    api = judge.layers.api(name) if is_api_name(name) else None
    if subject and not (api and api.generated_from):  # that one's check is its operator's matrix
        return port_by_asking(judge, subject, source, target, used)
    named = catalogue.get(name)
    if not (entry := named or catalogue.get(key_inside(name))):
        return Ported(name, "unlisted")
    row = _port(entry, will_it_run(entry, source), target, used)
    if row.outcome not in COMPARED:
        asked = port_by_asking(judge, Subject("operator", entry.name), source, target, used)
        runs_after_all = row.outcome == "crossed" and asked.outcome == "uncompared"
        row = asked if asked.outcome in COMPARED or runs_after_all else row
    return replace(row, listed_as=None if named else name)


def with_outcome(rows: Iterable[Ported], outcome: str | None) -> list[Ported]:
    return [row for row in rows if not outcome or row.outcome == outcome]


def _worst_first(rows: Iterable[Ported]) -> list[Ported]:
    return sorted(rows, key=lambda row: (OUTCOMES.index(row.outcome), -(row.share or 0)))


def _port(entry: Entry, before: Answer, target: str, used: frozenset[str] = frozenset()) -> Ported:
    after = will_it_run(entry, target)
    kept = Ported(entry.name, "kept", source=before, target=after)
    old, new = _matrices(entry, before), _matrices(entry, after)
    if after.verdict != "yes":
        return replace(kept, outcome="crossed" if after.is_crossed_out else "unknown")
    if not (old and new and all(matrix.width for matrix in old + new)):
        taken = sorted({dtype for matrix in new for dtype in matrix.dtypes}, key=dtype_order)
        row = replace(kept, outcome="uncompared", target_dtypes=taken)
    elif [matrix.parameters for matrix in old] == [matrix.parameters for matrix in new]:
        row = kept
    else:
        row = _by_matrices(kept, old, new, used)
    return _check_used_dtypes(row, entry, new, used) if used else row


def _matrices(entry: Entry, answer: Answer) -> list[Matrix]:
    """An experimental matrix counts only where the answer rests on it."""
    return [
        matrix
        for definition, matrix in entry.declarations.get(answer.chip, ())
        if (definition.role == "experimental") == (answer.basis == "experimental")
    ]


def _by_matrices(row: Ported, old: list[Matrix], new: list[Matrix], used: frozenset[str]) -> Ported:
    losses, parameters = find_losses(old, new), lost_parameters(old, new)
    lost = [signature for matrix in old for signature in lost_signatures(matrix, new)]
    outcome: Outcome = "unused" if lost else "kept"
    if parameters or (lost and not is_spared(used, losses, lost)):
        outcome = "loses"
    elif any(loss.formats for loss in losses):
        outcome = "formats"
    written = list(dict.fromkeys(map(str, lost)))
    return replace(
        row, outcome=outcome, losses=losses, lost_signatures=written, lost_parameters=parameters
    )


def _check_used_dtypes(
    row: Ported, entry: Entry, new: list[Matrix], used: frozenset[str]
) -> Ported:
    """A dtype in use that the target refuses is lost, even if the source's matrix lacks it too."""
    shown = {dtype for loss in row.losses for dtype in loss.dtypes}
    refused = refused_dtypes(new, used) - shown
    if not refused:
        return row
    lost = {dtype for dtype in refused if not _may_run_on_aicpu(entry, dtype)}
    if not lost:
        return row if row.outcome == "loses" else replace(row, outcome="unknown")
    loss = Loss([], tuple(sorted(lost, key=dtype_order)))
    return replace(row, outcome="loses", losses=[*row.losses, loss], target_dtypes=())


def _may_run_on_aicpu(entry: Entry, dtype: str) -> bool:
    """Also true if an AI CPU definition lists no dtypes at all."""
    on_cpu = (d.operator for d in entry.definitions if d.operator.aicpu is not None)
    lists = ({d for p in each.inputs + each.outputs for d in p.dtypes} for each in on_cpu)
    return any(dtype in listed or not listed for listed in lists)
