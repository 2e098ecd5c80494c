"""An import parses everything first, then writes in one short transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction

from dashboard.files.problems import InputError, Problem
from dashboard.importing.importers import Batch, Importer, SourceFile, importers
from dashboard.importing.sources import expand
from dashboard.storage import scratch_folder

Report = dict[str, Any]


class Pending(NamedTuple):
    importer: Importer[Any]
    parsed: Any


def import_paths(paths: Iterable[Path], batch: Batch) -> Report:
    return store(parse([SourceFile(path, str(path)) for path in paths], batch), batch)


def parse(given: Sequence[SourceFile], batch: Batch) -> list[Pending]:
    claimed: dict[Importer[Any], list[SourceFile]] = defaultdict(list)
    with scratch_folder() as scratch:
        for source in given:
            batch.progress(0, 0, source.name)
            try:
                for importer, file in _sort_by_kind(source, scratch):
                    claimed[importer].append(file)
            except InputError as error:
                batch.problems += error.problems
            except OSError as error:
                batch.problems.append(Problem(f"cannot be read: {error}", source.name))
        return [
            Pending(importer, parsed)
            for importer, files in claimed.items()
            for parsed in importer.parse(files, batch)
        ]


def _sort_by_kind(source: SourceFile, scratch: Path) -> list[tuple[Importer[Any], SourceFile]]:
    wanted = {importer: (*importer.suffixes, ".txt") for importer in importers}
    claims = []
    for file in expand(source, sum(wanted.values(), ()), scratch):
        for importer, suffixes in wanted.items():
            if (file is source or file.name.lower().endswith(suffixes)) and importer.claims(file):
                claims.append((importer, file))
                break
    if not claims:
        kinds = ", ".join(str(importer.label).lower() for importer in importers)
        raise InputError(f"holds nothing of a kind that OpAtlas reads ({kinds})", source.name, 1)
    return claims


@transaction.atomic
def store(pending: Iterable[Pending], batch: Batch) -> Report:
    counts = dict.fromkeys((importer.kind for importer in importers), 0)
    items = []
    for importer, parsed in pending:
        try:
            with transaction.atomic():
                imported = importer.store(parsed, batch)
        except InputError as error:
            batch.problems += error.problems
        else:
            counts[importer.kind] += imported.count
            items.append({"kind": importer.kind, **asdict(imported)})
    return {
        **counts,
        "changed": any(item["changed"] for item in items),
        "items": items,
        "problems": [problem.as_json() for problem in batch.problems],
        "warnings": [warning.as_json() for warning in batch.warnings],
    }
