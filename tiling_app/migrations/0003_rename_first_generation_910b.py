from django.apps.registry import Apps
from django.db import migrations


def rename(apps: Apps, schema_editor: object) -> None:
    """CANN's Ascend910B.ini is a first-generation part, and "910B" now always means Atlas A2."""
    for model, field in (("ImportedChip", "name"), ("Solve", "chip"), ("Sweep", "chip")):
        rows = apps.get_model("tiling_app", model).objects
        rows.filter(**{f"{field}__iexact": "Ascend910B"}).update(**{field: "Ascend910B_gen1"})


class Migration(migrations.Migration):
    dependencies = [("tiling_app", "0002_import_locations_and_time_scale")]
    operations = [migrations.RunPython(rename, migrations.RunPython.noop)]
