from importlib import import_module

from django.apps import apps

from tests.tiling_app.stored import asking, store
from tiling_app.engine.chips import find_chip
from tiling_app.library import known_chips
from tiling_app.models import ImportedChip, Solve


def test_a_first_generation_910b_that_was_imported_gets_its_own_name(engineer):
    engineer.post(store().get_absolute_url(), asking())
    Solve.objects.update(chip="Ascend910B")
    ImportedChip.objects.create(name="Ascend910B", limits={"CORENUM": 30})
    import_module("tiling_app.migrations.0003_rename_first_generation_910b").rename(apps, None)
    assert find_chip("910B", known_chips()).name == "Ascend910B2"
    assert find_chip(Solve.objects.get().chip, known_chips()).limits == {"CORENUM": 30}
