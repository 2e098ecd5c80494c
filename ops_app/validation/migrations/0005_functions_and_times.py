from typing import Any

import django.core.validators
from django.db import migrations, models


def mark_earlier_runs(apps: Any, schema_editor: Any) -> None:
    apps.get_model("validation", "Run").objects.exclude(status="pending").update(
        has_former_default=True
    )


class Migration(migrations.Migration):
    dependencies = [
        ("validation", "0004_packed_cases"),
    ]

    operations = [
        migrations.CreateModel(
            name="ReferenceFunction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("folder", models.TextField()),
                (
                    "queue",
                    models.CharField(
                        max_length=50,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z0-9][\\w.-]*\\Z", "Use letters, digits and . _ - only."
                            )
                        ],
                    ),
                ),
                ("seconds", models.PositiveIntegerField()),
                ("memory_bytes", models.PositiveBigIntegerField()),
                ("op", models.CharField(max_length=255)),
                ("op_key", models.CharField(max_length=255, unique=True)),
                ("file", models.TextField()),
                ("function", models.TextField()),
                ("python", models.TextField()),
            ],
            options={
                "ordering": ["op_key"],
            },
        ),
        migrations.AddField(
            model_name="command",
            name="device",
            field=models.CharField(blank=True, default="", max_length=50),
        ),
        migrations.AddField(
            model_name="command",
            name="file",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="command",
            name="function",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="result",
            name="candidate_seconds",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="result",
            name="former_status",
            field=models.CharField(
                blank=True,
                choices=[
                    ("error", "Error"),
                    ("failed", "Failed"),
                    ("passed", "Passed"),
                    ("pending", "Pending"),
                    ("skipped", "Not compared"),
                ],
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="has_former_default",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(mark_earlier_runs, migrations.RunPython.noop),
    ]
