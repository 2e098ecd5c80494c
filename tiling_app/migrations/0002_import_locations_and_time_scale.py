from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tiling_app", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="calibration",
            name="time_scale",
            field=models.FloatField(default=1.0, help_text="The time of one unit of cost."),
        ),
        migrations.AddField(
            model_name="costmodel",
            name="imported_digest",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
        migrations.AddField(
            model_name="costmodel",
            name="location",
            field=models.TextField(blank=True, default="", help_text="Of its file, with its name."),
        ),
        migrations.AddField(
            model_name="importedchip",
            name="location",
            field=models.TextField(blank=True, default="", help_text="Of its file, with its name."),
        ),
        migrations.AddField(
            model_name="importedchip",
            name="rates",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="costmodel",
            name="operator_key",
            field=models.TextField(help_text="Its operator's name, or else its own, normalised."),
        ),
    ]
