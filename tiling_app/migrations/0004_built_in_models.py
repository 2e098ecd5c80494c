from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tiling_app", "0003_rename_first_generation_910b"),
    ]

    operations = [
        migrations.AddField(
            model_name="costmodel",
            name="built_in",
            field=models.CharField(
                blank=True,
                default="",
                help_text="Its name in the library. Such a row is made for the first study that needs it.",
                max_length=50,
            ),
        ),
    ]
