import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from dashboard.files.text import decode_start
from dashboard.importing.importers import Batch, Changes, Imported, Importer, SourceFile, importers
from dashboard.names import unused_name
from tiling_app import library
from tiling_app.engine import chips, reading
from tiling_app.engine.yaml_writer import entries_of
from tiling_app.models import CostModel, ImportedChip, ModelVersion


def _location(file: SourceFile, name: str) -> str:
    """A file may hold several models, so the name is part of the identity."""
    return file.location and f"{file.location}#{name}"


class ReadModel(NamedTuple):
    draft: library.Draft
    file: SourceFile
    is_namesake: bool  # of a model from another file of this import, which it must not replace

    def named(self, name: str) -> library.Draft:
        model, source, language = self.draft[:3]
        if name == model.name:
            return self.draft
        renamed = msgspec.structs.replace(model, name=name)
        return library.draft_of(renamed, source, language, self.file.name)

    def stored_copy(self) -> ModelVersion | None:
        """An equal version, under this name or one that it got beside a namesake."""
        name = self.draft.model.name
        models = CostModel.objects.filter(name__startswith=name, built_in="")
        names = models.values_list("name", flat=True)
        variants = (each for each in names if re.fullmatch(r"(-\d+| \(.*\))?", each[len(name) :]))
        digests = [self.named(each).digest for each in variants]
        return ModelVersion.objects.filter(digest__in=digests).first()


class ModelImporter(Importer[ReadModel]):
    kind = "models"
    label = _("Cost models")
    description = _("ATT ModelInfo C++, or the YAML form with tiles and pipes.")
    suffixes = (".cpp", ".cc", ".yaml", ".yml")

    def claims(self, file: SourceFile) -> bool:
        text = file.head_text
        if "ModelInfo" in text or "tiles" in text:  # the costs may come after the head
            with file.path.open("rb") as opened:
                text = decode_start(opened.read(reading.MAX_MODEL_BYTES))
        return reading.is_model(text)

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterator[ReadModel]:
        first_of: dict[str, Path] = {}
        headers_last = sorted(files, key=lambda file: file.path.suffix in (".h", ".hpp"))
        for file in batch.each(headers_last):
            if file.path.resolve() in batch.included:
                continue
            with batch.noting_problems():
                text = reading.read_source(file.path, file.name)
                language = "cpp" if reading.is_att(text) else "yaml"
                read = reading.read_models(text, file.name, file.path, file.root)
                batch.problems += read.problems
                batch.included.update(read.headers)
                for model in read.models:
                    draft = library.draft_of(model, text, language, file.name)
                    is_namesake = first_of.setdefault(model.name, file.path) != file.path
                    yield ReadModel(draft, file, is_namesake)

    def store(self, parsed: ReadModel, batch: Batch) -> Imported:
        name = parsed.draft.model.name
        location, models = _location(parsed.file, name), CostModel.objects.all()
        row, needs_consent = batch.predecessor(location, models, name=name)
        if needs_consent and parsed.is_namesake:
            row, needs_consent = None, False
        draft = parsed.named(
            row.name if row else unused_name(name, set(models.values_list("name", flat=True)))
        )
        if row and not needs_consent:
            # An unchanged file must not bury a later edit, but a reverted file is a change.
            is_same = draft.digest in (row.imported_digest, row.latest.digest)
            known = row.versions.filter(digest=draft.digest).first() if is_same else None
        else:
            known = parsed.stored_copy()
        if known:
            return Imported(str(known), known.get_absolute_url(), 1, Changes())

        changes = Changes([draft.model.name])
        if row:
            changes = Changes.between(entries_of(row.latest.model), entries_of(draft.model))
        version = library.add_version(draft, parsed.file.name, batch.user)
        models.filter(name=draft.model.name).update(location=location, imported_digest=draft.digest)
        changes = changes or Changes(updated=[draft.model.name])  # only the order differs
        # A question names the model, as the new version is not stored until someone agrees.
        title = draft.model.name if needs_consent else str(version)
        return Imported(title, version.get_absolute_url(), 1, changes, needs_consent)


class ReadChip(NamedTuple):
    chip: chips.Chip
    file: SourceFile


class ChipImporter(Importer[ReadChip]):
    kind = "chips"
    label = _("Chips")
    description = _("CANN’s platform_config/*.ini, for the limits that a tiling must fit in.")
    suffixes = (".ini",)

    def claims(self, file: SourceFile) -> bool:
        return chips.is_platform_file(file.head_text)

    def parse_file(self, file: SourceFile, batch: Batch) -> ReadChip:
        chip = chips.read_platform_file(file.path, file.name)
        library.check_name(chip.name, file.name)
        return ReadChip(chip, file)

    def store(self, parsed: ReadChip, batch: Batch) -> Imported:
        (chip, file), url = parsed, reverse("tiling:chips")
        location, stored = _location(file, chip.name), ImportedChip.objects.all()
        row, needs_consent = batch.predecessor(location, stored, name__iexact=chip.name)
        copies = stored.filter(name__iregex=rf"^{re.escape(chip.name)}( copy \d+)?$")
        for known in [row] if row and not needs_consent else copies:
            if known.chip.facts == chip.facts:
                return Imported(known.name, url, 1, Changes())
        if row:
            changes = Changes.between(row.chip.facts, chip.facts)
        else:
            taken = {each.name.casefold() for each in copies}
            number = unused_name(chip.name.casefold(), taken, " copy ")[len(chip.name.casefold()) :]
            row = ImportedChip(name=chip.name + number)
            library.check_name(row.name, file.name)
            changes = Changes([row.name])
        row.limits, row.rates, row.file, row.location = chip.limits, chip.rates, file.name, location
        row.save()
        # A chip that an earlier release stored lacks the rates, and gaining them loses nothing.
        needs_consent &= bool(changes.updated or changes.removed)
        return Imported(row.name, url, 1, changes, needs_consent)


importers.add(ModelImporter(), ChipImporter())
