from collections import defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import chain, count
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from dashboard.chips import find_family
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import printable
from dashboard.importing.importers import Batch, Changes, Imported, Importer, SourceFile, importers
from dashboard.phrases import say
from dashboard.storage import store_content
from traces_app.engine.companions import is_companion, is_info
from traces_app.engine.details import Details
from traces_app.engine.digest import Trace, dump_trace, fingerprint, is_same_run
from traces_app.engine.discovery import (
    into_runs,
    is_trace,
    one_for_each_rank,
    output_of,
    without_companions,
)
from traces_app.engine.reader import read_ranks
from traces_app.models import MAX_NAME_LENGTH, Evidence, StoredTrace


class Run(NamedTuple):
    name: str
    ranks: list[SourceFile]


class Parsed(NamedTuple):
    unsaved: StoredTrace  # with no digest if that is stored already
    outdated_pks: list[int]  # the rows in which 0.2.0 stored the same run


class TraceImporter(Importer[Parsed]):
    kind = "traces"
    label = _("Traces")
    description = _(
        "Ascend trace_view.json or a PyTorch trace, gzipped or not; the profiler's .db or"
        " kernel_details.csv; a whole profiler folder with its ranks; or what opatlas record wrote."
    )
    suffixes = (".json", ".gz", ".db", ".csv")

    def claims(self, file: SourceFile) -> bool:
        return is_companion(file.path) or is_trace(file.path)

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterator[Parsed]:
        runs = list(_runs(files))
        if not runs:
            message = say("is of no use without a trace: trace_view.json or the profiler's .db")
            batch.problems.append(Problem(message, files[0].name))
        for run in runs:
            with batch.noting_problems():
                trace = read_ranks([(file.path, file.name) for file in run.ranks], batch.progress)
                batch.warnings += [Problem(notice) for notice in trace.notices]
                yield _parsed(run, trace, batch)

    def store(self, parsed: Parsed, batch: Batch) -> Imported:
        new = parsed.unsaved
        known = StoredTrace.objects.filter(fingerprint=new.fingerprint).first()
        if not known and not new.digest:
            raise InputError(say("was deleted during this import; import it again"), new.name)
        stored = known or StoredTrace.objects.filter(pk__in=parsed.outdated_pks).first() or new
        if stored is new:
            new.name = _free_name(new.name)
            new.save()
            changes = Changes(added=[new.name])
        elif _holds_less(stored, new):
            stored.take_content_of(new)
            changes = Changes(updated=[stored.name])
        else:
            changes = Changes()
        return Imported(stored.name, stored.get_absolute_url(), 1, changes)


def _runs(files: Sequence[SourceFile]) -> Iterator[Run]:
    """The only run of a folder or an archive takes its name. Others are named by their own."""
    traces = [file for file in files if not is_info(file.path)]
    loose = {file.path: file for file in traces if not file.origin}
    yield from (Run(output_of(path).name, [loose[path]]) for path in without_companions([*loose]))
    by_folder: dict[tuple[str, Path], dict[Path, SourceFile]] = defaultdict(dict)
    for file in traces:
        if file.origin and file.root:
            by_folder[file.origin, file.root][file.path] = file
    for (origin, root), by_path in by_folder.items():
        runs = into_runs(one_for_each_rank(by_path, root))
        for run in runs:
            yield Run(_name_of(run, origin, root, len(runs) == 1), [by_path[path] for path in run])


def _name_of(run: list[Path], origin: str, root: Path, is_only_run: bool) -> str:
    outputs = list(map(output_of, run))
    folder = Path(commonpath(outputs))
    is_loose_file = folder in run
    return origin if folder == root or (is_only_run and not is_loose_file) else folder.name


def _free_name(name: str) -> str:
    """A new trace never replaces a namesake: the two may be before and after a change."""
    stem = name[: MAX_NAME_LENGTH - 10]
    taken = set(StoredTrace.objects.filter(name__startswith=stem).values_list("name", flat=True))
    numbered = (f"{stem} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _parsed(run: Run, trace: Trace, batch: Batch) -> Parsed:
    assert trace.details
    family = find_family(trace.setup.chip)
    new = StoredTrace(
        name=printable(run.name)[-MAX_NAME_LENGTH:],
        fingerprint=fingerprint(trace),
        cann=trace.setup.cann,
        torch=trace.setup.torch,
        chip=family.soc if family else "",
        evidence=_evidence(trace.details),
        kernel_count=sum(group.count for group in trace.details.kernels),
        operator_count=trace.operator_count,
        step_count=len(trace.step_numbers),
        rank_count=len(trace.ranks or run.ranks),
        created_by=batch.user,
    )
    known = StoredTrace.objects.filter(fingerprint=new.fingerprint).first()
    if not known or _holds_less(known, new):
        new.digest = store_content("traces", BytesIO(dump_trace(trace)), ".msgpack")
    outdated = StoredTrace.objects.filter(
        evidence=Evidence.OUTDATED, operator_count=new.operator_count, rank_count=new.rank_count
    )
    return Parsed(new, [old.pk for old in outdated if is_same_run(old.load(), trace)])


def _evidence(details: Details) -> Evidence:
    if not details.logs:
        return Evidence.KERNELS
    if details.has_dataflow:
        return Evidence.DATAFLOW
    return Evidence.SHAPES if details.has_shapes else Evidence.NAMES


def _holds_less(stored: StoredTrace, new: StoredTrace) -> bool:
    return stored.evidence == Evidence.OUTDATED or stored.kernel_count == 0 < new.kernel_count


importers.add(TraceImporter())
