from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rules_app", "0003_location"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="dataflow",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="dataflow_location",
            field=models.TextField(blank=True, editable=False),
        ),
    ]
