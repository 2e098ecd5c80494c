from typing import Any

from django.db import migrations, models
from django.utils import timezone


def keep_the_default(apps: Any, schema_editor: Any) -> None:
    """If none was chosen, the default used to be the newest rule set, and is now the oldest."""
    rule_sets = apps.get_model("rules_app", "RuleSet").objects
    own = rule_sets.exclude(source="starter/").order_by("-pk")
    if own.count() > 1 and not rule_sets.exclude(chosen_at=None).exists():
        rule_sets.filter(pk=own[0].pk).update(chosen_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("rules_app", "0002_restored_action")]

    operations = [
        migrations.AddField("ruleset", "location", models.TextField(blank=True, editable=False)),
        migrations.AddField(
            "ruleset", "location_content", models.JSONField(editable=False, null=True)
        ),
        migrations.RunPython(keep_the_default, migrations.RunPython.noop),
    ]
