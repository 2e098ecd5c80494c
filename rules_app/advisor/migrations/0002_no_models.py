from django.db import migrations


class Migration(migrations.Migration):
    """Traces belong to traces_app. Analyses were only a cache, and are made again when needed."""

    dependencies = [("advisor", "0001_initial"), ("traces_app", "0001_initial")]

    operations = [
        migrations.DeleteModel("Analysis"),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel("StoredTrace")]
        ),
    ]
