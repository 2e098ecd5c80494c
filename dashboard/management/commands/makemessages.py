import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from django.core.management.commands import makemessages

BUILT_IN_RULES = "built_in.yaml"


def notes_in(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        yield from data.get("notes", ())
        data = list(data.values())
    if isinstance(data, list):
        for each in data:
            yield from notes_in(each)


class BuildFile(makemessages.BuildFile):
    def preprocess(self) -> None:
        """xgettext reads no YAML, so it is given the notes as Python."""
        if self.path.endswith(BUILT_IN_RULES):
            notes = notes_in(yaml.safe_load(Path(self.path).read_bytes()))
            Path(self.work_path).write_text("".join(f"say({json.dumps(n)})\n" for n in notes))
        else:
            super().preprocess()


class Command(makemessages.Command):
    """Also collects the templates of engines' phrases, and the notes of the built-in rules."""

    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=say"]
    build_file_class = BuildFile
    extensions: set[str]

    def find_files(self, root: str) -> list[Any]:
        self.extensions.add(".yaml")
        found = super().find_files(root)
        return [f for f in found if f.file == BUILT_IN_RULES or not f.file.endswith(".yaml")]
