from typing import Any

from django.db import migrations, models

from dashboard.names import normalise


def normalise_operator_keys(apps: Any, schema_editor: Any) -> None:
    """Keys used to lose only underscores and case. Now they keep only letters and digits."""
    for model in ("Suite", "SuiteCase", "Result", "GoldenScript"):
        rows = apps.get_model("validation", model).objects.order_by()
        for key in list(rows.values_list("op_key", flat=True).distinct()):
            if normalise(key) != key:
                rows.filter(op_key=key).update(op_key=normalise(key))


def restore_superseded_verdicts(apps: Any, schema_editor: Any) -> None:
    """A run under a named standard now has its own track, so it hides no other run's verdict."""
    results = apps.get_model("validation", "Result").objects.order_by()
    case = ("name", "run__suite", "run__candidate", "run__chip")
    for key in list(results.filter(is_current=True).exclude(run__standard="").values(*case)):
        last = results.filter(**key, run__standard="").exclude(trail="").order_by("-pk").first()
        if last:
            results.filter(pk=last.pk).update(is_current=True)


class Migration(migrations.Migration):
    dependencies = [
        ("validation", "0002_index_current_results"),
    ]

    operations = [
        migrations.AddField(
            model_name="suite",
            name="location",
            field=models.TextField(blank=True, default=""),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="suiteschedule",
            name="was_blocked",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(normalise_operator_keys, migrations.RunPython.noop),
        migrations.RunPython(restore_superseded_verdicts, migrations.RunPython.noop),
    ]
