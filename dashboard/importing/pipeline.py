"""An import parses everything first, then writes in one short transaction."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple

from django.db import transaction

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import SAVE_AS_CSV, digest_of
from dashboard.importing.claims import claim_files
from dashboard.importing.importers import Batch, Imported, Importer, OnClash, SourceFile, importers
from dashboard.importing.repositories import Repository
from dashboard.phrases import Phrase, join, say, storable_text
from dashboard.storage import scratch_folder

Report = dict[str, Any]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".et")


class Pending(NamedTuple):
    importer: Importer[Any]
    parsed: Any


def import_paths(paths: Iterable[Path | Repository], batch: Batch) -> Report:
    return store(parse_paths(paths, batch), batch) | batch.report(Problem.as_json)


def parse_paths(paths: Iterable[Path | Repository], batch: Batch) -> list[Pending]:
    given = []
    with scratch_folder() as scratch:
        for path in paths:
            if isinstance(path, Path):
                given.append(SourceFile(path, str(path), given=storable_text(path.resolve())))
                continue
            with batch.noting_problems():
                checkout = path.clone(Path(mkdtemp(dir=scratch)), batch.progress)
                given.append(SourceFile(checkout, path.location, given=path.location))
        return parse(given, batch)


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
    if source.path.suffix.lower() in WORKBOOK_SUFFIXES:
        return Problem(SAVE_AS_CSV, source.name, 1)
    kinds = join(", ", (Phrase(str(importer.label)) for importer in importers))
    return Problem(
        say("holds nothing of a kind that OpAtlas reads ({kinds})", kinds=kinds), source.name, 1
    )


@transaction.atomic
def store(pending: Iterable[Pending], batch: Batch) -> Report:
    """A write that needs the user's consent is tried, reported as a question, and rolled back."""
    counts = dict.fromkeys((importer.kind for importer in importers), 0)
    items, questions = [], []
    for importer, parsed in pending:
        with batch.noting_problems(), transaction.atomic():
            imported = importer.store(parsed, batch)
            item = _describe(importer, imported)
            key = digest_of(ascii((importer.kind, imported.title, imported.changes)).encode())
            is_agreed = batch.on_clash is OnClash.REPLACE or key in batch.agreed
            if imported.needs_consent and imported.changes and not is_agreed:
                questions.append(item | {"key": key})
                raise InputError(left_as_it_is(imported.title))  # this rolls the write back
            counts[importer.kind] += imported.count
            items.append(item)
    changed = any(item["changed"] for item in items)
    return {**counts, "changed": changed, "items": items, "questions": questions}


def left_as_it_is(name: str) -> Phrase:
    return say("{name} is stored already, and was left as it is", name=name)


def _describe(importer: Importer[Any], imported: Imported) -> Report:
    return {
        "kind": importer.kind,
        "title": imported.title,
        "url": imported.url,
        "count": imported.count,
        "changed": bool(imported.changes),
        **{how: list(names) for how, names in asdict(imported.changes).items()},
    }
