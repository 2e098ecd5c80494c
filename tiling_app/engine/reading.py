"""The one way in for a cost model, in either form."""

import re
from pathlib import Path

from dashboard.files.problems import InputError
from dashboard.files.text import MIB, decode, read_bytes
from dashboard.phrases import say
from tiling_app.engine.model import Model

MAX_MODEL_BYTES = 2 * MIB

_YAML_KEY = re.compile(
    r"""^[ \t]*["']?(pipes|tiles)["']?[ \t]*:(?!:)""", re.MULTILINE | re.IGNORECASE
)
_ATT_COSTS = re.compile(r"(?:\.|->)\s*objects\b")


def is_model(text: str) -> bool:
    """A cheap test of content, for telling kinds of file apart."""
    if is_att(text):
        return "ModelInfo" in text and bool(_ATT_COSTS.search(text))
    return len({key.lower() for key in _YAML_KEY.findall(text)}) == 2


def is_att(text: str) -> bool:
    """Which of the two forms a model is in, or was meant to be in."""
    return ("ModelInfo" in text or "#include" in text) and not _YAML_KEY.search(text)


def read_source(path: Path, name: str) -> str:
    """C++ may have comments in another encoding, such as GBK. YAML must be UTF-8."""
    data = read_bytes(path, MAX_MODEL_BYTES, name)
    text = data.decode("utf-8-sig", "replace")
    return text if is_att(text) else decode(data, name)


def read_models(text: str, file: str) -> list[Model]:
    """A YAML file holds one model. ATT C++ holds one for each function that builds a ModelInfo."""
    # Each reader is imported when needed: a command pays for tree-sitter or YAML, never both.
    if is_att(text):
        from tiling_app.engine.att import read_att

        return read_att(text, file)
    from tiling_app.engine.yaml_reader import read_yaml

    return [read_yaml(text, file)]


def read_model(text: str, file: str, name: str = "") -> Model:
    """The file's only model, or the one of that name."""
    models = read_models(text, file)
    chosen = [model for model in models if name.casefold() in ("", model.name.casefold())]
    if len(chosen) == 1:
        return chosen[0]
    if not models:
        raise InputError(say("holds no cost model"), file)
    names = ", ".join(model.name for model in models)
    if name:
        raise InputError(
            say("has no model named {name}; it has {names}", name=name, names=names), file
        )
    raise InputError(say("holds several models, so name one; it has {names}", names=names), file)
