import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("validation", "0003_locations_and_tracks"),
    ]

    operations = [
        migrations.CreateModel(
            name="PackedCases",
            fields=[
                (
                    "suite",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="validation.suite",
                    ),
                ),
                ("compressed", models.BinaryField()),
            ],
        ),
    ]
