"""An import parses everything first, then writes in one short transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction

from dashboard.files.problems import InputError, Problem
from dashboard.importing.claims import claim_files
from dashboard.importing.importers import Batch, Importer, SourceFile, importers
from dashboard.phrases import Phrase, join, say
from dashboard.storage import scratch_folder

Report = dict[str, Any]


class Pending(NamedTuple):
    importer: Importer[Any]
    parsed: Any


def import_paths(paths: Iterable[Path], batch: Batch) -> Report:
    stored = store(parse([SourceFile(path, str(path)) for path in paths], batch), batch)
    return stored | batch.report(Problem.as_json)


def parse(given: Sequence[SourceFile], batch: Batch) -> list[Pending]:
    claimed: dict[Importer[Any], list[SourceFile]] = defaultdict(list)
    unclaimed = []
    with scratch_folder() as scratch:
        for source in _once_each(given):
            batch.progress(0, 0, source.name)
            try:
                claims = claim_files(source, scratch)
            except InputError as error:
                batch.problems += error.problems
            except OSError as error:
                batch.problems.append(
                    Problem(say("cannot be read: {cause}", cause=error), source.name)
                )
            else:
                for importer, file in claims:
                    claimed[importer].append(file)
                if not claims:
                    unclaimed.append(source)
        pending = [
            Pending(importer, parsed)
            for importer, files in claimed.items()
            for parsed in importer.parse(files, batch)
        ]
    batch.problems += [_unknown(s) for s in unclaimed if s.path.resolve() not in batch.included]
    return pending


def _once_each(given: Iterable[SourceFile]) -> Iterable[SourceFile]:
    return {source.path.resolve(): source for source in given}.values()


def _unknown(source: SourceFile) -> Problem:
    if source.path.is_file() and not source.head:
        return Problem(say("is empty"), source.name, 1)
    kinds = join(", ", (Phrase(str(importer.label)) for importer in importers))
    return Problem(
        say("holds nothing of a kind that OpAtlas reads ({kinds})", kinds=kinds), source.name, 1
    )


@transaction.atomic
def store(pending: Iterable[Pending], batch: Batch) -> Report:
    counts = dict.fromkeys((importer.kind for importer in importers), 0)
    items = []
    for importer, parsed in pending:
        with batch.noting_problems():
            with transaction.atomic():
                imported = importer.store(parsed, batch)
            counts[importer.kind] += imported.count
            items.append({"kind": importer.kind, **asdict(imported)})
    return {**counts, "changed": any(item["changed"] for item in items), "items": items}
