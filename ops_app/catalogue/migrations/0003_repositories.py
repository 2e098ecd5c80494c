import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CASCADE, PROTECT = django.db.models.deletion.CASCADE, django.db.models.deletion.PROTECT


def mark_folders(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Folders of C++ may hold aclnn APIs, which only another import can read."""
    files = apps.get_model("operators", "File").objects.using(schema_editor.connection.alias)
    files.exclude(tree="").exclude(source=None).update(predates_apis=True)


def _id() -> "models.BigAutoField[int, int]":
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    dependencies = [("operators", "0002_locations_and_lists")]

    operations = [
        migrations.AddField("file", "predates_apis", models.BooleanField(default=False)),
        migrations.CreateModel(
            name="StoredRepository",
            fields=[
                ("id", _id()),
                ("tree", models.TextField()),
                ("location", models.TextField(default="")),
                ("digest", models.CharField(max_length=64)),
                ("version", models.CharField(max_length=40)),
                ("packed", models.BinaryField()),
                ("release", models.ForeignKey("operators.release", CASCADE, "repositories")),
            ],
        ),
        migrations.CreateModel(
            name="CitedFile",
            fields=[
                ("id", _id()),
                ("path", models.TextField()),
                ("repository", models.ForeignKey("operators.storedrepository", CASCADE, "cited")),
                ("text", models.ForeignKey("operators.text", PROTECT, "+")),
            ],
        ),
        migrations.RunPython(mark_folders, migrations.RunPython.noop),
    ]
