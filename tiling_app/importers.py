from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import Problem
from dashboard.files.text import read_text
from dashboard.importing.importers import Batch, Changes, Imported, Importer, SourceFile, importers
from dashboard.phrases import say
from tiling_app import library
from tiling_app.engine import chips, reading
from tiling_app.models import CostModel, ImportedChip, ModelVersion


class ReadModel(NamedTuple):
    draft: library.Draft
    file: str

    def stored(self) -> ModelVersion | None:
        """Any version counts, so that importing a folder again does not bury an edit."""
        return ModelVersion.objects.filter(digest=self.draft.digest).first()

    def has_unrelated_namesake(self) -> bool:
        model = self.draft.model
        namesake = CostModel.objects.filter(name=model.name).first()
        return namesake is not None and {*namesake.searched_names}.isdisjoint(model.searched_names)

    def named_apart(self, batch: Batch) -> "ReadModel":
        model, source, language = self.draft[:3]
        renamed = msgspec.structs.replace(model, name=f"{model.name} ({self.file})")
        message = say(
            "another model is named {model}, so this one is {renamed}",
            model=model.name,
            renamed=renamed.name,
        )
        batch.warnings.append(Problem(message, self.file))
        return ReadModel(library.draft_of(renamed, source, language, self.file), self.file)


class ModelImporter(Importer[ReadModel]):
    kind = "models"
    label = _("Cost models")
    description = _("ATT ModelInfo C++, or the YAML form with tiles and pipes.")
    suffixes = (".cpp", ".cc", ".yaml", ".yml")

    def claims(self, file: SourceFile) -> bool:
        content = file.head
        if b"ModelInfo" in content or b"tiles" in content:  # the costs may come after the head
            with file.path.open("rb") as opened:
                content = opened.read(reading.MAX_MODEL_BYTES)
        elif b"pipes" not in content.lower():
            return False
        return reading.is_model(content.decode("utf-8-sig", "replace"))

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterator[ReadModel]:
        """Two files may each have a model of one name. Neither is a version of the other."""
        first_of: dict[str, Path] = {}
        for file in batch.each(files):
            with batch.noting_problems():
                text = reading.read_source(file.path, file.name)
                language = "cpp" if reading.is_att(text) else "yaml"
                for model in reading.read_models(text, file.name):
                    read = ReadModel(library.draft_of(model, text, language, file.name), file.name)
                    is_first = first_of.setdefault(model.name, file.path) == file.path
                    yield read if is_first else read.named_apart(batch)

    def store(self, parsed: ReadModel, batch: Batch) -> Imported:
        if not parsed.stored() and parsed.has_unrelated_namesake():
            parsed = parsed.named_apart(batch)
        known = parsed.stored()
        version = known or library.add_version(parsed.draft, parsed.file, batch.user)
        return Imported(
            str(version), version.get_absolute_url(), 1, Changes([] if known else [str(version)])
        )


class ReadChip(NamedTuple):
    chip: chips.Chip
    file: str


class ChipImporter(Importer[ReadChip]):
    kind = "chips"
    label = _("Chips")
    description = _("CANN’s platform_config/*.ini, for the limits that a tiling must fit in.")
    suffixes = (".ini",)

    def claims(self, file: SourceFile) -> bool:
        return chips.is_platform_file(file.head.decode("utf-8-sig", "replace"))

    def parse_file(self, file: SourceFile, batch: Batch) -> ReadChip:
        text = read_text(file.path, chips.MAX_PLATFORM_BYTES, file.name)
        chip = chips.read_platform_file(text, file.name)
        library.check_name(chip.name, file.name)
        return ReadChip(chip, file.name)

    def store(self, parsed: ReadChip, batch: Batch) -> Imported:
        name, limits = parsed.chip.name, parsed.chip.limits
        known = ImportedChip.objects.filter(name__iexact=name).first() or ImportedChip(name=name)
        changed = known.limits != limits
        if changed:
            known.limits, known.file = limits, parsed.file
            known.save()
        return Imported(name, reverse("tiling:chips"), 1, Changes(updated=[name] * changed))


importers.add(ModelImporter(), ChipImporter())
