from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def pin_default_release(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Keeps a home's present default, which 0.2.0 took to be the release imported last."""
    releases = apps.get_model("operators", "Release").objects.using(schema_editor.connection.alias)
    newest = releases.exclude(name="starter").order_by("updated_at", "pk").last()
    if newest and not releases.filter(is_pinned=True).exists():
        releases.filter(pk=newest.pk).update(is_pinned=True)


class Migration(migrations.Migration):
    dependencies = [("operators", "0001_initial")]

    operations = [
        migrations.AddField("file", "location", models.TextField(default="")),
        migrations.AddField("release", "former_names", models.JSONField(default=list)),
        migrations.CreateModel(
            name="OperatorList",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("content", models.TextField()),
                ("expires_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.RunPython(pin_default_release, migrations.RunPython.noop),
    ]
