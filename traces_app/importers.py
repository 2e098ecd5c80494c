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
from traces_app.engine.companions import is_companion
from traces_app.engine.digest import Trace, dump_trace, fingerprint
from traces_app.engine.discovery import into_runs, is_trace, one_for_each_rank, output_of
from traces_app.engine.reader import read_ranks
from traces_app.models import MAX_NAME_LENGTH, StoredTrace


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
        return is_companion(file.path) or is_trace(file.path)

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
            parsed.name = _free_name(parsed.name)
            parsed.save()
        stored = known or parsed
        return Imported(
            stored.name, stored.get_absolute_url(), 1, Changes([] if known else [stored.name])
        )


def _runs(files: Sequence[SourceFile]) -> Iterator[Run]:
    """The only run of a folder or an archive takes its name. Others are named by their own."""
    traces = [file for file in files if not is_companion(file.path)]
    yield from (Run(output_of(file.path).name, [file]) for file in traces if not file.origin)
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
