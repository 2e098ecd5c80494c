"""Reads a file of cost models, in either form."""

import re
from pathlib import Path
from typing import NamedTuple

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import ENCODINGS, MIB, SOURCE_ENCODINGS, decode, decode_start, read_bytes
from dashboard.phrases import say
from tiling_app.engine.lint import undefined_formulas
from tiling_app.engine.model import Model

MAX_MODEL_BYTES = 2 * MIB

_YAML_KEY = re.compile(
    r"""^[ \t]*["']?(pipes|tiles)["']?[ \t]*:(?!:)""", re.MULTILINE | re.IGNORECASE
)
_ATT_COSTS = re.compile(r"(?:\.|->)\s*objects\b")


class ModelFile(NamedTuple):
    """A YAML file holds one model. ATT C++ holds one for each function that builds a ModelInfo."""

    models: list[Model]
    left_out: dict[str, list[Problem]]  # by name, the models that could not be read
    headers: list[Path]  # the ones that were read for it

    @property
    def problems(self) -> list[Problem]:
        return [problem for problems in self.left_out.values() for problem in problems]

    def pick(self, name: str, file: str) -> Model:
        """The only model, or the one of that name."""
        chosen = [model for model in self.models if name.casefold() in ("", model.name.casefold())]
        if len(chosen) == 1:
            return chosen[0]
        for other, problems in self.left_out.items():
            if other.casefold() == name.casefold():
                raise InputError.of(problems)
        names = ", ".join(model.name for model in self.models)
        if name:
            cause = say("has no model named {name}; it has {names}", name=name, names=names)
        else:
            cause = say("holds several models, so name one; it has {names}", names=names)
        raise InputError(cause, file)


def is_model(text: str) -> bool:
    """A cheap test of content, for telling kinds of file apart."""
    if is_att(text):
        return "ModelInfo" in text and bool(_ATT_COSTS.search(text))
    return len({key.lower() for key in _YAML_KEY.findall(text)}) == 2


def is_att(text: str) -> bool:
    """Which of the two forms a model is in, or was meant to be in."""
    return ("ModelInfo" in text or "#include" in text) and not _YAML_KEY.search(text)


def read_source(path: Path, name: str) -> str:
    data = read_bytes(path, MAX_MODEL_BYTES, name)
    return decode(data, name, SOURCE_ENCODINGS if is_att(decode_start(data)) else ENCODINGS)


def read_models(
    text: str, file: str, path: Path | None = None, root: Path | None = None
) -> ModelFile:
    """With the file's `path`, its headers are read: from inside `root`, or else its checkout."""
    # Each reader is imported when needed: a command pays for tree-sitter or YAML, never both.
    if is_att(text):
        from tiling_app.engine.att.reading import read_att

        return read_att(text, file, path, root)
    from tiling_app.engine.yaml_reader import read_yaml

    return ModelFile([read_yaml(text, file, undefined_formulas)], {}, [])
