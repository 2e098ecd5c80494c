from collections import defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from dashboard.chips import find_family
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import printable
from dashboard.importing.importers import Batch, Changes, Imported, Importer, SourceFile, importers
from dashboard.phrases import say
from dashboard.storage import store_content
from traces_app.engine.companions import OUTPUT_FOLDER, is_companion
from traces_app.engine.digest import Trace, dump_trace, fingerprint
from traces_app.engine.discovery import is_trace, one_for_each_rank
from traces_app.engine.reader import read_ranks
from traces_app.models import MAX_NAME_LENGTH, StoredTrace

TENSORBOARD_SUFFIX = ".pt.trace.json"  # how torch.profiler names each rank's file


class Run(NamedTuple):
    name: str
    ranks: list[SourceFile]


class TraceImporter(Importer[StoredTrace]):
    kind = "traces"
    label = _("Traces")
    description = _(
        "Ascend trace_view.json or a PyTorch trace, gzipped or not; the profiler's .db; or a whole"
        " profiler folder with its ranks."
    )
    suffixes = (".json", ".gz", ".db", ".csv")

    def claims(self, file: SourceFile) -> bool:
        return is_companion(file.path) or is_trace(file.head)

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterator[StoredTrace]:
        runs = list(_runs(files))
        if not runs:
            message = say("is of no use without a trace: trace_view.json or the profiler's .db")
            batch.problems.append(Problem(message, files[0].name))
        for run in runs:
            with batch.noting_problems():
                trace = read_ranks([(file.path, file.name) for file in run.ranks], batch.progress)
                batch.warnings += [Problem(notice) for notice in trace.notices]
                yield _unsaved(run.name, trace, batch)

    def store(self, parsed: StoredTrace, batch: Batch) -> Imported:
        known = StoredTrace.objects.filter(fingerprint=parsed.fingerprint).first()
        if not known and not parsed.digest:
            raise InputError(say("was deleted during this import; import it again"), parsed.name)
        if not known:
            parsed.name = _unused(parsed.name)
            parsed.save()
        stored = known or parsed
        return Imported(
            stored.name, stored.get_absolute_url(), 1, Changes([] if known else [stored.name])
        )


def _runs(files: Sequence[SourceFile]) -> Iterator[Run]:
    """What a profiler wrote into one folder is the ranks of one run. Other files stand alone."""
    by_origin = defaultdict(list)
    for file in files:
        if not is_companion(file.path):
            by_origin[file.origin, file.root if file.origin else file.path].append(file)
    for (origin, root), group in by_origin.items():
        by_path = {file.path: file for file in group}
        chosen = one_for_each_rank(by_path, root) if root and origin else by_path
        ranks = [by_path[path] for path in chosen if origin and _is_rank(path)]
        if ranks:
            yield Run(origin, ranks)
        for file in (by_path[path] for path in chosen):
            if file not in ranks:
                yield Run(_name_of(file), [file])


def _is_rank(path: Path) -> bool:
    return path.parent.name == OUTPUT_FOLDER or TENSORBOARD_SUFFIX in path.name


def _name_of(file: SourceFile) -> str:
    """Every Ascend trace is called trace_view.json, so its run's folder says more."""
    folder = file.path.absolute().parent
    return folder.parent.name if folder.name == OUTPUT_FOLDER else Path(file.name).name


def _unused(name: str) -> str:
    """Two uploads of a trace_view.json must be told apart in a list."""
    stem = name[: MAX_NAME_LENGTH - 10]
    taken = set(StoredTrace.objects.filter(name__startswith=stem).values_list("name", flat=True))
    numbered = (f"{stem} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _unsaved(name: str, trace: Trace, batch: Batch) -> StoredTrace:
    family = find_family(trace.setup.chip)
    stored = StoredTrace(
        name=printable(name)[-MAX_NAME_LENGTH:],
        fingerprint=fingerprint(trace),
        cann=trace.setup.cann,
        torch=trace.setup.torch,
        chip=family.soc if family else "",
        operator_count=trace.operator_count,
        step_count=len(trace.step_numbers),
        rank_count=len(trace.ranks),
        created_by=batch.user,
    )
    if not StoredTrace.objects.filter(fingerprint=stored.fingerprint).exists():
        stored.digest = store_content("traces", BytesIO(dump_trace(trace)), ".msgpack")
    return stored


importers.add(TraceImporter())
