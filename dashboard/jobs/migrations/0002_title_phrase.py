from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="title_phrase",
            field=models.JSONField(help_text="The title, if it has words to translate.", null=True),
        ),
    ]
