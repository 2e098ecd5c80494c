"""The stored cost models and chips, for importers, pages and the API alike."""

import re
from typing import NamedTuple

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from dashboard import __version__
from dashboard.accounts.models import User
from dashboard.files.problems import InputError
from dashboard.files.text import digest_of
from dashboard.names import normalise, unused_name
from dashboard.phrases import say
from dashboard.ui.forms import is_id
from tiling_app.engine import lint
from tiling_app.engine.chips import Chip, with_built_in
from tiling_app.engine.library import LIBRARY, find_built_in
from tiling_app.engine.model import Model
from tiling_app.engine.yaml_reader import read_yaml
from tiling_app.engine.yaml_writer import write_yaml
from tiling_app.models import MAX_NAME_LENGTH, CostModel, ImportedChip, ModelVersion

TYPED_FILE = "model.yaml"  # what messages call the editor's text
BUILT_IN = " (built in)"  # ends the stored name of a library's model, so it clashes with no user's


class Draft(NamedTuple):
    """A model that is ready to be stored."""

    model: Model
    source: str
    language: str
    definition: str

    @property
    def digest(self) -> str:
        return digest_of(self.definition.encode())


def check_name(name: str, file: str) -> None:
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(
            say("the name must be one line of up to {limit} characters", limit=MAX_NAME_LENGTH),
            file,
        )


def draft_of(model: Model, source: str, language: str, file: str) -> Draft:
    check_name(model.name, file)
    texts = (source, model.description, model.operator, *model.pipes, *model.buffers)
    if model.name.endswith(BUILT_IN):
        raise InputError(say("only a built-in model's name may end in {end}", end=BUILT_IN), file)
    if any("\0" in text for text in texts):
        raise InputError(say("holds a NUL character, which cannot be stored"), file)
    definition = write_yaml(model)
    return Draft(read_yaml(definition, file), source, language, definition)


def typed_draft(text: str) -> Draft:
    return draft_of(read_yaml(text, TYPED_FILE, lint.undefined_formulas), text, "yaml", TYPED_FILE)


def check_typed(text: str) -> Model:
    """Stricter than saving, which allows a limit that no chip has: a solve may give it."""
    read_yaml(text, TYPED_FILE, lambda model: lint.all_faults(model, known_chips()))
    return typed_draft(text).model


@transaction.atomic
def add_version(draft: Draft, note: str, user: User | None) -> ModelVersion:
    """Adds to the cost model of the draft's name, which is made if it is new."""
    cost_model, _ = CostModel.objects.select_for_update().get_or_create(name=draft.model.name)
    return _add_to(cost_model, draft, note, user)


def _add_to(cost_model: CostModel, draft: Draft, note: str, user: User | None) -> ModelVersion:
    version = cost_model.versions.create(
        number=cost_model.latest_number + 1,
        source=draft.source,
        language=draft.language,
        definition=draft.definition,
        digest=draft.digest,
        note=note,
        created_by=user,
    )
    _describe(cost_model, draft.model)
    cost_model.latest_number = version.number
    cost_model.changed_at = version.created_at
    cost_model.save()
    return version


def _describe(cost_model: CostModel, model: Model) -> None:
    cost_model.description = model.description
    cost_model.operator = model.operator
    cost_model.operator_key = normalise(model.operator or model.name)
    cost_model.shape_names = model.given_names
    cost_model.searched_names = model.searched_names


@transaction.atomic
def save_typed(text: str, note: str, user: User, base: ModelVersion | None) -> ModelVersion:
    """`base` is the version that the user means to follow, so it must be the latest.

    Under a new name, the text makes a new model.
    """
    draft = typed_draft(text)
    namesake = CostModel.objects.select_for_update().filter(name=draft.model.name).first()
    if namesake is None:
        return add_version(draft, note, user)
    if base is None or base.cost_model_id != namesake.pk:
        raise InputError(
            say("there is already a model named {name}; choose another name", name=namesake)
        )
    if base.number != namesake.latest_number:
        cause = say(
            "this is based on version {base}, so saving it would drop the changes up to "
            "version {latest}",
            base=base.number,
            latest=namesake.latest_number,
        )
        raise InputError(cause)
    if base.yaml.strip().splitlines() == text.strip().splitlines():
        return base
    return add_version(draft, note, user)


def find_version(key: int | str, number: int | str | None = None) -> ModelVersion:
    """By a model's id or a built-in model's name. The latest, unless a number is given."""
    if is_id(str(key)):
        cost_model = get_object_or_404(CostModel, pk=key)
    elif built_in := find_built_in(str(key)):
        current = _built_in_version(built_in.name)
        if str(number or current.number) == str(current.number):
            return current
        cost_model = current.cost_model
    else:
        raise Http404
    wanted = str(number or cost_model.latest_number)
    versions = ModelVersion.objects.filter(cost_model=cost_model.pk)
    return get_object_or_404(versions, number=wanted if is_id(wanted) else 0)


def _built_in_version(name: str) -> ModelVersion:
    """As this release has it. It is not saved unless a study has used it: see `stored`."""
    built_in = LIBRARY[name]
    draft = Draft(built_in.model, built_in.source, "yaml", write_yaml(built_in.model))
    row = CostModel.objects.filter(built_in=name).first()
    if row and row.latest_number and (latest := row.latest).digest == draft.digest:
        return latest
    row = row or CostModel(name=name + BUILT_IN, built_in=name)
    _describe(row, draft.model)
    row.latest_number += 1
    return ModelVersion(
        cost_model=row,
        number=row.latest_number,
        source=draft.source,
        language=draft.language,
        definition=draft.definition,
        digest=draft.digest,
    )


@transaction.atomic
def stored(version: ModelVersion) -> ModelVersion:
    """A study needs a row, so that it keeps its meaning when a release changes the library."""
    if version.pk:
        return version
    name = version.cost_model.built_in
    rows = CostModel.objects.select_for_update()
    row, _ = rows.get_or_create(name=name + BUILT_IN, defaults={"built_in": name})
    if row.latest_number and row.latest.digest == version.digest:
        return row.latest
    draft = Draft(version.model, version.source, version.language, version.definition)
    return _add_to(row, draft, f"OpAtlas {__version__}", None)


def as_own_copy(text: str) -> str:
    """A built-in model's YAML, under a name that no stored model has."""
    _, name, rest = re.split(r"\Aname: (.*)", text, maxsplit=1)
    taken = set(CostModel.objects.values_list("name", flat=True))
    return f"name: {unused_name(f'my_{name}', taken)}{rest}"


def known_chips() -> list[Chip]:
    return with_built_in(row.chip for row in ImportedChip.objects.all())
