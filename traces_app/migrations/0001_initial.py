import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import traces_app.validators


class Migration(migrations.Migration):
    """Takes the model over from the advisor, whose table stays as it is."""

    initial = True

    dependencies = [
        ("advisor", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="StoredTrace",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("name", models.CharField(max_length=200, verbose_name="name")),
                        ("fingerprint", models.CharField(max_length=64, unique=True)),
                        (
                            "digest",
                            models.CharField(help_text="Its name in the storage.", max_length=200),
                        ),
                        (
                            "cann",
                            models.CharField(
                                blank=True,
                                max_length=60,
                                validators=[traces_app.validators.validate_version],
                                verbose_name="CANN",
                            ),
                        ),
                        (
                            "torch",
                            models.CharField(
                                blank=True,
                                max_length=60,
                                validators=[traces_app.validators.validate_version],
                                verbose_name="torch",
                            ),
                        ),
                        ("chip", models.CharField(blank=True, max_length=50, verbose_name="chip")),
                        (
                            "operator_count",
                            models.PositiveBigIntegerField(verbose_name="operators"),
                        ),
                        ("step_count", models.PositiveIntegerField(verbose_name="steps")),
                        ("rank_count", models.PositiveIntegerField(verbose_name="ranks")),
                        (
                            "created_at",
                            models.DateTimeField(
                                default=django.utils.timezone.now, verbose_name="imported"
                            ),
                        ),
                        (
                            "created_by",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="+",
                                to=settings.AUTH_USER_MODEL,
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "trace",
                        "db_table": "advisor_storedtrace",
                        "ordering": ["-pk"],
                    },
                ),
            ]
        )
    ]
